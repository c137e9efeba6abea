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
