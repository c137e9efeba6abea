#include "support/oracle.h"

#include <math.h>
#include <string.h>

#define FOR_EACH_SAMPLE(raster)                                                                    \
  for (int y = 0; y < (raster)->height; y++)                                                       \
    for (int x = 0; x < (raster)->width; x++)                                                      \
      for (int c = 0; c < (raster)->n; c++)

Raster *
raster_new (int width, int height, int n)
{
  Raster raster = {width, height, n, g_new0 (double, (gsize) width *(gsize) height *(gsize) n)};
  return g_memdup2 (&raster, sizeof raster);
}

void
raster_free (Raster *raster)
{
  g_free (raster->values);
  g_free (raster);
}

const char *
oracle_pattern (const Recipe *recipe)
{
  static const char *const patterns[] = {"rggb", "grbg", "gbrg", "bggr"};

  const char *name = recipe->format;

  if (recipe->pattern == NULL && recipe->polar != NULL && g_str_has_prefix (name, "BayerRG"))
    return "rggb";
  if (recipe->pattern != NULL || !g_str_has_prefix (name, "Bayer") ||
      strstr (name, "Polarized") != NULL)
    return recipe->pattern;
  return patterns[name[5] == 'R' ? 0 : name[5] == 'B' ? 3 : name[6] == 'R' ? 1 : 2];
}

/* For loops, in which reading the format's name again would take most of the time. */
static int
find_channel (const Recipe *recipe, const char *pattern, int x, int y, int plane)
{
  if (pattern == NULL)
    return plane;
  int cell = recipe->polar != NULL ? 2 : 1;
  char letter = pattern[2 * ((y + 100) / cell % 2) + (x + 100) / cell % 2];
  return letter == 'r' ? 0 : letter == 'g' ? 1 : 2;
}

int
oracle_channel (const Recipe *recipe, int x, int y, int plane)
{
  return find_channel (recipe, oracle_pattern (recipe), x, y, plane);
}

int
oracle_statistics_channel (const Recipe *recipe, int x, int y, int plane)
{
  return recipe->polar != NULL ? 0 : oracle_channel (recipe, x, y, plane);
}

/* 0 without the map. */
static double
read_map (const Raster *map, int x, int y, int c)
{
  return map != NULL ? AT (map, x, map->height > 1 ? y : 0, c) : 0;
}

/* NaN becomes 0, as with fmax() and fmin(), whose calls would take much of a test's time. */
static double
clamp (double value, double most)
{
  return value > 0 ? MIN (value, most) : 0;
}

static void
clip (const Recipe *recipe, Raster *raster)
{
  double full_scale = oracle_full_scale (recipe->format);

  if (oracle_depth (recipe->format) < 32)
    FOR_EACH_SAMPLE (raster)
      AT (raster, x, y, c) = clamp (AT (raster, x, y, c), full_scale);
}

static double
above_dark (const Recipe *recipe, const Raster *raster, int x, int y, int c)
{
  return read_map (raster, x, y, c) - recipe->black - read_map (recipe->dark, x, y, c);
}

static double
mend (const Recipe *recipe, const Raster *image, int x, int y, int c)
{
  int step = (oracle_pattern (recipe) != NULL ? 2 : 1) * (recipe->polar != NULL ? 2 : 1);
  double sum = 0, count = 0;

  for (int k = 0; k < 9; k++) {
    int i = x + step * (k % 3 - 1), j = y + step * (k / 3 - 1);
    if (i >= 0 && j >= 0 && i < image->width && j < image->height &&
        read_map (recipe->defects, i, j, 0) == 0) {
      sum += AT (image, i, j, c);
      count++;
    }
  }
  return count > 0 ? sum / count : AT (image, x, y, c);
}

/* A flat frame of one row has the colours of the first. */
static int
find_flat_channel (const Recipe *recipe, const char *pattern, int x, int y, int c)
{
  return find_channel (recipe, pattern, x,
                       recipe->flat != NULL && recipe->flat->height == 1 ? 0 : y, c);
}

Raster *
oracle_correct (const Recipe *recipe, const Raster *samples)
{
  Raster *image = raster_new (samples->width, samples->height, samples->n);
  const char *pattern = oracle_pattern (recipe);
  double sums[3] = {0}, counts[3] = {0};

  if (recipe->flat != NULL)
    FOR_EACH_SAMPLE (image) {
      sums[find_flat_channel (recipe, pattern, x, y, c)] +=
          fmax (above_dark (recipe, recipe->flat, x, y, c), 0);
      counts[find_flat_channel (recipe, pattern, x, y, c)]++;
    }
  FOR_EACH_SAMPLE (image) {
    int channel = find_flat_channel (recipe, pattern, x, y, c);
    double flat = recipe->flat != NULL ? above_dark (recipe, recipe->flat, x, y, c) : 0;
    AT (image, x, y, c) = above_dark (recipe, samples, x, y, c) *
                              (flat > 0 ? sums[channel] / counts[channel] / flat : 1) +
                          recipe->pedestal;
  }
  clip (recipe, image);
  FOR_EACH_SAMPLE (image)
    if (read_map (recipe->defects, x, y, 0) != 0)
      AT (image, x, y, c) = mend (recipe, image, x, y, c);
  return image;
}

gboolean
oracle_is_in_region (const Recipe *recipe, int x, int y)
{
  const int *r = recipe->region;
  return r[0] == 0 || (x >= r[2] && x < r[2] + r[0] && y >= r[3] && y < r[3] + r[1]);
}

OracleStatistics
oracle_statistics (const Recipe *recipe, const Raster *samples, int channel)
{
  g_autoptr (Raster) image = oracle_correct (recipe, samples);
  const char *pattern = recipe->polar == NULL ? oracle_pattern (recipe) : NULL;
  int step = pattern != NULL ? 2 : 1;
  OracleStatistics s = {.minimum = INFINITY, .maximum = -INFINITY, .balance = 1};
  double full_scale = oracle_full_scale (recipe->format), green_sum = 0, green_count = 0;

  FOR_EACH_SAMPLE (image) {
    double value = AT (image, x, y, c);
    int own_channel = recipe->polar != NULL ? 0 : find_channel (recipe, pattern, x, y, c);
    if (!oracle_is_in_region (recipe, x, y))
      continue;
    if (own_channel == 1) {
      green_sum += value;
      green_count++;
    }
    if (own_channel != channel)
      continue;
    s.minimum = fmin (s.minimum, value);
    s.maximum = fmax (s.maximum, value);
    s.mean += value;
    s.focus += pow (oracle_mirrored (image, x + step, y, c) - value, 2) +
               pow (oracle_mirrored (image, x, y + step, c) - value, 2);
    s.saturated += AT (samples, x, y, c) >= full_scale;
    s.count++;
  }
  s.mean /= fmax (s.count, 1);
  s.focus /= fmax (s.count, 1);
  if (s.mean > 0 && green_sum > 0)
    s.balance = fmin (fmax (green_sum / green_count / s.mean, 0.125), 8);
  return s;
}

static void
apply_matrix (const Recipe *recipe, Raster *image)
{
  for (double *rgb = image->values; rgb < &AT (image, 0, image->height, 0); rgb += 3) {
    double before[] = {rgb[0], rgb[1], rgb[2]};
    for (gsize c = 0; c < 3; c++)
      rgb[c] = recipe->matrix[3 * c] * before[0] + recipe->matrix[3 * c + 1] * before[1] +
               recipe->matrix[3 * c + 2] * before[2];
  }
  clip (recipe, image);
}

static gboolean
keeps_saturation (const Recipe *recipe, const Raster *samples)
{
  return (recipe->auto_balance || recipe->balance[0] != 0 || recipe->flat != NULL) &&
         (oracle_pattern (recipe) != NULL || samples->n == 3) && oracle_depth (recipe->format) < 32;
}

/* Corrected, balanced and denoised. */
static Raster *
prepare (const Recipe *recipe, const Raster *samples)
{
  g_autoptr (Raster) image = oracle_correct (recipe, samples);
  const char *pattern = oracle_pattern (recipe);
  gboolean is_saturation_kept = keeps_saturation (recipe, samples);
  double full_scale = oracle_full_scale (recipe->format), gains[3];

  for (int c = 0; c < 3; c++)
    gains[c] = recipe->auto_balance ? oracle_statistics (recipe, samples, c).balance
               : recipe->balance[0] ? recipe->balance[c]
                                    : 1;
  g_assert (image->n <= 3);
  FOR_EACH_SAMPLE (image)
    AT (image, x, y, c) =
        is_saturation_kept && AT (samples, x, y, c) >= full_scale &&
                read_map (recipe->defects, x, y, 0) == 0
            ? INFINITY
            : AT (image, x, y, c) * gains[find_channel (recipe, pattern, x, y, c)];
  clip (recipe, image);
  return recipe->denoise != 0 ? oracle_denoise (recipe, image, gains) : g_steal_pointer (&image);
}

static gboolean
is_stokes (const Recipe *recipe)
{
  return g_strcmp0 (recipe->polar, "stokes") == 0;
}

static Raster *
make_linear (const Recipe *recipe, const Raster *samples, int component, double doubt)
{
  g_autoptr (Raster) image = prepare (recipe, samples);
  gboolean is_demosaiced = oracle_pattern (recipe) != NULL &&
                           g_strcmp0 (recipe->demosaic, "none") != 0 &&
                           !g_str_equal (recipe->output, "samples");
  g_autoptr (Raster) linear = recipe->polar != NULL ? oracle_polar (recipe, image, component, doubt)
                              : is_demosaiced       ? oracle_demosaic (recipe, image)
                                                    : g_steal_pointer (&image);

  if (!is_stokes (recipe))
    clip (recipe, linear);
  if (recipe->matrix[0] != 0)
    apply_matrix (recipe, linear);
  if (recipe->sharpen == 0)
    return g_steal_pointer (&linear);

  Raster *sharp = oracle_sharpen (recipe, linear);
  clip (recipe, sharp);
  return sharp;
}

GPtrArray *
oracle_develop (const Recipe *recipe, const Raster *samples, double doubt)
{
  g_autoptr (GPtrArray) components = g_ptr_array_new_with_free_func ((GDestroyNotify) raster_free);

  for (int i = 0; i < oracle_count_components (recipe); i++)
    g_ptr_array_add (components, make_linear (recipe, samples, i, doubt));
  return oracle_geometry (recipe, components);
}

static double
tone (const Recipe *recipe, double t)
{
  if (is_stokes (recipe))
    return t;
  t = clamp (t, 1);
  if (recipe->gamma < 0)
    return t <= 0.0031308 ? 12.92 * t : 1.055 * pow (t, 1 / 2.4) - 0.055;
  return recipe->gamma > 0 ? pow (t, 1 / recipe->gamma) : t;
}

/* The `n` channels of the output, in its order and units. */
static Raster *
finish (const Recipe *recipe, const Raster *linear, int n, double nudge)
{
  const char *output = recipe->output;
  Raster *image = raster_new (linear->width, linear->height, n);
  double full_scale = oracle_full_scale (recipe->format), low = recipe->window[0];
  double high = recipe->window[1] ? recipe->window[1] : full_scale;
  double fill = g_str_equal (output, "nv12") && recipe->fill != 0 ? (recipe->fill - 16) * 255 / 219
                                                                  : recipe->fill;
  double scale = g_str_equal (output, "samples")   ? full_scale
                 : g_str_has_suffix (output, "f")  ? 1
                 : g_str_has_suffix (output, "16") ? 65535
                                                   : 255;
  gboolean is_bgr = recipe->bgr || g_str_equal (output, "bgr8");
  double rgb[3] = {0};

  FOR_EACH_SAMPLE (image) {
    double coverage = AT (linear, x, y, linear->n - 1);
    for (int i = 0; c == 0 && i < 3; i++)
      rgb[i] =
          tone (recipe, ((coverage > 0 ? AT (linear, x, y, linear->n == 4 ? i : 0) / coverage : 0) +
                         nudge - low) /
                            (high - low));
    if (c == 0 && recipe->lut != NULL)
      oracle_look_up (recipe, rgb);
    if (c == 3) {
      AT (image, x, y, c) = 255;
      continue;
    }
    double value = scale * (n == 1 ? 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]
                                   : rgb[is_bgr ? 2 - c : c]);
    if (recipe->std[0] != 0)
      value = (value - recipe->mean[c]) / recipe->std[c];
    AT (image, x, y, c) = coverage * value + (1 - coverage) * fill;
  }
  return image;
}

static void
write_nv12 (const Raster *image, GArray *values)
{
  int width = image->width + image->width % 2;
  g_autoptr (Raster) chroma = raster_new (width / 2, (image->height + 1) / 2, 2);

  for (int y = 0; y < 2 * chroma->height; y++)
    for (int x = 0; x < width; x++) {
      double rgb[3];
      for (int c = 0; c < 3; c++)
        rgb[c] = AT (image, MIN (x, image->width - 1), MIN (y, image->height - 1), c) / 255;
      double luma = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
      double code = x < image->width ? 16 + 219 * luma : NAN; /* padding is anything */
      if (y < image->height)
        g_array_append_val (values, code);
      AT (chroma, x / 2, y / 2, 0) += (128 + 112 * (rgb[2] - luma) / (1 - 0.0722)) / 4;
      AT (chroma, x / 2, y / 2, 1) += (128 + 112 * (rgb[0] - luma) / (1 - 0.2126)) / 4;
    }
  g_array_append_vals (values, chroma->values, (guint) (width * chroma->height));
}

static void
write_image (const Recipe *recipe, const Raster *linear, double nudge, GArray *values)
{
  const char *output = recipe->output;
  gboolean is_planar = g_str_has_prefix (output, "chw"), has_alpha = g_str_equal (output, "rgba8");
  gboolean follows_input = g_str_equal (output, "samples") ||
                           (is_planar && !recipe->bgr && !recipe->std[0] && recipe->lut == NULL);
  int n = g_str_has_prefix (output, "mono") ? 1 : follows_input ? linear->n - 1 : 3 + has_alpha;
  int n_pixels = linear->width * linear->height;
  g_autoptr (Raster) image = finish (recipe, linear, n, nudge);

  if (g_str_equal (output, "nv12")) {
    write_nv12 (image, values);
    return;
  }
  guint start = values->len;
  g_array_set_size (values, start + (guint) (n * n_pixels));
  for (int i = 0; i < n * n_pixels; i++)
    g_array_index (values, double, start + (guint) i) =
        image->values[is_planar ? i % n_pixels * n + i / n_pixels : i];
}

GArray *
oracle_write (const Recipe *recipe, const GPtrArray *images, double nudge)
{
  GArray *values = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < images->len; i++)
    write_image (recipe, images->pdata[i], nudge, values);
  return values;
}
