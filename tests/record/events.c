/* What a recorder keeps: the time around events, segments under a cap, and notes. */
#include "record/disk.h"
#include "support/recordings.h"

#include <glib/gstdio.h>

#define MS G_TIME_SPAN_MILLISECOND

typedef struct {
  gint64 earliest_ns, latest_ns;
} Moment;

static gint64
now_ns (void)
{
  return 1000 * g_get_monotonic_time ();
}

static Moment
pass_frame (Line *line)
{
  Moment moment = {now_ns (), 0};

  pass_frames (line, 1);
  moment.latest_ns = now_ns () + 1000;
  return moment;
}

/* The clock is read around each frame and event, so that a slow machine only narrows the test. */
START_TEST (events_save_their_windows_once_and_without_a_gap)
{
  enum {
    N_FRAMES = 400,
    BEFORE_NS = 60000000,
    AFTER_NS = 40000000
  };
  static const guint event_frames[] = {100, 110, 300};
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_auto (Line) line = new_line ("");
  Moment frames[N_FRAMES + 1], events[G_N_ELEMENTS (event_frames)];

  gg_recorder_options_set_events (options, BEFORE_NS / 1000, AFTER_NS / 1000, 0);
  gg_recorder_options_set_compression (options, TRUE);
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "events", options);
  start_line (&line);
  for (guint id = 1, n_events = 0; id <= N_FRAMES; id++) {
    frames[id] = pass_frame (&line);
    if (n_events < G_N_ELEMENTS (events) && id == event_frames[n_events]) {
      events[n_events].earliest_ns = now_ns ();
      gg_recorder_save_event (recorder);
      events[n_events++].latest_ns = now_ns () + 1000;
    }
    g_usleep (2 * MS);
  }
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 0);

  g_autoptr (GgRecording) recording = open_recording ("events");
  guint64 count = gg_recording_get_total (recording, GG_RECORDING_FRAMES), n_marks = 0;
  for (guint id = 1; id <= N_FRAMES; id++) {
    guint64 position = gg_recording_find (recording, GG_RECORDED_ID, id, id, 0);
    gboolean must = FALSE, may = FALSE;

    for (const Moment *event = events; event < events + G_N_ELEMENTS (events); event++) {
      must |= frames[id].earliest_ns >= event->latest_ns - BEFORE_NS &&
              frames[id].latest_ns <= event->earliest_ns + AFTER_NS;
      may |= frames[id].latest_ns >= event->earliest_ns - BEFORE_NS &&
             frames[id].earliest_ns <= event->latest_ns + AFTER_NS;
    }
    REQUIRE (position < count ? may : !must, "Frame %u is wrongly %s", id,
             position < count ? "there" : "missing");
    n_marks += position < count && recorded_value (recording, position, GG_RECORDED_IS_MARKED);
  }
  ck_assert_uint_eq (n_marks, G_N_ELEMENTS (events));
  ck_assert_uint_ge (gg_recording_get_total (recording, GG_RECORDING_PAUSES), 1);
  ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_GAPS), 0);
  ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_RESTARTS), 0);
  ck_assert_uint_eq (count_intact_frames ("events"), count);
}
END_TEST

START_TEST (a_history_that_memory_cuts_short_is_counted)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_auto (Line) line = new_line ("");

  gg_recorder_options_set_events (options, 10 * PATIENCE_US, 0, 20 * LINE_BYTES);
  g_autoptr (GgRecorder) unasked = new_recorder_with (&line, "unasked", options);
  start_line (&line);
  pass_frames (&line, 50);
  OK (gg_recorder_finish (unasked, &test_error));
  ck_assert_uint_eq (gg_recorder_get_counter (unasked, GG_RECORDER_LOST), 0);
  ck_assert (!g_file_test (scratch_path ("unasked"), G_FILE_TEST_EXISTS));

  gg_stream_stop (line.stream);
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "short", options);
  start_line (&line);
  pass_frames (&line, 100);
  gg_recorder_save_event (recorder);
  OK (gg_recorder_finish (recorder, &test_error));

  guint64 n_written = gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN);
  ck_assert_uint_ge (n_written, 15);
  ck_assert_uint_gt (gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 0);
  ck_assert_uint_eq (n_written + gg_recorder_get_counter (recorder, GG_RECORDER_LOST), 100);
  ck_assert_uint_eq (count_intact_frames ("short"), n_written);
}
END_TEST

static guint64
measure_folder (const char *name)
{
  g_autoptr (GDir) files = g_dir_open (scratch_path (name), 0, NULL);
  guint64 bytes = 0;

  for (const char *file; (file = g_dir_read_name (files)) != NULL;) {
    g_autofree char *path = g_build_filename (scratch_path (name), file, NULL);
    gint64 size = gg_disk_measure (path);
    bytes += (guint64) MAX (size, 0);
  }
  return bytes;
}

START_TEST (the_cap_removes_its_own_oldest_segments_and_nothing_else)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_auto (Line) line = new_line ("");

  gg_recorder_options_set_segments (options, 0, 21 * LINE_BYTES, 40 * LINE_BYTES);
  FAILS (gg_recorder_new_with_options (gg_feed_get_source (line.feed), scratch_path ("capped"),
                                       options, &test_error),
         GG_ERROR_INVALID, "two segments");
  gg_recorder_options_set_segments (options, 0, 0, 40 * LINE_BYTES);
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "capped", options);
  write_scratch ("capped/frames-000001.bin.txt", "", 0);
  start_line (&line);
  for (guint64 id = 1; id <= 150; id++) {
    submit_frame (&line);
    g_autoptr (GgFrame) frame = expect_frame (&line, id);
    OK (gg_recorder_mark_frame (recorder, frame, &test_error));
    EVENTUALLY (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == id);
    ck_assert_uint_le (measure_folder ("capped"), 40 * LINE_BYTES);
  }
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert (g_file_test (scratch_path ("capped/frames-000001.bin.txt"), G_FILE_TEST_EXISTS));

  g_autoptr (GgRecording) recording = open_recording ("capped");
  guint64 count = count_intact_frames ("capped");
  ck_assert_uint_ge (count, 34);
  ck_assert_uint_eq (recorded_value (recording, 0, GG_RECORDED_ID), 151 - count);
  ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_IS_MARKED, FALSE, FALSE, 0), count);
}
END_TEST

START_TEST (segments_by_time_play_as_one)
{
  g_autoptr (GgRecorderOptions) options = gg_recorder_options_new ();
  g_auto (Line) line = new_line ("");

  gg_recorder_options_set_segments (options, 5 * MS, 0, 0);
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "timed", options);
  start_line (&line);
  for (int i = 0; i < 60; i++, g_usleep (MS))
    pass_frames (&line, 1);
  OK (gg_recorder_finish (recorder, &test_error));

  g_autoptr (GgRecording) recording = open_recording ("timed");
  guint64 n_segments = 0;
  for (guint64 first = 0; first < 60; n_segments++)
    first = gg_recording_find (recording, GG_RECORDED_ELAPSED_NS,
                               recorded_value (recording, first, GG_RECORDED_ELAPSED_NS) + 5000000,
                               G_MAXUINT64, first);
  ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_SEGMENTS), n_segments);
  ck_assert_uint_eq (count_intact_frames ("timed"), 60);
}
END_TEST

static const char *const texts[] = {
    "scratch", "",    " spaced ", "a,b;c\td", "\"quoted\"", "two\nlines\r\n", "=1+1",
    "'",       "'-5", "''",       " @x",      "5 µm ✓",     "%s%n",           "\\n"};

static void
require_texts (const char *name, gsize count)
{
  g_autoptr (GgRecording) recording = open_recording (name);
  g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (recording, 1, NULL);

  ck_assert_uint_eq (gg_recording_get_total (recording, GG_RECORDING_VERSION), 1);
  ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_IS_MARKED, TRUE, TRUE, 0), 1);
  ck_assert_uint_eq (gg_recording_find (recording, GG_RECORDED_NOTE_COUNT, 1, G_MAXUINT64, 2), 4);
  for (guint i = 0; i < count; i++)
    ck_assert_str_eq (gg_recorded_frame_get_note (frame, i), texts[i]);
  ck_assert_ptr_null (gg_recorded_frame_get_note (frame, (guint) count));
}

START_TEST (notes_stay_text_and_stay_with_their_frame)
{
  g_auto (Line) line = new_line ("");
  g_auto (Line) other = new_line ("");
  g_autoptr (GgRecorder) recorder = new_recorder_with (&line, "noted", NULL);
  g_autofree char *long_text = g_strnfill (4097, '"');

  start_line (&line);
  start_line (&other);
  pass_frames (&line, 1);
  submit_frame (&line);
  submit_frame (&other);
  g_autoptr (GgFrame) frame = expect_frame (&line, 2);
  g_autoptr (GgFrame) foreign = expect_frame (&other, 1);
  OK (gg_recorder_mark_frame (recorder, frame, &test_error));
  pass_frames (&line, 2);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    OK (gg_recorder_add_note (recorder, frame, texts[i], &test_error));
  FAILS (gg_recorder_add_note (recorder, frame, long_text, &test_error), GG_ERROR_LIMIT, "4096");
  FAILS (gg_recorder_add_note (recorder, frame, "\xFF", &test_error), GG_ERROR_INVALID, "UTF-8");
  FAILS (gg_recorder_mark_frame (recorder, foreign, &test_error), GG_ERROR_INVALID, "source");
  OK (gg_recorder_finish (recorder, &test_error));
  FAILS (gg_recorder_mark_frame (recorder, frame, &test_error), GG_ERROR_NOT_RUNNING, "finished");
  require_texts ("noted", G_N_ELEMENTS (texts));

  g_autoptr (GString) notes = read_scratch ("noted/notes.csv");
  ck_assert (strstr (notes->str, ",\"'=1+1\"\n") != NULL &&
             strstr (notes->str, ",\"' @x\"\n") != NULL);
  for (gssize n_cut = 2; n_cut < 20; n_cut++) {
    write_scratch ("noted/notes.csv", notes->str, (gssize) notes->len - n_cut);
    require_texts ("noted", G_N_ELEMENTS (texts) - 1);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, events_save_their_windows_once_and_without_a_gap,
           a_history_that_memory_cuts_short_is_counted,
           the_cap_removes_its_own_oldest_segments_and_nothing_else, segments_by_time_play_as_one,
           notes_stay_text_and_stay_with_their_frame)
