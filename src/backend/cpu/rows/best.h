/* The heart of demosaic=best: green minus colour at the red and blue sites. Its four stages follow
 * each other down the block, each a row behind the one before. */
#pragma once

#include "backend/cpu/rows/mosaic.h"

#define BEST_HALO 6

enum {
  ACROSS,
  DOWN
};

typedef struct {
  alignas (64) float excess[2][STRIDE]; /* green minus the other colour of the line */
  float gradient[2][STRIDE];
  /* Of the direction from a neighbour through this sample, and its estimate times that. */
  float weight[2][STRIDE], estimate[2][STRIDE];
} BestRow;

typedef struct {
  BestRow rows[4];
} Best;

TEMPLATE float
find_excess (const float *at, int step, int at_green)
{
  float excess = gg_px_line_excess (at[-2 * step], at[-step], at[0], at[step], at[2 * step]);
  return at_green ? excess : -excess;
}

/* Each of these stages makes `n` columns and what the later ones need around them. */
STEP void
find_excesses (const float *mosaic, Site site, int n, BestRow *out)
{
  GG_INDEPENDENT
  for (int i = -4; i < n + 4; i++) {
    out->excess[ACROSS][MARGIN + i] = find_excess (mosaic + i, 1, is_green (site, i));
    out->excess[DOWN][MARGIN + i] = find_excess (mosaic + i, STRIDE, is_green (site, i));
  }
}

STEP void
find_gradients (const BestRow *above, BestRow *row, const BestRow *below, int n)
{
  GG_INDEPENDENT
  for (int i = MARGIN - 3; i < MARGIN + n + 3; i++) {
    row->gradient[ACROSS][i] = fabsf (row->excess[ACROSS][i - 1] - row->excess[ACROSS][i + 1]);
    row->gradient[DOWN][i] = fabsf (above->excess[DOWN][i] - below->excess[DOWN][i]);
  }
}

STEP void
find_weights (const BestRow *above, BestRow *row, const BestRow *below, float to_8_bits, int n)
{
  float columns[2][STRIDE];

  for (int way = ACROSS; way <= DOWN; way++)
    for (int i = MARGIN - 3; i < MARGIN + n + 3; i++)
      columns[way][i] = above->gradient[way][i] + row->gradient[way][i] + below->gradient[way][i];

  GG_INDEPENDENT
  for (int i = MARGIN - 2; i < MARGIN + n + 2; i++) {
    const float *line = &row->excess[ACROSS][i];
    const float sums[] = {line[-1] + line[0] + line[1],
                          above->excess[DOWN][i] + row->excess[DOWN][i] + below->excess[DOWN][i]};
    GG_UNROLL
    for (int way = ACROSS; way <= DOWN; way++) {
      float weight = gg_px_weigh_direction (
          columns[way][i - 1] + columns[way][i] + columns[way][i + 1], to_8_bits);
      row->weight[way][i] = weight;
      row->estimate[way][i] = weight * sums[way];
    }
  }
}

/* What this gives at green sites is never used. */
STEP void
join_directions (const BestRow *above, const BestRow *row, const BestRow *below, int n,
                 float *restrict out)
{
  for (int i = MARGIN - 1; i < MARGIN + n + 1; i++)
    out[i - MARGIN] = (row->estimate[ACROSS][i - 1] + row->estimate[ACROSS][i + 1] +
                       above->estimate[DOWN][i] + below->estimate[DOWN][i]) /
                      (3 * (row->weight[ACROSS][i - 1] + row->weight[ACROSS][i + 1] +
                            above->weight[DOWN][i] + below->weight[DOWN][i]));
}

/* For an area of the input, and one more sample each way. */
static void
find_differences (const GgInput *in, GgRect area, Plane *mosaic, Best *best, Plane *differences)
{
  for (int y = -4; y < area.height + 4; y++) {
    BestRow *back[5];

    for (int i = 0; i < 5; i++)
      back[i] = &best->rows[(y - i) & 3];
    find_excesses (plane_row (mosaic, y), find_site (in, area.x, area.y + y), area.width, back[0]);
    if (y >= -2)
      find_gradients (back[2], back[1], back[0], area.width);
    if (y >= 0)
      find_weights (back[3], back[2], back[1], 255 / in->full_scale, area.width);
    if (y >= 2)
      join_directions (back[4], back[3], back[2], area.width, plane_row (differences, y - 3));
  }
}
