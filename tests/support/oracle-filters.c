/* denoise=, sharpen= and lut=. */
#include "support/oracle.h"

#include <math.h>

Raster *
oracle_denoise (const Recipe *recipe, const Raster *image, const double *gains)
{
  Raster *result = raster_new (image->width, image->height, 1);
  int step = oracle_pattern (recipe) != NULL ? 2 : 1;

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++) {
      double reach = 5 * recipe->denoise * fmax (gains[oracle_channel (recipe, x, y, 0)], 1e-6);
      double sum = 0, weights = 0;

      for (int k = 0; k < 25; k++) {
        double value = oracle_mirrored (image, x + step * (k % 5 - 2), y + step * (k / 5 - 2), 0);
        double weight = pow (fmax (1 - pow ((value - AT (image, x, y, 0)) / reach, 2), 0), 2);
        sum += weight * value;
        weights += weight;
      }
      AT (result, x, y, 0) = sum / weights;
    }
  return result;
}

Raster *
oracle_sharpen (const Recipe *recipe, const Raster *image)
{
  static const double binomial[] = {0.25, 0.5, 0.25};
  Raster *result = raster_new (image->width, image->height, image->n);

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      for (int c = 0; c < image->n; c++) {
        double value = AT (image, x, y, c), blur = 0;

        for (int k = 0; k < 9; k++)
          blur += binomial[k % 3] * binomial[k / 3] *
                  oracle_mirrored (image, x + k % 3 - 1, y + k / 3 - 1, c);
        AT (result, x, y, c) = value + recipe->sharpen * (value - blur);
      }
  return result;
}

/* The path from the cell's first corner to its last takes the axes in the order of their
 * fractions, and the corners on it are the tetrahedron. */
static void
interpolate_3d (const Raster *lut, const double *places, double *rgb)
{
  int size = lut->width, corner[3];
  double fractions[3], before = 1;

  for (int c = 0; c < 3; c++) {
    corner[c] = MIN ((int) places[c], size - 2);
    fractions[c] = places[c] - corner[c];
    rgb[c] = 0;
  }
  for (int step = 0; step < 4; step++) {
    int axis = 0;
    for (int c = 1; c < 3; c++)
      axis = fractions[c] > fractions[axis] ? c : axis;
    double fraction = fmax (fractions[axis], 0);

    for (int c = 0; c < 3; c++)
      rgb[c] +=
          (before - fraction) * CLAMP (AT (lut, corner[0], corner[1] + size * corner[2], c), 0, 1);
    before = fraction;
    fractions[axis] = -1;
    corner[axis]++;
  }
}

void
oracle_look_up (const Recipe *recipe, double *rgb)
{
  const Raster *lut = recipe->lut;
  double places[3];

  for (int c = 0; c < 3; c++) {
    double low = recipe->domain[0][c], high = recipe->domain[1][c] ? recipe->domain[1][c] : 1;
    places[c] = CLAMP ((rgb[c] - low) / (high - low), 0, 1) * (lut->width - 1);
  }
  if (lut->height > 1) {
    interpolate_3d (lut, places, rgb);
    return;
  }
  for (int c = 0; c < 3; c++) {
    double fraction = places[c] - floor (places[c]);
    rgb[c] = (1 - fraction) * CLAMP (AT (lut, floor (places[c]), 0, c), 0, 1) +
             fraction * CLAMP (AT (lut, ceil (places[c]), 0, c), 0, 1);
  }
}
