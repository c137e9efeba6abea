/* demosaic=neural on the Kodak photographs, which it has not learnt from. */
#include "image/file.h"
#include "support/mosaics.h"

#include <math.h>

static const char *const names[] = {"01", "05", "08", "13", "19", "23"};

static Raster *
read_scene (const char *name, double gamma, double gain)
{
  g_autofree char *path = g_strconcat ("kodak/kodim", name, ".png", NULL);
  g_autoptr (GgPicture) picture = gg_file_read (data_path (path), &test_error);

  OK (picture != NULL);
  Raster *scene = raster_new ((int) picture->width, (int) picture->height, 3);
  for (gsize i = 0; i < gg_picture_count_samples (picture); i++)
    scene->values[i] = gain * pow (gg_picture_get_sample (picture, i) / 255.0, gamma);
  return scene;
}

START_TEST (photographs_reach_the_target)
{
  double mean = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (Raster) scene = read_scene (names[i], 1, 1);
    double score = score_demosaic (scene, "BayerRG8", 0, "neural");

    g_print ("kodim%s neural %.2f dB\n", names[i], score);
    mean += score / (double) G_N_ELEMENTS (names);
  }
  g_print ("Mean %.2f dB\n", mean);
  ck_assert_double_ge (mean, 39.8);
}
END_TEST

START_TEST (linear_dim_and_noisy_frames_are_no_worse_than_with_best)
{
  static const struct {
    const char *format;
    double gamma, gain, noise;
  } cases[] = {{"BayerRG12", 2.2, 1, 0}, {"BayerGR12", 2.2, 0.1, 0}, {"BayerGB12", 2.2, 1, 0.005},
               {"BayerBG8", 1, 1, 0.02}, {"BayerRG8", 1, 1, 0.06},   {"BayerGR8", 1, 0.2, 0}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Raster) scene = read_scene (names[i], cases[i].gamma, cases[i].gain);
    double neural = score_demosaic (scene, cases[i].format, cases[i].noise, "neural");
    double best = score_demosaic (scene, cases[i].format, cases[i].noise, "best");

    g_print ("Gamma %g, gain %g, noise %g: neural %.2f dB, best %.2f dB\n", cases[i].gamma,
             cases[i].gain, cases[i].noise, neural, best);
    ck_assert_double_ge (neural, best);
  }
}
END_TEST

TEST_MAIN (NEEDS_DATA, photographs_reach_the_target,
           linear_dim_and_noisy_frames_are_no_worse_than_with_best)
