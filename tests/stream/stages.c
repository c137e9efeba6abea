/* Stages of the application's own. */
#include "support/stages.h"

static Line
new_staged_line (const char *pipeline)
{
  register_test_stages ();
  return new_line (pipeline);
}

static guint32
sum_counter (gsize size, guint64 id, gboolean is_inverted)
{
  guint32 sum = 0;
  for (gsize i = 0; i < size; i++)
    sum += (guint32) (is_inverted ? 255 - (i + id) % 251 : (i + id) % 251);
  return sum;
}

static const guint32 *
get_tally (GgFrame *frame)
{
  return gg_image_get_stage_result (gg_frame_get_image (frame, NULL), "tally", NULL);
}

START_TEST (chain_in_the_order_written)
{
  Line line = new_staged_line ("stage=top stage=Invert stage=tally output=mono8 STAGE=invert");
  guint32 total = 0;

  start_line (&line);
  produce_frames (&line, 100);
  for (guint64 id = 1; id <= 100; id++) {
    g_autoptr (GgFrame) frame = next_frame (line.stream);
    GgImage *image = gg_frame_get_image (frame, NULL);

    ck_assert_uint_eq (gg_image_get_height (image), LINE_HEIGHT / 2);
    require_counter (host_pixels (frame), LINE_BYTES / 2, id);
    ck_assert_uint_eq (get_tally (frame)[0], sum_counter (LINE_BYTES / 2, id, TRUE));
    total += get_tally (frame)[0];
    ck_assert_uint_eq (get_tally (frame)[1], total);
  }
  clear_line (&line);
  gg_wait_for_cleanup ();
  ck_assert_int_eq (count_live_stages (), 0);
}
END_TEST

START_TEST (are_listed_and_timed)
{
  g_auto (Line) line = new_staged_line ("stage=top stage=tally");
  gsize size = 1;
  double x = 0, y = 0;

  gg_stream_set_host_copy (line.stream, FALSE);
  start_line (&line);
  submit_frame (&line);
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  GgImage *image = gg_frame_get_image (frame, NULL);
  ck_assert_uint_eq (gg_image_get_stage_count (image), 2);
  ck_assert_str_eq (gg_image_get_stage_name (image, 1), "tally");
  ck_assert_uint_eq (get_tally (frame)[0], sum_counter (LINE_BYTES / 2, 1, FALSE));
  ck_assert_ptr_null (gg_image_get_stage_result (image, "top", &size));
  ck_assert_uint_eq (size, 0);

  gint64 top_ns = gg_image_get_stage_duration_ns (image, "top");
  gint64 tally_ns = gg_image_get_stage_duration_ns (image, "tally");
  ck_assert (top_ns > 0 && tally_ns > 0);
  ck_assert_int_ge (gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS), top_ns + tally_ns);
  ck_assert_int_eq (gg_image_get_stage_duration_ns (image, "other"), -1);
  gg_image_map_to_sensor (image, 10, -0.5, &x, &y);
  ck_assert (x == 10 && y == -0.5);
}
END_TEST

START_TEST (switch_between_frames_and_keep_their_state)
{
  g_auto (Line) line = new_staged_line ("stage=invert stage=tally stage=top");
  guint32 total = 0;

  start_line (&line);
  for (guint64 id = 1; id <= 16; id++) {
    gboolean inverts = (id & 1) != 0, tallies = (id & 2) != 0, halves = (id & 4) != 0;
    OK (gg_stream_set_stage_enabled (line.stream, "INVERT", inverts, &test_error));
    OK (gg_stream_set_stage_enabled (line.stream, "tally", tallies, &test_error));
    OK (gg_stream_set_stage_enabled (line.stream, "top", halves, &test_error));
    submit_frame (&line);

    g_autoptr (GgFrame) frame = next_frame (line.stream);
    GgImage *image = gg_frame_get_image (frame, NULL);
    ck_assert_uint_eq (host_pixels (frame)[0], inverts ? 255 - id : id);
    ck_assert_uint_eq (gg_image_get_size_bytes (image), halves ? LINE_BYTES / 2 : LINE_BYTES);
    ck_assert_int_eq (gg_image_get_stage_duration_ns (image, "top") >= 0, halves);
    total += tallies ? sum_counter (LINE_BYTES, id, inverts) : 0;
    ck_assert (tallies ? get_tally (frame)[1] == total : get_tally (frame) == NULL);
  }
  FAILS (gg_stream_set_stage_enabled (line.stream, "blur", FALSE, &test_error), GG_ERROR_NOT_FOUND,
         "blur");
}
END_TEST

START_TEST (cannot_be_switched_off_under_one_that_needs_their_output)
{
  g_auto (Line) line = new_staged_line ("stage=top stage=tally");

  start_line (&line);
  FAILS (gg_stream_set_stage_enabled (line.stream, "top", FALSE, &test_error), GG_ERROR_INVALID,
         "\"tally\" was set up for 200x25 mono8, but would get 200x50 mono8");
  OK (gg_stream_set_stage_enabled (line.stream, "tally", FALSE, &test_error));
  OK (gg_stream_set_stage_enabled (line.stream, "top", FALSE, &test_error));
  gg_stream_stop (line.stream);
  start_line (&line);
  submit_frame (&line);
  gg_frame_unref (expect_frame (&line, 1));
}
END_TEST

START_TEST (change_with_their_pipeline_while_frames_flow)
{
  g_auto (Line) line = new_staged_line ("stage=tally");

  start_line (&line);
  produce_frames (&line, 60);
  for (guint64 id = 1; id <= 60; id++) {
    g_autoptr (GgFrame) frame = expect_frame (&line, id);
    if (id % 10 == 0)
      OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, id % 20 ? "" : "stage=tally"));
    if (get_tally (frame) != NULL)
      ck_assert_uint_eq (get_tally (frame)[0], sum_counter (LINE_BYTES, id, FALSE));
  }
  FAILS (set_pipeline (line.stream, "other", "output=rgb8 stage=top"), GG_ERROR_STAGE,
         "The stage \"top\" cannot be set up for 200x50 rgb8: It takes mono8");
  ck_assert_int_eq (gg_stream_get_state (line.stream), GG_STATE_RUNNING);
}
END_TEST

START_TEST (one_that_fails_ends_its_stream_alone)
{
  g_auto (Line) line = new_staged_line ("stage=tally stage=fail"), other = new_line ("");

  start_line (&line);
  start_line (&other);
  for (guint64 id = 1; id <= 2; id++) {
    submit_frame (&line);
    gg_frame_unref (expect_frame (&line, id));
  }
  submit_frame (&line);
  FAILS (gg_stream_pop_frame (line.stream, PATIENCE_US, &test_error), GG_ERROR_STAGE,
         "The stage \"fail\" failed on frame 3: 100%s out of luck");
  ck_assert_uint_eq (count_all (line.stream), 3);
  submit_frame (&other);
  gg_frame_unref (expect_frame (&other, 1));
  start_line (&line);
}
END_TEST

static gboolean
do_nothing (GgStage *stage G_GNUC_UNUSED, GgImage *input G_GNUC_UNUSED,
            GgImage *output G_GNUC_UNUSED, gpointer cuda_stream G_GNUC_UNUSED,
            gpointer state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return TRUE;
}

static gboolean
set_up_oddly (GgStage *stage, GgImage *input, gpointer user_data, GError **error G_GNUC_UNUSED)
{
  int kind = *(int *) user_data;

  if (kind > 0)
    gg_stage_set_function (stage, do_nothing, NULL, NULL);
  gg_stage_declare_output (stage, GG_OUTPUT_CHW16F, kind == 1 ? 70000 : 8,
                           gg_image_get_height (input), kind == 2 ? 0 : 5);
  gg_stage_declare_result_bytes (stage, kind == 3 ? G_MAXSIZE : 0);
  gg_stage_declare_scratch_bytes (stage, kind == 4 ? G_MAXSIZE : 0);
  return TRUE;
}

START_TEST (declarations_are_checked_and_heights_follow)
{
  int kind = 0;
  OK (gg_stage_register ("odd", set_up_oddly, &kind, NULL, &test_error));
  g_auto (Line) line = new_line ("stage=odd");

  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_STAGE, "gg_stage_set_function");
  kind++;
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_LIMIT, "70000");
  kind++;
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_INVALID, "channels");
  kind++;
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_LIMIT, "16 MiB");
  kind++;
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_LIMIT, "Scratch");
  kind++;
  gg_stream_set_host_copy (line.stream, FALSE);
  start_line (&line);

  GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, 0, NULL);
  gg_feed_buffer_set_height (buffer, 7);
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  ck_assert_uint_eq (gg_image_get_size_bytes (gg_frame_get_image (frame, NULL)), 2 * 8 * 7 * 5);
}
END_TEST

static void
count_call (gpointer count)
{
  ++*(int *) count;
}

START_TEST (names_and_libraries_are_checked_as_text_is_read)
{
  int n_destroyed = 0;
  g_autoptr (GString) many = g_string_new (NULL);

  register_test_stages ();
  FAILS (gg_pipeline_parse ("stage=blur", &test_error), GG_ERROR_NOT_FOUND, " invert tally");
  FAILS (gg_pipeline_parse ("stage=", &test_error), GG_ERROR_INVALID, "LIBRARY:SYMBOL");
  FAILS (gg_pipeline_parse ("stage=:f", &test_error), GG_ERROR_INVALID, "LIBRARY:SYMBOL");
  FAILS (gg_pipeline_parse ("stage=libnone.so:f", &test_error), GG_ERROR_NOT_FOUND,
         "begin with ./");
  FAILS (gg_pipeline_parse (IS_WINDOWS ? "stage=kernel32.dll:f" : "stage=libm.so.6:f", &test_error),
         GG_ERROR_NOT_FOUND, "extern \"C\"");
  FAILS (gg_stage_register ("a:b", set_up_oddly, NULL, NULL, &test_error), GG_ERROR_INVALID, "a:b");
  for (int i = 0; i < 17; i++)
    g_string_append (many, "stage=invert ");
  FAILS (gg_pipeline_parse (many->str, &test_error), GG_ERROR_LIMIT, "16 stages");

  OK (gg_stage_register ("brief", set_up_oddly, &n_destroyed, count_call, &test_error));
  GgPipeline *pipeline = gg_pipeline_parse ("stage=brief", NULL);
  OK (gg_stage_register ("brief", NULL, NULL, NULL, &test_error));
  FAILS (gg_pipeline_parse ("stage=brief", &test_error), GG_ERROR_NOT_FOUND, "brief");
  ck_assert (n_destroyed == 0 && gg_pipeline_has_key (pipeline, "stage"));
  gg_pipeline_unref (pipeline);
  ck_assert_int_eq (n_destroyed, 1);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, chain_in_the_order_written, are_listed_and_timed,
           switch_between_frames_and_keep_their_state,
           cannot_be_switched_off_under_one_that_needs_their_output,
           change_with_their_pipeline_while_frames_flow, one_that_fails_ends_its_stream_alone,
           declarations_are_checked_and_heights_follow,
           names_and_libraries_are_checked_as_text_is_read)
