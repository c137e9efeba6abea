/* The classic methods of the demosaic step. On whole-number samples the bilinear and Malvar sums
 * are exact in a float, so every backend gets the same result. */
#pragma once

#include "pixel.h"

/* A sample, and the sums of its neighbours one and two away. */
typedef struct {
  float centre, across1, down1, across2, down2, corners;
} GgNeighbours;

/* The two colours that a site lacks. At green, `a` is the colour of the row's other sites and `b`
 * that of the column's. At red or blue, `a` is green and `b` the opposite colour. */
typedef struct {
  float a, b;
} GgMissing;

GG_PIXEL GgMissing
gg_px_bilinear (GgNeighbours n, int is_green)
{
  GgMissing at_green = {0.5f * n.across1, 0.5f * n.down1};
  GgMissing at_colour = {0.25f * (n.across1 + n.down1), 0.25f * n.corners};
  return is_green ? at_green : at_colour;
}

/* Malvar, He and Cutler, "High-quality linear interpolation for demosaicing", 2004. */
GG_PIXEL GgMissing
gg_px_malvar (GgNeighbours n, int is_green)
{
  float common = 0.625f * n.centre - 0.125f * n.corners;
  float half_curvature = 0.5f * n.centre - 0.125f * (n.across2 + n.down2);
  GgMissing at_green = {common + 0.5f * n.across1 - 0.125f * n.across2 + 0.0625f * n.down2,
                        common + 0.5f * n.down1 - 0.125f * n.down2 + 0.0625f * n.across2};
  GgMissing at_colour = {0.25f * (n.across1 + n.down1) + half_curvature,
                         0.25f * n.corners + 1.5f * half_curvature};
  return is_green ? at_green : at_colour;
}

/* `best` is a compact form of Pekkucuksen and Altunbasak's gradient-based threshold-free method
 * (2010). It finds green minus colour at each red and blue site, as a mean over four directions.
 *
 * This is the middle sample's colour minus the other one of a line through five samples. */
GG_PIXEL float
gg_px_line_excess (float a, float b, float middle, float d, float e)
{
  return 0.5f * (middle - b - d) + 0.25f * (a + e);
}

/* Of a direction, from the sum of the 3x3 gradients of the excess that lie that way. */
GG_PIXEL float
gg_px_weigh_direction (float gradients, float to_8_bits)
{
  float box = gradients * to_8_bits;
  return gg_px_reciprocal (box * box + 1e-4f);
}

/* Completes `best` from the sample, and from those differences at and around it. */
GG_PIXEL GgMissing
gg_px_from_differences (float sample, GgNeighbours differences, int is_green)
{
  float green = sample + differences.centre;
  GgMissing at_green = {sample - 0.5f * differences.across1, sample - 0.5f * differences.down1};
  GgMissing at_colour = {green, green - 0.25f * differences.corners};
  return is_green ? at_green : at_colour;
}
