/* Where an image's pixels lie in a payload, and the limits on its size. */
#pragma once

#include "image/format.h"

#define GG_MAX_SIDE 65536u
#define GG_MAX_STEP 64u /* of binning, and of decimation */
#define GG_MAX_IMAGE_BYTES (G_GUINT64_CONSTANT (1) << 31)

/* How the pixels along one axis of a frame come from the sensor's. As in the GenICam standard, the
 * sensor is reversed first, then binned and decimated, and then the region is cut. */
typedef struct {
  guint extent;              /* in the sensor's pixels; 0 if unknown */
  guint binning, decimation; /* 0 is 1 */
  gboolean is_reversed;
} GgAxis;

typedef struct {
  gboolean has_sensor; /* so that a frame may be a part of something larger */
  GgAxis axes[2];
} GgReadout;

static inline guint
gg_axis_get_step (const GgAxis *axis)
{
  return MAX (axis->binning, 1) * MAX (axis->decimation, 1);
}

/* Where the frame's pixel 0 is among the sensor's, without an offset. */
static inline double
gg_axis_get_centre (const GgAxis *axis)
{
  return (MAX (axis->binning, 1) - 1) / 2.0;
}

typedef struct {
  GgFormat format;
  const GgFormatInfo *info; /* NULL if the format is unknown */
  guint width, height;
  guint x, y; /* on the sensor */
  guint64 row_bits;
  GgReadout readout;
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

/* The bytes of that many rows, with the padding of the last one too. */
static inline gsize
gg_layout_get_padded_bytes (const GgLayout *layout, guint n_rows)
{
  return (n_rows * layout->row_bits + 7) / 8;
}

/* Such as "640x480 BayerRG8". (transfer full) */
char *gg_layout_describe (const GgLayout *layout);

gboolean gg_layout_equal (const GgLayout *a, const GgLayout *b);
