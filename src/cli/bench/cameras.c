#include "cli/bench/cameras.h"

GgStream *
new_camera_stream (GgSource *source, const Work *work)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (work->pipeline, NULL);
  GgStream *stream = gg_stream_new (source, pipeline);

  gg_stream_set_backend (stream, GG_BACKEND_CUDA);
  gg_stream_set_gpu (stream, bench_setup.gpu);
  gg_stream_set_buffer_count (stream, N_BUFFERS);
  return stream;
}

guint64
count_lost (GgStream *stream)
{
  return gg_stream_get_counter (stream, GG_COUNTER_INCOMPLETE) +
         gg_stream_get_counter (stream, GG_COUNTER_STARVED) +
         gg_stream_get_counter (stream, GG_COUNTER_MISSED);
}

gboolean
check_counter_frame (const Work *work, GgFrame *frame, guint64 n_sent_before, GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  gsize size = gg_image_get_size_bytes (image);
  g_autofree guint8 *input = g_malloc (get_frame_bytes (work)), *output = g_malloc (size);

  for (gsize i = 0, number = n_sent_before + gg_frame_get_id (frame); i < get_frame_bytes (work);
       i++)
    input[i] = (guint8) ((i + number) % 251);
  return gg_image_download (image, output, size, 0, error) &&
         check_output (work, input, output, size, error);
}

gboolean
keep_waking (gpointer data G_GNUC_UNUSED)
{
  return G_SOURCE_CONTINUE;
}
