/* Frames through a producer, and through its faults. */
#include "support/grabbers.h"

#include "support/fake-device.h"
#include "support/recordings.h"

static void
start (Bench *bench)
{
  OK (gg_stream_start (bench->stream, &test_error));
}

/* Returns the last one's number. */
static guint64
take_intact (Bench *bench, int count)
{
  guint64 number = 0;

  for (int i = 0; i < count; i++) {
    g_autoptr (GgFrame) frame = next_frame (bench->stream);
    number = require_intact (frame);
  }
  return number;
}

static guint64
ask (Bench *bench, const char *feature)
{
  gint64 value = 0;
  OK (gg_camera_get_integer (bench->camera, feature, &value, &test_error));
  return (guint64) value;
}

/* Ends on a good frame, and requires that all which the camera sent is counted. */
static void
require_all_counted (Bench *bench)
{
  set_features (bench->camera,
                "SimFrameLossRatio=0 SimTruncateRatio=0 Device.TestIncompleteEvery=0 "
                "Device.TestWrongSize=None AcquisitionFrameRate=10");
  for (int i = 0; i < 2; i++)
    for (guint64 n_sent = ask (bench, "SimFramesSent"); take_intact (bench, 1) <= n_sent;)
      ;
  set_features (bench->camera, "TriggerMode=On");
  while (count_all (bench->stream) < ask (bench, "SimFramesSent"))
    take_intact (bench, 1);
  gg_stream_stop (bench->stream);
  ck_assert_uint_eq (count_all (bench->stream), ask (bench, "SimFramesSent"));
}

START_TEST (fills_the_pool_in_place)
{
  g_auto (Bench) bench = new_grabber ("AcquisitionFrameRate=50");
  guint64 last_ns = 0;

  ck_assert_int_eq (gg_camera_get_receiver (bench.camera), GG_RECEIVER_GENTL);
  FAILS (gg_camera_set_receiver (bench.camera, GG_RECEIVER_DIRECT, &test_error),
         GG_ERROR_UNSUPPORTED, IS_WINDOWS ? "for Linux alone" : "without a producer");
  start (&bench);
  for (guint64 id = 1; id <= 10; id++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert (gg_frame_get_id (frame) == id && require_intact (frame) == id);
    ck_assert_uint_gt (gg_frame_get_timestamp_ns (frame), last_ns);
    last_ns = gg_frame_get_timestamp_ns (frame);
  }
  ck_assert_int_eq (gg_camera_get_buffers (bench.camera), GG_BUFFERS_ANNOUNCED);

  set_features (bench.camera, "Width=1501 Height=1000");
  g_autoptr (GgFrame) large = next_frame (bench.stream);
  ck_assert_uint_eq (gg_image_get_width (gg_frame_get_image (large, NULL)), 1501);
  require_intact (large);
  gg_stream_stop (bench.stream);
  gg_wait_for_cleanup ();
  require_feature (bench.camera, "Stream.AnnouncedBufferCount", "0");
}
END_TEST

/* The producer ends the process if either is disregarded. */
START_TEST (respects_alignment_and_least_count)
{
  static const char *const alignments[] = {"1", "4096", "2097152", "48"};

  for (gsize i = 0; i < G_N_ELEMENTS (alignments); i++) {
    g_auto (Bench) bench = new_grabber ("Width=321 Device.TestLeastBuffers=7");

    OK (gg_camera_set (bench.camera, "Device.TestAlignment", alignments[i], &test_error));
    gg_stream_set_buffer_count (bench.stream, 2);
    start (&bench);
    take_intact (&bench, 15);
    require_feature (bench.camera, "Stream.AnnouncedBufferCount", "7");
  }
  g_auto (Bench) greedy = new_grabber ("Device.TestLeastBuffers=5000000000");
  FAILS (gg_stream_start (greedy.stream, &test_error), GG_ERROR_LIMIT, "needs 4294967295 buffers");
}
END_TEST

START_TEST (uses_the_producers_memory_where_its_own_is_refused)
{
  g_auto (Bench) bench = new_grabber ("Device.TestRefusesMemory=1");
  g_autoptr (GgFrame) held = NULL;

  OK (set_pipeline (bench.stream, GG_MAIN_PIPELINE, "output=raw"));
  for (int round = 0; round < 2; round++) {
    start (&bench);
    take_intact (&bench, 40);
    ck_assert_int_eq (gg_camera_get_buffers (bench.camera), test_backend_is ("fake-unregistrable")
                                                                ? GG_BUFFERS_COPIED
                                                                : GG_BUFFERS_PRODUCER);
    held = held != NULL ? held : next_frame (bench.stream);
    gg_stream_stop (bench.stream);
  }
  clear_bench (&bench);
  require_intact (held);
}
END_TEST

START_TEST (finds_the_image_and_its_chunks)
{
  static const char *const layouts[] = {
      "SimPayload=Multipart", "Device.TestListsChunks=1", "Device.TestExtraPayload=100",
      "SimPayload=Multipart Device.TestListsChunks=1 Device.TestRefusesMemory=1"};

  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    g_auto (Bench) bench = new_grabber (layouts[i]);
    start (&bench);
    take_intact (&bench, 5);
    ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_INCOMPLETE), 0);
  }
}
END_TEST

START_TEST (takes_padded_rows_and_short_line_scan_frames)
{
  g_auto (Bench) bench = new_grabber ("SimRowPadding=5 DeviceScanType=Linescan SimSentRows=33");

  start (&bench);
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  ck_assert_uint_eq (gg_image_get_height (gg_frame_get_image (frame, NULL)), 33);
  for (gsize row = 0; row < 33; row++)
    require_counter (host_pixels (frame) + 320 * row, 320, 1 + 325 * row);
}
END_TEST

/* The trial of the uploads cannot make such a frame, as no buffer holds it. */
START_TEST (starts_where_the_features_overstate_the_frame)
{
  fake_get_machine ()->upload = GG_UPLOAD_AUTO;
  g_auto (Bench) bench = new_grabber ("Stream.Width=960");

  OK (set_pipeline (bench.stream, GG_MAIN_PIPELINE, "output=raw"));
  start (&bench);
  take_intact (&bench, 5);
  ck_assert_int_ne (gg_stream_get_upload (bench.stream), GG_UPLOAD_AUTO);
  gg_stream_stop (bench.stream);

  OK (set_pipeline (bench.stream, GG_MAIN_PIPELINE, "flip=h"));
  start (&bench);
  EVENTUALLY (counted (bench.stream, GG_COUNTER_INCOMPLETE) > 0);
  g_autofree char *reason = gg_stream_dup_incomplete_reason (bench.stream);
  REQUIRE (strstr (reason, "320x200") != NULL && strstr (reason, "960x200") != NULL, "%s", reason);
}
END_TEST

START_TEST (turns_big_endian_samples_round)
{
  g_auto (Bench) bench = new_grabber ("PixelFormat=Mono16 Device.TestBigEndian=1");

  start (&bench);
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  require_counter (host_pixels (frame), 2 * 320 * 200, 1);
}
END_TEST

START_TEST (needs_no_optional_answer)
{
  g_auto (Bench) bench = new_grabber ("Device.TestAlignment=1 Device.TestAnswersLittle=1 "
                                      "OffsetX=40 AcquisitionFrameRate=50");

  start (&bench);
  for (guint64 id = 1; id <= 5; id++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert (gg_frame_get_id (frame) == id && require_intact (frame) == id);
    ck_assert_str_eq (gg_format_get_name (gg_frame_get_format (frame)), "Mono8");
    guint x = 0;
    gg_frame_get_region (frame, &x, NULL, NULL, NULL);
    ck_assert_uint_eq (x, 40);
  }
}
END_TEST

START_TEST (counts_what_is_incomplete_lost_or_starved)
{
  g_auto (Bench) bench = new_grabber ("Device.TestIncompleteEvery=3 AcquisitionFrameRate=100");

  start (&bench);
  for (int i = 0; i < 10; i++)
    ck_assert_uint_ne (take_intact (&bench, 1) % 3, 0);
  ck_assert_uint_ge (counted (bench.stream, GG_COUNTER_INCOMPLETE), 4);

  set_features (bench.camera, "SimFrameLossRatio=0.2 SimTruncateRatio=0.2");
  while (counted (bench.stream, GG_COUNTER_MISSED) < 3)
    take_intact (&bench, 1);
  set_features (bench.camera, "SimFrameLossRatio=0 AcquisitionFrameRate=2000");
  guint64 n_sent = ask (&bench, "SimFramesSent");
  EVENTUALLY (ask (&bench, "SimFramesSent") > n_sent + 1000);
  require_all_counted (&bench);
  ck_assert_uint_gt (counted (bench.stream, GG_COUNTER_STARVED), 500);
  ck_assert_uint_le (counted (bench.stream, GG_COUNTER_MISSED), ask (&bench, "SimFramesSpoilt"));
}
END_TEST

START_TEST (delivers_no_frame_whose_sizes_do_not_fit)
{
  static const char *const faults[] = {"Device.TestWrongSize=FilledTooLittle",
                                       "Device.TestWrongSize=TooWide",
                                       "Device.TestWrongSize=ImageOutside",
                                       "Device.TestWrongSize=Overflowed",
                                       "SimPayload=Multipart Device.TestWrongSize=ImageOutside",
                                       "SimPayload=Multipart Device.TestWrongSize=TooWide"};

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++) {
    g_auto (Bench) bench = new_grabber (faults[i]);

    start (&bench);
    for (int k = 0; k < 4; k++)
      REQUIRE (take_intact (&bench, 1) % 2 == 1, "A frame came with %s", faults[i]);
    require_all_counted (&bench);
    ck_assert_uint_ge (counted (bench.stream, GG_COUNTER_INCOMPLETE), 3);
  }

  g_auto (Bench) bench = new_grabber ("Device.TestWrongSize=FilledTooMuch");
  start (&bench);
  take_intact (&bench, 6);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_INCOMPLETE), 0);
}
END_TEST

START_TEST (comes_back_with_its_settings_after_it_has_vanished)
{
  g_auto (Bench) bench = new_grabber ("Stream.BufferHandlingMode=NewestOnly SimOutageTime=700");

  start (&bench);
  g_autoptr (GgFrame) held = next_frame (bench.stream);
  set_features (bench.camera, "DeviceReset");
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_RECONNECTING);
  FAILS (gg_camera_set (bench.camera, "Gain", "1", &test_error), GG_ERROR_CAMERA, "lost");
  EVENTUALLY (gg_stream_get_reconnect_count (bench.stream) == 1);
  take_intact (&bench, 10);
  require_intact (held);
  require_feature (bench.camera, "DeviceSerialNumber", "CXP100");
  require_feature (bench.camera, "Stream.BufferHandlingMode", "NewestOnly");

  gg_camera_set_reconnect (bench.camera, FALSE);
  set_features (bench.camera, "DeviceReset");
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_FAILED);
  FAILS (gg_stream_pop_frame (bench.stream, 0, &test_error), GG_ERROR_CAMERA, "Lost gentl:");
}
END_TEST

/* An hour's wait would outlast the test's patience, were anything to depend on it. */
START_TEST (gets_past_a_wait_that_never_returns)
{
  g_auto (Bench) bench = new_grabber ("");

  start (&bench);
  set_features (bench.camera, "Device.TestHangTime=3600000");
  for (guint64 n_sent = ask (&bench, "SimFramesSent"); take_intact (&bench, 1) < n_sent + 5;)
    ;

  set_features (bench.camera, "Device.TestHangTime=3600000");
  EVENTUALLY (ask (&bench, "Device.TestHangTime") == 0);
  gg_stream_stop (bench.stream);
  start (&bench);
  take_intact (&bench, 3);

  /* This one comes back when all that it knew is gone. */
  set_features (bench.camera, "Device.TestHangTime=600");
  EVENTUALLY (ask (&bench, "Device.TestHangTime") == 0);
  clear_bench (&bench);
  g_usleep (G_USEC_PER_SEC);
}
END_TEST

START_TEST (numbers_software_triggers)
{
  g_auto (Bench) bench = new_grabber ("");

  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  start (&bench);
  for (guint64 number = 1; number <= 3; number++) {
    ck_assert_uint_eq (gg_camera_trigger (bench.camera, &test_error), number);
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert (gg_frame_get_trigger_number (frame) == number && require_intact (frame) == number);
  }
  /* Longer than a wait may take before it counts as stuck. */
  FAILS (gg_stream_pop_frame (bench.stream, 2500000, &test_error), GG_ERROR_TIMEOUT, "");
  ck_assert_uint_eq (gg_camera_trigger (bench.camera, &test_error), 4);
  g_autoptr (GgFrame) late = next_frame (bench.stream);
  ck_assert_uint_eq (gg_frame_get_id (late), 4);
}
END_TEST

START_TEST (joins_a_rig_with_a_gige_camera)
{
  static const char pulsed[] = "PixelFormat=Mono8 Width=64 Height=8 SimPattern=Instant "
                               "TriggerMode=On TriggerSource=Line1 SimPulseRate=50";
  g_auto (Bench) first = new_grabber (pulsed), second = open_grabber ("Link1", pulsed),
                 gige = new_bench ("");
  g_autoptr (GgRig) rig =
      gg_rig_new ((GgStream *[]){first.stream, second.stream, gige.stream}, 3, NULL);

  set_features (gige.camera, pulsed);
  gg_rig_set_complete_only (rig, TRUE);
  OK (gg_rig_start (rig, &test_error));
  for (int i = 0; i < 20; i++) {
    g_autoptr (GgFrameSet) set = gg_rig_pop_set (rig, PATIENCE_US, &test_error);
    OK (set);
    for (guint k = 1; k < 3; k++)
      ck_assert_mem_eq (host_pixels (gg_frame_set_get_frame (set, 0)),
                        host_pixels (gg_frame_set_get_frame (set, k)), 64);
  }
}
END_TEST

/* The stop comes while the recorder may still read the producer's memory. */
START_TEST (is_recorded)
{
  for (int is_refused = 0; is_refused < 2; is_refused++) {
    const char *name = is_refused ? "from-its-memory" : "from-the-pool";
    g_auto (Bench) bench = new_grabber ("Width=200 Height=50");
    g_autoptr (GgRecorder) recorder = gg_recorder_new (bench.source, scratch_path (name), NULL);

    OK (gg_camera_set_integer (bench.camera, "Device.TestRefusesMemory", is_refused, &test_error));
    start (&bench);
    EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) >= 20);
    gg_stream_stop (bench.stream);
    OK (gg_recorder_finish (recorder, &test_error));
    ck_assert_uint_eq (count_intact_frames (name),
                       gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN));
  }
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, fills_the_pool_in_place, respects_alignment_and_least_count,
           uses_the_producers_memory_where_its_own_is_refused, finds_the_image_and_its_chunks,
           takes_padded_rows_and_short_line_scan_frames, turns_big_endian_samples_round,
           starts_where_the_features_overstate_the_frame, needs_no_optional_answer,
           counts_what_is_incomplete_lost_or_starved, delivers_no_frame_whose_sizes_do_not_fit,
           comes_back_with_its_settings_after_it_has_vanished, numbers_software_triggers,
           joins_a_rig_with_a_gige_camera, is_recorded, gets_past_a_wait_that_never_returns)
