/* An image as a tensor. */
#include "frame/image.h"

guint
gg_shape_get_dimensions (const GgShape *shape, gsize *dimensions)
{
  gboolean is_planar = shape->output == GG_OUTPUT_CHW16F || shape->output == GG_OUTPUT_CHW32F;
  gsize n_components = MAX (shape->n_components, 1);
  gsize *at = dimensions;

  if (shape->n_tiles > 0)
    *at++ = shape->n_tiles;
  if (is_planar)
    *at++ = n_components * shape->n_channels;
  else if (shape->n_components > 0)
    *at++ = n_components;

  if (shape->output == GG_OUTPUT_RAW || shape->output == GG_OUTPUT_NV12) {
    gsize size = shape->size / gg_shape_count_parts (shape);
    gboolean has_rows = shape->pitch > 0 && size % shape->pitch == 0;

    if (has_rows)
      *at++ = size / shape->pitch;
    *at++ = has_rows ? shape->pitch : size;
  } else {
    *at++ = shape->height;
    *at++ = shape->width;
    if (!is_planar && shape->n_channels > 1)
      *at++ = shape->n_channels;
  }
  return (guint) (at - dimensions);
}

gboolean
gg_shape_is_alike (const GgShape *a, const GgShape *b)
{
  return gg_shape_equal (a, b) && a->size == b->size && a->n_tiles == b->n_tiles &&
         a->n_components == b->n_components;
}

guint
gg_image_get_dimensions (GgImage *image, gsize *dimensions)
{
  g_return_val_if_fail (image != NULL && dimensions != NULL, 0);
  return gg_shape_get_dimensions (&image->shape, dimensions);
}
