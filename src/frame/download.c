/* A delivered image into the application's own memory. */
#include "base/error.h"
#include "base/lock.h"
#include "frame/frame.h"

/* The planes of a tensor or of nv12 follow each other at the same stride. */
static gboolean
lay_out_rows (const GgShape *shape, gsize size, gsize stride, GgRows *rows, GError **error)
{
  gboolean has_rows = shape->pitch != 0 && shape->size % shape->pitch == 0;

  if (stride == 0 || stride == shape->pitch)
    *rows = (GgRows){rows->data, shape->size, shape->size, 1};
  else if (!has_rows)
    return gg_fail (error, GG_ERROR_INVALID,
                    "This raw payload is not whole rows, so it takes no stride");
  else if (stride < shape->pitch || stride > G_MAXINT)
    return gg_fail (error, GG_ERROR_INVALID,
                    "A stride of %zu bytes is not between a row's %zu and 2 GiB", stride,
                    shape->pitch);
  else
    *rows = (GgRows){rows->data, stride, shape->pitch, shape->size / shape->pitch};

  gsize needed = (rows->n_rows - 1) * rows->stride + rows->row_bytes;
  if (size >= needed)
    return TRUE;
  g_autofree char *image = gg_shape_describe (shape);
  return gg_fail (error, GG_ERROR_INVALID, "The image, %s, needs %zu bytes, but there are %zu",
                  image, needed, size);
}

gboolean
gg_frame_context_download (GgFrameContext *context, const guint8 *from, const GgRows *rows,
                           GError **error)
{
  if (gg_device_is_host (context->device)) {
    gg_rows_fill (rows, 0, from, rows->row_bytes * rows->n_rows);
    return TRUE;
  }

  g_autoptr (GgPin) pin = gg_frame_context_find_pin (
      context, rows->data, (rows->n_rows - 1) * rows->stride + rows->row_bytes);
  GG_HOLD (&context->download_lock);
  gg_trace_begin ("download");
  gboolean ok = gg_bounce_down (&context->download_bounce, context->download_queue, rows,
                                pin != NULL, from, error);
  gg_trace_end ();
  return ok;
}

gboolean
gg_image_download (GgImage *image, gpointer data, gsize size, gsize stride_bytes, GError **error)
{
  g_return_val_if_fail (image != NULL && image->frame != NULL && data != NULL, FALSE);
  GgRows rows = {.data = data};

  return image->shape.size == 0 ||
         (lay_out_rows (&image->shape, size, stride_bytes, &rows, error) &&
          gg_frame_context_download (image->frame->context, image->device_data, &rows, error));
}

gboolean
gg_image_download_part (GgImage *image, gsize offset, gpointer data, gsize size, GError **error)
{
  g_return_val_if_fail (image != NULL && image->frame != NULL && data != NULL, FALSE);

  if (offset > image->shape.size || size > image->shape.size - offset)
    return gg_fail (error, GG_ERROR_INVALID, "%zu bytes from %zu on are outside an image of %zu",
                    size, offset, image->shape.size);
  return size == 0 || gg_frame_context_download (image->frame->context, image->device_data + offset,
                                                 &(GgRows){data, size, size, 1}, error);
}
