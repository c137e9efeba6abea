#include "support/oracle.h"

#include <math.h>
#include <string.h>

gboolean
oracle_is_yuv (const char *format)
{
  return format[0] == 'Y';
}

int
oracle_count_planes (const char *format)
{
  return oracle_is_yuv (format) || strstr (format, "RGB") == format ||
                 strstr (format, "BGR") == format
             ? 3
             : 1;
}

int
oracle_depth (const char *format)
{
  const char *digits =
      strpbrk (format + (g_str_has_prefix (format, "Coord3D") ? 7 : 0), "0123456789");
  return oracle_is_yuv (format) ? 8 : (int) g_ascii_strtoll (digits, NULL, 10);
}

double
oracle_full_scale (const char *format)
{
  return oracle_depth (format) == 32 ? 1 : pow (2, oracle_depth (format)) - 1;
}

/* One group's bytes. */
static const char *
get_yuv_order (const char *format)
{
  if (strstr (format, "411") != NULL)
    return g_str_equal (format, "YCbCr411_8") ? "YYUYYV" : "UYYVYY";
  if (strstr (format, "422") != NULL)
    return g_str_has_suffix (format, "_8") ? "YUYV" : "UYVY";
  return g_str_equal (format, "YCbCr8") ? "YUV" : "UYV";
}

static int
count_bits (const char *format)
{
  int depth = oracle_depth (format);

  if (oracle_is_yuv (format))
    return 8 * (int) strlen (get_yuv_order (format)) / ((int) strlen (get_yuv_order (format)) - 2);
  if (g_str_has_suffix (format, "Packed"))
    return 12;
  if (g_str_has_suffix (format, "p32"))
    return 32;
  if (g_str_has_suffix (format, "p"))
    return depth * oracle_count_planes (format);
  return (depth + 7) / 8 * 8 * (strstr (format, "a8") != NULL ? 4 : oracle_count_planes (format));
}

gsize
oracle_count_row_bytes (const Recipe *recipe)
{
  return ((gsize) recipe->width * (gsize) count_bits (recipe->format) + 7) / 8;
}

/* What a format's name says, read once for all samples. */
typedef struct {
  int depth, bits;
  gboolean is_paired, is_dense, is_planar, is_bgr, is_swapped;
  const char *yuv_order; /* or NULL */
  gboolean is_709, is_limited;
} Coding;

static Coding
read_name (const Recipe *recipe)
{
  const char *format = recipe->format;
  gboolean is_709 = strstr (format, "709") != NULL;

  return (Coding){.depth = oracle_depth (format),
                  .bits = count_bits (format),
                  .is_paired = g_str_has_suffix (format, "Packed"),
                  .is_dense = g_str_has_suffix (format, "p") || g_str_has_suffix (format, "p32"),
                  .is_planar = g_str_has_suffix (format, "Planar"),
                  .is_bgr = g_str_has_prefix (format, "BGR"),
                  .is_swapped = recipe->byteswap,
                  .yuv_order = oracle_is_yuv (format) ? get_yuv_order (format) : NULL,
                  .is_709 = is_709,
                  .is_limited = recipe->range ? g_str_equal (recipe->range, "limited")
                                              : is_709 || strstr (format, "601") != NULL};
}

static double
read_bits (const guint8 *run, gsize first, int count)
{
  guint32 value = 0;
  for (int i = 0; i < count; i++)
    value |= (guint32) (run[(first + (gsize) i) / 8] >> (first + (gsize) i) % 8 & 1) << i;
  return value;
}

static double
read_yuv (const Coding *coding, const guint8 *run, gsize run_bytes, gsize pixel, int c)
{
  const char *order = coding->yuv_order, *luma = strchr (order, 'Y');
  gsize size = strlen (order), start = pixel / (size - 2) * size;
  gboolean is_709 = coding->is_709, is_limited = coding->is_limited;
  double chroma[2];

  for (gsize i = 0; i < pixel % (size - 2); i++)
    luma = strchr (luma + 1, 'Y');
  for (int i = 0; i < 2; i++) {
    gsize at = start + (gsize) (strchr (order, "UV"[i]) - order);
    chroma[i] = ((at < run_bytes ? run[at]
                  : start > 0    ? run[at - size]
                                 : 128) -
                 128.0) /
                (is_limited ? 224 : 255);
  }
  double y = is_limited ? (run[start + (gsize) (luma - order)] - 16.0) / 219
                        : run[start + (gsize) (luma - order)] / 255.0;
  double kr = is_709 ? 0.2126 : 0.299, kb = is_709 ? 0.0722 : 0.114;
  double r = y + 2 * (1 - kr) * chroma[1], b = y + 2 * (1 - kb) * chroma[0];
  double rgb[] = {r, (y - kr * r - kb * b) / (1 - kr - kb), b};
  return 255 * rgb[c];
}

/* A run is the whole image, or one row if rows are padded. */
static double
read_sample (const Coding *coding, const guint8 *run, gsize run_bytes, gsize pixel, int c)
{
  int depth = coding->depth, bits = coding->bits;
  const guint8 *bytes = run + pixel * (gsize) bits / 8;
  float real = 0;

  if (coding->yuv_order != NULL)
    return read_yuv (coding, run, run_bytes, pixel, c);
  if (coding->is_paired) {
    const guint8 *pair = run + pixel / 2 * 3;
    return pair[pixel % 2 * 2] * pow (2, depth - 8) +
           read_bits (pair, pixel % 2 ? 12 : 8, depth - 8);
  }
  c = coding->is_bgr ? 2 - c : c;
  if (coding->is_dense)
    return read_bits (run, pixel * (gsize) bits + (gsize) (c * depth), depth);
  if (depth == 32) {
    memcpy (&real, bytes, sizeof real);
    return isnan (real) ? 0 : real;
  }
  if (coding->is_planar)
    bytes = run + (gsize) c * run_bytes / 3 + pixel * (depth > 8 ? 2 : 1);
  else
    bytes += (gsize) c * (depth > 8 ? 2 : 1);
  if (depth == 8)
    return bytes[0];
  return (coding->is_swapped ? 256 * bytes[0] + bytes[1] : bytes[0] + 256 * bytes[1]) %
         (1 << depth);
}

static void
fill_floats (const Recipe *recipe, GRand *random, guint8 *bytes, gsize stride)
{
  for (gsize y = 0; y < (gsize) recipe->height; y++)
    for (gsize x = 0; x < (gsize) recipe->width; x++) {
      float value = g_rand_int_range (random, 0, 50) == 0
                        ? NAN
                        : (float) g_rand_double_range (random, -0.2, 1.2);
      memcpy (bytes + y * stride + 4 * x, &value, sizeof value);
    }
}

gsize
oracle_count_payload_bytes (const Recipe *recipe)
{
  gsize width = (gsize) recipe->width, height = (gsize) recipe->height;
  gsize row_bytes = oracle_count_row_bytes (recipe), stride = row_bytes + (gsize) recipe->padding;

  return recipe->padding ? stride * (height - 1) + row_bytes
                         : (width * height * (gsize) count_bits (recipe->format) + 7) / 8;
}

/* YUV is not clipped yet. */
static Raster *
decode (const Recipe *recipe, const guint8 *payload)
{
  gsize width = (gsize) recipe->width, size = oracle_count_payload_bytes (recipe);
  gsize row_bytes = oracle_count_row_bytes (recipe), stride = row_bytes + (gsize) recipe->padding;
  Raster *samples =
      raster_new (recipe->width, recipe->height, oracle_count_planes (recipe->format));
  Coding coding = read_name (recipe);

  for (gsize y = 0; y < (gsize) recipe->height; y++)
    for (gsize x = 0; x < width; x++)
      for (int c = 0; c < samples->n; c++)
        AT (samples, x, y, c) = recipe->padding
                                    ? read_sample (&coding, payload + y * stride, row_bytes, x, c)
                                    : read_sample (&coding, payload, size, y * width + x, c);
  return samples;
}

Raster *
oracle_read_samples (const Recipe *recipe, const guint8 *payload)
{
  Raster *samples = decode (recipe, payload);
  int count = oracle_is_yuv (recipe->format) ? 3 * recipe->width * recipe->height : 0;

  for (int i = 0; i < count; i++)
    samples->values[i] = CLAMP (samples->values[i], 0, 255);
  return samples;
}

/* A balance leaps at saturation, and the green of about one YUV colour in a million is too near to
 * that for a float to tell its side. Such a colour has no one right result. */
static gboolean
has_doubtful_saturation (const Recipe *recipe, const guint8 *payload)
{
  if (!oracle_is_yuv (recipe->format) ||
      !(recipe->auto_balance || recipe->balance[0] != 0 || recipe->flat != NULL))
    return FALSE;

  g_autoptr (Raster) samples = decode (recipe, payload);

  for (int i = 0; i < 3 * recipe->width * recipe->height; i++) {
    double distance = fabs (samples->values[i] - 255);

    if (distance > 1e-9 && distance < 1e-4)
      return TRUE;
  }
  return FALSE;
}

GBytes *
oracle_make_payload (const Recipe *recipe, GRand *random, Raster **samples)
{
  gsize size = oracle_count_payload_bytes (recipe);
  guint8 *bytes = g_malloc0 (size);
  /* One payload in four is all extremes, where overshoot and clipping show. */
  gboolean is_extreme = g_rand_int_range (random, 0, 4) == 0;

  do
    for (gsize i = 0; i < size; i++)
      bytes[i] = (guint8) (is_extreme ? 255 * (g_rand_int (random) % 2) : g_rand_int (random));
  while (has_doubtful_saturation (recipe, bytes));
  if (oracle_depth (recipe->format) == 32)
    fill_floats (recipe, random, bytes, oracle_count_row_bytes (recipe) + (gsize) recipe->padding);

  GBytes *payload = g_bytes_new_take (bytes, size);
  *samples = oracle_read_samples (recipe, g_bytes_get_data (payload, NULL));
  return payload;
}
