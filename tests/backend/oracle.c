/* Seeded random formats, sizes, paddings and steps against the oracle. The backend `cpu` runs both
 * of its variants here. */
#include "support/oracle-compare.h"
#include "support/recipes.h"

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
  GgDeviceOpener openers[] = {test_device_opener (), test_open_baseline};
  int n_results = openers[0] == gg_cpu_open ? 2 : 1;
  Result results[G_N_ELEMENTS (openers)];

  for (int i = 0; i < n_results; i++)
    results[i] = run_job (openers[i], text, recipe->format, width, height, stride, payload);
  compare_all_with_oracle (recipe, samples, results, n_results, label);
  if (must_equal_cpu) {
    const Result *last = &results[n_results - 1];
    g_auto (Result) on_cpu =
        run_job (gg_cpu_open, text, recipe->format, width, height, stride, payload);
    REQUIRE (memcmp (last->output.data, on_cpu.output.data, last->job.write.size) == 0,
             "%s: the backends differ", label);
  }
  for (int i = 0; i < n_results; i++)
    clear_result (&results[i]);
}

/* Every format that has `part` in its name, `n_rounds` times or as GPUGRAB_TEST_ROUNDS says. */
static void
try_random_recipes (Extras extras, const char *part, guint64 n_rounds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const char *rounds = g_getenv ("GPUGRAB_TEST_ROUNDS");

  for (guint64 round = 0; round < (rounds != NULL ? g_ascii_strtoull (rounds, NULL, 10) : n_rounds);
       round++)
    for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++) {
      if (strstr (info->name, part) == NULL)
        continue;
      g_auto (Recipe) recipe = make_random_recipe (
          info->name, 0, 0, extras == WITH_ALL ? pick_extras (random) : extras, random);
      try_recipe (&recipe, random, FALSE);
    }
}

START_TEST (random_recipes_match_the_oracle)
{
  try_random_recipes (0, "", 20);
}
END_TEST

START_TEST (denoise_matches_the_oracle)
{
  try_random_recipes (WITH_DENOISE, "Bayer", 2);
  try_random_recipes (WITH_DENOISE, "Mono", 2);
}
END_TEST

START_TEST (polar_matches_the_oracle)
{
  try_random_recipes (WITH_POLAR, "Polarize", 20);
  try_random_recipes (WITH_POLAR | WITH_TILES, "Polarize", 4);
}
END_TEST

START_TEST (sharpen_matches_the_oracle)
{
  try_random_recipes (WITH_SHARPEN, "", 2);
}
END_TEST

START_TEST (lens_models_match_the_oracle)
{
  try_random_recipes (WITH_RATIONAL_LENS, "", 1);
  try_random_recipes (WITH_FISHEYE, "", 1);
}
END_TEST

START_TEST (tiles_match_the_oracle)
{
  try_random_recipes (WITH_TILES, "", 2);
}
END_TEST

START_TEST (luts_match_the_oracle)
{
  try_random_recipes (WITH_LUT, "", 2);
}
END_TEST

START_TEST (mixes_of_all_steps_match_the_oracle)
{
  try_random_recipes (WITH_ALL, "", 6);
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
      {.format = "Mono12Packed",
       .width = 65536,
       .height = 2,
       .output = "mono16",
       .resize = {65533, 3}},
      {.format = "Mono12Packed",
       .width = 2,
       .height = 65533,
       .output = "mono16",
       .resize = {2, 65536}},
      {.format = "Mono8", .width = 300, .height = 1, .output = "mono8", .resize = {65536, 1}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++)
    try_recipe (&recipes[i], random, FALSE);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, random_recipes_match_the_oracle, denoise_matches_the_oracle,
           polar_matches_the_oracle, sharpen_matches_the_oracle, lens_models_match_the_oracle,
           tiles_match_the_oracle, luts_match_the_oracle, mixes_of_all_steps_match_the_oracle,
           common_recipes_match_the_oracle, the_automatic_window_reaches_every_kernel,
           backends_agree_exactly_on_bilinear_and_malvar, large_and_long_images_match_the_oracle)
