/* A camera that behaves, from Aravis's real GigE stream to the frame. */
#include "support/cameras.h"

#include "image/format.h"

#include <gpugrab/aravis.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static gint has_stock_socket_limit, n_limited_sockets;

/* Takes the C library's place, as net.core.rmem_max cannot be lowered in a namespace. The kernel
 * doubles the value, to the 212,992 bytes of a stock system's default socket. */
__attribute__ ((visibility ("default"))) int
setsockopt (int fd, int level, int optname, const void *optval, socklen_t optlen)
{
  static const int stock = 212992 / 2;

  if (level == SOL_SOCKET && optname == SO_RCVBUF && g_atomic_int_get (&has_stock_socket_limit)) {
    optval = &stock;
    g_atomic_int_inc (&n_limited_sockets);
  }
  return (int) syscall (SYS_setsockopt, fd, level, optname, optval, optlen);
}

START_TEST (several_sims_lose_nothing_with_the_stock_socket_buffer)
{
  g_atomic_int_set (&has_stock_socket_limit, TRUE);
  g_auto (Bench) a = open_bench (NULL, "sim", ""), b = open_bench (NULL, "SIM:right", "");

  require_feature (b.camera, "DeviceSerialNumber", "right");
  set_features (a.camera, COUNTING "Width=2448 Height=2048 AcquisitionFrameRate=10");
  set_features (b.camera,
                COUNTING "Width=1280 Height=960 AcquisitionFrameRate=10 GevSCPSPacketSize=1500");
  OK (gg_stream_start (a.stream, &test_error) && gg_stream_start (b.stream, &test_error));
  for (guint64 number = 1; number <= 20; number++) {
    g_autoptr (GgFrame) left = next_frame (a.stream), right = next_frame (b.stream);
    ck_assert (require_intact (left) == number && require_intact (right) == number);
  }
  g_atomic_int_set (&has_stock_socket_limit, FALSE);
  ck_assert_int_eq (g_atomic_int_get (&n_limited_sockets), 2);

  gint64 negotiated = 0;
  OK (gg_camera_get_integer (a.camera, "GevSCPSPacketSize", &negotiated, &test_error));
  ck_assert_int_gt (negotiated, 8900);
  require_feature (b.camera, "GevSCPSPacketSize", "1500");
}
END_TEST

/* The scene's sixth bar, which is red, from the first frame's top left corner. */
static void
require_colour (GgFrame *frame, gsize x, gsize y, const int *expected, const char *label)
{
  const guint8 *pixel = host_pixels (frame) +
                        y * gg_image_get_stride_bytes (gg_frame_get_image (frame, NULL)) + 3 * x;

  for (int c = 0; c < 3; c++)
    REQUIRE (abs (pixel[c] - expected[c]) <= 2, "%s: (%d, %d, %d)", label, pixel[0], pixel[1],
             pixel[2]);
}

static const int red[] = {220, 30, 30}, red_as_grey[] = {87, 87, 87};

START_TEST (carries_every_format_with_odd_sizes_and_padding)
{
  g_auto (Bench) probe = new_bench ("");
  g_autoptr (GgFeature) formats = gg_camera_describe_feature (probe.camera, "PixelFormat", NULL);
  /* A polarizer passes half, and that pixel's cell has a blue filter. */
  static const int half_of_grey[] = {43, 43, 43}, half_of_blue[] = {15, 15, 15};
  int turn = 0;

  for (const char *const *name = gg_feature_get_choices (formats); *name != NULL; name++) {
    g_auto (Bench) bench = new_bench ("output=rgb8");
    set_features (bench.camera,
                  ++turn % 3 ? "Width=341 Height=21" : "Width=341 Height=21 SimRowPadding=3");
    OK (gg_camera_set (bench.camera, "PixelFormat", *name, &test_error));
    OK (gg_stream_start (bench.stream, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_str_eq (gg_format_get_name (gg_frame_get_format (frame)), *name);
    require_colour (frame, 331, 19,
                    g_str_has_prefix (*name, "Mono")               ? red_as_grey
                    : g_str_has_prefix (*name, "Polarized")        ? half_of_grey
                    : g_str_has_prefix (*name, "BayerRGPolarized") ? half_of_blue
                                                                   : red,
                    *name);
  }
}
END_TEST

static GgFrame *
trigger_one (Bench *bench)
{
  guint64 number = gg_camera_trigger (bench->camera, &test_error);
  OK (number);

  GgFrame *frame = next_frame (bench->stream);
  ck_assert_uint_eq (gg_frame_get_trigger_number (frame), number);
  return frame;
}

/* Each frame is eight rows further down the scene, and the bars are 90 rows high. */
START_TEST (follows_flips_and_exposure_between_frames)
{
  g_auto (Bench) bench = new_bench ("");
  set_features (bench.camera, "Width=480 Height=480");
  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  OK (gg_stream_start (bench.stream, &test_error));

  g_autoptr (GgFrame) plain = trigger_one (&bench);
  set_features (bench.camera, "ReverseX=1");
  g_autoptr (GgFrame) mirrored = trigger_one (&bench);
  set_features (bench.camera, "ReverseY=1 ExposureTime=5000 GainSelector=Blue Gain=12.04");
  g_autoptr (GgFrame) turned = trigger_one (&bench);

  require_colour (plain, 330, 20, red, "plain");
  require_colour (mirrored, 149, 20, red, "mirrored");
  require_colour (turned, 149, 420, (const int[]){110, 15, 60}, "turned");
  ck_assert_str_eq (gg_format_get_name (gg_frame_get_format (mirrored)), "BayerGR8");
  ck_assert_str_eq (gg_format_get_name (gg_frame_get_format (turned)), "BayerBG8");
  ck_assert_uint_eq (gg_frame_get_id (turned), 3);
}
END_TEST

START_TEST (numbers_triggers_through_loss_and_long_silence)
{
  g_auto (Bench) bench = new_bench ("");
  set_features (bench.camera, COUNTING "TriggerMode=On SimFrameLossRatio=1");
  OK (gg_stream_start (bench.stream, &test_error));

  /* The very first frame is lost, so no gap in the ids gives it away. */
  OK (gg_camera_trigger (bench.camera, &test_error));
  FAILS (gg_stream_pop_frame (bench.stream, 7 * G_TIME_SPAN_SECOND, &test_error), GG_ERROR_TIMEOUT,
         "");
  ck_assert_int_eq (gg_stream_get_state (bench.stream), GG_STATE_RUNNING);
  inject (bench.simulator, "SimFrameLossRatio=0");
  gg_frame_unref (trigger_one (&bench));

  /* One that the camera ignores. */
  inject (bench.simulator, "TriggerSource=Line0");
  OK (gg_camera_trigger (bench.camera, &test_error));
  FAILS (gg_stream_pop_frame (bench.stream, 1100000, &test_error), GG_ERROR_TIMEOUT, "");
  inject (bench.simulator, "TriggerSource=Software");
  gg_frame_unref (trigger_one (&bench));

  for (guint64 number = 5; number < 10; number++)
    ck_assert_uint_eq (gg_camera_trigger (bench.camera, NULL), number);
  for (guint64 number = 5; number < 10; number++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_eq (gg_frame_get_trigger_number (frame), number);
  }
}
END_TEST

START_TEST (brings_chunks_with_a_hardware_trigger_and_an_early_leader)
{
  g_auto (Bench) bench = new_bench ("");
  gint64 lines = 0;
  double exposure = 0, gain = 0;

  set_features (bench.camera, COUNTING
                "ChunkSelector=ExposureTime ChunkEnable=1 ChunkSelector=Gain ChunkEnable=1 "
                "ChunkSelector=LineStatusAll ChunkEnable=1 Gain=1.5 SimEarlyLeader=1");
  OK (gg_camera_set_trigger_source (bench.camera, "Line0", &test_error));
  OK (gg_stream_start (bench.stream, &test_error));
  set_features (bench.camera, "ExposureTime=500000");
  inject (bench.simulator, "SimLine0=1");

  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  require_intact (frame);
  ck_assert (gg_frame_get_chunk_float (frame, "ChunkExposureTime", &exposure) &&
             exposure == 500000);
  ck_assert (gg_frame_get_chunk_float (frame, "ChunkGain", &gain) && gain == 1.5);
  ck_assert (gg_frame_get_chunk_integer (frame, "ChunkLineStatusAll", &lines) && lines == 1);
  ck_assert (!gg_frame_get_chunk_integer (frame, "ChunkOffsetX", &lines));
  ck_assert (gg_frame_get_chunk_count (frame) == 4 && gg_frame_get_trigger_number (frame) == 0);
  require_feature (bench.camera, "ChunkSelector", "LineStatusAll");
}
END_TEST

START_TEST (delivers_the_image_part_and_short_line_scans)
{
  g_auto (Bench) bench = new_bench ("");
  set_features (bench.camera,
                "PixelFormat=Mono8 Width=320 Height=200 SimPattern=Counter SimPayload=Multipart "
                "DeviceScanType=Linescan TriggerMode=On");
  OK (gg_stream_start (bench.stream, &test_error));

  g_autoptr (GgFrame) whole = trigger_one (&bench);
  require_counter (host_pixels (whole), 64000, 1);
  set_features (bench.camera, "SimPayload=Image SimSentRows=77");
  g_autoptr (GgFrame) shorter = trigger_one (&bench);
  ck_assert_uint_eq (gg_image_get_height (gg_frame_get_image (shorter, NULL)), 77);
  require_counter (host_pixels (shorter), (gsize) 320 * 77, 2);
}
END_TEST

START_TEST (reads_chunks_of_extended_and_multipart_payloads)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING "Width=321 Height=21 SimPayload=ExtendedChunks");
  OK (gg_stream_start (bench.stream, &test_error));
  catch_up (&bench);
  set_features (bench.camera, "SimPayload=Multipart");
  catch_up (&bench);
}
END_TEST

START_TEST (first_frame_of_200_starts_is_intact)
{
  g_auto (Bench) bench = new_bench ("");
  set_features (bench.camera,
                COUNTING "Width=1024 Height=512 SimResend=0 DeviceLinkThroughputLimit=1250000000");
  gg_stream_set_buffer_count (bench.stream, 4);
  gg_stream_set_slot_count (bench.stream, 2);

  for (int i = 0; i < 200; i++) {
    OK (gg_stream_start (bench.stream, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    gg_stream_stop (bench.stream);
    ck_assert_uint_eq (gg_frame_get_id (frame), 1);
    require_intact (frame);
  }
}
END_TEST

START_TEST (wraps_an_aravis_camera_and_reports_one_that_is_taken)
{
  g_autoptr (GgSimulator) simulator = gg_simulator_new (NULL, NULL, NULL);
  const char *address = gg_simulator_get_address (simulator);
  g_autoptr (GInetAddress) own = g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4);
  g_autoptr (GInetAddress) remote = g_inet_address_new_from_string (address + strlen ("gige:"));
  g_autoptr (ArvDevice) device = arv_gv_device_new (own, remote, NULL);
  g_autoptr (ArvCamera) aravis = arv_camera_new_with_device (device, NULL);

  FAILS (gg_source_open (address, &test_error), GG_ERROR_BUSY, "controlled by another program");
  arv_camera_set_region (aravis, 0, 0, 64, 48, NULL);
  g_auto (Bench) bench = {.source = gg_source_new_from_aravis (aravis, &test_error)};
  OK (bench.source);
  bench.stream = new_stream (bench.source, "");
  OK (gg_stream_start (bench.stream, &test_error));
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  ck_assert_uint_eq (gg_image_get_width (gg_frame_get_image (frame, NULL)), 64);
  ck_assert_str_eq (gg_source_get_address (bench.source), address);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, several_sims_lose_nothing_with_the_stock_socket_buffer,
           carries_every_format_with_odd_sizes_and_padding,
           follows_flips_and_exposure_between_frames,
           numbers_triggers_through_loss_and_long_silence,
           brings_chunks_with_a_hardware_trigger_and_an_early_leader,
           delivers_the_image_part_and_short_line_scans,
           reads_chunks_of_extended_and_multipart_payloads, first_frame_of_200_starts_is_intact,
           wraps_an_aravis_camera_and_reports_one_that_is_taken)
