/* demosaic=neural on generated scenes. */
#include "support/mosaics.h"

#include <math.h>

/* Of full scale, between the backends, as docs/pipeline.md states. */
#define TOLERANCE 4e-3

static const char *const formats[] = {"BayerRG12", "BayerGR8", "BayerGB16", "BayerBG12"};

#define FOR_EACH_VALUE(scene)                                                                      \
  for (int y = 0; y < (scene)->height; y++)                                                        \
    for (int x = 0; x < (scene)->width; x++)                                                       \
      for (int c = 0; c < 3; c++)

/* Coloured blocks with a grain. */
static Raster *
make_scene (int width, int height, GRand *random)
{
  Raster *scene = raster_new (width, height, 3);

  FOR_EACH_VALUE (scene)
    AT (scene, x, y, c) =
        (x / 7 * (c + 2) + y / 5 * (5 - c)) % 8 / 8.0 + g_rand_double (random) / 5;
  return scene;
}

static Result
run_on (GgDeviceOpener open_device, const Raster *scene, const char *format, const char *steps)
{
  g_autoptr (GBytes) payload = sense_scene (scene, format, 0);
  g_autofree char *text = g_strconcat ("demosaic=neural ", steps, NULL);

  return run_job (open_device, text, format, (guint) scene->width, (guint) scene->height, 0,
                  payload);
}

static double
find_largest_difference (const Result *a, const Result *b)
{
  double largest = 0;

  ck_assert_uint_eq (a->output.width, b->output.width);
  for (gsize i = 0; i < a->output.width; i++)
    largest = MAX (largest, fabsf (gg_picture_get_sample (&a->output, i) -
                                   gg_picture_get_sample (&b->output, i)));
  return largest;
}

START_TEST (flat_colours_stay_exact)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (int i = 0; i < 8; i++) {
    const char *format = formats[i % 4];
    double full = oracle_full_scale (format), out = full == 255 ? 255 : 65535;
    double counts[] = {rint (full * g_rand_double (random)),
                       i == 0 ? 0 : rint (full * g_rand_double (random)),
                       i == 1 ? full : rint (full * g_rand_double (random))};
    g_autoptr (Raster) scene = raster_new (126 + i, 11 + i, 3);

    FOR_EACH_VALUE (scene)
      AT (scene, x, y, c) = counts[c] / full;
    g_auto (Result) result = run_on (test_device_opener (), scene, format, "");
    for (gsize k = 0; k < result.output.width; k++)
      REQUIRE (gg_picture_get_sample (&result.output, k) == rint (counts[k % 3] * out / full),
               "%s: value %zu", format, k);
  }
}
END_TEST

START_TEST (measured_samples_are_kept_and_the_backends_agree)
{
  static const int sizes[][2] = {{1, 1}, {2, 3}, {9, 8}, {113, 41}, {225, 17}, {250, 90}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  double largest = 0;

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (sizes); i++) {
    const Recipe recipe = {.format = formats[i % 4]};
    g_autoptr (Raster) scene = make_scene (sizes[i / 4][0], sizes[i / 4][1], random);
    g_auto (Result) result = run_on (test_device_opener (), scene, recipe.format, "output=rgb16");
    g_auto (Result) on_cpu = run_on (gg_cpu_open, scene, recipe.format, "output=rgb16");
    double full = oracle_full_scale (recipe.format);

    FOR_EACH_VALUE (scene)
      REQUIRE (c != oracle_channel (&recipe, x, y, 0) ||
                   rint (gg_picture_get_sample (&result.output,
                                                (gsize) (&AT (scene, x, y, c) - scene->values)) *
                         full / 65535) == rint (MIN (AT (scene, x, y, c), 1) * full),
               "%s: the sample at %d, %d has changed", recipe.format, x, y);
    largest = fmax (largest, find_largest_difference (&result, &on_cpu) / 65535);
  }
  g_print ("The backends differ by up to %.2g of full scale\n", largest);
  ck_assert_double_le (largest, TOLERANCE);
}
END_TEST

/* They are held against the same steps on the plain result, which the oracle covers. */
START_TEST (later_steps_work_on_its_result)
{
  static const char *const steps[] = {"crop=131x33+5+3",
                                      "crop=20x9+118+40",
                                      "flip=h",
                                      "rotate=90 crop=100x30+1+1",
                                      "resize=30x11",
                                      "resize=100x60 flip=h",
                                      "tiles=65x24+7 resize=40x20",
                                      "tiles=64x32+8 resize=16x8",
                                      "resize=64x64 fit=letterbox rotate=270",
                                      "undistort=200,200,70,20,-0.2,0,0,0",
                                      "undistort=200,200,70,20,0.2,0,0,0 resize=40x20",
                                      "matrix=1.2,-0.1,-0.1,0,1,0,0,-0.2,1.2 channels=bgr",
                                      "sharpen=0.5",
                                      "tiles=65x24+7",
                                      "tiles=64x32+8 flip=v"};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  g_autoptr (Raster) scene = make_scene (141, 50, random);

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_autofree char *text = g_strconcat (steps[i], " output=chw32f", NULL);
    g_auto (Result) plain = run_on (test_device_opener (), scene, formats[i % 4], "output=rgb16");
    g_autoptr (GBytes) rgb = g_bytes_new (plain.output.data, plain.job.write.size);
    g_auto (Result) apart = run_job (test_device_opener (), text, "RGB16", 141, 50, 0, rgb);
    g_auto (Result) fused = run_on (test_device_opener (), scene, formats[i % 4], text);

    REQUIRE (find_largest_difference (&fused, &apart) <= 5e-5, "%s is off by %g", steps[i],
             find_largest_difference (&fused, &apart));
  }
}
END_TEST

/* Each output is stored in its own way, which also depends on whether its rows are whole words. */
START_TEST (every_flip_and_rotation_serves_every_output)
{
  static const char *const turns[] = {"flip=h",          "flip=v",     "rotate=180",
                                      "rotate=90",       "rotate=270", "flip=h rotate=90",
                                      "flip=v rotate=90"};
  static const char *const outputs[] = {"rgb8",  "bgr8",   "rgba8",  "nv12",  "mono8",
                                        "rgb16", "mono16", "chw16f", "chw32f"};
  static const int sizes[][2] = {{128, 32}, {118, 26}, {117, 21}, {115, 43}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (gsize k = 0; k < G_N_ELEMENTS (sizes); k++) {
    g_autoptr (Raster) scene = make_scene (sizes[k][0], sizes[k][1], random);
    g_auto (Result) plain = run_on (test_device_opener (), scene, formats[k], "output=rgb16");
    g_autoptr (GBytes) rgb = g_bytes_new (plain.output.data, plain.job.write.size);

    for (gsize i = k; i < G_N_ELEMENTS (turns) * G_N_ELEMENTS (outputs);
         i += G_N_ELEMENTS (sizes)) {
      const char *output = outputs[i % G_N_ELEMENTS (outputs)];
      g_autofree char *text =
          g_strconcat (turns[i / G_N_ELEMENTS (outputs)], " output=", output, NULL);
      g_auto (Result) apart = run_job (test_device_opener (), text, "RGB16", (guint) scene->width,
                                       (guint) scene->height, 0, rgb);
      g_auto (Result) fused = run_on (test_device_opener (), scene, formats[k], text);
      double difference = find_largest_difference (&fused, &apart);

      /* One step of the output, which is 1/2048 for the largest halves. */
      REQUIRE (difference <= (g_str_has_prefix (output, "chw") ? 5e-4 : 1), "%s %s: off by %g",
               formats[k], text, difference);
    }
  }
}
END_TEST

START_TEST (a_zone_plate_is_no_worse_than_with_best)
{
  g_autoptr (Raster) scene = raster_new (256, 256, 3);

  /* It reaches the limit of the pixel grid at the sides, or half of that. */
  for (int reach = 1; reach <= 2; reach++) {
    FOR_EACH_VALUE (scene)
      AT (scene, x, y, c) =
          0.5 + 0.45 * cos (G_PI * (pow (x - 128, 2) + pow (y - 128, 2)) * reach / 512);
    double neural = score_demosaic (scene, "BayerRG8", 0, "neural"),
           best = score_demosaic (scene, "BayerRG8", 0, "best");

    g_print ("Zone plate %d: neural %.2f dB, best %.2f dB\n", reach, neural, best);
    ck_assert_double_ge (neural, best);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, flat_colours_stay_exact, measured_samples_are_kept_and_the_backends_agree,
           later_steps_work_on_its_result, every_flip_and_rotation_serves_every_output,
           a_zone_plate_is_no_worse_than_with_best)
