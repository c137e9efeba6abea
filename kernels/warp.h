/* From a pixel of the cropped image to its place in the input. */
#pragma once

#include "job.h"
#include "team.h"

typedef struct {
  float x, y;
} GgPoint;

/* OpenCV's distortion model, with the undistorted image keeping the camera matrix. */
GG_PIXEL GgPoint
gg_px_distort (const GgLens *lens, float x, float y)
{
  float u = (x - lens->cx) / lens->fx, v = (y - lens->cy) / lens->fy, r2 = u * u + v * v;
  float radial = r2 * (lens->k1 + r2 * (lens->k2 + r2 * lens->k3));
  /* Adding the displacement to the pixel keeps the precision that a float has for it. */
  GgPoint point = {x + lens->fx * (u * radial + 2 * lens->p1 * u * v + lens->p2 * (r2 + 2 * u * u)),
                   y + lens->fy *
                           (v * radial + lens->p1 * (r2 + 2 * v * v) + 2 * lens->p2 * u * v)};
  return point;
}

/* In input pixels. A binned pixel is at the centre of its cell. */
GG_PIXEL GgPoint
gg_px_warp (const GgGeometry *geometry, int column, int row)
{
  int n = geometry->binning, x = geometry->crop_x + n * column, y = geometry->crop_y + n * row;
  float centre = 0.5f * (float) (n - 1), share = n == 1 ? 1.0f : 0.25f;
  GgPoint point = {0, 0};

  if (geometry->warp == GG_WARP_LENS)
    return gg_px_distort (&geometry->lens, (float) x + centre, (float) y + centre);
  for (int i = 0; i < n * n; i++) {
    size_t at = 2 * ((size_t) (y + i / 2) * (size_t) geometry->table_width + (size_t) (x + i % 2));
    point.x += share * geometry->table[at];
    point.y += share * geometry->table[at + 1];
  }
  return point;
}
