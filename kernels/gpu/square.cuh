/* Square tiles of the output, in which each eight lanes have a pair of rows. */
#pragma once

#include "write.cuh"

constexpr int SQUARE_LANES = GG_SQUARE_SIDE / 4;

GG_PIXEL int2
find_place_in_square ()
{
  return make_int2 (4 * (THREAD % SQUARE_LANES), 2 * (THREAD / SQUARE_LANES));
}

/* `sums` are the lane's pixels times their `coverage`, the share of each that is picture. */
template <int n_channels>
GG_PIXEL void
write_square (const GgArgument &arg, int x, int y, Pixels<n_channels, 2> &sums,
              Pixels<1, 2> &coverage, bool is_all_picture, Staging &staging)
{
  if (!is_all_picture)
    FOR_EACH_PIXEL (row, column, 2) {
      float &share = coverage.at[0][row][column];
      float scale = share > 1e-30f ? gg_px_reciprocal (share) : 0;

      FOR (c, n_channels)
        sums.at[c][row][column] *= scale;
      /* Weights that should add up to one must not let a trace of the fill in. */
      share = share > 0.99999f ? 1 : share;
    }
  Target target = {(int) blockIdx.z, x, y + find_place_in_square ().y, arg.job.write.width - x};
  RowWriter<SQUARE_LANES>{arg, staging, target}.write (sums, !is_all_picture, &coverage);
}
