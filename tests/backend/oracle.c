/* Seeded random formats, sizes, paddings and steps against the oracle, with the tolerances that
 * docs/pipeline.md states. */
#include "support/jobs.h"
#include "support/recipes.h"

#include <math.h>

static gboolean
is_warped (const Recipe *recipe)
{
  return recipe->lens[0] != 0 || recipe->table != NULL;
}

/* Of the linear value, as a share of full scale. */
static double
linear_tolerance (const Recipe *recipe)
{
  return is_warped (recipe) || g_strcmp0 (recipe->demosaic, "best") == 0 ? 2e-4 : 4e-6;
}

static void
compare_pixels (const Recipe *recipe, const Raster *samples, const Result *result,
                const char *label)
{
  GgSampleType type = result->output.type;
  double nudge =
      type == GG_SAMPLE_U8 ? 0 : linear_tolerance (recipe) * oracle_full_scale (recipe->format);
  g_autoptr (Raster) linear = oracle_develop (recipe, samples);
  g_autoptr (GArray) lowest = oracle_write (recipe, linear, -nudge);
  g_autoptr (GArray) highest = oracle_write (recipe, linear, nudge);
  /* A warp also moves the edge between picture and fill. */
  double edge = is_warped (recipe) && type != GG_SAMPLE_U8 ? linear_tolerance (recipe) : 0;

  REQUIRE (result->job.write.width == linear->width && result->job.write.height == linear->height &&
               result->output.width == lowest->len,
           "%s: the size is %dx%d, not %dx%d", label, result->job.write.width,
           result->job.write.height, linear->width, linear->height);
  for (guint i = 0; i < lowest->len; i++) {
    double low = g_array_index (lowest, double, i), high = g_array_index (highest, double, i);
    double got = gg_picture_get_sample (&result->output, i);
    double slack = type <= GG_SAMPLE_U16
                       ? 1 + 65535 * edge
                       : 1e-5 + 5 * edge + (type == GG_SAMPLE_F16 ? fabs (high) / 2000 : 0);
    REQUIRE (isnan (low) || (got >= low - slack && got <= high + slack),
             "%s: value %u is %.9g, not %.9g to %.9g", label, i, got, low, high);
  }
}

static void
compare_histogram (const Recipe *recipe, const Raster *samples, const guint32 *bins, int channel,
                   const char *label)
{
  g_autoptr (Raster) image = oracle_correct (recipe, samples);
  double full = oracle_full_scale (recipe->format), range = full == 1 ? 1 : full + 1;
  /* A corrected value on the edge of a bin may fall either way. */
  guint32 surely_below[257] = {0}, maybe_below[257] = {0}, below = 0, surely = 0, maybe = 0;

  for (int i = 0; i < image->width * image->height * image->n; i++) {
    int pixel = i / image->n;
    double bin = image->values[i] * 256 / range,
           doubt =
               image->values[i] == samples->values[i] && !oracle_is_yuv (recipe->format) ? 0 : 1e-3;
    if (oracle_channel (recipe, pixel % image->width, pixel / image->width, i % image->n) ==
            channel &&
        oracle_is_in_region (recipe, pixel % image->width, pixel / image->width)) {
      surely_below[(int) CLAMP (bin + doubt, 0, 255)]++;
      maybe_below[(int) CLAMP (bin - doubt, 0, 255)]++;
    }
  }
  for (int bin = 0; bin < 256; bin++) {
    below += bins[bin];
    surely += surely_below[bin];
    maybe += maybe_below[bin];
    REQUIRE (below >= surely && below <= maybe, "%s: %u samples up to bin %d, not %u", label, below,
             bin, surely);
  }
}

static void
compare_statistics (const Recipe *recipe, const Raster *samples, const GgStatistics *statistics,
                    const char *label)
{
  double full = oracle_full_scale (recipe->format), tolerance = 1e-5 * full;

  for (int c = 0; c < 3; c++) {
    OracleStatistics want = oracle_statistics (recipe, samples, c);
    const GgTotals *got = &statistics->channels[c];

    REQUIRE (got->count == want.count, "%s: channel %d has %u samples", label, c, got->count);
    compare_histogram (recipe, samples, statistics->histogram[c], c, label);
    if (want.count == 0)
      continue;
    REQUIRE (fabs (got->minimum - want.minimum) <= tolerance &&
                 fabs (got->maximum - want.maximum) <= tolerance &&
                 fabs (got->sum / got->count - want.mean) <= tolerance &&
                 fabs (got->focus / got->count - want.focus) <= tolerance * full,
             "%s: channel %d has other statistics", label, c);
    /* Whether YUV converts to exactly full scale is a matter of rounding. */
    REQUIRE (got->saturated == want.saturated || oracle_is_yuv (recipe->format),
             "%s: %u samples are saturated, not %g", label, got->saturated, want.saturated);
  }
}

static void
try_recipe (const Recipe *recipe, GRand *random, gboolean must_equal_cpu)
{
  g_autoptr (Raster) samples = NULL;
  g_autoptr (GBytes) payload = oracle_make_payload (recipe, random, &samples);
  g_autofree char *text = recipe_to_text (recipe);
  g_autofree char *label = g_strdup_printf ("%s %dx%d+%d%s", recipe->format, recipe->width,
                                            recipe->height, recipe->padding, text);
  guint width = (guint) recipe->width, height = (guint) recipe->height;
  gsize stride = recipe->padding ? oracle_count_row_bytes (recipe) + (gsize) recipe->padding : 0;
  g_auto (Result) result =
      run_job (test_device_opener (), text, recipe->format, width, height, stride, payload);

  /* The choice of the window has a test of its own. */
  Recipe windowed = *recipe;
  if (recipe->auto_window) {
    windowed.window[0] = result.statistics.window.low;
    windowed.window[1] = result.statistics.window.high;
  }
  compare_pixels (&windowed, samples, &result, label);
  if (recipe->stats)
    compare_statistics (recipe, samples, &result.statistics, label);
  if (must_equal_cpu) {
    g_auto (Result) on_cpu =
        run_job (gg_cpu_open, text, recipe->format, width, height, stride, payload);
    REQUIRE (memcmp (result.output.data, on_cpu.output.data, result.job.write.size) == 0,
             "%s: the backends differ", label);
  }
}

START_TEST (random_recipes_match_the_oracle)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const char *rounds = g_getenv ("GPUGRAB_TEST_ROUNDS");

  for (guint64 round = 0; round < (rounds != NULL ? g_ascii_strtoull (rounds, NULL, 10) : 20);
       round++)
    for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++) {
      g_auto (Recipe) recipe = make_random_recipe (info->name, random);
      try_recipe (&recipe, random, FALSE);
    }
}
END_TEST

START_TEST (the_automatic_window_reaches_every_kernel)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++)
    for (int i = 0; i < 4; i++)
      try_recipe (&(Recipe){.format = info->name,
                            .width = 136,
                            .height = 40,
                            .black = oracle_full_scale (info->name) / 4,
                            .auto_window = TRUE,
                            .resize = {i / 2 * 50, i / 2 * 15},
                            .output = i % 2 ? "rgb8" : "chw32f"},
                  random, FALSE);
}
END_TEST

START_TEST (backends_agree_exactly_on_bilinear_and_malvar)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++)
    for (int i = 0; i < 4 && gg_colours_are_mosaic (info->colours); i++) {
      Recipe recipe = {.format = info->name,
                       .width = g_rand_int_range (random, 250, 400),
                       .height = 70,
                       .demosaic = i % 2 ? "malvar" : "bilinear",
                       .output = i / 2 ? "rgb8" : "rgb16"};
      try_recipe (&recipe, random, TRUE);
    }
}
END_TEST

/* A GPU has kernels of its own for these, if the rows are whole words of 8 bytes. */
static Recipe
make_common_recipe (GRand *random, int kind)
{
  static const char *const formats[] = {"BayerRG8", "BayerGR8", "BayerGB8", "BayerBG8"};
  static const double gammas[] = {0, -1, 2.2, 0.5};
  Recipe recipe = {.format = formats[g_rand_int_range (random, 0, 4)],
                   .width = 8 * g_rand_int_range (random, 1, 90),
                   .height = g_rand_int_range (random, 16, 90),
                   .padding = 8 * g_rand_int_range (random, 0, 2),
                   .output = g_rand_boolean (random) ? "rgb8" : "bgr8"};
  int *crop = recipe.crop, step = kind == 2 ? 1 : 8;

  if (g_rand_boolean (random)) {
    crop[0] = step * g_rand_int_range (random, 1, recipe.width / step + 1);
    crop[1] = g_rand_int_range (random, 1, recipe.height + 1);
    crop[2] = step * g_rand_int_range (random, 0, (recipe.width - crop[0]) / step + 1);
    crop[3] = g_rand_int_range (random, 0, recipe.height - crop[1] + 1);
  }
  if (kind == 0)
    return recipe;

  recipe.gamma = gammas[g_rand_int_range (random, 0, 4)];
  recipe.black = g_rand_boolean (random) ? g_rand_int_range (random, 0, 40) : 0;
  recipe.auto_balance = g_rand_int_range (random, 0, 4) == 0;
  for (int i = g_rand_boolean (random) || recipe.auto_balance ? 3 : 0; i < 3; i++)
    recipe.balance[i] = g_rand_int_range (random, 8, 32) / 16.0;
  for (int i = g_rand_boolean (random) ? 9 : 0; i < 9; i++)
    recipe.matrix[i] = (i % 4 == 0) + g_rand_int_range (random, -8, 8) / 16.0;
  if (kind == 1)
    return recipe;

  recipe.output = g_rand_boolean (random) ? "chw32f" : g_rand_boolean (random) ? "chw16f" : "rgb16";
  recipe.bgr = g_rand_boolean (random);
  recipe.rotate = g_rand_boolean (random) ? 0 : 90 * g_rand_int_range (random, 1, 4);
  recipe.letterbox = g_rand_int_range (random, 0, 4) == 0;
  recipe.resize[recipe.rotate % 180 != 0] =
      g_rand_int_range (random, 1, crop[0] ? crop[0] + 1 : recipe.width);
  recipe.resize[recipe.rotate % 180 == 0] =
      g_rand_int_range (random, 1, (crop[1] ? crop[1] : recipe.height) / 2 + 2);
  return recipe;
}

START_TEST (common_recipes_match_the_oracle)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (int i = 0; i < (test_backend_is ("cuda") ? 600 : 60); i++) {
    Recipe recipe = make_common_recipe (random, i % 3);
    try_recipe (&recipe, random, i % 3 == 0);
  }
}
END_TEST

/* More tiles than the statistics have parts, and sides at the limit. */
START_TEST (large_and_long_images_match_the_oracle)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const Recipe recipes[] = {
      {.format = "Mono8",
       .width = 130,
       .height = 8400,
       .stats = TRUE,
       .output = "mono8",
       .resize = {1, 1}},
      {.format = "BayerGB10p", .width = 65536, .height = 3, .output = "rgb16", .resize = {333, 2}},
      {.format = "Mono12Packed", .width = 3, .height = 65536, .output = "mono16", .rotate = 90},
      {.format = "BayerGR8", .width = 65536, .height = 16, .output = "rgb8"},
      {.format = "BayerGB8", .width = 8, .height = 65536, .output = "rgb16", .resize = {7, 1100}},
      {.format = "BayerRG8", .width = 65536, .height = 16, .output = "rgb16", .resize = {1100, 8}},
      {.format = "Mono8", .width = 300, .height = 1, .output = "mono8", .resize = {65536, 1}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++)
    try_recipe (&recipes[i], random, FALSE);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, random_recipes_match_the_oracle, common_recipes_match_the_oracle,
           the_automatic_window_reaches_every_kernel, backends_agree_exactly_on_bilinear_and_malvar,
           large_and_long_images_match_the_oracle)
