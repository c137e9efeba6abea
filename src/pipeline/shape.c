#include "pipeline/shape.h"

#include "base/error.h"
#include "image/layout.h"
#include "pipeline/pipeline.h"

const GgOutputInfo gg_outputs[] = {
    [GG_OUTPUT_RAW] = {GG_STORE_U8, 1, 1, 255},
    [GG_OUTPUT_SAMPLES] = {GG_STORE_U16, 0, 2, 65535},
    [GG_OUTPUT_MONO8] = {GG_STORE_U8, 1, 1, 255},
    [GG_OUTPUT_MONO16] = {GG_STORE_U16, 1, 2, 65535},
    [GG_OUTPUT_MONO32F] = {GG_STORE_F32, 1, 4, 1},
    [GG_OUTPUT_RGB8] = {GG_STORE_U8, 3, 1, 255},
    [GG_OUTPUT_BGR8] = {GG_STORE_U8, 3, 1, 255},
    [GG_OUTPUT_RGBA8] = {GG_STORE_U8, 4, 1, 255},
    [GG_OUTPUT_RGB16] = {GG_STORE_U16, 3, 2, 65535},
    [GG_OUTPUT_NV12] = {GG_STORE_NV12, 3, 1, 255},
    [GG_OUTPUT_CHW16F] = {GG_STORE_F16, 0, 2, 1},
    [GG_OUTPUT_CHW32F] = {GG_STORE_F32, 0, 4, 1},
};

GgShape
gg_shape_make (GgOutput output, guint width, guint height, guint n_channels)
{
  const GgOutputInfo *info = &gg_outputs[output];
  GgShape shape = {output, width, height,
                   info->n_channels != 0 ? (guint) info->n_channels : n_channels,
                   .is_bgr = output == GG_OUTPUT_BGR8};
  gsize plane_row_bytes = (gsize) width * (gsize) info->sample_bytes;

  if (output == GG_OUTPUT_NV12) {
    shape.n_channels = 1;
    shape.pitch = (gsize) width + width % 2;
    shape.size = shape.pitch * (height + ((gsize) height + 1) / 2);
  } else {
    shape.pitch = plane_row_bytes * (info->store <= GG_STORE_U16 ? shape.n_channels : 1);
    shape.size = plane_row_bytes * shape.n_channels * height;
  }
  return shape;
}

gboolean
gg_shape_check (const GgShape *shape, GError **error)
{
  guint64 bits = shape->output == GG_OUTPUT_NV12
                     ? 12
                     : 8 * (guint64) gg_outputs[shape->output].sample_bytes * shape->n_channels;
  guint n_images = MAX (shape->n_tiles, 1) * MAX (shape->n_components, 1);

  if (!gg_check_image_size ("The output", shape->width, shape->height, bits, error))
    return FALSE;
  return n_images == 1 || shape->size <= GG_MAX_IMAGE_BYTES ||
         gg_fail (
             error, GG_ERROR_LIMIT,
             "The output's %u images of %ux%u pixels take %zu bytes, above the limit of 2 GiB; "
             "make them fewer, or smaller with resize=",
             n_images, shape->width, shape->height, shape->size);
}

gboolean
gg_shape_equal (const GgShape *a, const GgShape *b)
{
  return a->output == b->output && a->width == b->width && a->height == b->height &&
         a->n_channels == b->n_channels && a->pitch == b->pitch;
}

char *
gg_shape_describe (const GgShape *shape)
{
  return g_strdup_printf ("%ux%u %s", shape->width, shape->height,
                          gg_output_get_name (shape->output));
}
