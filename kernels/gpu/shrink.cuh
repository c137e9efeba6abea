/* The first pass of a resize, which sums a piece of the developed image to the smaller size. No two
 * pieces share a sum, so there are no atomics, and a frame's result is the same each time. */
#pragma once

#include "block.cuh"

/* The pixels of a piece that belong to one sum; those at the ends only in part. */
struct alignas (16) Span {
  int first, last;
  float first_weight, last_weight;
};

/* The pixels `start` to `end` of an axis. Positions are in 1 / n_sums of a pixel, and fit a word.
 */
struct Piece {
  const GgAxisSums &axis;
  int start, end, first_sum, n_sums;

  METHOD
  Piece (const GgAxisSums &axis, int start)
      : axis (axis), start (start), end (min (start + axis.piece, axis.n_in))
  {
    uint32_t in = axis.n_in, out = axis.n_sums;
    first_sum = (int) (start * out / in);
    n_sums = (int) ((end * out - 1) / in) - first_sum + 1;
  }

  METHOD int
  find_first_place () const
  {
    return first_sum + start / axis.piece;
  }

  METHOD Span
  find_span (int number) const
  {
    uint32_t in = axis.n_in, out = axis.n_sums, sum = first_sum + number;
    uint32_t from = max (sum * in, start * out), to = min (sum * in + (in - 1), end * out - 1);
    uint32_t first = from / out, last = to / out;
    float per_unit = gg_px_reciprocal ((float) out);

    if (first == last)
      return {(int) first - start, (int) last - start, (float) (to - from + 1) * per_unit, 0};
    return {(int) first - start, (int) last - start, (float) ((first + 1) * out - from) * per_unit,
            (float) (to + 1 - last * out) * per_unit};
  }
};

/* A sum has its channels, and then how much of it is picture. */
template <int n_channels> constexpr int SUM_FLOATS = n_channels + 1;

template <int n_channels>
GG_PIXEL float *
find_sum (const GgResizing &resizing, int image, int column, int row)
{
  size_t rows = (size_t) image * resizing.down.n_places + row;
  return resizing.sums + SUM_FLOATS<n_channels> * (rows * resizing.across.n_places + column);
}

template <int n_channels>
GG_PIXEL void
store_sum (float *place, const float *sum)
{
  if constexpr (n_channels == 3)
    store_quad (place, sum);
  else
    *(float2 *) place = make_float2 (sum[0], sum[1]);
}

/* A tile's spans, for all of its warps. */
struct Columns {
  Span spans[GG_TILE_WIDTH + 1];
  int count, first_place;

  /* The block must pass a barrier before it uses them. */
  METHOD void
  find (const GgAxisSums &across, int x)
  {
    if (THREAD >= GG_LANES && across.n_in >= 5 * across.n_sums)
      return;
    Piece piece (across, x);
    for (int i = THREAD; i < piece.n_sums; i += GG_THREADS)
      spans[i] = piece.find_span (i);
    if (THREAD == 0)
      count = piece.n_sums, first_place = piece.find_first_place ();
  }
};

/* A warp sums its rows in registers, and their columns only once a row of sums is complete. */
template <int n_channels> struct Shrinker {
  const GgResizing &resizing;
  const Columns &columns;
  float *row_floats; /* the warp's own, for GG_TILE_WIDTH of each channel */
  float sums[n_channels][4];
  float *place;
  int reach; /* of the row of sums, past the top of the next row of pixels */
  int n_rows_left;

  METHOD void
  begin (int image, int y)
  {
    const GgAxisSums &down = resizing.down;
    uint32_t top = (uint32_t) y * down.n_sums, row = top / down.n_in;

    reach = (int) ((row + 1) * down.n_in - top);
    n_rows_left = min (down.piece, down.n_in - y);
    place = find_sum<n_channels> (resizing, image, columns.first_place, (int) row + y / down.piece);
    FOR (i, 4 * n_channels)
      sums[i / 4][i % 4] = 0;
  }

  /* Long spans are shared among several lanes. */
  METHOD void
  store_row ()
  {
    int n_lanes = resizing.lanes_per_sum, part = LANE & (n_lanes - 1),
        per_turn = GG_LANES >> (__ffs (n_lanes) - 1);

    __syncwarp ();
    FOR (c, n_channels)
      store_quad (row_floats + c * GG_TILE_WIDTH + 4 * LANE, sums[c]);
    __syncwarp ();
#pragma unroll 1
    for (int first = 0; first < columns.count; first += per_turn) {
      int column = first + (LANE * per_turn >> 5);
      Span span = columns.spans[min (column, columns.count - 1)];
      float total[n_channels + 1] = {};

      if (part == 0)
        FOR (c, n_channels)
          total[c] = span.first_weight * row_floats[c * GG_TILE_WIDTH + span.first] +
                     span.last_weight * row_floats[c * GG_TILE_WIDTH + span.last];
#pragma unroll 1
      for (int i = span.first + 1 + part; i < span.last; i += n_lanes)
        FOR (c, n_channels)
          total[c] += row_floats[c * GG_TILE_WIDTH + i];
#pragma unroll 1
      for (int distance = n_lanes / 2; distance > 0; distance /= 2)
        FOR (c, n_channels)
          total[c] += __shfl_xor_sync (~0u, total[c], distance);
      if (part == 0 && column < columns.count)
        store_sum<n_channels> (place + SUM_FLOATS<n_channels> * column, total);
    }
    place += SUM_FLOATS<n_channels> * resizing.across.n_places;
  }

  template <int n_rows>
  METHOD void
  add (const Pixels<n_channels, n_rows> &pixels)
  {
    int height = resizing.down.n_sums;

    FOR (y, n_rows) {
      if (n_rows_left-- <= 0)
        return;
      if (reach > height) {
        FOR (i, 4 * n_channels)
          sums[i / 4][i % 4] += pixels.at[i / 4][y][i % 4];
      } else {
        float per_unit = gg_px_reciprocal ((float) height);
        float share = (float) reach * per_unit, rest = (float) (height - reach) * per_unit;

        FOR (i, 4 * n_channels)
          sums[i / 4][i % 4] += share * pixels.at[i / 4][y][i % 4];
        store_row ();
        FOR (i, 4 * n_channels)
          sums[i / 4][i % 4] = rest * pixels.at[i / 4][y][i % 4];
        reach += resizing.down.n_in;
      }
      reach -= height;
    }
  }

  /* A row of sums that has just begun has nothing of this piece. */
  METHOD void
  end ()
  {
    if (reach != resizing.down.n_in)
      store_row ();
  }
};
