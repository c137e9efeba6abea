/* A set's batch as the application sees it. */
#include "rig/set.h"

#include "base/error.h"
#include "frame/batch.h"

static gboolean
check_batched (const GgFrameSet *set, GError **error)
{
  return set->batch != NULL ||
         gg_fail (error, GG_ERROR_INVALID,
                  "The set has no batch; call gg_rig_set_batched() before the rig starts");
}

gpointer
gg_frame_set_get_batch_data (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, NULL);
  return set->batch != NULL ? set->batch->device_data : NULL;
}

gpointer
gg_frame_set_get_batch_host_data (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, NULL);
  return set->batch != NULL && set->batch->layout->has_host_copy ? set->batch->host_data : NULL;
}

gsize
gg_frame_set_get_batch_size_bytes (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, 0);
  return set->batch != NULL ? gg_batch_get_bytes (set->batch) : 0;
}

guint
gg_frame_set_get_batch_dimensions (GgFrameSet *set, gsize *dimensions)
{
  g_return_val_if_fail (set != NULL && dimensions != NULL, 0);
  if (set->batch == NULL)
    return 0;
  dimensions[0] = set->count;
  return 1 + gg_shape_get_dimensions (&set->batch->layout->shape, dimensions + 1);
}

GgOutput
gg_frame_set_get_batch_output (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, GG_OUTPUT_RAW);
  return set->batch != NULL ? set->batch->layout->shape.output : GG_OUTPUT_RAW;
}

gint
gg_frame_set_get_batch_gpu (GgFrameSet *set)
{
  g_return_val_if_fail (set != NULL, -1);
  return set->batch != NULL ? set->batch->context->device->index : -1;
}

gboolean
gg_frame_set_download_batch (GgFrameSet *set, gpointer data, gsize size, GError **error)
{
  g_return_val_if_fail (set != NULL && data != NULL, FALSE);
  if (!check_batched (set, error))
    return FALSE;
  gsize needed = gg_batch_get_bytes (set->batch);

  if (size < needed)
    return gg_fail (error, GG_ERROR_INVALID, "The batch needs %zu bytes, but there are %zu", needed,
                    size);
  return gg_frame_context_download (set->batch->context, set->batch->device_data,
                                    &(GgRows){data, needed, needed, 1}, error);
}

gboolean
gg_frame_set_add_cuda_stream (GgFrameSet *set, gpointer cuda_stream, GError **error)
{
  g_return_val_if_fail (set != NULL, FALSE);
  if (set->batch != NULL)
    return gg_batch_add_reader (set->batch, cuda_stream, error);
  for (guint i = 0; i < set->count; i++)
    if (set->frames[i] != NULL && !gg_frame_add_cuda_stream (set->frames[i], cuda_stream, error))
      return FALSE;
  return TRUE;
}
