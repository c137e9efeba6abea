#include "support/recipes.h"

#include "image/file.h"
#include "support/harness.h"

#include <math.h>
#include <string.h>

#define ONE_IN(n) (g_rand_int_range (random, 0, n) == 0)
#define INTEGER(least, most) g_rand_int_range (random, least, (most) + 1)
#define PICK(...)                                                                                  \
  ((const char *const[]){                                                                          \
      __VA_ARGS__})[INTEGER (0, (int) G_N_ELEMENTS (((const char *const[]){__VA_ARGS__})) - 1)]

/* Exact in a float, so that both sides start from the same number. */
#define REAL(least, most) ((double) (float) g_rand_double_range (random, least, most))

/* Tiny, small, or across several tiles. */
static int
pick_side (GRand *random, int most)
{
  return ONE_IN (4) ? INTEGER (1, 5) : ONE_IN (2) ? INTEGER (6, 40) : INTEGER (41, most);
}

static Raster *
make_map (const Recipe *recipe, int height, GRand *random, double least, double most)
{
  Raster *map = raster_new (recipe->width, height, oracle_count_planes (recipe->format));

  for (double *value = map->values; value < &AT (map, 0, map->height, 0); value++)
    *value = REAL (least, most);
  return map;
}

static void
pick_corrections (Recipe *r, GRand *random)
{
  double full = oracle_full_scale (r->format);
  gboolean has_colour = oracle_pattern (r) != NULL || oracle_count_planes (r->format) == 3;
  int height = ONE_IN (5) ? 1 : r->height;

  r->black = ONE_IN (4) ? REAL (0, full / 8) : 0;
  r->pedestal = ONE_IN (8) ? REAL (0, full / 8) : 0;
  r->dark = ONE_IN (6) ? make_map (r, height, random, 0, full / 8) : NULL;
  r->flat = ONE_IN (6) ? make_map (r, height, random, full / 2, full) : NULL;
  r->defects = ONE_IN (6) ? raster_new (r->width, height, 1) : NULL;
  for (int i = 0, rarity = INTEGER (1, 20); r->defects != NULL && i < r->width * height; i++)
    r->defects->values[i] = ONE_IN (rarity);
  r->stats = ONE_IN (4);
  r->auto_balance = has_colour && r->polar == NULL && oracle_depth (r->format) < 32 && ONE_IN (6);
  for (int c = has_colour && !r->auto_balance && ONE_IN (4) ? 0 : 3; c < 3; c++)
    r->balance[c] = REAL (0.5, 2);
  for (int axis = (r->stats || r->auto_balance) && ONE_IN (2) ? 0 : 2; axis < 2; axis++) {
    int room = axis ? r->height : r->width;
    r->region[axis] = INTEGER (1, room);
    r->region[2 + axis] = INTEGER (0, room - r->region[axis]);
  }
}

/* Turns, shrinks and bends the frame about its middle. */
static void
make_table_smooth (const Recipe *r, GRand *random, Raster *table)
{
  double angle = ONE_IN (2) ? REAL (-0.1, 0.1) : REAL (-G_PI, G_PI), bend = REAL (-0.2, 0.2);
  double scale = ONE_IN (2) ? REAL (0.4, 1.5) : REAL (1.5, 8);

  for (int y = 0; y < table->height; y++)
    for (int x = 0; x < table->width; x++) {
      double u = x - table->width / 2.0, v = y - table->height / 2.0;
      double stretch = scale * (1 + bend * hypot (u, v) / hypot (table->width, table->height));

      AT (table, x, y, 0) =
          (float) (r->width / 2.0 + stretch * (u * cos (angle) - v * sin (angle)));
      AT (table, x, y, 1) =
          (float) (r->height / 2.0 + stretch * (u * sin (angle) + v * cos (angle)));
    }
}

static Raster *
make_table (const Recipe *r, GRand *random, int least_side)
{
  int width = pick_side (random, 200), height = pick_side (random, MAX (r->height / 2, 50));
  Raster *table = raster_new (MAX (width, least_side), MAX (height, least_side), 2);

  for (int i = 0; i < 2 * table->width * table->height; i++)
    table->values[i] = ONE_IN (100) ? NAN : REAL (-2, 2 + (i % 2 ? r->height : r->width));
  if (ONE_IN (2))
    make_table_smooth (r, random, table);
  return table;
}

static void
pick_warp (Recipe *r, Extras extras, GRand *random)
{
  int side = MAX (r->width, r->height), count = 0;

  if (extras & WITH_FISHEYE)
    count = 8;
  else if (extras & WITH_RATIONAL_LENS)
    count = 12;
  else if (ONE_IN (8))
    r->table = make_table (r, random, oracle_binning (r));
  else if (ONE_IN (7))
    count = 9;
  r->is_fisheye = count == 8;
  /* The rational model's divisor stays well above 0. */
  for (int i = 0; i < count; i++)
    r->lens[i] = i < 2   ? REAL (r->is_fisheye ? side / 2.0 : side, 2 * side)
                 : i < 4 ? REAL (0, i == 2 ? r->width : r->height)
                         : REAL (i < 9 ? -0.3 : -0.03, 0.3);
}

/* Along an axis, before the crop. */
static int
measure_image (const Recipe *r, int axis)
{
  return r->table != NULL ? (axis ? r->table->height : r->table->width)
         : axis           ? r->height
                          : r->width;
}

/* Up to about six each way. */
static void
pick_tiles (Recipe *r, GRand *random)
{
  int n = oracle_binning (r);

  for (int axis = 0; axis < 2; axis++) {
    int room = (r->crop[0] ? r->crop[axis] : measure_image (r, axis)) / n;
    r->tiles[axis] = n * INTEGER (MAX (room / 4, 1), room);
  }
  r->tiles[2] = ONE_IN (3) ? 0 : n * INTEGER (0, MIN (r->tiles[0], r->tiles[1]) / n / 2);
}

static void
pick_geometry (Recipe *r, Extras extras, GRand *random)
{
  int least = oracle_binning (r);

  if (r->polar == NULL)
    pick_warp (r, extras, random);
  for (int axis = ONE_IN (3) ? 0 : 2; axis < 2; axis++) {
    int room = measure_image (r, axis);
    r->crop[axis] = INTEGER (least, room);
    r->crop[2 + axis] = INTEGER (0, room - r->crop[axis]);
    if (r->polar != NULL || (extras & WITH_TILES))
      r->crop[2 + axis] -= r->crop[2 + axis] % least;
  }
  if (extras & WITH_TILES)
    pick_tiles (r, random);
  r->flip = ONE_IN (6) ? PICK ("h", "v", "hv") : NULL;
  r->rotate = ONE_IN (6) ? 90 * INTEGER (1, 3) : 0;
  if (ONE_IN (r->height > 100 ? 2 : 4)) {
    int shrink = ONE_IN (3) ? INTEGER (2, 24) : 0;
    r->resize[0] = shrink ? r->width / shrink + 1 : pick_side (random, 200);
    r->resize[1] = shrink ? r->height / shrink + 1 : pick_side (random, 60);
    r->letterbox = ONE_IN (2);
  }
  if (ONE_IN (3))
    r->fill = g_str_has_suffix (r->output, "f") ? REAL (-1, 1) : INTEGER (16, 235);
}

/* Uneven, but rising along every axis, so that a range of inputs gives a range of outputs. Its ends
 * are beyond 0 and 1. */
static void
pick_lut (Recipe *r, GRand *random)
{
  gboolean is_3d = !ONE_IN (3);
  int size = ONE_IN (10) ? (is_3d ? 33 : 4096) : INTEGER (2, is_3d ? 9 : 300);
  const int strides[] = {1, size, size * size};
  Raster *lut = r->lut = raster_new (size, is_3d ? size * size : 1, 3);
  int count = lut->width * lut->height;

  for (int c = 0; c < 3; c++) {
    for (int i = 1; i < count; i++)
      for (int axis = 0; axis < 3; axis++)
        if (i / strides[axis] % size > 0) {
          double risen = AT (lut, i - strides[axis], 0, c) + REAL (0.1, axis == c ? 3 : 1);
          AT (lut, i, 0, c) = fmax (AT (lut, i, 0, c), risen);
        }
    double top = AT (lut, count - 1, 0, c);
    for (int i = 0; i < count; i++)
      AT (lut, i, 0, c) = (float) (1.04 * AT (lut, i, 0, c) / top - 0.02);
  }
  for (int c = ONE_IN (3) ? 0 : 3; c < 3; c++) {
    r->domain[0][c] = REAL (-0.2, 0.2);
    r->domain[1][c] = REAL (0.8, 1.5);
  }
}

static void
pick_tone (Recipe *r, Extras extras, GRand *random)
{
  double full = oracle_full_scale (r->format);

  if (ONE_IN (4)) {
    r->window[0] = REAL (-full / 8, full / 3);
    r->window[1] = REAL (full * 0.6, full * 1.2);
  }
  r->gamma = ONE_IN (6) ? -1 : ONE_IN (5) ? REAL (0.5, 2.4) : 0;
  if (extras & WITH_LUT)
    pick_lut (r, random);
}

static void
pick_write (Recipe *r, GRand *random)
{
  gboolean is_mono = g_str_has_prefix (r->output, "mono");

  for (int c = g_str_has_suffix (r->output, "f") && ONE_IN (2) ? 0 : 3; c < 3; c++) {
    r->mean[c] = REAL (0, 1);
    r->std[c] = REAL (0.2, 1);
  }
  r->bgr = !is_mono && !g_str_equal (r->output, "nv12") && ONE_IN (4);
}

static gboolean
shows_light (const Recipe *r)
{
  return r->polar == NULL || g_str_equal (r->polar, "intensity") ||
         g_str_equal (r->polar, "angles");
}

static const char *
pick_output (const Recipe *r, Extras extras, GRand *random)
{
  if (g_strcmp0 (r->polar, "stokes") == 0)
    return PICK ("chw32f", "chw16f", "mono32f");
  if (oracle_depth (r->format) < 32 && r->polar == NULL && !(extras & (WITH_SHARPEN | WITH_LUT)) &&
      ONE_IN (10))
    return "samples";
  /* Chroma falls as some colours rise, so a range of degrees or angles gives it no bounds. */
  if (shows_light (r) && ONE_IN (12))
    return "nv12";
  return PICK ("mono8", "mono16", "mono32f", "rgb8", "rgb8", "bgr8", "rgba8", "rgb16", "rgb16",
               "chw16f", "chw32f");
}

static void
pick_steps (Recipe *r, Extras extras, GRand *random)
{
  double full = oracle_full_scale (r->format);
  int n_planes = oracle_count_planes (r->format);
  gboolean is_rgb =
      n_planes == 3 || (oracle_pattern (r) != NULL && g_strcmp0 (r->demosaic, "none") != 0);

  pick_corrections (r, random);
  if ((extras & WITH_DENOISE) && n_planes == 1 && r->polar == NULL)
    r->denoise = REAL (full / 100, full / 4);
  pick_geometry (r, extras, random);
  if (g_str_equal (r->output, "samples"))
    return;
  for (int i = is_rgb && shows_light (r) && ONE_IN (4) ? 0 : 9; i < 9; i++)
    r->matrix[i] = i % 4 == 0 ? REAL (0.8, 1.6) : REAL (-0.4, 0.2);
  if ((extras & WITH_SHARPEN) && r->polar == NULL)
    r->sharpen = REAL (0.1, 2);
  if (g_strcmp0 (r->polar, "stokes") != 0)
    pick_tone (r, extras, random);
  pick_write (r, random);
}

Extras
pick_extras (GRand *random)
{
  guint32 half = g_rand_int (random);
  return (Extras) (half & g_rand_int (random) & WITH_ALL);
}

Recipe
make_random_recipe (const char *format, int width, int height, Extras extras, GRand *random)
{
  Recipe r = {.format = format};
  int depth = oracle_depth (format), n_planes = oracle_count_planes (format);

  r.width = width > 0 ? width : pick_side (random, 400);
  r.height = height > 0 ? height : ONE_IN (16) ? INTEGER (150, 450) : pick_side (random, 80);
  if ((extras & WITH_POLAR) && strstr (format, "Polarize") != NULL) {
    r.polar = PICK ("intensity", "dolp", "aolp", "stokes", "angles");
    r.width = MAX (r.width, 2);
    r.height = MAX (r.height, 2);
  }
  r.padding = ONE_IN (3) && !g_str_has_suffix (format, "Planar") ? INTEGER (1, 9) : 0;
  r.pattern = n_planes == 1 && ONE_IN (5) ? PICK ("rggb", "grbg", "gbrg", "bggr") : NULL;
  r.range = oracle_is_yuv (format) && ONE_IN (3) ? PICK ("full", "limited") : NULL;
  r.byteswap = depth > 8 && depth < 32 && !g_regex_match_simple ("(p|p32|Packed)$", format, 0, 0) &&
               ONE_IN (4);
  r.output = pick_output (&r, extras, random);
  if (oracle_pattern (&r) != NULL && r.polar == NULL && !g_str_equal (r.output, "samples"))
    r.demosaic = MIN (r.width, r.height) >= 2 && ONE_IN (6)
                     ? "bin2"
                     : PICK ("malvar", "malvar", "bilinear", "best", "none");
  if ((extras & ~WITH_POLAR) != 0 || !ONE_IN (5))
    pick_steps (&r, extras, random);
  return r;
}

Recipe
make_random_recipe_of_height (const char *format, int height, GRand *random)
{
  return make_random_recipe (format, 0, height, pick_extras (random), random);
}

void
clear_recipe (Recipe *recipe)
{
  g_clear_pointer (&recipe->dark, raster_free);
  g_clear_pointer (&recipe->flat, raster_free);
  g_clear_pointer (&recipe->defects, raster_free);
  g_clear_pointer (&recipe->table, raster_free);
  g_clear_pointer (&recipe->lut, raster_free);
}

static void
add_word (GString *text, const char *key, const char *word)
{
  if (word != NULL)
    g_string_append_printf (text, " %s=%s", key, word);
}

static void
add_numbers (GString *text, gboolean is_given, const char *key, const double *numbers, int count)
{
  for (int i = 0; is_given && i < count; i++)
    g_string_append_printf (text, "%s%s%s%.17g", i ? "" : " ", i ? "" : key, i ? "," : "=",
                            numbers[i]);
}

static void
add_rectangle (GString *text, const char *key, const int *n)
{
  if (n[0] != 0)
    g_string_append_printf (text, " %s=%dx%d+%d+%d", key, n[0], n[1], n[2], n[3]);
}

static void
add_map (GString *text, const char *key, const Raster *map)
{
  if (map == NULL)
    return;

  g_autofree char *name = g_strconcat (key, ".npy", NULL);
  g_autoptr (GgPicture) picture =
      gg_picture_new ((guint) map->width, (guint) map->height, (guint) map->n, GG_SAMPLE_F32, NULL);
  for (gsize i = 0; i < gg_picture_count_samples (picture); i++)
    ((float *) picture->data)[i] = (float) map->values[i];
  OK (gg_file_write (scratch_path (name), picture, &test_error));
  add_word (text, key, scratch_path (name));
}

static void
add_lut (GString *text, const Recipe *r)
{
  const Raster *lut = r->lut;
  g_autoptr (GString) cube = g_string_new (NULL);

  g_string_printf (cube, "LUT_%dD_SIZE %d\n", lut->height > 1 ? 3 : 1, lut->width);
  for (int i = 0; r->domain[1][0] != 0 && i < 2; i++)
    g_string_append_printf (cube, "DOMAIN_%s %.17g %.17g %.17g\n", i ? "MAX" : "MIN",
                            r->domain[i][0], r->domain[i][1], r->domain[i][2]);
  for (const double *rgb = lut->values; rgb < &AT (lut, 0, lut->height, 0); rgb += 3)
    g_string_append_printf (cube, "%.9g %.9g %.9g\n", rgb[0], rgb[1], rgb[2]);
  add_word (text, "lut", write_scratch ("look.cube", cube->str, -1));
}

char *
recipe_to_text (const Recipe *r)
{
  GString *text = g_string_new (NULL);
  int n_means = g_str_has_prefix (r->output, "mono") ? 1 : 3;

  add_word (text, "output", r->output);
  add_word (text, "pattern", r->pattern);
  add_word (text, "range", r->range);
  add_word (text, "byteswap", r->byteswap ? "on" : NULL);
  add_numbers (text, r->average != 0, "average", &(double){r->average}, 1);
  add_numbers (text, r->overlap != 0, "overlap", &(double){r->overlap}, 1);
  add_numbers (text, r->black != 0, "black", &r->black, 1);
  add_numbers (text, r->pedestal != 0, "pedestal", &r->pedestal, 1);
  add_map (text, "dark", r->dark);
  add_map (text, "flat", r->flat);
  add_map (text, "defects", r->defects);
  add_word (text, "stats", r->stats ? "on" : NULL);
  add_word (text, "balance", r->auto_balance ? "auto" : NULL);
  add_numbers (text, r->balance[0] != 0, "balance", r->balance, 3);
  add_numbers (text, r->denoise != 0, "denoise", &r->denoise, 1);
  add_word (text, "polar", r->polar);
  add_word (text, "demosaic", r->demosaic);
  add_numbers (text, r->matrix[0] != 0, "matrix", r->matrix, 9);
  add_numbers (text, r->sharpen != 0, "sharpen", &r->sharpen, 1);
  add_numbers (text, r->lens[0] != 0, r->is_fisheye ? "fisheye" : "undistort", r->lens,
               r->is_fisheye     ? 8
               : r->lens[9] != 0 ? 12
                                 : 9);
  add_map (text, "remap", r->table);
  add_rectangle (text, "crop", r->crop);
  if (r->tiles[0] != 0)
    g_string_append_printf (text, " tiles=%dx%d+%d", r->tiles[0], r->tiles[1], r->tiles[2]);
  add_rectangle (text, "region", r->region);
  add_word (text, "flip", r->flip);
  add_numbers (text, r->rotate != 0, "rotate", &(double){r->rotate}, 1);
  if (r->resize[0] != 0)
    g_string_append_printf (text, " resize=%dx%d", r->resize[0], r->resize[1]);
  add_word (text, "fit", r->letterbox ? "letterbox" : NULL);
  add_numbers (text, r->fill != 0, "fill", &r->fill, 1);
  add_word (text, "window", r->auto_window ? "auto" : NULL);
  add_numbers (text, r->window[1] != 0 && !r->auto_window, "window", r->window, 2);
  add_word (text, "gamma", r->gamma < 0 ? "srgb" : NULL);
  add_numbers (text, r->gamma > 0, "gamma", &r->gamma, 1);
  if (r->lut != NULL)
    add_lut (text, r);
  add_numbers (text, r->std[0] != 0, "mean", r->mean, n_means);
  add_numbers (text, r->std[0] != 0, "std", r->std, n_means);
  add_word (text, "channels", r->bgr ? "bgr" : NULL);
  return g_string_free (text, FALSE);
}
