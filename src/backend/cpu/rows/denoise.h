/* The denoise step. */
#pragma once

#include "backend/cpu/rows/load.h"
#include "filters.h"

/* A mosaic of polarizers keeps its sites in step only if whole cells are mirrored. */
static void
prepare_denoising (const GgJob *job, GgRect area, Plane *samples)
{
  const GgInput *in = &job->input;

  load_block (job, in->is_polarized && in->is_mosaic, area,
              GG_DENOISE_RADIUS * gg_px_find_period (in), samples);
}

/* `samples` is the plane's row at input pixel (x, y). */
STEP void
denoise_row (const GgJob *job, const float *samples, int x, int y, int n, float *restrict out)
{
  const int period = gg_px_find_period (&job->input);
  const Balances balances = find_balances (job, y, 0);
  const float even = gg_px_find_edge_scale (job->develop.denoise, balances.even);
  const float odd = gg_px_find_edge_scale (job->develop.denoise, balances.odd);
  float sums[STRIDE], weights[STRIDE];

  clear_floats (sums, n);
  clear_floats (weights, n);
  for (int down = -GG_DENOISE_RADIUS; down <= GG_DENOISE_RADIUS; down++)
    for (int i = 0; i < n; i++) {
      const float scale = (x + i) & balances.bit ? odd : even;
      GG_UNROLL
      for (int across = -GG_DENOISE_RADIUS; across <= GG_DENOISE_RADIUS; across++) {
        float difference = samples[(down * STRIDE + across) * period + i] - samples[i];
        float weight = gg_px_weigh_difference (difference * scale);
        sums[i] += weight * difference;
        weights[i] += weight;
      }
    }
  for (int i = 0; i < n; i++)
    out[i] = samples[i] + sums[i] / weights[i];
}
