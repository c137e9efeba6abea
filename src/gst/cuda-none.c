/* For a GStreamer before 1.24, or one without its CUDA library. */
#include "cuda-memory.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

gboolean
gg_gst_cuda_is_built (void)
{
  return FALSE;
}

gboolean
gg_gst_cuda_is_usable (int gpu)
{
  return FALSE;
}

gboolean
gg_gst_cuda_answer_query (GstElement *element, int gpu, GstQuery *query)
{
  return FALSE;
}

GgGstCudaFrames *
gg_gst_cuda_frames_new (GstElement *element, int gpu, const GstVideoInfo *video)
{
  return NULL;
}

void
gg_gst_cuda_frames_free (GgGstCudaFrames *self)
{
}

GstBuffer *
gg_gst_cuda_frames_make_buffer (GgGstCudaFrames *self, GgFrame *frame, gboolean may_keep_frame,
                                GError **error)
{
  g_return_val_if_reached (NULL);
}

/* NOLINTEND(misc-unused-parameters) */
