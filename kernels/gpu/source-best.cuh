/* demosaic=best. A thread finds the differences of 4x4 pixels straight from the mosaic, in
 * registers, so only they go through shared memory. */
#pragma once

#include "sources.cuh"

template <int most_width, int most_height> struct Best {
  /* Differences begin two pixels before the tile, and reach five further. The rest is alignment. */
  static constexpr int n_channels = 3, binning = 1, halo = 7, pitch = most_width + 16;
  static constexpr int mosaic_floats = pitch * (most_height + 16);
  /* Only red and blue sites have one. */
  static constexpr int difference_pitch = most_width / 2 + 2;
  static constexpr int n_floats = (mosaic_floats + difference_pitch * (most_height + 4) + 3) & ~3;
  Pass arg;
  float *floats;
  int site;

  struct Estimates {
    float sums[4][2], weights[4][2];
  };

  /* Adds the two directions along a line for each site of a 4x4 block that is not green, as its
   * first is. `at (along, aside)` is a sample from that one on. */
  template <bool is_across, typename At>
  METHOD void
  weigh_lines (At at, Estimates &estimates) const
  {
    float to_8_bits = 255 * gg_px_reciprocal (arg->job.input.full_scale * arg->unit), excess[6][10],
          gradients[4][8];

    FOR (line, 6)
      FOR (i, 10)
        excess[line][i] =
            gg_px_line_excess (at (i - 5, line - 1), at (i - 4, line - 1), at (i - 3, line - 1),
                               at (i - 2, line - 1), at (i - 1, line - 1));
    FOR (line, 4)
      FOR (i, 8) {
        auto gradient = [&] (int k) {
          return fabsf (excess[line + k][i] - excess[line + k][i + 2]);
        };
        /* Neighbouring lines share the sum of their two. */
        gradients[line][i] = line % 2 ? gradient (0) + gradient (1) + gradient (2)
                                      : gradient (1) + gradient (2) + gradient (0);
      }
    FOR (line, 4)
      FOR (pair, 2) {
        int along = 2 * pair + line % 2, x = is_across ? along : line, y = is_across ? line : along;
        const float *g = gradients[line] + along + 2, *e = excess[line + 1] + along + 3;

        FOR (i, 2) {
          int way = 2 * i - 1;
          float weight = gg_px_weigh_direction (g[0] + g[way] + g[2 * way], to_8_bits);
          estimates.sums[y][x / 2] += weight * (e[way] - e[0] - e[2 * way]);
          estimates.weights[y][x / 2] += weight;
        }
      }
  }

  /* If the tile begins with green, the blocks begin a row later, so that they never do. */
  METHOD int
  count_skipped_rows () const
  {
    return site == 1 || site == 2;
  }

  METHOD void
  load (View view, int width, int height)
  {
    site = order_site (arg, view.find_site (arg->job.input));
    Samples<1, most_width, most_height, halo, 16 - halo>::fill (arg, view, width, height, floats);

    Raster raster (width / 4 + 1);
#pragma unroll 1
    for (int i = THREAD; i < raster.width * (height / 4 + 1); i += GG_THREADS) {
      int2 block = raster.find (i);
      const float *corner = floats + (4 * block.y + count_skipped_rows ()) * pitch + 4 * block.x;
      float *differences = floats + mosaic_floats + 4 * block.y * difference_pitch + 2 * block.x;
      Estimates estimates = {};
      Window<16, 6> rows;
      Window<8, 14> columns;

      rows.load (corner + 4 * pitch, pitch);
      weigh_lines<true> ([&] (int x, int y) { return rows.at[y + 1][x + 5]; }, estimates);
      columns.load (corner + 4, pitch);
      weigh_lines<false> ([&] (int y, int x) { return columns.at[y + 5][x + 1]; }, estimates);
      FOR (y, 4)
        *(float2 *) (differences + y * difference_pitch) =
            make_float2 (estimates.sums[y][0] * gg_px_reciprocal (3 * estimates.weights[y][0]),
                         estimates.sums[y][1] * gg_px_reciprocal (3 * estimates.weights[y][1]));
    }
    __syncthreads ();
  }

  template <int n_rows>
  METHOD Pixels<3, n_rows>
  develop (int left, int top, int) const
  {
    const float *first =
        floats + mosaic_floats + (top + 1 - count_skipped_rows ()) * difference_pitch + left / 2;
    float differences[n_rows + 2][4];
    Window<8, n_rows> samples;
    Pixels<3, n_rows> out;

    samples.load (floats + (top + halo) * pitch + left + 4, pitch);
    auto sample = [&] (int x, int y) { return samples.at[y][x + halo - 4]; };
    FOR (y, n_rows + 2)
      FOR (pair, 2)
        *(float2 *) &differences[y][2 * pair] =
            *(const float2 *) (first + y * difference_pitch + 2 * pair);
    assemble_by_site (out, site, sample, [&] (int x, int y, bool is_green) {
      GgNeighbours around = find_neighbours ([&] (int dx, int dy) {
        return dy == -2 || dy == 2 ? 0 : differences[y + dy + 1][(x + dx + 2) / 2];
      });
      return clip_missing (arg, gg_px_from_differences (sample (x, y), around, is_green));
    });
    return out;
  }
};
