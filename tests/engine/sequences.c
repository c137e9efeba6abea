/* What overlap= and average= carry from frame to frame, through all that can come between two. */
#include "base/lock.h"
#include "source/feed.h"
#include "stream/stream.h"
#include "support/fake-device.h"
#include "support/streams.h"

#define N_JOINED 6

/* All pixels of a row of the web have its running number, mod 251. */
static GgFeedBuffer *
draw_web (Line *line, guint first_row, guint height)
{
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, PATIENCE_US, &test_error);
  gsize stride = line->feed->layout.row_bits / 8;

  OK (buffer);
  guint8 *data = gg_feed_buffer_get_data (buffer);
  fake_note_host_access (data, height * stride, TRUE);
  for (guint y = 0; y < height; y++)
    memset (data + y * stride, (int) ((first_row + y) % 251), LINE_WIDTH);
  gg_feed_buffer_set_height (buffer, height);
  return buffer;
}

static void
send_web (Line *line, guint first_row, guint height)
{
  OK (gg_feed_submit (line->feed, draw_web (line, first_row, height), &test_error));
}

static void
expect_web (Line *line, guint first_row, guint height, guint n_joined)
{
  g_autoptr (GgFrame) frame = next_frame (line->stream);
  GgImage *image = gg_frame_get_image (frame, NULL);
  const guint8 *pixels = host_pixels (frame);

  ck_assert_int_eq (gg_image_get_first_row (image), first_row);
  ck_assert_uint_eq (gg_image_get_height (image), height);
  ck_assert_uint_eq (gg_image_get_overlap_rows (image), n_joined);
  for (gsize i = 0; i < (gsize) height * LINE_WIDTH; i++)
    REQUIRE (pixels[i] == (first_row + i / LINE_WIDTH) % 251, "Row %zu from %u on is %u",
             i / LINE_WIDTH, first_row, pixels[i]);
}

/* As a camera does. */
static void
lose_frames (Line *line, guint count)
{
  GG_HOLD (&line->feed->lock);
  line->feed->last_id += count;
  line->feed->sink->count_loss (line->feed->sink, GG_COUNTER_MISSED, count, NULL);
}

START_TEST (joins_frames_until_one_is_lost)
{
  g_auto (Line) line = new_line ("overlap=6");

  /* The start then tries both uploads, whose frames must leave nothing behind. */
  fake_get_machine ()->upload = GG_UPLOAD_AUTO;
  for (int start = 0; start < 2; start++) {
    start_line (&line);
    send_web (&line, 0, 50);
    send_web (&line, 50, 20);
    send_web (&line, 70, 50);
    expect_web (&line, 0, 50, 0);
    expect_web (&line, 44, 26, N_JOINED);
    expect_web (&line, 64, 56, N_JOINED);
    lose_frames (&line, 2);
    send_web (&line, 220, 50);
    send_web (&line, 270, 50);
    expect_web (&line, 220, 50, 0);
    expect_web (&line, 264, 56, N_JOINED);
    gg_stream_stop (line.stream);
  }
}
END_TEST

START_TEST (counts_rows_from_the_top_of_the_crop_and_through_a_pause)
{
  g_auto (Line) line = new_line ("crop=200x10+0+30");

  start_line (&line);
  send_web (&line, 0, 50);
  expect_web (&line, 30, 10, 0);
  send_web (&line, 50, 20);
  EVENTUALLY (counted (line.stream, GG_COUNTER_INCOMPLETE) == 1);
  send_web (&line, 70, 50);
  expect_web (&line, 100, 10, 0);

  GgPause *pause = gg_source_pause (gg_feed_get_source (line.feed), NULL);
  OK (pause->resume (&pause, &test_error));
  send_web (&line, 120, 50);
  expect_web (&line, 150, 10, 0);
}
END_TEST

START_TEST (joins_a_backlog_that_goes_to_the_device_in_batches)
{
  g_auto (Line) line = new_line ("overlap=6");

  gg_stream_set_buffer_count (line.stream, 32);
  gg_stream_set_slot_count (line.stream, 32);
  start_line (&line);
  fake_set_stalled (TRUE);
  for (guint n = 0; n < 30; n++)
    send_web (&line, 50 * n, 50);
  fake_set_stalled (FALSE);
  expect_web (&line, 0, 50, 0);
  for (guint n = 1; n < 30; n++)
    expect_web (&line, 50 * n - N_JOINED, 56, N_JOINED);
}
END_TEST

static gboolean
has_slice (GgStream *stream)
{
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  GG_HOLD (&run->scheduler.lock);
  return run->scheduler.slots.in[GG_SLOT_RECEIVING].length > 0;
}

START_TEST (slices_of_a_frame_that_comes_to_nothing_leave_no_trace)
{
  GgFeed *feed = gg_feed_new (gg_format_parse ("Mono8", NULL), LINE_WIDTH, 600, NULL);
  g_auto (Line)
      line = {.feed = feed, .stream = new_stream (gg_feed_get_source (feed), "overlap=6")};

  OK (gg_feed_set_stride_bytes (feed, 16384, &test_error));
  gg_stream_set_buffer_count (line.stream, 2);
  gg_stream_set_slot_count (line.stream, 2);
  start_line (&line);
  for (guint n = 0; n < 3; n++) {
    for (int is_kept = 0; is_kept < 2; is_kept++) {
      GgFeedBuffer *buffer = draw_web (&line, is_kept ? 600 * n : 77, 600);

      OK (gg_feed_report_rows (feed, buffer, 500, &test_error));
      EVENTUALLY (has_slice (line.stream));
      if (is_kept)
        OK (gg_feed_submit (feed, buffer, &test_error));
      else
        gg_feed_discard (feed, buffer);
      EVENTUALLY (!has_slice (line.stream));
    }
    guint n_joined = n > 0 ? N_JOINED : 0;
    expect_web (&line, 600 * n - n_joined, 600 + n_joined, n_joined);
  }
}
END_TEST

static guint
average_in (Line *line, int value)
{
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, PATIENCE_US, NULL);

  memset (gg_feed_buffer_get_data (buffer), value, LINE_BYTES);
  OK (gg_feed_submit (line->feed, buffer, &test_error));
  g_autoptr (GgFrame) frame = next_frame (line->stream);
  return host_pixels (frame)[LINE_BYTES - 1];
}

START_TEST (a_mean_outlasts_a_change_to_another_pipeline_but_not_to_its_own)
{
  g_auto (Line) line = new_line ("average=3");

  fake_get_machine ()->upload = GG_UPLOAD_AUTO;
  start_line (&line);
  ck_assert_uint_eq (average_in (&line, 30), 30);
  ck_assert_uint_eq (average_in (&line, 60), 45);
  OK (set_pipeline (line.stream, "side", "average=2 flip=h"));
  ck_assert_uint_eq (average_in (&line, 120), 70);
  OK (gg_stream_set_pipeline (line.stream, "side", NULL, &test_error));
  ck_assert_uint_eq (average_in (&line, 240), 140);
  OK (set_pipeline (line.stream, NULL, "average=3"));
  ck_assert_uint_eq (average_in (&line, 10), 10);
}
END_TEST

START_TEST (a_join_outlasts_a_change_to_another_pipeline)
{
  g_auto (Line) line = new_line ("overlap=6");

  start_line (&line);
  send_web (&line, 0, 50);
  OK (set_pipeline (line.stream, "side", "flip=h"));
  send_web (&line, 50, 50);
  expect_web (&line, 0, 50, 0);
  expect_web (&line, 44, 56, N_JOINED);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, joins_frames_until_one_is_lost,
           counts_rows_from_the_top_of_the_crop_and_through_a_pause,
           joins_a_backlog_that_goes_to_the_device_in_batches,
           slices_of_a_frame_that_comes_to_nothing_leave_no_trace,
           a_mean_outlasts_a_change_to_another_pipeline_but_not_to_its_own,
           a_join_outlasts_a_change_to_another_pipeline)
