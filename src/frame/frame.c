#include "frame/frame.h"

#include "base/error.h"
#include "base/lock.h"

GgFrame *
gg_frame_ref (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL && g_atomic_int_get (&frame->refs) > 0, NULL);
  g_atomic_int_inc (&frame->refs);
  return frame;
}

void
gg_frame_unref (GgFrame *frame)
{
  g_return_if_fail (frame != NULL && g_atomic_int_get (&frame->refs) > 0);
  if (g_atomic_int_dec_and_test (&frame->refs))
    frame->context->recycle (frame);
}

GgImage *
gg_frame_get_image (GgFrame *frame, const char *name)
{
  g_return_val_if_fail (frame != NULL, NULL);
  for (guint i = 0; i < frame->n_images; i++)
    if (name == NULL || g_str_equal (name, frame->images[i].name))
      return &frame->images[i];
  return NULL;
}

guint64
gg_frame_get_id (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.id;
}

guint64
gg_frame_get_timestamp_ns (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.timestamp_ns;
}

gint64
gg_frame_get_host_time_ns (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.host_time_ns;
}

gint64
gg_frame_get_utc_ns (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.utc_ns;
}

GgFormat
gg_frame_get_format (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.layout.format;
}

void
gg_frame_get_region (GgFrame *frame, guint *x, guint *y, guint *width, guint *height)
{
  g_return_if_fail (frame != NULL);
  const GgLayout *layout = &frame->raw.layout;
  guint *places[] = {x, y, width, height};
  guint values[] = {layout->x, layout->y, layout->width, layout->height};

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (places[i] != NULL)
      *places[i] = values[i];
}

gsize
gg_frame_get_payload_bytes (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.size;
}

guint64
gg_frame_get_trigger_number (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.trigger_number;
}

guint
gg_frame_get_chunk_count (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->raw.n_chunks;
}

const char *
gg_frame_get_chunk_name (GgFrame *frame, guint index)
{
  g_return_val_if_fail (index < gg_frame_get_chunk_count (frame), NULL);
  return frame->raw.chunks[index].name;
}

gboolean
gg_frame_get_chunk_integer (GgFrame *frame, const char *name, gint64 *value)
{
  g_return_val_if_fail (frame != NULL && name != NULL && value != NULL, FALSE);
  return gg_raw_frame_get_chunk_integer (&frame->raw, name, value);
}

gboolean
gg_frame_get_chunk_float (GgFrame *frame, const char *name, double *value)
{
  g_return_val_if_fail (frame != NULL && name != NULL && value != NULL, FALSE);
  return gg_raw_frame_get_chunk_float (&frame->raw, name, value);
}

gint
gg_frame_get_gpu (GgFrame *frame)
{
  g_return_val_if_fail (frame != NULL, -1);
  return frame->context->device->index;
}

/* Read from the events on demand, so that frames whose times nobody asks for cost nothing. */
static gint64
measure_step (GgFrame *frame, GgMark begun)
{
  GgDevice *device = frame->context->device;

  if (begun > frame->last_mark || (begun == GG_MARK_UPLOAD_BEGUN && !frame->is_uploaded))
    return 0;
  if (begun == GG_MARK_UPLOAD_BEGUN && frame->shared_upload_ns != 0)
    return frame->shared_upload_ns;
  if (begun == GG_MARK_KERNELS_BEGUN && frame->shared_kernels_ns != 0)
    return frame->shared_kernels_ns;
  return device->ops->elapsed_ns (device, frame->marks[gg_frame_find_mark (frame, begun)],
                                  frame->marks[begun + 1]);
}

static gint64
measure_queueing (GgFrame *frame)
{
  gint64 rest = frame->ready_ns - frame->raw.offered_ns;

  for (GgMark begun = GG_MARK_UPLOAD_BEGUN; begun < GG_N_MARKS; begun += 2) {
    gint64 step = measure_step (frame, begun);
    if (step < 0)
      return -1;
    rest -= step;
  }
  return MAX (rest, 0);
}

gint64
gg_frame_get_duration_ns (GgFrame *frame, GgDuration duration)
{
  g_return_val_if_fail (frame != NULL, -1);
  if (duration == GG_DURATION_TOTAL)
    return frame->delivered_ns - frame->raw.offered_ns;
  if (!frame->context->has_timing)
    return -1;

  switch (duration) {
  case GG_DURATION_QUEUED:
    return measure_queueing (frame);
  case GG_DURATION_UPLOAD:
    return measure_step (frame, GG_MARK_UPLOAD_BEGUN);
  case GG_DURATION_KERNELS:
    return measure_step (frame, GG_MARK_KERNELS_BEGUN);
  case GG_DURATION_DOWNLOAD:
    return measure_step (frame, GG_MARK_DOWNLOAD_BEGUN);
  case GG_DURATION_WAITING:
    return frame->delivered_ns - frame->ready_ns;
  default:
    g_return_val_if_reached (-1);
  }
}

gboolean
gg_consumers_add (GgConsumers *consumers, GgQueue *queue, GError **error)
{
  for (guint i = 0; i < consumers->count; i++)
    if (consumers->queues[i] == queue)
      return TRUE;
  if (consumers->count == GG_MAX_CONSUMER_QUEUES)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "A frame takes %d CUDA streams; let one of them wait for the others",
                    GG_MAX_CONSUMER_QUEUES);
  consumers->queues[consumers->count++] = queue;
  return TRUE;
}

gboolean
gg_consumers_are_captured (const GgConsumers *consumers, GgDevice *device)
{
  for (guint i = 0; i < consumers->count && device->ops->is_capturing != NULL; i++)
    if (device->ops->is_capturing (device, consumers->queues[i]))
      return TRUE;
  return FALSE;
}

gboolean
gg_frame_add_cuda_stream (GgFrame *frame, gpointer cuda_stream, GError **error)
{
  g_return_val_if_fail (frame != NULL, FALSE);
  GG_HOLD (&frame->context->consumers_lock);
  return gg_consumers_add (&frame->consumers, cuda_stream, error);
}

GgPin *
gg_frame_context_find_pin (GgFrameContext *context, gconstpointer data, gsize size)
{
  char *why_not = NULL;
  GgPin *pin =
      gg_pin_find (context->device, data, size, context->note_plain_copy != NULL ? &why_not : NULL);

  if (pin == NULL && context->note_plain_copy != NULL)
    context->note_plain_copy (context->owner, why_not);
  return pin;
}
