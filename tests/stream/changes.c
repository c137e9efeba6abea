/* What must hold while pipelines, cameras and rigs change around a running stream. */
#include "support/cameras.h"
#include "support/fake-device.h"
#include "support/rigs.h"
#include "support/stages.h"

START_TEST (a_stage_keeps_its_state_when_another_pipeline_changes)
{
  register_test_stages ();
  g_auto (Line) line = new_line ("output=mono8 stage=tally");
  guint32 total = 0;

  start_line (&line);
  for (int i = 0; i < 6; i++) {
    OK (set_pipeline (line.stream, "side", i % 2 ? "stats=on stage=tally" : "resize=20x10"));
    submit_frame (&line);
    g_autoptr (GgFrame) frame = expect_frame (&line, line.n_submitted);
    const guint32 *tally =
        gg_image_get_stage_result (gg_frame_get_image (frame, NULL), "tally", NULL);
    total += tally[0];
    ck_assert_uint_eq (tally[1], total);
  }
}
END_TEST

START_TEST (the_upload_follows_the_pipelines)
{
  if (!test_backend_is ("fake"))
    return;
  *fake_get_machine () = (FakeMachine){1, GG_UPLOAD_AUTO, .copy_us = 3000};
  g_auto (Line) line = new_line ("");

  start_line (&line);
  ck_assert_int_eq (gg_stream_get_upload (line.stream), GG_UPLOAD_MAPPED);
  OK (set_pipeline (line.stream, "side", "resize=20x10"));
  ck_assert_int_eq (gg_stream_get_upload (line.stream), GG_UPLOAD_DMA);
  OK (gg_stream_set_pipeline (line.stream, "side", NULL, &test_error));
  ck_assert_int_eq (gg_stream_get_upload (line.stream), GG_UPLOAD_MAPPED);
  OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, "gamma=srgb"));
  ck_assert_int_eq (gg_stream_get_upload (line.stream), GG_UPLOAD_DMA);
}
END_TEST

START_TEST (a_short_frame_empties_only_the_image_that_it_does_not_reach)
{
  register_test_stages ();
  g_auto (Bench) bench = new_bench ("");
  guint8 byte = 0;

  set_features (bench.camera, COUNTING "ChunkModeActive=0 DeviceScanType=Linescan SimSentRows=50");
  OK (set_pipeline (bench.stream, "low", "crop=64x20+0+100 stats=on stage=tally"));
  OK (gg_stream_start (bench.stream, &test_error));
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  GgImage *low = gg_frame_get_image (frame, "low");

  require_counter (host_pixels (frame), (gsize) 320 * 50, 1);
  ck_assert (gg_image_get_height (low) == 0 && gg_image_get_size_bytes (low) == 0);
  ck_assert_ptr_null (gg_image_get_stage_result (low, "tally", NULL));
  OK (gg_image_download (low, &byte, 1, 0, &test_error));
}
END_TEST

static struct {
  GgCamera *camera;
  gint has_begun, is_stopped, n_set, n_refused;
} setter;

static gboolean
set_from_stage (GgStage *stage G_GNUC_UNUSED, GgImage *input G_GNUC_UNUSED,
                GgImage *output G_GNUC_UNUSED, gpointer cuda_stream G_GNUC_UNUSED,
                gpointer state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  g_autoptr (GError) refusal = NULL;

  gg_camera_set (setter.camera, "Width", "64", &refusal);
  g_atomic_int_add (&setter.n_refused, g_error_matches (refusal, GG_ERROR, GG_ERROR_BUSY));
  g_atomic_int_set (&setter.has_begun, TRUE);
  while (!g_atomic_int_get (&setter.is_stopped))
    g_usleep (1000);
  g_atomic_int_add (&setter.n_set, gg_camera_set (setter.camera, "Gain", "2", NULL));
  return TRUE;
}

static gboolean
set_up_setter (GgStage *stage, GgImage *input G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED,
               GError **error G_GNUC_UNUSED)
{
  gg_stage_set_function (stage, set_from_stage, NULL, NULL);
  return TRUE;
}

START_TEST (a_stage_may_set_the_camera_during_a_stop)
{
  OK (gg_stage_register ("setter", set_up_setter, NULL, NULL, &test_error));
  g_auto (Bench) bench = new_bench ("stage=setter");

  setter.camera = bench.camera;
  set_features (bench.camera, COUNTING);
  gg_stream_set_stage_limit_us (bench.stream, GG_WAIT_FOREVER);
  OK (gg_stream_start (bench.stream, &test_error));
  EVENTUALLY (g_atomic_int_get (&setter.has_begun));
  gg_stream_stop (bench.stream);
  g_atomic_int_set (&setter.is_stopped, TRUE);
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_IDLE);
  ck_assert (setter.n_set > 0 && setter.n_refused == setter.n_set);
}
END_TEST

static void
on_started (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer is_done)
{
  gg_rig_start_finish (result, NULL);
  *(gboolean *) is_done = TRUE;
}

START_TEST (a_rig_stops_right_after_an_asynchronous_start)
{
  g_auto (Cell) cell = new_cell (2, "");

  for (int i = 0; i < 10; i++) {
    gboolean is_done = FALSE;
    gg_rig_start_async (cell.rig, NULL, on_started, &is_done);
    gg_rig_stop (cell.rig);
    EVENTUALLY (is_done);
    ck_assert_int_eq (gg_rig_get_state (cell.rig), GG_STATE_IDLE);
  }
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, a_stage_keeps_its_state_when_another_pipeline_changes,
           the_upload_follows_the_pipelines,
           a_short_frame_empties_only_the_image_that_it_does_not_reach,
           a_stage_may_set_the_camera_during_a_stop, a_rig_stops_right_after_an_asynchronous_start)
