/* Every member of the GPU's family of kernels against the oracle. Random recipes seldom are as
 * plain as most members need, so these have few steps. Without a GPU, this still shows that none is
 * left out. */
#include "gpu/choice.h"
#include "launch.h"
#include "passes.h"
#include "support/oracle-compare.h"
#include "support/recipes.h"
#include "taps.h"

#define ONE_IN(n) (g_rand_int_range (random, 0, n) == 0)
#define PICK(array) (array)[g_rand_int_range (random, 0, G_N_ELEMENTS (array))]

static gboolean was_chosen[GG_N_KERNELS];

/* By the taps of the CPU backend, no block needs more than `n_developed` pixels. */
static void
check_axis (const GgAxisResampling *axis, int n_developed, const char *label)
{
  for (int start = -axis->offset; start < axis->n_out; start += axis->step) {
    int last = CLAMP (start + axis->step - 1, 0, axis->n_out - 1);
    GgTaps from = gg_px_find_taps (MAX (start, 0), axis->n_in, axis->n_out),
           to = gg_px_find_taps (last, axis->n_in, axis->n_out);

    REQUIRE (to.last - from.first < n_developed, "The block at %d needs %d to %d: %s", start,
             from.first, to.last, label);
  }
}

static void
check_resampling (const GgLaunch *launch, const char *label)
{
  const GgJob *job = &launch->argument.job;
  GgMethod method = job->develop.method;
  gboolean is_square = gg_members[launch->kernel].kind >= GG_KIND_WARP_MONO;
  int margin = !is_square && job->develop.sharpen > 0 ? 2 : 0;
  gboolean is_low = method == GG_METHOD_COLOUR || job->geometry.binning == 2;

  check_axis (&launch->argument.resampling.across,
              is_square ? GG_SQUARE_SIDE : GG_TILE_WIDTH - margin, label);
  check_axis (&launch->argument.resampling.down,
              is_square ? GG_SQUARE_SIDE
              : is_low  ? GG_LOW_TILE_ROWS - margin
                        : GG_TILE_ROWS - margin,
              label);
}

/* A member has no code for the traits that it may not have. Some serve rows of any alignment. */
static void
note_launches (const GgLaunches *launches, const char *label)
{
  for (const GgLaunch *launch = launches->at; launch < launches->at + launches->count; launch++) {
    const GgMember *member = &gg_members[launch->kernel];
    guint ignored = launch->argument.traits & ~member->may_have & ~GG_UNALIGNED;

    was_chosen[launch->kernel] = TRUE;
    if (launch->argument.traits & GG_RESAMPLED)
      check_resampling (launch, label);
    REQUIRE (ignored == 0 || member->kind == GG_KIND_RESIZE_COLOUR,
             "Member %d ignores traits %#x: %s", launch->kernel, ignored, label);
  }
}

static void
note_members (const GgJob *job, const char *label)
{
  GgJob metered = gg_job_for_statistics (job);
  GgLaunches launches;

  gg_choose_developing (job, 1, &launches);
  note_launches (&launches, label);
  if (job->statistics == NULL)
    return;
  gg_choose_statistics (&metered, 1, &launches);
  note_launches (&launches, label);
}

static void
try_recipe (const Recipe *recipe, GRand *random)
{
  g_autoptr (Raster) samples = NULL;
  g_autoptr (GBytes) payload = oracle_make_payload (recipe, random, &samples);
  g_autofree char *text = recipe_to_text (recipe);
  g_autofree char *label =
      g_strdup_printf ("%s %dx%d%s", recipe->format, recipe->width, recipe->height, text);
  g_auto (Result) result = run_job (test_device_opener (), text, recipe->format,
                                    (guint) recipe->width, (guint) recipe->height, 0, payload);

  compare_with_oracle (recipe, samples, &result, label);
  note_members (&result.job, label);
}

static Raster *
make_map (const Recipe *recipe, int n_channels, GRand *random)
{
  Raster *map = raster_new (recipe->width, recipe->height, n_channels);

  for (double *value = map->values; value < &AT (map, 0, map->height, 0); value++)
    *value = g_rand_int_range (random, 0, 32) / 4.0;
  return map;
}

static void
pick_colour (Recipe *r, GRand *random)
{
  static const char *const methods[] = {"malvar",   "malvar",   "malvar", "malvar", "malvar",
                                        "bilinear", "bilinear", "bin2",   "best"};
  static const char *const modes[] = {"intensity", "dolp", "aolp", "angles"};
  gboolean has_colour = oracle_pattern (r) != NULL || oracle_count_planes (r->format) == 3;

  if (strstr (r->format, "Polarized") != NULL) {
    r->polar = PICK (modes);
    return;
  }
  r->demosaic = oracle_pattern (r) != NULL ? PICK (methods) : NULL;
  r->black = ONE_IN (4) ? 9 : 0;
  r->dark = ONE_IN (12) ? make_map (r, oracle_count_planes (r->format), random) : NULL;
  r->stats = ONE_IN (6);
  for (int i = r->stats && ONE_IN (2) ? 0 : 4; i < 4; i++)
    r->region[i] = i < 2 ? (i == 0 ? r->width : r->height) - g_rand_int_range (random, 20, 40)
                         : g_rand_int_range (random, 0, 20);
  r->auto_balance = has_colour && ONE_IN (10);
  for (int c = has_colour && !r->auto_balance && ONE_IN (4) ? 0 : 3; c < 3; c++)
    r->balance[c] = g_rand_int_range (random, 15, 32) / 16.0;
  for (int i = has_colour && ONE_IN (3) ? 0 : 9; i < 9; i++)
    r->matrix[i] = (i % 4 == 0) + g_rand_int_range (random, -8, 8) / 16.0;
  if (ONE_IN (8)) {
    double full = oracle_full_scale (r->format);

    r->window[0] = g_rand_int_range (random, -2, 12) * full / 32;
    r->window[1] = r->window[0] + (ONE_IN (4) ? 1 : g_rand_int_range (random, 8, 32)) * full / 32;
    r->window[1] += r->window[1] == 0;
  }
  /* Video and pictures to show are mostly sRGB. */
  gboolean is_shown = g_str_equal (r->output, "nv12") || g_str_equal (r->output, "rgba8");
  r->gamma = has_colour && (is_shown ? !ONE_IN (3) : ONE_IN (3)) ? (ONE_IN (6) ? 2.2 : -1) : 0;
}

static void
pick_geometry (Recipe *r, GRand *random)
{
  static const char *const flips[] = {"h", "v", "hv"};

  if (r->polar == NULL && ONE_IN (10))
    memcpy (r->lens, (double[]){400, 400, 140, 50, -0.25}, 5 * sizeof (double));
  else if (r->polar == NULL && ONE_IN (10))
    r->table = make_map (r, 2, random);
  r->is_fisheye = r->lens[0] != 0 && ONE_IN (5);
  for (int i = 0; r->table != NULL && i < 2 * r->width * r->height; i++)
    r->table->values[i] += i % 2 ? i / 2 / r->width : i / 2 % r->width;
  if (ONE_IN (5))
    memcpy (r->crop,
            (int[]){r->width - 24, r->height - 6,
                    2 * g_rand_int_range (random, 0, 10) + (!r->polar && ONE_IN (2)),
                    2 + (!r->polar && ONE_IN (2))},
            sizeof r->crop);
  r->flip = ONE_IN (4) ? PICK (flips) : NULL;
  r->rotate = ONE_IN (8) ? 90 * g_rand_int_range (random, 1, 4) : 0;
  if (r->polar == NULL && ONE_IN (3)) {
    int most[] = {ONE_IN (3) ? 310 : 150, ONE_IN (3) ? 95 : 45}, is_turned = r->rotate % 180 != 0;

    for (int i = 0; i < 2; i++)
      r->resize[i] = g_rand_int_range (random, 5, most[i ^ is_turned]);
    r->letterbox = ONE_IN (2);
    r->fill = r->letterbox ? 114 : 0;
  }
}

static gboolean
is_paired (const char *format)
{
  return strstr (format, "Polarized") != NULL || strstr (format, "Packed") != NULL;
}

static void
try_everyday_recipes (int count, GRand *random)
{
  static const char *const formats[] = {"BayerRG8",
                                        "BayerGR8",
                                        "BayerGB8",
                                        "BayerBG8",
                                        "BayerRG8",
                                        "BayerGR8",
                                        "BayerGB8",
                                        "BayerBG8",
                                        "BayerGR12p",
                                        "BayerGB12",
                                        "BayerBG12Packed",
                                        "Mono8",
                                        "Mono8",
                                        "Mono12p",
                                        "Mono14",
                                        "Mono10p",
                                        "RGB8",
                                        "BGR8",
                                        "YUV422_8",
                                        "YUV422_8_UYVY",
                                        "Polarized8",
                                        "BayerRGPolarized8",
                                        "BayerRGPolarized8"};
  static const char *const outputs[] = {"rgba8",  "rgba8", "nv12",   "nv12",  "chw16f",
                                        "chw32f", "rgb16", "mono16", "mono8", "bgr8"};

  for (int i = 0; i < count; i++) {
    g_auto (Recipe) r = {.format = formats[i % G_N_ELEMENTS (formats)],
                         .width = 8 * g_rand_int_range (random, 33, 38),
                         .height = g_rand_int_range (random, 76, 90)};
    gboolean is_grey = g_str_has_prefix (r.format, "Mono") || g_str_has_prefix (r.format, "Polar");

    r.width -= ONE_IN (4) ? g_rand_int_range (random, 1, 8) & ~(is_paired (r.format) ? 1 : 0) : 0;
    r.output = ONE_IN (2) ? PICK (outputs) : is_grey ? "mono8" : "rgb8";
    pick_colour (&r, random);
    pick_geometry (&r, random);
    try_recipe (&r, random);
  }
}

/* Thousands of random recipes would go by before all of these had come up. */
static void
try_rare_recipes (GRand *random)
{
  static const char *const flips[] = {NULL, "h", "v", "hv"};
  static const Recipe recipes[] = {
      {.format = "BayerGR8", .demosaic = "bin2", .output = "rgba8"},
      {.format = "BayerGB8", .balance = {1.75, 1, 1.25}, .output = "bgr8"},
      {.format = "BayerBG8", .balance = {1.75, 1, 1.25}, .output = "rgba8"},
      {.format = "BayerRG8", .balance = {1.75, 1, 1.25}, .gamma = -1, .output = "nv12"},
      {.format = "BayerRG8", .demosaic = "bilinear", .output = "rgba8"},
      {.format = "BGR8", .resize = {61, 17}, .output = "chw16f"},
      {.format = "YUV422_8", .output = "rgba8"},
      {.format = "YUV422_8_UYVY", .gamma = -1, .output = "rgb8"},
      {.format = "YUV422_8", .resize = {61, 17}, .output = "chw32f"}};

  for (gsize i = 0; i < G_N_ELEMENTS (recipes) * G_N_ELEMENTS (flips); i++) {
    Recipe r = recipes[i / G_N_ELEMENTS (flips)];

    r.width = 2 * g_rand_int_range (random, 132, 150);
    r.height = 2 * g_rand_int_range (random, 38, 45);
    r.flip = flips[i % G_N_ELEMENTS (flips)];
    try_recipe (&r, random);
  }
}

/* Sweeps correct three planes, and undo GigE's packing, in code of their own. */
static void
try_swept_recipes (void)
{
  static const Recipe recipes[] = {
      {.format = "BGR8", .black = 9, .balance = {1.75, 1, 0.75}, .output = "rgb16"},
      {.format = "RGB8", .balance = {1.75, 1, 1.25}, .output = "bgr8"},
      {.format = "YUV422_8", .black = 9, .balance = {1.75, 1, 1.25}, .output = "rgb8"},
      {.format = "Mono12Packed", .black = 9, .output = "mono16"},
      {.format = "BayerGR12Packed", .balance = {1.75, 1, 1.25}, .output = "rgb16"}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (recipes); i++) {
    Recipe r = recipes[i / 4];

    r.width = i & 1 ? 272 : 270, r.height = 80;
    r.resize[0] = i & 2 ? 61 : 200, r.resize[1] = i & 2 ? 17 : 60;
    try_recipe (&r, random);
  }
}

/* GG_N_KERNELS if there is none. */
static int
find_untried (void)
{
  int kernel = 0;

  while (kernel < GG_N_KERNELS && was_chosen[kernel])
    kernel++;
  return kernel;
}

START_TEST (every_member_matches_the_oracle)
{
#define NAME(file, name, ...) #name,
  static const char *const names[] = {GG_KERNELS (NAME)};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  /* These have suites of their own. */
  was_chosen[GG_KERNEL_neural_to_bytes] = was_chosen[GG_KERNEL_neural] = TRUE;
  was_chosen[GG_KERNEL_denoise] = was_chosen[GG_KERNEL_average] = TRUE;
  try_everyday_recipes (1000, random);
  try_rare_recipes (random);
  try_swept_recipes ();
  for (int turn = 0; turn < 90 && find_untried () < GG_N_KERNELS; turn++)
    try_everyday_recipes (100, random);
  REQUIRE (find_untried () == GG_N_KERNELS, "No recipe took %s", names[find_untried ()]);
}
END_TEST

START_TEST (the_general_members_do_the_same_jobs)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  gg_choose_general_kernels = true;
  try_everyday_recipes (100, random);
  gg_choose_general_kernels = false;
}
END_TEST

/* A transposed tile is 128 rows of the input, and has quick readers only away from its ends. */
START_TEST (tall_frames_are_turned_rightly)
{
  static const char *const formats[] = {"YUV422_8", "YUV422_8_UYVY", "RGB8",    "BGRa8",
                                        "YCbCr8",   "BayerGR8",      "Mono12p", "BayerBG12"};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (guint i = 0; i < 8 * G_N_ELEMENTS (formats); i++) {
    Recipe r = {.format = formats[i / 8],
                .width = g_rand_int_range (random, 36, 52),
                .height = g_rand_int_range (random, 330, 400),
                .rotate = i & 1 ? 90 : 270,
                .flip = i & 2 ? "h" : NULL,
                .black = ONE_IN (4) ? 9 : 0,
                .output = ONE_IN (2) ? "rgb8" : "chw32f"};

    if (i & 4)
      memcpy (r.crop, (int[]){r.width - 5, r.height - 4, g_rand_int_range (random, 0, 5), 3},
              sizeof r.crop);
    try_recipe (&r, random);
  }
}
END_TEST

/* Short sweeps are placed in the output, so that its bars, its flips and its cells all move them.
 */
START_TEST (slight_shrinking_serves_every_turn_and_output)
{
  static const char *const formats[] = {"BayerGB8", "BayerRG12p", "Mono8", "YUV422_8", "BGR8"};
  static const char *const outputs[] = {"rgb8",  "bgr8",   "rgba8",  "nv12",  "mono8",
                                        "rgb16", "mono16", "chw16f", "chw32f"};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (guint i = 0; i < 8 * G_N_ELEMENTS (outputs); i++) {
    Recipe r = {.format = formats[i % G_N_ELEMENTS (formats)],
                .width = 8 * g_rand_int_range (random, 33, 38),
                .height = g_rand_int_range (random, 24, 40),
                .rotate = 90 * (int) (i % 4),
                .flip = i & 4 ? "h" : NULL,
                .letterbox = ONE_IN (2),
                .output = outputs[i / 8]};

    r.fill = r.letterbox ? 114 : 0;
    r.resize[i % 2] = r.width - g_rand_int_range (random, 1, ONE_IN (4) ? 3 : r.width / 2);
    r.resize[1 - i % 2] = r.height - g_rand_int_range (random, 0, r.height / 2);
    try_recipe (&r, random);
  }
}
END_TEST

static int
pick_slight_side (int side, GRand *random)
{
  static const double ratios[] = {1, 0.5, 0.75, 2.0 / 3, 2, 1.5};

  return (int) ceil (side * (ONE_IN (2) ? PICK (ratios) : g_rand_double_range (random, 0.34, 1.7)));
}

/* Each source, with and without a warp. The ratios that are simple let blocks be larger. Tiles
 * that only sharpen are placed in the same way. */
START_TEST (resampling_serves_every_source_turn_and_output)
{
  static const char *const outputs[] = {"rgb8",  "bgr8",   "rgba8",  "nv12",  "mono8",
                                        "rgb16", "mono16", "chw16f", "chw32f"};
  static const Recipe sources[] = {
      {.format = "BayerGB8", .demosaic = "best"},
      {.format = "BayerRG8", .demosaic = "bilinear", .gamma = -1},
      {.format = "BayerBG12Packed", .matrix = {1.5, -0.25, -0.25, 0, 1, 0, 0, -0.5, 1.5}},
      {.format = "BayerGR8", .demosaic = "bin2"},
      {.format = "Mono12Packed"},
      {.format = "YUV422_8", .black = 9},
      {.format = "Polarized8", .polar = "angles"},
      {.format = "BayerRGPolarized8", .polar = "intensity"},
      {.format = "BayerRG8", .lens = {200, 200, 90, 40, -0.25}},
      {.format = "BayerGB8", .lens = {200, 200, 90, 40, 0.25}, .balance = {1.75, 1, 1.25}},
      {.format = "BayerGR12p", .lens = {200, 200, 90, 40, 0.25}, .demosaic = "bin2"},
      {.format = "Mono8", .lens = {200, 200, 90, 40, 0.25}},
      {.format = "RGB8", .sharpen = 0.5},
      {.format = "BayerGB8", .sharpen = 1.5, .matrix = {1.5, -0.25, -0.25, 0, 1, 0, 0, -0.5, 1.5}},
      {.format = "BayerRG12p", .sharpen = 1, .demosaic = "bin2"},
      {.format = "Mono10p", .sharpen = 1},
      {.format = "BayerBG8", .sharpen = 1, .lens = {200, 200, 90, 40, 0.25}}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (guint i = 0; i < (test_backend_is ("cuda") ? 72 : 8) * G_N_ELEMENTS (sources); i++) {
    Recipe r = sources[i % G_N_ELEMENTS (sources)];
    int n = oracle_binning (&r), sides[] = {4 * g_rand_int_range (random, 36, 76), 88};

    r.width = sides[0], r.height = sides[1];
    if (ONE_IN (3))
      memcpy (r.crop, (int[]){sides[0] -= 7, sides[1] -= 5, n, 2 + n}, sizeof r.crop);
    r.rotate = 90 * (int) (i % 4);
    r.flip = i & 4 ? "h" : NULL;
    r.output = outputs[i % G_N_ELEMENTS (outputs)];
    r.letterbox = ONE_IN (3);
    r.fill = !r.letterbox ? 0 : g_str_has_suffix (r.output, "f") ? 0.5 : 114;
    for (int axis = r.sharpen > 0 && !r.letterbox && ONE_IN (2) ? 2 : 0; axis < 2; axis++)
      r.resize[(axis + i) % 2] = pick_slight_side (sides[axis] / n, random);
    try_recipe (&r, random);
  }
}
END_TEST

/* Only a resize that leaves few sums takes a second pass for them. */
START_TEST (no_warp_or_resize_leaves_an_image_of_floats)
{
  static const char *const sources[] = {"demosaic=malvar", "demosaic=bilinear", "demosaic=best",
                                        "sharpen=1", "undistort=800,800,512,384,-0.1,0,0,0"};
  static const char *const sizes[] = {"2000x1500", "1024x768", "1023x767", "768x576",
                                      "512x384",   "500x375",  "341x255",  "64x64 fit=letterbox"};
  GgLayout layout;

  OK (gg_layout_init (&layout, gg_format_parse ("BayerRG8", NULL),
                      gg_format_find (gg_format_parse ("BayerRG8", NULL)), 1024, 768, &test_error));
  for (gsize i = 0; i < G_N_ELEMENTS (sources) * G_N_ELEMENTS (sizes); i++) {
    g_autofree char *text = g_strconcat (sources[i / G_N_ELEMENTS (sizes)],
                                         " resize=", sizes[i % G_N_ELEMENTS (sizes)], NULL);
    g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &test_error);
    GgPlan *plan = NULL;

    OK (pipeline != NULL && (plan = gg_plan_new (pipeline, &layout, 1024 * 768, &test_error)));
    gsize size = gg_kernels_measure_scratch (&plan->job);
    REQUIRE (size <= 4 * sizeof (float) * 1024 * 768 * 3 / 10, "%s needs %zu bytes", text, size);
    gg_plan_free (plan);
  }
}
END_TEST

/* The quickest warps judge from a few points where the others lie. */
START_TEST (single_points_far_from_a_smooth_table_are_followed)
{
  static const char *const formats[] = {"BayerRG8", "BayerGB8", "Mono8", "Mono12p"};
  static const double leaps[] = {1.5, -2.25, 9, -40, 1e7, NAN};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (guint i = 0; i < 2 * G_N_ELEMENTS (formats) * G_N_ELEMENTS (leaps); i++) {
    g_auto (Recipe)
        r = {.format = formats[i % G_N_ELEMENTS (formats)], .width = 272, .height = 104};

    r.output = oracle_pattern (&r) != NULL ? "rgb8" : "mono8";
    r.table = raster_new (r.width, r.height, 2);
    for (int y = 0; y < r.height; y++)
      for (int x = 0; x < r.width; x++) {
        AT (r.table, x, y, 0) = 4 + 0.875 * x + y / 16.0;
        AT (r.table, x, y, 1) = 3 + 0.75 * y + x / 32.0;
      }
    for (int k = 0; k < 6; k++)
      r.table->values[g_rand_int_range (random, 0, 2 * r.width * r.height)] += PICK (leaps);
    try_recipe (&r, random);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, every_member_matches_the_oracle, the_general_members_do_the_same_jobs,
           tall_frames_are_turned_rightly, slight_shrinking_serves_every_turn_and_output,
           resampling_serves_every_source_turn_and_output,
           no_warp_or_resize_leaves_an_image_of_floats,
           single_points_far_from_a_smooth_table_are_followed)
