/* The last pass of a resize: it adds up the pieces' sums, enlarges, turns, and writes. */
#include "shrink.cuh"
#include "square.cuh"
#include "taps.h"

/* The sums along one axis that an output pixel is made of. */
struct Terms {
  int first, step, count;
  float first_weight, weight;
};

GG_PIXEL Terms
find_terms (const GgAxisSums &axis, int at, bool is_mirrored)
{
  if (at < 0 || at >= axis.n_out)
    return {};
  at = is_mirrored ? axis.n_out - 1 - at : at;

  GgTaps taps = gg_px_find_taps (at, axis.n_in, axis.n_out);
  int first_piece = taps.first / axis.piece, n_more = taps.last / axis.piece - first_piece;
  if (axis.n_in >= axis.n_out)
    return {at + first_piece, 1, 1 + n_more, taps.weight, taps.weight};
  return {taps.first + first_piece, 1 + n_more, 1 + taps.last - taps.first, taps.first_weight,
          taps.last_weight};
}

template <int n_channels>
GG_PIXEL void
finish_resizing (const GgArgument &arg)
{
  __shared__ Terms terms[2][GG_SQUARE_SIDE];
  __shared__ Staging stagings[GG_WARPS];
  const GgGeometry &geometry = arg.job.geometry;
  const GgResizing &resizing = arg.resizing;
  int x = blockIdx.x * GG_SQUARE_SIDE, y = blockIdx.y * GG_SQUARE_SIDE;

  /* One warp has the output's columns and one its rows. They count in floats from the first sum. */
  if (WARP < 2) {
    bool is_across = (WARP == 0) != (geometry.transpose != 0);
    int at = LANE + (WARP == 0 ? x - geometry.content.x : y - geometry.content.y);
    Terms found = find_terms (is_across ? resizing.across : resizing.down, at,
                              is_across ? geometry.mirror_x : geometry.mirror_y);
    int pitch = is_across ? 1 : resizing.across.n_places;

    found.first *= pitch, found.step *= pitch;
    terms[WARP][LANE] = found;
  }
  __syncthreads ();

  const float *first = find_sum<n_channels> (resizing, blockIdx.z, 0, 0);
  int2 place = find_place_in_square ();
  const Terms *columns = terms[0] + place.x, *rows = terms[1] + place.y;
  int n_across =
      max (max (columns[0].count, columns[1].count), max (columns[2].count, columns[3].count));
  Pixels<n_channels, 2> sums = {};
  Pixels<1, 2> coverage = {};

#pragma unroll 1
  for (int j = 0; j < max (rows[0].count, rows[1].count); j++) {
    /* Summing by rows keeps large areas precise. */
    float partial[2][4][n_channels + 1] = {};

#pragma unroll 1
    for (int i = 0; i < n_across; i++) {
      float loaded[2][4][n_channels + 1] = {};

      FOR_EACH_PIXEL (row, column, 2) {
        const Terms &across = columns[column], &down = rows[row];
        uint32_t number =
            (uint32_t) (down.first + j * down.step) + (uint32_t) (across.first + i * across.step);
        const float *sum = first + SUM_FLOATS<n_channels> * (size_t) number;

        if (i >= across.count || j >= down.count)
          continue;
        if constexpr (n_channels == 3)
          load_quad (loaded[row][column], sum);
        else
          *(float2 *) loaded[row][column] = *(const float2 *) sum;
      }
      FOR_EACH_PIXEL (row, column, 2)
        FOR (c, n_channels + 1)
          partial[row][column][c] +=
              (i == 0 ? columns[column].first_weight : columns[column].weight) *
              loaded[row][column][c];
    }
    FOR_EACH_PIXEL (row, column, 2) {
      float weight = j == 0 ? rows[row].first_weight : rows[row].weight;
      FOR (c, n_channels)
        sums.at[c][row][column] += weight * partial[row][column][c];
      coverage.at[0][row][column] += weight * partial[row][column][n_channels];
    }
  }
  if (geometry.warp == GG_WARP_NONE)
    FOR_EACH_PIXEL (row, column, 2)
      coverage.at[0][row][column] = columns[column].count > 0 && rows[row].count > 0;
  write_square (arg, x, y, sums, coverage, false, stagings[WARP]);
}

KERNEL (resize_mono, GG_THREADS, 6)
{
  finish_resizing<1> (arg);
}

KERNEL (resize_colour, GG_THREADS, 4)
{
  finish_resizing<3> (arg);
}
