#include "support/cameras.h"

gboolean
test_receiver_is (const char *prefix)
{
  const char *receiver = g_getenv ("GPUGRAB_TEST_RECEIVER");
  return g_str_has_prefix (receiver != NULL ? receiver : "aravis", prefix);
}

Bench
open_bench (GgSimulator *simulator, const char *address, const char *pipeline)
{
  Bench bench = {.simulator = simulator};

  OK (bench.source = gg_source_open (address, &test_error));
  bench.camera = gg_source_get_camera (bench.source);
  if (test_receiver_is ("direct"))
    OK (gg_camera_set_receiver (bench.camera, GG_RECEIVER_DIRECT, &test_error));
  if (test_receiver_is ("direct-merged") && simulator != NULL)
    inject (simulator, "SimSegmentation=1");
  bench.stream = new_stream (bench.source, pipeline);
  return bench;
}

Bench
new_bench (const char *pipeline)
{
  GgSimulator *simulator = gg_simulator_new (NULL, NULL, &test_error);
  OK (simulator);
  return open_bench (simulator, gg_simulator_get_address (simulator), pipeline);
}

void
clear_bench (Bench *bench)
{
  g_clear_pointer (&bench->stream, gg_stream_unref);
  g_clear_pointer (&bench->source, gg_source_unref);
  gg_wait_for_cleanup ();
  g_clear_pointer (&bench->simulator, gg_simulator_free);
}

static void
apply (GgCamera *camera, GgSimulator *simulator, const char *settings)
{
  g_auto (GStrv) words = g_strsplit (settings, " ", 0);

  for (char **word = words; *word != NULL; word++) {
    g_auto (GStrv) parts = g_strsplit (*word, "=", 2);
    if (parts[0] != NULL && camera != NULL)
      OK (parts[1] ? gg_camera_set (camera, parts[0], parts[1], &test_error)
                   : gg_camera_execute (camera, parts[0], &test_error));
    else if (parts[0] != NULL)
      OK (parts[1] ? gg_simulator_set (simulator, parts[0], parts[1], &test_error)
                   : gg_simulator_execute (simulator, parts[0], &test_error));
  }
}

void
set_features (GgCamera *camera, const char *settings)
{
  apply (camera, NULL, settings);
}

void
inject (GgSimulator *simulator, const char *settings)
{
  apply (NULL, simulator, settings);
}

void
require_feature (GgCamera *camera, const char *name, const char *expected)
{
  g_autofree char *value = gg_camera_get (camera, name, &test_error);
  OK (value);
  REQUIRE (g_str_equal (value, expected), "%s is %s, not %s", name, value, expected);
}

guint64
require_intact (GgFrame *frame)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  gint64 number = 0;

  REQUIRE (gg_frame_get_chunk_integer (frame, "ChunkCounterValue", &number),
           "The frame has no counter");
  require_counter (host_pixels (frame),
                   (gsize) gg_image_get_width (image) * gg_image_get_height (image),
                   (guint64) number);
  return (guint64) number;
}

void
catch_up (Bench *bench)
{
  for (guint64 n_sent = ask_simulator (bench, "SimFramesSent"), number = 0; number <= n_sent;) {
    g_autoptr (GgFrame) frame = next_frame (bench->stream);
    number = require_intact (frame);
  }
}

guint64
ask_simulator (Bench *bench, const char *feature)
{
  g_autofree char *text = gg_simulator_get (bench->simulator, feature, NULL);
  return g_ascii_strtoull (text, NULL, 10);
}

void
take_frames_until_counted (Bench *bench, guint64 count)
{
  gint64 deadline_us = g_get_monotonic_time () + PATIENCE_US;

  while (count_all (bench->stream) < count) {
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (bench->stream, 10000, NULL);

    if (frame != NULL)
      require_intact (frame);
    REQUIRE (g_get_monotonic_time () < deadline_us, "Only %u of %u frames were counted",
             (guint) count_all (bench->stream), (guint) count);
  }
}

void
settle (Bench *bench)
{
  inject (bench->simulator, "SimLossRatio=0 SimFrameLossRatio=0 SimTruncateRatio=0 SimSentRows=0 "
                            "SimLateFrameRatio=0 SimLatePacketRatio=0 "
                            "AcquisitionFrameRate=10");
  catch_up (bench);
  catch_up (bench);
  inject (bench->simulator, "AcquisitionStop");
  take_frames_until_counted (bench, ask_simulator (bench, "SimFramesSent"));
  gg_stream_stop (bench->stream);
  ck_assert_uint_eq (count_all (bench->stream), ask_simulator (bench, "SimFramesSent"));
}
