#include "support/recipes.h"

#include "image/file.h"
#include "support/harness.h"

#include <math.h>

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
make_map (const Recipe *recipe, GRand *random, double least, double most)
{
  Raster *map = raster_new (recipe->width, recipe->height, oracle_count_planes (recipe->format));

  for (double *value = map->values; value < &AT (map, 0, map->height, 0); value++)
    *value = REAL (least, most);
  return map;
}

static void
pick_corrections (Recipe *r, GRand *random)
{
  double full = oracle_full_scale (r->format);
  gboolean has_colour = oracle_pattern (r) != NULL || oracle_count_planes (r->format) == 3;

  r->black = ONE_IN (4) ? REAL (0, full / 8) : 0;
  r->pedestal = ONE_IN (8) ? REAL (0, full / 8) : 0;
  r->dark = ONE_IN (6) ? make_map (r, random, 0, full / 8) : NULL;
  r->flat = ONE_IN (6) ? make_map (r, random, full / 2, full) : NULL;
  r->defects = ONE_IN (6) ? raster_new (r->width, r->height, 1) : NULL;
  for (int i = 0, rarity = INTEGER (1, 20); r->defects != NULL && i < r->width * r->height; i++)
    r->defects->values[i] = ONE_IN (rarity);
  r->stats = ONE_IN (4);
  r->auto_balance = has_colour && oracle_depth (r->format) < 32 && ONE_IN (6);
  for (int c = has_colour && !r->auto_balance && ONE_IN (4) ? 0 : 3; c < 3; c++)
    r->balance[c] = REAL (0.5, 2);
  for (int axis = (r->stats || r->auto_balance) && ONE_IN (2) ? 0 : 2; axis < 2; axis++) {
    int room = axis ? r->height : r->width;
    r->region[axis] = INTEGER (1, room);
    r->region[2 + axis] = INTEGER (0, room - r->region[axis]);
  }
}

static Raster *
make_table (const Recipe *r, GRand *random, int least_side)
{
  int width = pick_side (random, 150), height = pick_side (random, 50);
  Raster *table = raster_new (MAX (width, least_side), MAX (height, least_side), 2);

  for (int i = 0; i < 2 * table->width * table->height; i++)
    table->values[i] = ONE_IN (100) ? NAN : REAL (-2, 2 + (i % 2 ? r->height : r->width));
  return table;
}

static void
pick_geometry (Recipe *r, GRand *random)
{
  int least = g_strcmp0 (r->demosaic, "bin2") == 0 ? 2 : 1, side = MAX (r->width, r->height);

  if (ONE_IN (8))
    r->table = make_table (r, random, least);
  for (int i = r->table == NULL && ONE_IN (7) ? 0 : 9; i < 9; i++)
    r->lens[i] = i < 2   ? REAL (side, 2 * side)
                 : i < 4 ? REAL (0, i == 2 ? r->width : r->height)
                         : REAL (-0.3, 0.3);
  for (int axis = ONE_IN (3) ? 0 : 2; axis < 2; axis++) {
    int room = r->table != NULL ? (axis ? r->table->height : r->table->width)
               : axis           ? r->height
                                : r->width;
    r->crop[axis] = INTEGER (least, room);
    r->crop[2 + axis] = INTEGER (0, room - r->crop[axis]);
  }
  r->flip = ONE_IN (6) ? PICK ("h", "v", "hv") : NULL;
  r->rotate = ONE_IN (6) ? 90 * INTEGER (1, 3) : 0;
  if (ONE_IN (4)) {
    r->resize[0] = pick_side (random, 200);
    r->resize[1] = pick_side (random, 60);
    r->letterbox = ONE_IN (2);
  }
  if (ONE_IN (3))
    r->fill = g_str_has_suffix (r->output, "f") ? REAL (-1, 1) : INTEGER (16, 235);
}

static void
pick_tone_and_write (Recipe *r, GRand *random)
{
  double full = oracle_full_scale (r->format);
  gboolean is_mono = g_str_has_prefix (r->output, "mono");

  if (ONE_IN (4)) {
    r->window[0] = REAL (-full / 8, full / 3);
    r->window[1] = REAL (full * 0.6, full * 1.2);
  }
  r->gamma = ONE_IN (6) ? -1 : ONE_IN (5) ? REAL (0.5, 2.4) : 0;
  for (int c = g_str_has_suffix (r->output, "f") && ONE_IN (2) ? 0 : 3; c < 3; c++) {
    r->mean[c] = REAL (0, 1);
    r->std[c] = REAL (0.2, 1);
  }
  r->bgr = !is_mono && !g_str_equal (r->output, "nv12") && ONE_IN (4);
}

Recipe
make_random_recipe_of_height (const char *format, int height, GRand *random)
{
  Recipe r = {.format = format};
  int depth = oracle_depth (format), n_planes = oracle_count_planes (format);

  r.width = pick_side (random, 400);
  r.height = height > 0 ? height : pick_side (random, 80);
  r.padding = ONE_IN (3) && !g_str_has_suffix (format, "Planar") ? INTEGER (1, 9) : 0;
  r.pattern = n_planes == 1 && ONE_IN (5) ? PICK ("rggb", "grbg", "gbrg", "bggr") : NULL;
  r.range = oracle_is_yuv (format) && ONE_IN (3) ? PICK ("full", "limited") : NULL;
  r.byteswap = depth > 8 && depth < 32 && !g_regex_match_simple ("(p|p32|Packed)$", format, 0, 0) &&
               ONE_IN (4);
  r.output = depth < 32 && ONE_IN (10)
                 ? "samples"
                 : PICK ("mono8", "mono16", "mono32f", "rgb8", "rgb8", "bgr8", "rgba8", "rgb16",
                         "rgb16", "nv12", "chw16f", "chw32f");
  gboolean is_samples = g_str_equal (r.output, "samples"), is_plain = ONE_IN (5);

  if (oracle_pattern (&r) != NULL && !is_samples)
    r.demosaic = MIN (r.width, r.height) >= 2 && ONE_IN (6)
                     ? "bin2"
                     : PICK ("malvar", "malvar", "bilinear", "best", "none");
  if (is_plain)
    return r;

  pick_corrections (&r, random);
  pick_geometry (&r, random);
  if (is_samples)
    return r;
  for (int i = (n_planes == 3 || (r.demosaic && !g_str_equal (r.demosaic, "none"))) && ONE_IN (4)
                   ? 0
                   : 9;
       i < 9; i++)
    r.matrix[i] = i % 4 == 0 ? REAL (0.8, 1.6) : REAL (-0.4, 0.2);
  pick_tone_and_write (&r, random);
  return r;
}

Recipe
make_random_recipe (const char *format, GRand *random)
{
  return make_random_recipe_of_height (format, 0, random);
}

void
clear_recipe (Recipe *recipe)
{
  g_clear_pointer (&recipe->dark, raster_free);
  g_clear_pointer (&recipe->flat, raster_free);
  g_clear_pointer (&recipe->defects, raster_free);
  g_clear_pointer (&recipe->table, raster_free);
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

char *
recipe_to_text (const Recipe *r)
{
  GString *text = g_string_new (NULL);
  int n_means = g_str_has_prefix (r->output, "mono") ? 1 : 3;

  add_word (text, "output", r->output);
  add_word (text, "pattern", r->pattern);
  add_word (text, "range", r->range);
  add_word (text, "byteswap", r->byteswap ? "on" : NULL);
  add_numbers (text, r->black != 0, "black", &r->black, 1);
  add_numbers (text, r->pedestal != 0, "pedestal", &r->pedestal, 1);
  add_map (text, "dark", r->dark);
  add_map (text, "flat", r->flat);
  add_map (text, "defects", r->defects);
  add_word (text, "stats", r->stats ? "on" : NULL);
  add_word (text, "balance", r->auto_balance ? "auto" : NULL);
  add_numbers (text, r->balance[0] != 0, "balance", r->balance, 3);
  add_word (text, "demosaic", r->demosaic);
  add_numbers (text, r->matrix[0] != 0, "matrix", r->matrix, 9);
  add_numbers (text, r->lens[0] != 0, "undistort", r->lens, 9);
  add_map (text, "remap", r->table);
  add_rectangle (text, "crop", r->crop);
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
  add_numbers (text, r->std[0] != 0, "mean", r->mean, n_means);
  add_numbers (text, r->std[0] != 0, "std", r->std, n_means);
  add_word (text, "channels", r->bgr ? "bgr" : NULL);
  return g_string_free (text, FALSE);
}
