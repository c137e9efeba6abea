/* The heart of demosaic=best: green minus colour at each red and blue site, as a mean over four
 * directions weighted against their gradients. It is a compact form of Pekkucuksen and
 * Altunbasak's gradient-based threshold-free method (2010). */
#pragma once

#include "tile.h"

#define GG_BEST_HALO 6
#define GG_BEST_STRIDE GG_TILE_STRIDE (GG_BEST_HALO)

/* Planes with the mosaic's stride, each with just the rows of halo that the next staging reads. */
#define GG_BEST_PLANE_FLOATS(rows, halo_rows) (GG_BEST_STRIDE * ((rows) + 2 * (halo_rows)))

/* Green minus the other colour of a line through `at`, whose samples are `step` apart. */
GG_PIXEL float
gg_px_line_difference (const float *at, int step, int is_green)
{
  float excess = 0.5f * (at[0] - at[-step] - at[step]) + 0.25f * (at[-2 * step] + at[2 * step]);
  return is_green ? excess : -excess;
}

/* Adds the weighted estimates of the two directions along a line to `sum` and `weights`. */
GG_PIXEL void
gg_px_weigh_line (const float *at, int step, int side, float to_8_bits, float *sum, float *weights)
{
  float gradients[5];

  GG_UNROLL
  for (int i = 0; i < 5; i++) {
    const float *before = at + (i - 3) * step, *after = at + (i - 1) * step;
    gradients[i] = fabsf (before[-side] - after[-side]) + fabsf (before[0] - after[0]) +
                   fabsf (before[side] - after[side]);
  }
  GG_UNROLL
  for (int way = -1; way <= 1; way += 2) {
    float box = (gradients[2] + gradients[2 + way] + gradients[2 + 2 * way]) * to_8_bits;
    float weight = gg_px_reciprocal (box * box + 1e-4f);
    *sum += weight * (at[0] + at[way * step] + at[2 * way * step]);
    *weights += weight;
  }
}

/* Each pointer is at the tile's first pixel, input pixel (x, y). `across` has 2 rows of halo,
 * `down` 4 and `differences` 1. */
GG_PIXEL void
gg_px_find_differences (const GgInput *in, int x, int y, int rows, const float *mosaic,
                        float *across, float *down, float *differences)
{
  const int stride = GG_BEST_STRIDE, width = GG_TILE_WIDTH + 8, sites = GG_TILE_WIDTH / 2 + 1;
  int parity = (x ^ in->red_x ^ y ^ in->red_y) & 1;
  float to_8_bits = 255 / in->full_scale;

  for (int i = GG_THREAD; i < (rows + 8) * width; i += GG_THREADS) {
    int row = i / width - 4, column = i % width - 4, at = row * stride + column;
    int is_green = (row ^ column ^ parity) & 1;

    down[at] = gg_px_line_difference (mosaic + at, stride, is_green);
    if (row >= -2 && row < rows + 2)
      across[at] = gg_px_line_difference (mosaic + at, 1, is_green);
  }
  GG_SYNC_TEAM ();

  for (int i = GG_THREAD; i < (rows + 2) * sites; i += GG_THREADS) {
    int row = i / sites - 1, column = 2 * (i % sites) - ((row ^ parity) & 1);
    int at = row * stride + column;
    float sum = 0, weights = 0;

    gg_px_weigh_line (across + at, 1, stride, to_8_bits, &sum, &weights);
    gg_px_weigh_line (down + at, stride, 1, to_8_bits, &sum, &weights);
    differences[at] = sum * gg_px_reciprocal (3 * weights);
  }
}
