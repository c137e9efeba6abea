/* denoise=, which makes a mosaic of a mosaic. */
#pragma once

#include "filters.h"
#include "sources.cuh"

template <int most_width, int most_height> struct Denoise {
  static constexpr int n_channels = 1, binning = 1, halo = 2 * GG_DENOISE_RADIUS;
  static constexpr int pitch = most_width + 2 * halo, n_floats = pitch * (most_height + 2 * halo);
  Pass arg;
  float *floats;
  float scales[4];

  METHOD void
  load (View view, int width, int height)
  {
    const GgJob &job = arg->job;

    FOR (site, 4) {
      float balance = gg_px_balance (
          &job.correction, gg_px_channel (&job.input, view.x + site % 2, view.y + site / 2, 0));
      scales[site] = gg_px_find_edge_scale (job.develop.denoise, balance) * arg->counts_per_unit;
    }
    Samples<1, most_width, most_height, halo>::fill (arg, view, width, height, floats);
  }

  template <int period>
  METHOD void
  filter_row (const float *first, const float *row_scales, float *out) const
  {
    float centres[4], sums[4] = {}, weights[4] = {};

    load_quad (centres, first + halo);
#pragma unroll 1
    for (int dy = -GG_DENOISE_RADIUS; dy <= GG_DENOISE_RADIUS; dy++) {
      Window<4 + 2 * halo, 1> window;
      window.load (first + dy * period * pitch, 0);
      FOR (x, 4)
        FOR (i, 2 * GG_DENOISE_RADIUS + 1) {
          float difference = window.at[0][halo + x + (i - GG_DENOISE_RADIUS) * period] - centres[x];
          float weight = gg_px_weigh_difference (difference * row_scales[x % 2]);
          sums[x] += weight * difference;
          weights[x] += weight;
        }
    }
    FOR (x, 4)
      out[x] = centres[x] + sums[x] * gg_px_reciprocal (weights[x]);
  }

  template <int n_rows>
  METHOD Pixels<1, n_rows>
  develop (int x, int y, int) const
  {
    Pixels<1, n_rows> out;

    FOR (row, n_rows) {
      const float *first = floats + (y + row + halo) * pitch + x;
      if (arg->job.input.is_mosaic)
        filter_row<2> (first, scales + row % 2 * 2, out.at[0][row]);
      else
        filter_row<1> (first, scales + row % 2 * 2, out.at[0][row]);
    }
    return out;
  }
};
