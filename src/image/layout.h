/* Where an image's pixels lie in a payload, and the limits on its size. */
#pragma once

#include "image/format.h"

#define GG_MAX_SIDE 65536u
#define GG_MAX_IMAGE_BYTES (G_GUINT64_CONSTANT (1) << 31)

typedef struct {
  GgFormat format;
  const GgFormatInfo *info; /* NULL if the format is unknown */
  guint width, height;
  guint x, y; /* on the sensor */
  guint64 row_bits;
} GgLayout;

/* `what` begins the message, as in "The output". */
gboolean gg_check_image_size (const char *what, guint64 width, guint64 height,
                              guint64 bits_per_pixel, GError **error);

/* Rows run on without a gap. `info` is NULL for an unknown format. */
gboolean gg_layout_init (GgLayout *layout, GgFormat format, const GgFormatInfo *info, guint width,
                         guint height, GError **error);

/* Starts every row on a byte, `stride_bytes` after the one before. */
gboolean gg_layout_set_stride (GgLayout *layout, guint64 stride_bytes, GError **error);

/* The bytes that one row's pixels touch. */
gsize gg_layout_get_row_bytes (const GgLayout *layout);

/* The bytes up to the last pixel, so without padding after the last row. */
gsize gg_layout_get_bytes (const GgLayout *layout);

/* Such as "640x480 BayerRG8". (transfer full) */
char *gg_layout_describe (const GgLayout *layout);
