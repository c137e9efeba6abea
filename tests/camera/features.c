#include "support/cameras.h"

#define SET(name, value) gg_camera_set (bench.camera, name, value, &test_error)

START_TEST (reads_values_as_people_mean_them)
{
  g_auto (Bench) bench = new_bench ("");
  const char *const cases[][3] = {{"Width", "010", "10"},
                                  {"width", "0x20", "32"},
                                  {"Height", "200.0", "200"},
                                  {"ReverseX", "True", "true"},
                                  {"PixelFormat", "mono12P", "Mono12p"},
                                  {"TriggerMode", "true", "On"},
                                  {"ExposureTime", "1.5e3", "1500"},
                                  {"DeviceUserID", "a %s b", "a %s b"}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    OK (SET (cases[i][0], cases[i][1]));
    require_feature (bench.camera, cases[i][0], cases[i][2]);
  }
}
END_TEST

START_TEST (has_typed_access)
{
  g_auto (Bench) bench = new_bench ("");
  gint64 integer = 0;
  double real = 0;
  gboolean boolean = FALSE;

  OK (gg_camera_set_integer (bench.camera, "Width", 77, &test_error));
  OK (gg_camera_set_float (bench.camera, "Gain", 0.1 + 0.2, &test_error));
  OK (gg_camera_set_boolean (bench.camera, "ReverseY", TRUE, &test_error));
  OK (gg_camera_get_integer (bench.camera, "Width", &integer, &test_error));
  OK (gg_camera_get_float (bench.camera, "Gain", &real, &test_error));
  OK (gg_camera_get_boolean (bench.camera, "ReverseY", &boolean, &test_error));
  ck_assert (integer == 77 && real == 0.1 + 0.2 && boolean);
  FAILS (gg_camera_get_integer (bench.camera, "PixelFormat", &integer, &test_error),
         GG_ERROR_INVALID, "not an integer");
}
END_TEST

START_TEST (refuses_with_the_cause_and_changes_nothing)
{
  g_auto (Bench) bench = new_bench ("");
  OK (gg_stream_start (bench.stream, &test_error));
  g_autoptr (GgFrame) first = next_frame (bench.stream);

  FAILS (SET ("ExposureTim", "1"), GG_ERROR_NOT_FOUND, "did you mean ExposureTime?");
  FAILS (SET ("Width", "9000"), GG_ERROR_INVALID, "1 to 8192");
  FAILS (SET ("OffsetX", "3"), GG_ERROR_INVALID, "steps of 2");
  FAILS (SET ("Width", "1.5"), GG_ERROR_INVALID, "whole number");
  FAILS (SET ("Gain", "49"), GG_ERROR_INVALID, "0 to 48");
  FAILS (SET ("Gain", "nan"), GG_ERROR_INVALID, "number");
  FAILS (SET ("PixelFormat", "Mono9"), GG_ERROR_INVALID, "did you mean Mono8?");
  FAILS (SET ("SensorWidth", "1"), GG_ERROR_INVALID, "read-only");
  FAILS (SET ("TriggerSoftware", "1"), GG_ERROR_INVALID, "command");
  FAILS (gg_camera_execute (bench.camera, "Gain", &test_error), GG_ERROR_INVALID, "not a command");
  require_feature (bench.camera, "Width", "1280");

  g_autoptr (GgFrame) second = next_frame (bench.stream);
  ck_assert_uint_eq (gg_frame_get_id (second), gg_frame_get_id (first) + 1);
}
END_TEST

START_TEST (walks_the_tree_and_keeps_text_printable)
{
  g_auto (Bench) bench = new_bench ("");
  g_auto (GStrv) names = gg_camera_list_features (bench.camera, &test_error);
  g_autoptr (GgFeature) gain = gg_camera_describe_feature (bench.camera, "gain", &test_error);
  g_autoptr (GgFeature) mode =
      gg_camera_describe_feature (bench.camera, "TriggerMode", &test_error);
  g_autoptr (GgFeature) format =
      gg_camera_describe_feature (bench.camera, "PixelFormat", &test_error);
  double minimum = 0, maximum = 0, increment = 0;

  ck_assert_str_eq (names[0], "DeviceVendorName");
  ck_assert (g_strv_contains ((const char *const *) names, "GevSCPSPacketSize"));
  ck_assert (gg_feature_get_range (gain, &minimum, &maximum, &increment) && maximum == 48 &&
             increment == 0);
  ck_assert_str_eq (gg_feature_get_category (gain), "AnalogControl");
  ck_assert_str_eq (gg_feature_get_unit (gain), "dB");
  ck_assert_str_eq (gg_feature_get_choices (mode)[1], "On");
  ck_assert_uint_eq (g_strv_length ((char **) gg_feature_get_choices (format)), 61);

  inject (bench.simulator, "DeviceUserID=\033[2J\xFF\n");
  require_feature (bench.camera, "DeviceUserID", "?[2J\xEF\xBF\xBD?");
}
END_TEST

static void
on_done (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer results)
{
  g_ptr_array_add (results, g_object_ref (result));
}

START_TEST (runs_async_calls_in_order)
{
  g_auto (Bench) bench = new_bench ("");
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  g_cancellable_cancel (cancelled);
  gg_camera_set_async (bench.camera, "Width", "100", NULL, on_done, results);
  gg_camera_save_features_async (bench.camera, scratch_path ("async.pfs"), NULL, on_done, results);
  gg_camera_set_async (bench.camera, "Width", "300", NULL, on_done, results);
  gg_camera_load_features_async (bench.camera, scratch_path ("async.pfs"), GG_LOAD_DEFAULT, NULL,
                                 on_done, results);
  gg_camera_set_async (bench.camera, "Width", "200", cancelled, on_done, results);
  gg_camera_get_async (bench.camera, "Width", NULL, on_done, results);
  gg_camera_execute_async (bench.camera, "Nothing", NULL, on_done, results);
  gg_camera_trigger_async (bench.camera, NULL, on_done, results);
  clear_bench (&bench);
  EVENTUALLY (results->len == 8);

  OK (gg_camera_set_finish (results->pdata[0], &test_error));
  OK (gg_camera_save_features_finish (results->pdata[1], &test_error));
  OK (gg_camera_load_features_finish (results->pdata[3], &test_error));
  ck_assert (!gg_camera_set_finish (results->pdata[4], NULL));
  g_autofree char *width = gg_camera_get_finish (results->pdata[5], &test_error);
  ck_assert_str_eq (width, "100");
  FAILS (gg_camera_execute_finish (results->pdata[6], &test_error), GG_ERROR_NOT_FOUND, "Nothing");
  FAILS (gg_camera_trigger_finish (results->pdata[7], &test_error), GG_ERROR_NOT_RUNNING,
         "running stream");
}
END_TEST

START_TEST (reshapes_a_running_stream_while_frames_are_held)
{
  g_auto (Bench) bench = new_bench ("crop=100x50");
  OK (gg_stream_start (bench.stream, &test_error));
  const char *const changes[] = {"Width=400", "OffsetX=10", "BinningVertical=2",
                                 "PixelFormat=Mono16", "ChunkModeActive=1"};
  g_autoptr (GgFrame) held = next_frame (bench.stream);
  g_autofree guint8 *before = g_memdup2 (host_pixels (held), 15000);
  guint x = 0, width = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    set_features (bench.camera, changes[i]);
    ck_assert_int_eq (gg_stream_get_state (bench.stream), GG_STATE_RUNNING);
    gg_frame_unref (next_frame (bench.stream));
  }
  g_autoptr (GgFrame) last = next_frame (bench.stream);
  gg_frame_get_region (last, &x, NULL, &width, NULL);
  ck_assert (x == 10 && width == 400 &&
             gg_image_get_output (gg_frame_get_image (last, NULL)) == GG_OUTPUT_MONO16);
  ck_assert_mem_eq (host_pixels (held), before, 15000);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_DELIVERED), 7);

  FAILS (SET ("Width", "50"), GG_ERROR_INVALID, "cannot go on: crop=100x50");
  ck_assert_int_eq (gg_stream_get_state (bench.stream), GG_STATE_FAILED);
}
END_TEST

static gpointer
meddle (gpointer camera)
{
  gboolean ok = TRUE;

  for (gint64 i = 0; i < 15; i++)
    ok = ok && gg_camera_set_integer (camera, i % 2 ? "Width" : "Height", 100 + i, NULL) &&
         gg_camera_set_float (camera, "Gain", (double) i, NULL);
  return ok ? camera : NULL;
}

START_TEST (takes_calls_from_many_threads_while_streaming)
{
  g_auto (Bench) bench = new_bench ("");
  GThread *threads[3];

  set_features (bench.camera, COUNTING);
  OK (gg_stream_start (bench.stream, &test_error));
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("meddler", meddle, bench.camera);
  for (int i = 0; i < 40; i++) {
    catch_up (&bench);
    if (i % 8 == 0) {
      gg_stream_stop (bench.stream);
      OK (gg_stream_start (bench.stream, &test_error));
    }
  }
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    ck_assert_ptr_nonnull (g_thread_join (threads[i]));
  catch_up (&bench);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, reads_values_as_people_mean_them, has_typed_access,
           refuses_with_the_cause_and_changes_nothing, walks_the_tree_and_keeps_text_printable,
           runs_async_calls_in_order, reshapes_a_running_stream_while_frames_are_held,
           takes_calls_from_many_threads_while_streaming)
