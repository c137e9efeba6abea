/* From the pixels of a warp's square to the output, or to the sums of a resize. */
#pragma once

#include "develop.cuh"
#include "sampler.cuh"

/* The tile's pixels on their way out. The pitch keeps a transposed tile's conflicts few. */
template <int n_channels> struct alignas (16) Square {
  static constexpr int pitch = GG_SQUARE_SIDE + 4;
  float at[n_channels + 1][GG_SQUARE_SIDE][pitch];
};

/* A square's pixels on their way into the sums of a resize. */
template <int n_channels> struct ShrunkSquare {
  static constexpr int n_floats = SUM_FLOATS<n_channels>, batch_rows = 2 * GG_WARPS;
  __align__ (16) float pixels[GG_SQUARE_SIDE][GG_SQUARE_SIDE][n_floats];
  __align__ (16) float rows[batch_rows][GG_SQUARE_SIDE + 1][n_floats];
  Span spans[2][GG_SQUARE_SIDE + 1];
  int2 pieces[2]; /* across and down: how many sums, and the place of the first */

  static METHOD void
  add_up (Span span, const float *first, int step, float *total)
  {
    float one[n_floats], other[n_floats];

    load_sum<n_channels> (one, first + span.first * step);
    load_sum<n_channels> (other, first + span.last * step);
    FOR (c, n_floats)
      total[c] = span.first_weight * one[c] + span.last_weight * other[c];
#pragma unroll 4
    for (int i = span.first + 1; i < span.last; i++) {
      load_sum<n_channels> (one, first + i * step);
      FOR (c, n_floats)
        total[c] += one[c];
    }
  }

  /* Each sum of the square that begins at (x, y), first down and then across. */
  METHOD void
  shrink (const GgResizing &resizing, int x, int y, const float (*results)[n_floats])
  {
    float total[n_floats];

    FOR (i, N_POINTS)
      store_sum<n_channels> (pixels[WARP * N_POINTS + i][LANE], results[i]);
    if (WARP < 2) {
      Piece piece (WARP == 0 ? resizing.across : resizing.down, WARP == 0 ? x : y);
#pragma unroll 1
      for (int i = LANE; i < piece.n_sums; i += GG_LANES)
        spans[WARP][i] = piece.find_span (i);
      if (LANE == 0)
        pieces[WARP] = make_int2 (piece.n_sums, piece.find_first_place ());
    }
    __syncthreads ();
#pragma unroll 1
    for (int top = 0; top < pieces[1].x; top += batch_rows) {
      int n_rows = min (pieces[1].x - top, batch_rows), row = THREAD % batch_rows;

      if (top > 0)
        __syncthreads ();
#pragma unroll 1
      for (int j = GG_WARPS - 1 - WARP; j < n_rows; j += GG_WARPS) {
        add_up (spans[1][top + j], pixels[0][LANE], GG_SQUARE_SIDE * n_floats, total);
        store_sum<n_channels> (rows[j][LANE], total);
      }
      __syncthreads ();
#pragma unroll 1
      for (int k = THREAD / batch_rows; k < pieces[0].x && row < n_rows;
           k += GG_THREADS / batch_rows) {
        add_up (spans[0][k], rows[row][0], n_floats, total);
        store_sum<n_channels> (
            find_sum<n_channels> (resizing, blockIdx.z, pieces[0].y + k, pieces[1].y + top + row),
            total);
      }
    }
  }
};

/* What a block needs once it has a square's pixels. */
template <int n_channels> union SquareMemory {
  struct {
    Square<n_channels> square;
    union {
      Staging staging;
      WarpRow<n_channels + 1> row;
    } of_warps[GG_WARPS];
  } whole;
  ShrunkSquare<n_channels> shrunk;
};

/* Square `number` of the block's row of them. */
GG_PIXEL View
find_square (Pass arg, int number)
{
  return find_view (arg, number, make_int2 (0, 0));
}

/* Each eight lanes have a pair of rows. */
constexpr int SQUARE_LANES = GG_SQUARE_SIDE / 4;

/* The thread's pixels of the block's output, and last their coverage. */
template <int n_channels>
GG_PIXEL Pixels<n_channels + 1, 2>
resample_square (Pass arg, int2 block, int y, SquareMemory<n_channels> &memory)
{
  Resampler<n_channels + 1, SQUARE_LANES> resampler (arg, block, memory.whole.of_warps[WARP].row);
  auto pixels = resampler.make_rows (y, GG_SQUARE_SIDE, [&] (int row, float weight, auto &sums) {
    FOR (c, n_channels + 1) {
      float quad[4];

      load_quad (quad, &memory.whole.square.at[c][row][4 * (LANE % SQUARE_LANES)]);
      FOR (i, 4)
        sums[c][i] += weight * quad[i];
    }
  });

  FOR_EACH_PIXEL (row, i, 2)
    if (!resampler.is_picture (i, y + row))
      pixels.at[n_channels][row][i] = 0;
  return pixels;
}

/* For the whole block, which may still be reading what `memory` held before. */
template <int n_channels>
GG_PIXEL void
write_square (Pass arg, int number, const float (*results)[n_channels + 1], bool is_all_picture,
              SquareMemory<n_channels> &memory)
{
  int2 block = orient (arg, number, blockIdx.y);
  int2 size = arg.has (GG_RESAMPLED)
                  ? make_int2 (arg->resampling.across.step, arg->resampling.down.step)
                  : make_int2 (GG_SQUARE_SIDE, GG_SQUARE_SIDE);
  int x = block.x * size.x, y = block.y * size.y;
  Square<n_channels> &square = memory.whole.square;
  Tile turned = find_square (arg, number)
                    .place (GG_SQUARE_SIDE, GG_SQUARE_SIDE, 0, 0, square.at[0][0], square.pitch);

  __syncthreads ();
  if (arg.has (GG_RESIZED)) {
    memory.shrunk.shrink (arg->resizing, x, y, results);
    return;
  }
  FOR (i, N_POINTS)
    FOR (c, n_channels + 1)
      turned.find (LANE, WARP * N_POINTS + i)[c * GG_SQUARE_SIDE * square.pitch] = results[i][c];

  __syncthreads ();

  int left = 4 * (THREAD % SQUARE_LANES), top = 2 * (THREAD / SQUARE_LANES);
  Pixels<n_channels, 2> pixels;
  Pixels<1, 2> coverage;

  if (!arg.has (GG_RESAMPLED)) {
    FOR (row, 2)
      FOR (c, n_channels)
        load_quad (pixels.at[c][row], &square.at[c][top + row][left]);
    if (!is_all_picture)
      FOR (row, 2)
        load_quad (coverage.at[0][row], &square.at[n_channels][top + row][left]);
  } else if (WARP * N_POINTS < size.y) {
    auto resampled = resample_square (arg, block, y + top, memory);

    is_all_picture &= !has_bars (arg, block);
    FOR_EACH_PIXEL (row, i, 2) {
      FOR (c, n_channels)
        pixels.at[c][row][i] = resampled.at[c][row][i];
      coverage.at[0][row][i] = resampled.at[n_channels][row][i];
    }
  } else {
    return;
  }
  if (!is_all_picture)
    FOR_EACH_PIXEL (row, i, 2) {
      float colour[n_channels];
      FOR (c, n_channels)
        colour[c] = pixels.at[c][row][i];
      divide_by_coverage<n_channels> (colour, coverage.at[0][row][i]);
      FOR (c, n_channels)
        pixels.at[c][row][i] = colour[c];
    }

  RowWriter<SQUARE_LANES> writer (arg, &memory.whole.of_warps[WARP].staging, blockIdx.z, x, y + top,
                                  min (size.x, arg->width - x));
  writer.end_at_row (y + size.y);
  writer.write (pixels, !is_all_picture, &coverage);
}
