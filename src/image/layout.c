#include "image/layout.h"

#include "base/error.h"

#include <string.h>

/* Even an unknown code says how many bits a pixel occupies. */
static guint64
bits_per_pixel (GgFormat format)
{
  return format >> 16 & 0xFF;
}

gboolean
gg_check_image_size (const char *what, guint64 width, guint64 height, guint64 bits_per_pixel,
                     GError **error)
{
  if (width == 0 || height == 0 || width > GG_MAX_SIDE || height > GG_MAX_SIDE)
    return gg_fail (error, width == 0 || height == 0 ? GG_ERROR_INVALID : GG_ERROR_LIMIT,
                    "%s is %" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT
                    " pixels, but each side must be from 1 to %u",
                    what, width, height, GG_MAX_SIDE);

  guint64 bytes = (width * height * bits_per_pixel + 7) / 8;
  if (bytes > GG_MAX_IMAGE_BYTES)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "%s of %ux%u pixels takes %" G_GUINT64_FORMAT
                    " bytes, above the limit of 2 GiB",
                    what, (guint) width, (guint) height, bytes);
  return TRUE;
}

gboolean
gg_layout_init (GgLayout *layout, GgFormat format, const GgFormatInfo *info, guint width,
                guint height, GError **error)
{
  format = info != NULL ? info->code : format;
  *layout = (GgLayout){.format = format,
                       .info = info,
                       .width = width,
                       .height = height,
                       .row_bits = width * bits_per_pixel (format)};
  return gg_check_image_size ("The image", width, height, bits_per_pixel (format), error);
}

gboolean
gg_layout_set_stride (GgLayout *layout, guint64 stride_bytes, GError **error)
{
  if (stride_bytes < gg_layout_get_row_bytes (layout))
    return gg_fail (error, GG_ERROR_INVALID,
                    "A stride of %" G_GUINT64_FORMAT " bytes is less than a row's %zu bytes",
                    stride_bytes, gg_layout_get_row_bytes (layout));
  if (stride_bytes != gg_layout_get_row_bytes (layout) && layout->info != NULL &&
      layout->info->encoding.packing == GG_PACKING_PLANAR)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The rows of %s cannot be padded",
                    layout->info->name);
  if (stride_bytes > GG_MAX_IMAGE_BYTES / layout->height)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "%u rows of %" G_GUINT64_FORMAT " bytes are above the limit of 2 GiB",
                    layout->height, stride_bytes);
  layout->row_bits = 8 * stride_bytes;
  return TRUE;
}

gsize
gg_layout_get_row_bytes (const GgLayout *layout)
{
  return (layout->width * bits_per_pixel (layout->format) + 7) / 8;
}

gsize
gg_layout_get_bytes (const GgLayout *layout)
{
  guint64 last_row_bits = layout->width * bits_per_pixel (layout->format);
  return ((layout->height - 1) * layout->row_bits + last_row_bits + 7) / 8;
}

char *
gg_layout_describe (const GgLayout *layout)
{
  if (layout->info == NULL)
    return g_strdup_printf ("%ux%u in format 0x%08X", layout->width, layout->height,
                            layout->format);
  return g_strdup_printf ("%ux%u %s", layout->width, layout->height, layout->info->name);
}

gboolean
gg_layout_equal (const GgLayout *a, const GgLayout *b)
{
  return a->format == b->format && a->info == b->info && a->width == b->width &&
         a->height == b->height && a->x == b->x && a->y == b->y && a->row_bits == b->row_bits &&
         memcmp (&a->readout, &b->readout, sizeof a->readout) == 0;
}
