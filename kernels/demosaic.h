/* The demosaic step. On whole-number samples the bilinear and
 * Malvar sums are exact in a float, so every backend gets the same result. */
#pragma once

#include "tile.h"

/* The two colours that a site lacks. At green, `a` is the colour of the row's other sites and `b`
 * that of the column's. At red or blue, `a` is green and `b` the opposite colour. */
typedef struct {
  float a, b;
} GgMissing;

GG_PIXEL float
gg_px_across (const GgWindow *w, int x, int y, int distance)
{
  return gg_px_at (w, x - distance, y) + gg_px_at (w, x + distance, y);
}

GG_PIXEL float
gg_px_down (const GgWindow *w, int x, int y, int distance)
{
  return gg_px_at (w, x, y - distance) + gg_px_at (w, x, y + distance);
}

GG_PIXEL float
gg_px_corners (const GgWindow *w, int x, int y)
{
  return gg_px_down (w, x - 1, y, 1) + gg_px_down (w, x + 1, y, 1);
}

GG_PIXEL GgMissing
gg_px_bilinear (const GgWindow *w, int x, int y, int is_green)
{
  float across = gg_px_across (w, x, y, 1), down = gg_px_down (w, x, y, 1);
  GgMissing at_green = {across * 0.5f, down * 0.5f};
  GgMissing at_colour = {(across + down) * 0.25f, gg_px_corners (w, x, y) * 0.25f};
  return is_green ? at_green : at_colour;
}

/* Malvar, He and Cutler, "High-quality linear interpolation for demosaicing", 2004. */
GG_PIXEL GgMissing
gg_px_malvar (const GgWindow *w, int x, int y, int is_green)
{
  float centre = gg_px_at (w, x, y), corners = gg_px_corners (w, x, y);
  float across1 = gg_px_across (w, x, y, 1), down1 = gg_px_down (w, x, y, 1);
  float across2 = gg_px_across (w, x, y, 2), down2 = gg_px_down (w, x, y, 2);
  GgMissing missing;

  if (is_green) {
    float common = 0.625f * centre - 0.125f * corners;
    missing.a = common + 0.5f * across1 - 0.125f * across2 + 0.0625f * down2;
    missing.b = common + 0.5f * down1 - 0.125f * down2 + 0.0625f * across2;
  } else {
    float curvature = centre - 0.25f * (across2 + down2);
    missing.a = 0.25f * (across1 + down1) + 0.5f * curvature;
    missing.b = 0.25f * corners + 0.75f * curvature;
  }
  return missing;
}

/* Completes `best` from green minus colour at the red and blue sites, which gradients.h finds. */
GG_PIXEL GgMissing
gg_px_from_differences (const GgWindow *w, const GgWindow *differences, int x, int y, int is_green)
{
  float centre = gg_px_at (w, x, y);
  GgMissing missing;

  if (is_green) {
    missing.a = centre - 0.5f * gg_px_across (differences, x, y, 1);
    missing.b = centre - 0.5f * gg_px_down (differences, x, y, 1);
  } else {
    missing.a = centre + gg_px_at (differences, x, y);
    missing.b = missing.a - 0.25f * gg_px_corners (differences, x, y);
  }
  return missing;
}

/* Row `y` of a window, whose first pixel is at site (0, 0) for red and (1, 1) for blue. The method
 * and the site are constants wherever this is inlined. */
GG_PIXEL void
gg_px_demosaic_row (const GgInput *in, GgMethod method, const GgWindow *w,
                    const GgWindow *differences, int y, int site_x, int site_y, GgSpan *out)
{
  int row_colour = 2 * site_y, column_colour = 2 - row_colour;
  float lowest = in->lowest, highest = in->highest;

  GG_UNROLL_SPAN
  for (int pair = 0; pair < GG_SPAN; pair += 2) {
    GG_UNROLL
    for (int i = 0; i < 2; i++) {
      int x = pair + i, is_green = (i ^ site_x) != site_y;
      GgMissing missing = method == GG_METHOD_BILINEAR ? gg_px_bilinear (w, x, y, is_green)
                          : method == GG_METHOD_MALVAR
                              ? gg_px_malvar (w, x, y, is_green)
                              : gg_px_from_differences (w, differences, x, y, is_green);

      out->c[is_green ? 1 : row_colour][x] = gg_px_at (w, x, y);
      out->c[is_green ? row_colour : 1][x] = gg_px_clip (missing.a, lowest, highest);
      out->c[column_colour][x] = gg_px_clip (missing.b, lowest, highest);
    }
  }
}

GG_PIXEL void
gg_px_demosaic_rows (const GgInput *in, GgMethod method, const GgWindow *w,
                     const GgWindow *differences, int site_x, int site_y, GgSpan *rows)
{
  gg_px_demosaic_row (in, method, w, differences, 0, site_x, site_y, &rows[0]);
  gg_px_demosaic_row (in, method, w, differences, 1, site_x, 1 - site_y, &rows[1]);
}

/* Both rows of a window that is an even distance from input pixel (x, y). */
GG_PIXEL void
gg_px_demosaic (const GgInput *in, GgMethod method, const GgWindow *w, const GgWindow *differences,
                int x, int y, GgSpan *rows)
{
  int site_x = (x ^ in->red_x) & 1, site_y = (y ^ in->red_y) & 1;

  if (!site_x && !site_y)
    gg_px_demosaic_rows (in, method, w, differences, 0, 0, rows);
  else if (!site_y)
    gg_px_demosaic_rows (in, method, w, differences, 1, 0, rows);
  else if (!site_x)
    gg_px_demosaic_rows (in, method, w, differences, 0, 1, rows);
  else
    gg_px_demosaic_rows (in, method, w, differences, 1, 1, rows);
}

/* One RGB pixel of each 2x2 cell along two rows that start at input pixel (x, y). The rows are
 * twice a tile's width, and go on in a second tile `next_tile` floats further. */
GG_PIXEL void
gg_px_bin2 (const GgInput *in, const float *upper, int next_tile, int x, int y, GgSpan *out)
{
  const float *lower = upper + GG_TILE_WIDTH;
  int red_is_right = (x ^ in->red_x) & 1, red_is_lower = (y ^ in->red_y) & 1;
  const float *red_row = red_is_lower ? lower : upper, *blue_row = red_is_lower ? upper : lower;

  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i++) {
    int at = 2 * (GG_LANE * GG_SPAN + i);
    at += at >= GG_TILE_WIDTH ? next_tile - GG_TILE_WIDTH : 0;
    out->c[0][i] = red_row[at + red_is_right];
    out->c[1][i] = 0.5f * (red_row[at + 1 - red_is_right] + blue_row[at + red_is_right]);
    out->c[2][i] = blue_row[at + 1 - red_is_right];
  }
}
