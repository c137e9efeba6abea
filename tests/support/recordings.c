#include "support/recordings.h"

void
record_line (const char *name, guint64 count, gulong gap_us)
{
  g_auto (Line) line = new_line ("");
  g_autoptr (GgRecorder) recorder =
      gg_recorder_new (gg_feed_get_source (line.feed), scratch_path (name), &test_error);

  OK (recorder);
  start_line (&line);
  for (guint64 id = 1; id <= count; id++) {
    submit_frame (&line);
    gg_frame_unref (expect_frame (&line, id));
    g_usleep (gap_us);
  }
  OK (gg_recorder_finish (recorder, &test_error));
  ck_assert_uint_eq (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN), count);
}

GgSource *
open_replay (const char *name)
{
  g_autofree char *address = g_strconcat ("replay:", scratch_path (name), NULL);
  GgSource *source = gg_source_open (address, &test_error);

  if (source != NULL)
    gg_replay_set_paced (gg_source_get_replay (source), FALSE);
  return source;
}

guint64
count_intact_frames (const char *name)
{
  g_autoptr (GgSource) source = open_replay (name);
  OK (source);
  g_autoptr (GgStream) stream = new_stream (source, "");
  guint64 count = 0;

  OK (gg_stream_start (stream, &test_error));
  for (GgFrame *frame; (frame = gg_stream_pop_frame (stream, PATIENCE_US, &test_error)) != NULL;
       count++) {
    require_counter (host_pixels (frame), LINE_BYTES, gg_frame_get_id (frame));
    gg_frame_unref (frame);
  }
  OK (take_error (GG_ERROR_END_OF_STREAM, "last frame"));
  ck_assert_uint_eq (count_all (stream), gg_replay_get_frame_count (gg_source_get_replay (source)));
  return count;
}

GgRecorder *
new_recorder_with (Line *line, const char *name, const GgRecorderOptions *options)
{
  GgRecorder *recorder = gg_recorder_new_with_options (gg_feed_get_source (line->feed),
                                                       scratch_path (name), options, &test_error);
  OK (recorder);
  return recorder;
}

void
pass_frames (Line *line, guint count)
{
  while (count-- > 0) {
    submit_frame (line);
    gg_frame_unref (expect_frame (line, line->n_submitted));
  }
}

GgRecording *
open_recording (const char *name)
{
  return gg_recording_open (scratch_path (name), &test_error);
}

guint64
recorded_value (GgRecording *recording, guint64 position, GgRecordedValue value)
{
  g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (recording, position, &test_error);
  OK (frame);
  return gg_recorded_frame_get_value (frame, value);
}

GString *
read_scratch (const char *name)
{
  g_autofree char *text = NULL;
  gsize size = 0;

  OK (g_file_get_contents (scratch_path (name), &text, &size, &test_error));
  return g_string_new_len (text, (gssize) size);
}
