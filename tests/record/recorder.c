/* Recording beside a live stream, onto a disk that the test can stall and fill. */
#include "support/recordings.h"

#include <errno.h>

static gint is_disk_stalled, disk_bytes_left = -1;

/* The linker sends the library's writes here. */
gssize __real_write (int fd, const void *data, size_t size); /* NOLINT */
gssize __wrap_write (int fd, const void *data, size_t size); /* NOLINT */

gssize
__wrap_write (int fd, const void *data, size_t size) /* NOLINT */
{
  while (size == LINE_BYTES && g_atomic_int_get (&is_disk_stalled))
    g_usleep (1000);
  gint left = g_atomic_int_get (&disk_bytes_left);
  if (left == 0) {
    errno = ENOSPC;
    return -1;
  }
  if (left > 0) {
    size = MIN (size, (gsize) left);
    g_atomic_int_set (&disk_bytes_left, left - (gint) size);
  }
  return __real_write (fd, data, size);
}

static GgRecorder *
new_recorder (Line *line, const char *name)
{
  return new_recorder_with (line, name, NULL);
}

START_TEST (a_stalled_disk_costs_recorded_frames_and_no_live_ones)
{
  g_auto (Line) line = new_line ("");
  g_autoptr (GgRecorder) recorder = new_recorder (&line, "stalled");

  gg_recorder_set_buffer_count (recorder, 5);
  start_line (&line);
  guint64 pinned = gg_get_pinned_bytes ();
  g_atomic_int_set (&is_disk_stalled, TRUE);
  pass_frames (&line, 100);
  ck_assert_uint_eq (gg_get_pinned_bytes (), pinned);
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 95);

  /* Nor does it hold up a restart, though it still has the old buffers. */
  gg_stream_stop (line.stream);
  start_line (&line);
  pass_frames (&line, 10);
  g_atomic_int_set (&is_disk_stalled, FALSE);
  EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == 5);
  pass_frames (&line, 3);
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 105);
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_BYTES), 8 * LINE_BYTES);
  ck_assert_uint_eq (count_intact_frames ("stalled"), 8);
}
END_TEST

START_TEST (one_that_comes_late_shares_the_pool)
{
  g_auto (Line) line = new_line ("");

  start_line (&line);
  pass_frames (&line, 2);
  g_autoptr (GgRecorder) recorder = new_recorder (&line, "late");
  g_atomic_int_set (&is_disk_stalled, TRUE);
  pass_frames (&line, 20);
  g_atomic_int_set (&is_disk_stalled, FALSE);
  OK (gg_recorder_finish (recorder, &test_error));
  pass_frames (&line, 2);
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 18);
  ck_assert_uint_eq (count_intact_frames ("late"), 2);
}
END_TEST

/* The disk fills up within a frame's data, and within its line of the index. */
START_TEST (a_full_disk_leaves_what_is_listed_intact)
{
  for (int i = 0; i < 2; i++) {
    const char *name = i == 0 ? "full-data" : "full-index";
    g_auto (Line) line = new_line ("");
    g_autoptr (GgRecorder) recorder = new_recorder (&line, name);

    start_line (&line);
    pass_frames (&line, 4);
    EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == 4);
    g_atomic_int_set (&disk_bytes_left, i == 0 ? 777 : (gint) LINE_BYTES + 30);
    pass_frames (&line, 1);
    EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_LOST) == 1);
    g_atomic_int_set (&disk_bytes_left, -1);
    pass_frames (&line, 5);

    FAILS (gg_recorder_finish (recorder, &test_error), GG_ERROR_IO,
           i == 0 ? "frames.bin: No space" : "index.csv: No space");
    ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 6);
    ck_assert_uint_eq (count_intact_frames (name), 4);
  }
}
END_TEST

START_TEST (wrapped_memory_is_released_only_once_written)
{
  static guint8 own[LINE_BYTES];
  g_auto (Line) line = new_line ("");
  g_autoptr (GgRecorder) recorder = new_recorder (&line, "wrapped");

  start_line (&line);
  g_atomic_int_set (&is_disk_stalled, TRUE);
  fill_counter (own, LINE_BYTES, 1);
  OK (gg_feed_submit (line.feed, gg_feed_wrap_memory (line.feed, own, LINE_BYTES, NULL),
                      &test_error));
  gg_frame_unref (expect_frame (&line, 1));
  gg_stream_stop (line.stream);
  FAILS (gg_feed_pop_released (line.feed, 100000, &test_error), GG_ERROR_TIMEOUT, "");
  g_atomic_int_set (&is_disk_stalled, FALSE);
  ck_assert_ptr_eq (gg_feed_pop_released (line.feed, PATIENCE_US, NULL), own);
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_eq (count_intact_frames ("wrapped"), 1);
}
END_TEST

START_TEST (overwrites_nothing_and_leaves_no_empty_recording)
{
  g_auto (Line) line = new_line ("");
  GgSource *source = gg_feed_get_source (line.feed);

  record_line ("first", 3, 0);
  FAILS (gg_recorder_new (source, scratch_path ("first"), &test_error), GG_ERROR_INVALID,
         "not empty");
  ck_assert_uint_eq (count_intact_frames ("first"), 3);
  FAILS (gg_recorder_new (source, write_scratch ("file", "x", 1), &test_error), GG_ERROR_IO,
         "Cannot make");

  g_autoptr (GgRecorder) recorder = new_recorder (&line, "a/b/limited");
  FAILS (gg_recorder_new (source, scratch_path ("second"), &test_error), GG_ERROR_BUSY, "already");
  ck_assert (!g_file_test (scratch_path ("second"), G_FILE_TEST_EXISTS));
  gg_recorder_set_frame_limit (recorder, 2);
  start_line (&line);
  pass_frames (&line, 5);
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 0);
  ck_assert_uint_eq (count_intact_frames ("a/b/limited"), 2);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, a_stalled_disk_costs_recorded_frames_and_no_live_ones,
           one_that_comes_late_shares_the_pool, a_full_disk_leaves_what_is_listed_intact,
           wrapped_memory_is_released_only_once_written,
           overwrites_nothing_and_leaves_no_empty_recording)
