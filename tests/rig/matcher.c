/* The matcher alone, with times of exposure as a poor estimate of the clocks would give them. */
#include "rig/matcher.h"

#include "support/streams.h"

#define PERIOD_US 20000

/* Returns the number of the frame's set. The camera's own clock shows no error. */
static guint64
add_frame (GgMatcher *matcher, Line *lines, guint index, gint64 error_us)
{
  Line *line = &lines[index];
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, PATIENCE_US, &test_error);
  gint64 time_us = (gint64) line->n_submitted++ * PERIOD_US;

  OK (buffer);
  gg_feed_buffer_set_timestamp_ns (buffer, (guint64) time_us * 1000);
  OK (gg_feed_submit (line->feed, buffer, &test_error));
  guint64 number =
      gg_matcher_add (matcher, index, next_frame (line->stream), (time_us + error_us) * 1000, 0);
  for (GgFrameSet *set; (set = gg_matcher_close_next (matcher)) != NULL;)
    gg_frame_set_unref (set);
  return number;
}

START_TEST (a_corrected_clock_does_not_narrow_the_tolerance)
{
  static const gint64 first_errors_us[] = {0, 15000, PERIOD_US - 100, PERIOD_US - 1};

  for (gsize i = 0; i < G_N_ELEMENTS (first_errors_us); i++) {
    Line lines[] = {new_line (""), new_line ("")};
    GgMatcher matcher = {.count = 2, .stock = gg_set_stock_new (2)};

    start_line (&lines[0]);
    start_line (&lines[1]);
    add_frame (&matcher, lines, 0, first_errors_us[i]);
    add_frame (&matcher, lines, 1, first_errors_us[i]);
    for (int n = 0; n < 3; n++) {
      guint64 number = add_frame (&matcher, lines, 0, 0);
      ck_assert_uint_eq (add_frame (&matcher, lines, 1, PERIOD_US / 3), number);
    }
    clear_line (&lines[0]);
    clear_line (&lines[1]);
    gg_set_stock_unref (matcher.stock);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, a_corrected_clock_does_not_narrow_the_tolerance)
