/* From a plane of a mosaic to rows of RGB. */
#pragma once

#include "backend/cpu/rows/row.h"
#include "demosaic.h"

/* Of a row's first sample: (0, 0) is red and (1, 1) blue. */
typedef struct {
  int x, y;
} Site;

static Site
find_site (const GgInput *in, int x, int y)
{
  return (Site){(x ^ in->red_x) & 1, (y ^ in->red_y) & 1};
}

TEMPLATE int
is_green (Site site, int i)
{
  return (i + (site.x ^ site.y)) & 1;
}

TEMPLATE GgNeighbours
find_neighbours (const float *at, int reach)
{
  return (GgNeighbours){at[0],
                        at[-1] + at[1],
                        at[-STRIDE] + at[STRIDE],
                        reach > 1 ? at[-2] + at[2] : 0,
                        reach > 1 ? at[-2 * STRIDE] + at[2 * STRIDE] : 0,
                        (at[-STRIDE - 1] + at[STRIDE - 1]) + (at[-STRIDE + 1] + at[STRIDE + 1])};
}

/* `extra` is the same row of what the method has prepared: the differences of `best`, or the
 * network's two planes. Bilinear needs no clipping, and Stokes's components must have none. */
TEMPLATE void
demosaic_row (const GgInput *in, GgMethod method, Site site, const float *mosaic,
              const float *extra, int n, Row *out)
{
  const float lowest = in->lowest, highest = in->highest;
  float *own = out->c[2 * site.y], *green = out->c[1], *other = out->c[2 - 2 * site.y];

  GG_INDEPENDENT
  for (int i = 0; i < n; i++) {
    const int at_green = is_green (site, i);
    const float sample = mosaic[i];
    GgMissing missing =
        method == GG_METHOD_BILINEAR ? gg_px_bilinear (find_neighbours (mosaic + i, 1), at_green)
        : method == GG_METHOD_BEST
            ? gg_px_from_differences (sample, find_neighbours (extra + i, 1), at_green)
            : gg_px_malvar (find_neighbours (mosaic + i, 2), at_green);

    if (method == GG_METHOD_NEURAL) {
      missing.a += extra[i];
      missing.b += extra[PLANE_FLOATS + i];
    }
    if (method != GG_METHOD_BILINEAR) {
      missing.a = gg_px_clip (missing.a, lowest, highest);
      missing.b = gg_px_clip (missing.b, lowest, highest);
    }
    own[i] = at_green ? missing.a : sample;
    green[i] = at_green ? sample : missing.a;
    other[i] = missing.b;
  }
}

STEP void
demosaic_bilinear (const GgInput *in, Site site, const float *mosaic, int n, Row *out)
{
  demosaic_row (in, GG_METHOD_BILINEAR, site, mosaic, NULL, n, out);
}

STEP void
demosaic_malvar (const GgInput *in, Site site, const float *mosaic, int n, Row *out)
{
  demosaic_row (in, GG_METHOD_MALVAR, site, mosaic, NULL, n, out);
}

/* One pixel of each cell along two rows. */
STEP void
bin_cells (Site site, const float *upper, const float *lower, int n, Row *out)
{
  const float *red_row = site.y ? lower : upper, *blue_row = site.y ? upper : lower;

  GG_INDEPENDENT
  for (int i = 0; i < n; i++) {
    float red_left = red_row[2 * i], red_right = red_row[2 * i + 1];
    float blue_left = blue_row[2 * i], blue_right = blue_row[2 * i + 1];

    out->c[0][i] = site.x ? red_right : red_left;
    out->c[1][i] = 0.5f * (site.x ? red_left + blue_right : red_right + blue_left);
    out->c[2][i] = site.x ? blue_left : blue_right;
  }
}
