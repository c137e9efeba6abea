/* From a pixel of the cropped image to its place in the input. */
#pragma once

#include "job.h"
#include "pixel.h"

typedef struct {
  float x, y;
} GgPoint;

GG_PIXEL int
gg_px_is_rational (const GgLens *lens)
{
  return lens->k4 != 0 || lens->k5 != 0 || lens->k6 != 0;
}

/* OpenCV's rational model, with the undistorted image keeping the camera matrix. Its denominator is
 * 1 unless it `is_rational`. */
GG_PIXEL GgPoint
gg_px_distort (const GgLens *lens, int is_rational, float x, float y)
{
  float dx = x - lens->cx, dy = y - lens->cy;
  float u = dx * gg_px_reciprocal (lens->fx), v = dy * gg_px_reciprocal (lens->fy),
        r2 = u * u + v * v;
  float below = 1 + r2 * (lens->k4 + r2 * (lens->k5 + r2 * lens->k6));
  float excess =
      r2 * ((lens->k1 - lens->k4) + r2 * ((lens->k2 - lens->k5) + r2 * (lens->k3 - lens->k6)));
  float stretch = (is_rational ? excess * gg_px_reciprocal (below) : excess) +
                  (2 * lens->p1 * v + 2 * lens->p2 * u);
  /* Adding the displacement to the pixel keeps the precision that a float has for it. */
  GgPoint point = {x + (dx * stretch + lens->fx * lens->p2 * r2),
                   y + (dy * stretch + lens->fy * lens->p1 * r2)};
  return point;
}

/* OpenCV's fisheye model, likewise. */
GG_PIXEL GgPoint
gg_px_distort_fisheye (const GgLens *lens, float x, float y)
{
  float u = (x - lens->cx) * gg_px_reciprocal (lens->fx),
        v = (y - lens->cy) * gg_px_reciprocal (lens->fy);
  float radius = sqrtf (u * u + v * v), angle = atanf (radius), a2 = angle * angle;
  float bend = a2 * (lens->k1 + a2 * (lens->k2 + a2 * (lens->k3 + a2 * lens->k4)));
  float radial = radius > 1e-9f ? (angle - radius + angle * bend) * gg_px_reciprocal (radius) : 0;
  GgPoint point = {x + (x - lens->cx) * radial, y + (y - lens->cy) * radial};
  return point;
}

/* From the first tile's corner to that of tile `number`, in input pixels. */
GG_PIXEL void
gg_px_find_tile (const GgTiles *tiles, int number, int *x, int *y)
{
  *x = *y = 0;
  if (number == 0)
    return;
  *x = gg_px_min (number % tiles->n_across * tiles->step_x, tiles->last_x);
  *y = gg_px_min (number / tiles->n_across * tiles->step_y, tiles->last_y);
}

/* In input pixels. A binned pixel is at the centre of its cell. */
GG_PIXEL GgPoint
gg_px_warp (const GgGeometry *geometry, int column, int row)
{
  int n = geometry->binning, x = geometry->crop_x + n * column, y = geometry->crop_y + n * row;
  float centre = 0.5f * (float) (n - 1), share = n == 1 ? 1.0f : 0.25f;
  GgPoint point = {0, 0};

  if (geometry->warp == GG_WARP_LENS)
    return gg_px_distort (&geometry->lens, 1, (float) x + centre, (float) y + centre);
  if (geometry->warp == GG_WARP_FISHEYE)
    return gg_px_distort_fisheye (&geometry->lens, (float) x + centre, (float) y + centre);
  for (int i = 0; i < n * n; i++) {
    size_t at = 2 * ((size_t) (y + i / 2) * (size_t) geometry->table_width + (size_t) (x + i % 2));
    point.x += share * geometry->table[at];
    point.y += share * geometry->table[at + 1];
  }
  return point;
}
