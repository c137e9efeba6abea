/* What only the direct receiver does. The cameras' suites hold it to all that Aravis's does. */
#include "support/cameras.h"

#include "engine/slot.h"
#include "gige/gvcp.h"
#include "platform/linux/sockets.h"

#include <gpugrab/aravis.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define LARGE COUNTING "Width=2048 Height=1200 AcquisitionFrameRate=20 GevSCPSPacketSize=8000 "

static Bench
new_direct_bench (const char *settings)
{
  Bench bench = new_bench ("");

  ck_assert_int_eq (gg_camera_get_receiver (bench.camera), GG_RECEIVER_ARAVIS);
  OK (gg_camera_set_receiver (bench.camera, GG_RECEIVER_DIRECT, &test_error));
  set_features (bench.camera, settings);
  gg_stream_set_upload (bench.stream, GG_UPLOAD_DMA);
  return bench;
}

static gboolean
has_run_early (GgFrame *frame)
{
  return ((const GgSlot *) frame)->n_sliced_rows[0] > 0;
}

START_TEST (works_on_every_kind_of_payload_while_it_arrives)
{
  static const char *const kinds[] = {
      "SimPayload=Image", "SimPayload=Multipart SimSegmentation=1", "SimPayload=ImageChunk",
      "SimPayload=ExtendedChunks SimExtendedIds=1 SimSegmentation=1"};

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_auto (Bench) bench = new_direct_bench (LARGE "TriggerMode=On");
    gboolean was_early = FALSE;

    set_features (bench.camera, kinds[i]);
    gg_stream_set_busy_wait (bench.stream, i % 2 == 0);
    OK (gg_stream_start (bench.stream, &test_error));
    /* A thread that is held up may find the frame complete. */
    for (guint64 number = 1; number <= 2 || !was_early; number++) {
      OK (gg_camera_trigger (bench.camera, &test_error));
      g_autoptr (GgFrame) frame = next_frame (bench.stream);
      ck_assert_uint_eq (require_intact (frame), number);
      was_early |= has_run_early (frame);
      REQUIRE (number < 50, "No frame was worked on early with %s", kinds[i]);
    }
  }
}
END_TEST

/* The second follows the first at once, and a slow host gets no more than it can take. */
static void
trigger_two (Bench *bench)
{
  guint64 n_sent = ask_simulator (bench, "SimFramesSent");

  for (guint64 i = 1; i <= 2; i++) {
    OK (gg_camera_trigger (bench->camera, &test_error));
    EVENTUALLY (ask_simulator (bench, "SimFramesSent") == n_sent + i);
  }
  take_frames_until_counted (bench, n_sent + 2);
}

START_TEST (large_frames_are_right_or_counted_under_all_faults)
{
  for (int round = 0; round < 4; round++) {
    g_auto (Bench) bench = new_direct_bench (LARGE "TriggerMode=On");
    gboolean can_resend = round / 2;

    set_features (bench.camera, round % 2 ? "SimSegmentation=1" : "");
    set_features (bench.camera, can_resend ? "" : "SimResend=0");
    gg_stream_set_busy_wait (bench.stream, round == 1);
    OK (gg_stream_start (bench.stream, &test_error));
    trigger_two (&bench);
    inject (bench.simulator,
            "SimLossRatio=0.002 SimReorderRatio=0.01 SimDuplicateRatio=0.01 SimTruncateRatio=0.2");
    while (ask_simulator (&bench, "SimFramesSpoilt") < 8)
      trigger_two (&bench);
    gg_stream_stop (bench.stream);
    ck_assert_uint_eq (count_all (bench.stream), ask_simulator (&bench, "SimFramesSent"));
    guint64 n_lost = counted (bench.stream, GG_COUNTER_INCOMPLETE);
    ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_MISSED), 0);
    ck_assert (can_resend ? n_lost < ask_simulator (&bench, "SimFramesSpoilt")
                          : n_lost == ask_simulator (&bench, "SimFramesSpoilt"));
  }
}
END_TEST

START_TEST (loses_no_frame_when_ids_restart)
{
  g_auto (Bench) bench = new_direct_bench (COUNTING "TriggerMode=On");

  OK (gg_stream_start (bench.stream, &test_error));
  for (guint64 number = 1; number <= 12; number++) {
    OK (gg_camera_trigger (bench.camera, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_eq (require_intact (frame), number);
    if (number % 5 < 2)
      inject (bench.simulator, "SimResetIds");
  }
  ck_assert_uint_eq (count_all (bench.stream), 12);
}
END_TEST

/* The whole of frame `id`, all black and one row high. */
static void
send_stray_frame (guint32 sender, const struct sockaddr_in *receiver, guint8 id)
{
  const guint8 packets[3][44] = {
      {0, 0, 0, id, 1, [11] = 1, [19] = id, 1, 8, 0, 1, [27] = 36, [31] = 1},
      {0, 0, 0, id, 3, 0, 0, 1},
      {0, 0, 0, id, 2, 0, 0, 2}};
  struct sockaddr_in place = gg_make_place (sender, 0);
  int fd = socket (AF_INET, SOCK_DGRAM, 0);

  ck_assert (fd >= 0 && bind (fd, (struct sockaddr *) &place, sizeof place) == 0);
  for (int i = 0; i < 3; i++)
    ck_assert_int_eq (sendto (fd, packets[i], sizeof packets[i], 0,
                              (const struct sockaddr *) receiver, sizeof *receiver),
                      sizeof packets[i]);
  close (fd);
}

static guint32
read_register (Bench *bench, guint32 address)
{
  g_auto (GgGvcp) gvcp = {0};
  g_autoptr (GInetAddress) camera = g_inet_address_new_from_string (
      gg_simulator_get_address (bench->simulator) + strlen ("gige:"));
  guint32 value = 0;

  OK (gg_gvcp_open (&gvcp, &test_error));
  ck_assert_int_eq (gg_gvcp_read (&gvcp,
                                  (guint32) gg_wire_get (g_inet_address_to_bytes (camera), 4),
                                  address, &value),
                    GG_GVCP_SUCCESS);
  return value;
}

/* Another host from the start, and another port of the camera's once it has been heard. */
START_TEST (ignores_other_senders)
{
  g_auto (Bench) bench = new_direct_bench (COUNTING "TriggerMode=On");

  OK (gg_stream_start (bench.stream, &test_error));
  struct sockaddr_in receiver = gg_make_place (read_register (&bench, GG_GVBS_HOST_ADDRESS),
                                               (guint16) read_register (&bench, GG_GVBS_HOST_PORT));
  for (guint8 id = 1; id <= 6; id++) {
    send_stray_frame (id <= 3 ? 0x7F0000FE : read_register (&bench, GG_GVBS_ADDRESS), &receiver,
                      id);
    OK (gg_camera_trigger (bench.camera, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_eq (require_intact (frame), id);
  }
  ck_assert_uint_eq (count_all (bench.stream), 6);
}
END_TEST

START_TEST (is_for_gige_cameras_alone)
{
  g_autoptr (ArvDevice) device = arv_fake_device_new ("1", NULL);
  g_autoptr (ArvCamera) aravis = arv_camera_new_with_device (device, NULL);
  g_autoptr (GgSource) source = gg_source_new_from_aravis (aravis, &test_error);

  OK (source);
  FAILS (gg_camera_set_receiver (gg_source_get_camera (source), GG_RECEIVER_DIRECT, &test_error),
         GG_ERROR_UNSUPPORTED, "is for GigE Vision cameras");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, works_on_every_kind_of_payload_while_it_arrives,
           large_frames_are_right_or_counted_under_all_faults, loses_no_frame_when_ids_restart,
           ignores_other_senders, is_for_gige_cameras_alone)
