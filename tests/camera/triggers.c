/* Triggers as a whole, whatever the selector and the other triggers were left on. */
#include "support/descriptions.h"

#define QUIET_US 60000

/* clang-format off */
#define TRIGGERS(selections)                                                                       \
  FEATURE ("Enumeration", "TriggerSelector", "0x20000", selections                                 \
           "<pSelected>TriggerMode</pSelected><pSelected>TriggerSource</pSelected>"                \
           "<pSelected>TriggerSoftware</pSelected>")                                               \
  FEATURE ("Enumeration", "TriggerMode", "0x20004", ENTRY ("Off", "0") ENTRY ("On", "1"))          \
  FEATURE ("Enumeration", "TriggerSource", "0x20008", ENTRY ("Line1", "0") ENTRY ("Software", "1")) \
  COMMAND ("TriggerSoftware", "0x2000C")
/* clang-format on */

static void
require_frames_per_trigger (Bench *bench, int n_frames)
{
  OK (gg_stream_start (bench->stream, &test_error));
  for (int i = 0; i < 2; i++) {
    guint64 number = gg_camera_trigger (bench->camera, &test_error);
    OK (number);
    for (int k = 0; k < n_frames; k++) {
      g_autoptr (GgFrame) frame = next_frame (bench->stream);
      ck_assert (k > 0 || gg_frame_get_trigger_number (frame) == number);
    }
    FAILS (gg_stream_pop_frame (bench->stream, QUIET_US, &test_error), GG_ERROR_TIMEOUT, "");
  }
  gg_stream_stop (bench->stream);
}

static void
require_source (GgCamera *camera, const char *expected)
{
  g_autofree char *source = gg_camera_dup_trigger_source (camera, &test_error);
  OK (source);
  ck_assert_str_eq (source, expected);
}

START_TEST (fires_a_trigger_that_is_not_selected)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera,
                COUNTING "TriggerSource=Software TriggerMode=On TriggerSelector=AcquisitionStart");
  require_source (bench.camera, "Software");
  require_frames_per_trigger (&bench, 1);
  require_feature (bench.camera, "TriggerSelector", "AcquisitionStart");
}
END_TEST

START_TEST (switches_off_what_would_hold_frames_back)
{
  static const char left_on[] =
      "TriggerSelector=AcquisitionStart TriggerSource=Line0 TriggerMode=On "
      "TriggerSelector=FrameBurstStart TriggerSource=Line0 TriggerMode=On";
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING);
  set_features (bench.camera, left_on);
  require_source (bench.camera, "Line0");
  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  require_frames_per_trigger (&bench, 1);

  set_features (bench.camera, left_on);
  OK (gg_camera_set_trigger_source (bench.camera, NULL, &test_error));
  require_source (bench.camera, "");
  OK (gg_stream_start (bench.stream, &test_error));
  catch_up (&bench);
}
END_TEST

START_TEST (leaves_the_line_trigger_to_the_encoder)
{
  g_auto (Bench) bench =
      open_description (TRIGGERS (ENTRY ("LineStart", "0") ENTRY ("FrameBurstStart", "1"))
                            FEATURE ("Integer", "AcquisitionBurstFrameCount", "0x20010",
                                     "<Min>1</Min><Max>255</Max>"),
                        "");

  set_features (
      bench.camera,
      "AcquisitionBurstFrameCount=9 TriggerSelector=LineStart TriggerSource=Line1 TriggerMode=On");
  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  require_frames_per_trigger (&bench, 1);
  OK (gg_camera_set_trigger_source (bench.camera, NULL, &test_error));
  set_features (bench.camera, "TriggerSelector=FrameBurstStart");
  require_feature (bench.camera, "TriggerMode", "Off");
  set_features (bench.camera, "TriggerSelector=LineStart");
  require_feature (bench.camera, "TriggerMode", "On");
  require_feature (bench.camera, "TriggerSource", "Line1");
}
END_TEST

START_TEST (a_camera_without_triggers_runs_freely)
{
  g_auto (Bench) bench = open_description ("", "");

  OK (gg_camera_set_trigger_source (bench.camera, NULL, &test_error));
  require_source (bench.camera, "");
  FAILS (gg_camera_set_trigger_source (bench.camera, "Software", &test_error), GG_ERROR_NOT_FOUND,
         "TriggerSource");
}
END_TEST

START_TEST (gives_bursts_where_the_camera_has_them)
{
  g_auto (Bench) bench = new_bench ("");
  g_auto (Bench) plain = open_description (TRIGGERS (ENTRY ("FrameStart", "0")), "");

  set_features (bench.camera, COUNTING);
  OK (gg_camera_set_trigger (bench.camera, "Software", NULL, -1, 3, &test_error));
  require_frames_per_trigger (&bench, 3);
  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  require_frames_per_trigger (&bench, 1);
  FAILS (gg_camera_set_trigger (plain.camera, "Software", NULL, -1, 3, &test_error),
         GG_ERROR_UNSUPPORTED, "no bursts");
}
END_TEST

START_TEST (waits_for_the_edge_and_the_delay)
{
  g_auto (Bench) bench = new_bench ("");
  gint64 before_ns = 0;

  set_features (bench.camera, COUNTING);
  OK (gg_camera_set_trigger (bench.camera, "Line0", "FallingEdge", 50000, 1, &test_error));
  OK (gg_stream_start (bench.stream, &test_error));
  inject (bench.simulator, "SimLine0=1");
  FAILS (gg_stream_pop_frame (bench.stream, 2 * QUIET_US, &test_error), GG_ERROR_TIMEOUT, "");
  set_features (bench.camera, "TimestampLatch");
  OK (gg_camera_get_integer (bench.camera, "TimestampLatchValue", &before_ns, &test_error));
  inject (bench.simulator, "SimLine0=0");
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  ck_assert_uint_ge (gg_frame_get_timestamp_ns (frame), before_ns + 50000000);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, fires_a_trigger_that_is_not_selected,
           switches_off_what_would_hold_frames_back, leaves_the_line_trigger_to_the_encoder,
           a_camera_without_triggers_runs_freely, gives_bursts_where_the_camera_has_them,
           waits_for_the_edge_and_the_delay)
