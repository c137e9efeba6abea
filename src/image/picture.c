#include "image/picture.h"

#include "base/error.h"
#include "image/layout.h"

#include <math.h>
#include <string.h>

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

GgPicture *
gg_picture_new (guint64 width, guint64 height, guint64 n_channels, GgSampleType type,
                GError **error)
{
  if (n_channels < 1 || n_channels > 4) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "The image has %" G_GUINT64_FORMAT " channels, but 1 to 4 are supported",
                  n_channels);
    return NULL;
  }
  if (!gg_check_image_size ("The image", width, height,
                            8 * n_channels * gg_sample_type_get_bytes (type), error))
    return NULL;

  g_autoptr (GgPicture) picture = g_new (GgPicture, 1);
  *picture = (GgPicture){.width = (guint) width,
                         .height = (guint) height,
                         .n_channels = (guint) n_channels,
                         .type = type,
                         .full_scale = type == GG_SAMPLE_U8    ? 255
                                       : type == GG_SAMPLE_U16 ? 65535
                                                               : 1};
  picture->data = g_try_malloc0 (gg_picture_get_bytes (picture));
  if (picture->data == NULL) {
    gg_set_error (error, GG_ERROR_NO_MEMORY, "No memory for an image of %zu bytes",
                  gg_picture_get_bytes (picture));
    return NULL;
  }
  return g_steal_pointer (&picture);
}

void
gg_picture_free (GgPicture *picture)
{
  g_free (picture->data);
  g_free (picture);
}

gsize
gg_sample_type_get_bytes (GgSampleType type)
{
  return type == GG_SAMPLE_U8 ? 1 : type == GG_SAMPLE_F32 ? 4 : 2;
}

gsize
gg_picture_count_samples (const GgPicture *picture)
{
  return (gsize) picture->width * picture->height * picture->n_channels;
}

gsize
gg_picture_get_row_bytes (const GgPicture *picture)
{
  return (gsize) picture->width * picture->n_channels * gg_sample_type_get_bytes (picture->type);
}

gsize
gg_picture_get_bytes (const GgPicture *picture)
{
  return gg_picture_get_row_bytes (picture) * picture->height;
}

static float
half_to_float (guint16 half)
{
  int exponent = half >> 10 & 31, fraction = half & 1023;
  float size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
               : exponent == 0 ? ldexpf ((float) fraction, -24)
                               : ldexpf ((float) (fraction + 1024), exponent - 25);
  return half >> 15 ? -size : size;
}

float
gg_picture_get_sample (const GgPicture *picture, gsize index)
{
  switch (picture->type) {
  case GG_SAMPLE_U8:
    return ((const guint8 *) picture->data)[index];
  case GG_SAMPLE_U16:
    return ((const guint16 *) picture->data)[index];
  case GG_SAMPLE_F16:
    return half_to_float (((const guint16 *) picture->data)[index]);
  default:
    return ((const float *) picture->data)[index];
  }
}

void
gg_picture_copy_rgb_row (const GgPicture *picture, guint y, guint8 *row)
{
  gsize size = gg_sample_type_get_bytes (picture->type), n = gg_picture_get_row_bytes (picture);
  const guint8 *from = (const guint8 *) picture->data + y * n;

  memcpy (row, from, n);
  for (gsize at = 0; picture->is_bgr && at < n; at += picture->n_channels * size) {
    memcpy (row + at, from + at + 2 * size, size);
    memcpy (row + at + 2 * size, from + at, size);
  }
}

gboolean
gg_picture_straighten (GgPicture **picture, guint orientation, gboolean drops_alpha, GError **error)
{
  g_autoptr (GgPicture) from = g_steal_pointer (picture);
  gboolean swaps = orientation >= 5;
  gboolean mirrors_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  gboolean mirrors_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  GgPicture *to =
      gg_picture_new (swaps ? from->height : from->width, swaps ? from->width : from->height,
                      drops_alpha ? 1 : from->n_channels, from->type, error);
  gsize size = gg_sample_type_get_bytes (from->type);

  if (to == NULL)
    return FALSE;
  for (gsize i = 0; i < (gsize) from->width * from->height; i++) {
    gsize x = mirrors_x ? from->width - 1 - i % from->width : i % from->width;
    gsize y = mirrors_y ? from->height - 1 - i / from->width : i / from->width;
    memcpy ((guint8 *) to->data +
                (swaps ? x * to->width + y : y * to->width + x) * to->n_channels * size,
            (const guint8 *) from->data + i * from->n_channels * size, to->n_channels * size);
  }
  to->full_scale = from->full_scale;
  to->was_turned = orientation > 1;
  *picture = to;
  return TRUE;
}
