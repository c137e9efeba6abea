/* Stages that hang or fault. Each test spoils its process, and so runs in one of its own. On a real
 * GPU the hanging kernel outlasts the test, so a call that waited for it would show as a failure.
 */
#include "support/stages.h"

#define OVERRUN_CODE (test_backend_is ("cpu") ? GG_ERROR_STAGE : GG_ERROR_GPU_LOST)

static void
start_hanging_line (Line *line)
{
  register_test_stages ();
  *line = new_line ("stage=invert stage=hang stage=tally");
  gg_stream_set_stage_limit_us (line->stream, 500000);
  OK (gg_stream_set_stage_enabled (line->stream, "hang", FALSE, &test_error));
  start_line (line);
}

START_TEST (overrun)
{
  g_auto (Line) line = {0}, bystander = new_line ("");
  static guint8 pixels[LINE_BYTES];

  start_hanging_line (&line);
  start_line (&bystander);
  submit_frame (&line);
  g_autoptr (GgFrame) held = next_frame (line.stream);
  /* Being idle for longer than the limit is no overrun. */
  FAILS (gg_stream_pop_frame (line.stream, 1000000, &test_error), GG_ERROR_TIMEOUT, "");

  OK (gg_stream_set_stage_enabled (line.stream, "hang", TRUE, &test_error));
  submit_frame (&line);
  submit_frame (&line);
  FAILS (gg_stream_pop_frame (line.stream, PATIENCE_US, &test_error), OVERRUN_CODE,
         "The stage \"hang\" overran its time limit of 0.5 s");
  ck_assert_uint_eq (count_all (line.stream), 3);
  ck_assert_uint_eq (gg_image_get_size_bytes (gg_frame_get_image (held, NULL)), sizeof pixels);

  if (test_backend_is ("cpu")) {
    submit_frame (&bystander);
    gg_frame_unref (expect_frame (&bystander, 1));
  } else {
    FAILS (gg_stream_pop_frame (bystander.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST,
           "hang");
    FAILS (
        gg_image_download (gg_frame_get_image (held, NULL), pixels, sizeof pixels, 0, &test_error),
        GG_ERROR_GPU_LOST, "");
    FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_GPU_LOST, "restart");
  }
  clear_line (&line);
  gg_wait_for_cleanup ();
  ck_assert_int_eq (count_live_stages (), 3);
  ck_assert_uint_gt (gg_get_pinned_bytes (), 4 * LINE_BYTES);
}
END_TEST

START_TEST (overrun_after_a_stop)
{
  g_auto (Line) line = {0};

  start_hanging_line (&line);
  OK (gg_stream_set_stage_enabled (line.stream, "hang", TRUE, &test_error));
  submit_frame (&line);
  FAILS (gg_stream_pop_frame (line.stream, 100000, &test_error), GG_ERROR_TIMEOUT, "");
  gg_stream_stop (line.stream);
  EVENTUALLY (gg_stream_get_state (line.stream) == GG_STATE_IDLE);
  if (!test_backend_is ("cpu"))
    FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_GPU_LOST, "restart");
}
END_TEST

START_TEST (fault)
{
  register_test_stages ();
  g_auto (Line) line = new_line ("stage=fault"), bystander = new_line ("");

  start_line (&line);
  start_line (&bystander);
  submit_frame (&line);
  FAILS (gg_stream_pop_frame (line.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST,
         "restart the process. The stream's own stages are \"fault\"");
  FAILS (gg_stream_pop_frame (bystander.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST,
         "faulted");
}
END_TEST

TEST_MAIN (NEEDS_OWN_PROCESS, overrun, overrun_after_a_stop, fault)
