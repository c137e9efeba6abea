#include "cli/bench/line.h"

GgStream *
new_stream (GgSource *source, GgPipeline *pipeline, guint n_buffers)
{
  GgStream *stream = gg_stream_new (source, pipeline);

  gg_stream_set_backend (stream, bench_setup.backend);
  gg_stream_set_gpu (stream, bench_setup.gpu);
  gg_stream_set_upload (stream, bench_setup.upload);
  gg_stream_set_timing (stream, bench_setup.has_timing);
  gg_stream_set_buffer_count (stream, n_buffers);
  return stream;
}

Line
new_line_for (const Work *work, GgPipeline *pipeline, guint n_buffers)
{
  GgFeed *feed = gg_feed_new (get_format (work), work->width, work->height, NULL);
  return (Line){.feed = feed,
                .stream = new_stream (gg_feed_get_source (feed), pipeline, n_buffers)};
}

Line
new_line (const Work *work, guint n_buffers)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (work->pipeline, NULL);
  return new_line_for (work, pipeline, n_buffers);
}

void
clear_line (Line *line)
{
  g_clear_pointer (&line->stream, gg_stream_unref);
  if (line->producer != NULL)
    g_thread_join (g_steal_pointer (&line->producer));
  g_clear_pointer (&line->feed, gg_feed_unref);
}

gboolean
start_line (Line *line, const Work *work, guint n_buffers, GError **error)
{
  return gg_stream_start (line->stream, error) && fill_line (line, work, n_buffers, error);
}

gboolean
fill_line (Line *line, const Work *work, guint n_buffers, GError **error)
{
  for (guint i = 0; i < n_buffers; i++) {
    GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, 0, error);
    if (buffer == NULL)
      return FALSE;
    fill_randomly (gg_feed_buffer_get_data (buffer), get_frame_bytes (work));
    gg_feed_discard (line->feed, buffer);
  }
  return TRUE;
}

/* A buffer's address travels as its timestamp, so that a frame leads back to its input. */
GgFeedBuffer *
take_buffer (Line *line)
{
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, GG_WAIT_FOREVER, NULL);

  if (buffer != NULL)
    gg_feed_buffer_set_timestamp_ns (buffer, (guintptr) gg_feed_buffer_get_data (buffer));
  return buffer;
}

gconstpointer
find_input (GgFrame *frame)
{
  return (gconstpointer) (guintptr) gg_frame_get_timestamp_ns (frame); /* NOLINT */
}

gboolean
submit_buffer (Line *line)
{
  GgFeedBuffer *buffer = take_buffer (line);
  return buffer != NULL && gg_feed_submit (line->feed, buffer, NULL);
}
