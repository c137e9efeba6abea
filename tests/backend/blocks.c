/* Images that the CPU cuts into several blocks, and its network, against the oracle. */
#include "support/oracle-compare.h"
#include "support/recipes.h"

static void
try_recipe (const Recipe *recipe, GRand *random)
{
  g_autoptr (Raster) samples = NULL;
  g_autoptr (GBytes) payload = oracle_make_payload (recipe, random, &samples);
  g_autofree char *text = recipe_to_text (recipe);
  g_autofree char *label = g_strdup_printf ("%s %dx%d+%d%s", recipe->format, recipe->width,
                                            recipe->height, recipe->padding, text);
  gsize stride = recipe->padding ? oracle_count_row_bytes (recipe) + (gsize) recipe->padding : 0;
  g_auto (Result) result = run_job (test_device_opener (), text, recipe->format,
                                    (guint) recipe->width, (guint) recipe->height, stride, payload);

  compare_with_oracle (recipe, samples, &result, label);
}

START_TEST (random_steps_have_no_seams)
{
  static const char *const formats[] = {"BayerGR8",        "BayerBG12p",       "Mono10Packed",
                                        "YUV422_8",        "RGB10p",           "Mono32f",
                                        "YUV411_8_UYYVYY", "BayerRGPolarized8"};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (formats); i++) {
    int width = g_rand_int_range (random, 513, 600), height = g_rand_int_range (random, 97, 110);
    g_auto (Recipe) recipe = make_random_recipe (formats[i % G_N_ELEMENTS (formats)], width, height,
                                                 pick_extras (random), random);
    try_recipe (&recipe, random);
  }
}
END_TEST

START_TEST (wide_images_have_no_seams)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const Recipe recipes[] = {
      {"BayerGB8", .width = 2101, .height = 51, .flip = "hv", .output = "bgr8"},
      {"BayerGR8", .width = 2055, .height = 9, .demosaic = "bilinear", .crop = {2049, 7, 3, 1},
       .output = "rgba8"},
      {"BayerRG12", .width = 1031, .height = 99, .demosaic = "bin2", .sharpen = 1,
       .output = "nv12"},
      {"BayerRGPolarized8", .width = 1032, .height = 100, .polar = "angles", .output = "rgb16"},
      {"BayerBG8", .width = 1030, .height = 50, .demosaic = "best", .sharpen = 2,
       .output = "rgb16"},
      {"Mono8", .width = 1100, .height = 150, .resize = {3, 2}, .output = "mono32f"},
      {"RGB8", .width = 530, .height = 101, .rotate = 270, .output = "nv12"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++)
    try_recipe (&recipes[i], random);
}
END_TEST

/* No window holds all that a piece of such a warp shows. */
START_TEST (a_table_may_lead_anywhere)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  g_autoptr (Raster) table = raster_new (150, 50, 2);

  for (int i = 0; i < 2 * table->width * table->height; i++)
    table->values[i] = g_rand_int_range (random, -16 * 8, 420 * 8) / 8.0;
  try_recipe (&(Recipe){"BayerRG8", .width = 400, .height = 401, .sharpen = 1, .table = table,
                        .fill = 9, .output = "rgb16"},
              random);
}
END_TEST

START_TEST (the_network_matches_the_oracle)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const Recipe recipes[] = {
      {"BayerRG8", .width = 1, .height = 1},
      {"BayerGR10p", .width = 2, .height = 53},
      {"BayerGB12", .width = 37, .height = 20, .crop = {30, 15, 3, 1}, .black = 100,
       .balance = {2, 1, 1.5}},
      {"BayerBG16", .width = 1030, .height = 3, .sharpen = 0.25},
      {"BayerBG8", .width = 9, .height = 101, .sharpen = 0.25},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++) {
    Recipe recipe = recipes[i];
    recipe.demosaic = "neural";
    recipe.output = "chw32f";
    try_recipe (&recipe, random);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, random_steps_have_no_seams, wide_images_have_no_seams,
           a_table_may_lead_anywhere, the_network_matches_the_oracle)
