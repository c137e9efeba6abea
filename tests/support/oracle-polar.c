#include "support/oracle.h"

#include <math.h>

/* One image for each of 0, 45, 90 and 135 degrees. */
static Raster *
extract_angle (const Recipe *recipe, const Raster *sensor, int degrees)
{
  static const int cell[2][2] = {{90, 45}, {135, 0}};
  g_autoptr (Raster) plane = raster_new (sensor->width / 2, sensor->height / 2, 1);
  Recipe cells = {
      .format = recipe->format, .pattern = oracle_pattern (recipe), .demosaic = "bilinear"};

  for (int y = 0; y < 2 * plane->height; y++)
    for (int x = 0; x < 2 * plane->width; x++)
      if (cell[y % 2][x % 2] == degrees)
        AT (plane, x / 2, y / 2, 0) = AT (sensor, x, y, 0);
  return cells.pattern != NULL ? oracle_demosaic (&cells, plane) : g_steal_pointer (&plane);
}

static double
find_degree (const double *s, double doubt)
{
  if (s[0] <= fabs (doubt))
    return doubt > 0;
  return CLAMP ((hypot (s[1], s[2]) + doubt) / (s[0] - doubt), 0, 1);
}

/* An angle that may lie on either side of 0 may come out at either end. */
static double
find_angle (const double *s, double doubt)
{
  double length = hypot (s[1], s[2]);

  if (length <= fabs (doubt))
    return doubt > 0;
  double turns = fmod (atan2 (s[2], s[1]) / (2 * G_PI) + 1, 1);
  double spread = asin (doubt / length) / (2 * G_PI);
  return turns < fabs (spread) || turns + fabs (spread) >= 1 ? doubt > 0 : turns + spread;
}

int
oracle_count_components (const Recipe *recipe)
{
  return g_strcmp0 (recipe->polar, "stokes") == 0   ? 3
         : g_strcmp0 (recipe->polar, "angles") == 0 ? 4
                                                    : 1;
}

Raster *
oracle_polar (const Recipe *recipe, const Raster *sensor, int component, double doubt)
{
  g_autoptr (Raster) at_0 = extract_angle (recipe, sensor, 0);
  g_autoptr (Raster) at_45 = extract_angle (recipe, sensor, 45);
  g_autoptr (Raster) at_90 = extract_angle (recipe, sensor, 90);
  g_autoptr (Raster) at_135 = extract_angle (recipe, sensor, 135);
  Raster *image = raster_new (at_0->width, at_0->height, at_0->n);
  double full_scale = oracle_full_scale (recipe->format);

  for (int i = 0; i < image->width * image->height * image->n; i++) {
    double light[] = {at_0->values[i], at_45->values[i], at_90->values[i], at_135->values[i]};
    double mean = (light[0] + light[1] + light[2] + light[3]) / 4;
    double stokes[] = {2 * mean, light[0] - light[2], light[1] - light[3]};

    image->values[i] =
        g_str_equal (recipe->polar, "intensity") ? mean
        : g_str_equal (recipe->polar, "dolp")    ? full_scale * find_degree (stokes, doubt)
        : g_str_equal (recipe->polar, "aolp")    ? full_scale * find_angle (stokes, doubt)
        : g_str_equal (recipe->polar, "stokes")  ? stokes[component]
                                                 : light[component];
  }
  return image;
}
