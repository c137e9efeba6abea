#include "support/mosaics.h"

#include <math.h>

GBytes *
sense_scene (const Raster *scene, const char *format, double noise)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const Recipe recipe = {.format = format};
  GByteArray *bytes = g_byte_array_new ();

  for (int y = 0; y < scene->height; y++)
    for (int x = 0; x < scene->width; x++) {
      double radius = sqrt (-2 * log (1 - g_rand_double (random)));
      double value = AT (scene, x, y, oracle_channel (&recipe, x, y, 0)) +
                     noise * radius * cos (2 * G_PI * g_rand_double (random));
      guint16 sample =
          GUINT16_TO_LE ((guint16) lrint (CLAMP (value, 0, 1) * oracle_full_scale (format)));

      g_byte_array_append (bytes, (const guint8 *) &sample, oracle_depth (format) > 8 ? 2 : 1);
    }
  return g_byte_array_free_to_bytes (bytes);
}

double
score_demosaic (const Raster *scene, const char *format, double noise, const char *method)
{
  g_autoptr (GBytes) payload = sense_scene (scene, format, noise);
  g_autofree char *text = g_strconcat ("demosaic=", method, NULL);
  g_auto (Result) result = run_job (test_device_opener (), text, format, (guint) scene->width,
                                    (guint) scene->height, 0, payload);
  double full_scale = oracle_depth (format) > 8 ? 65535 : 255, squares = 0;
  gsize count = 0;

  for (int y = 10; y < scene->height - 10; y++)
    for (const double *wanted = &AT (scene, 10, y, 0);
         wanted < &AT (scene, scene->width - 10, y, 0); wanted++, count++)
      squares += pow (gg_picture_get_sample (&result.output, (gsize) (wanted - scene->values)) /
                              full_scale -
                          *wanted,
                      2);
  return 10 * log10 ((double) count / squares);
}
