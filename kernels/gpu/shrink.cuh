/* The first pass of a resize, which sums a piece of the developed image to the smaller size. No two
 * pieces share a sum, so there are no atomics, and a frame's result is the same each time. */
#pragma once

#include "block.cuh"

/* The pixels of a piece that belong to one sum; those at the ends only in part. */
struct alignas (16) Span {
  int first, last;
  float first_weight, last_weight;
};

/* These four divide by multiplying. Sides end at 65536, so 32 bits of fraction are enough. */
GG_PIXEL int
find_piece (const GgAxisSums &axis, int pixel)
{
  return (int) ((uint64_t) (uint32_t) pixel * axis.per_piece >> 32);
}

GG_PIXEL int
find_first_pixel (const GgAxisSums &axis, int sum)
{
  return (int) ((uint32_t) sum * (axis.pixels_per_sum + 1) >> 32);
}

GG_PIXEL int
find_last_pixel (const GgAxisSums &axis, int sum)
{
  return (int) (((uint32_t) (sum + 1) * axis.pixels_per_sum - 1) >> 32);
}

/* The sum in which a pixel begins, or if `is_end`, the one in which the pixel before it ends. */
GG_PIXEL int
find_sum_at (const GgAxisSums &axis, int pixel, bool is_end = false)
{
  return (int) (((uint32_t) pixel * (axis.sums_per_pixel + !is_end) - is_end) >> 32);
}

/* Of the pixels `start` to `end`, with `shift` added to their numbers. Positions are in 1 / n_sums
 * of a pixel, and fit a word. */
GG_PIXEL Span
find_span (const GgAxisSums &axis, int sum, int start, int end, int shift)
{
  uint32_t in = axis.n_in, out = axis.n_sums;
  uint32_t from = max (sum * in, start * out), to = min (sum * in + (in - 1), end * out - 1);
  int first = max (find_first_pixel (axis, sum), start),
      last = min (find_last_pixel (axis, sum), end - 1);
  float per_unit = gg_px_reciprocal ((float) out);

  if (first == last)
    return {first + shift, last + shift, (float) (to - from + 1) * per_unit, 0};
  return {first + shift, last + shift, (float) ((first + 1) * out - from) * per_unit,
          (float) (to + 1 - last * out) * per_unit};
}

/* The pixels `start` to `end` of an axis. */
struct Piece {
  const GgAxisSums &axis;
  int start, end, first_sum, n_sums;

  METHOD
  Piece (const GgAxisSums &axis, int start)
      : axis (axis), start (start), end (min (start + axis.piece, axis.n_in)),
        first_sum (find_sum_at (axis, start)),
        n_sums (find_sum_at (axis, end, true) - first_sum + 1)
  {
  }

  METHOD int
  find_first_place () const
  {
    return first_sum + find_piece (axis, start);
  }

  METHOD Span
  find_span (int number) const
  {
    return ::find_span (axis, first_sum + number, start, end, -start);
  }
};

/* A sum has its channels, and then how much of it is picture. Only a warp sets that. */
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

template <int n_channels>
GG_PIXEL void
load_sum (float *sum, const float *place)
{
  if constexpr (n_channels == 3) {
    load_quad (sum, place);
  } else {
    float2 pair = *(const float2 *) place;
    sum[0] = pair.x, sum[1] = pair.y;
  }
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
    uint32_t top = (uint32_t) y * down.n_sums, row = find_sum_at (down, y);

    reach = (int) ((row + 1) * down.n_in - top);
    n_rows_left = min (down.piece, down.n_in - y);
    place = find_sum<n_channels> (resizing, image, columns.first_place,
                                  (int) row + find_piece (down, y));
    FOR (i, 4 * n_channels)
      sums[i / 4][i % 4] = 0;
  }

  /* The lanes take one channel of one sum each, or of a long span a part. */
  METHOD void
  store_row ()
  {
    int n_parts = resizing.lanes_per_sum, n_items = n_channels * columns.count * n_parts;

    __syncwarp ();
    FOR (c, n_channels)
      store_quad (row_floats + c * GG_TILE_WIDTH + 4 * LANE, sums[c]);
    __syncwarp ();
#pragma unroll 1
    for (int item = LANE; item - LANE < n_items; item += GG_LANES) {
      uint32_t value = (uint32_t) min (item, n_items - 1) >> resizing.lane_shift,
               column = value / n_channels;
      int c = (int) (value - column * n_channels), part = LANE & (n_parts - 1);
      Span span = columns.spans[column];
      const float *row = row_floats + c * GG_TILE_WIDTH;
      float total = span.first_weight * row[span.first] + span.last_weight * row[span.last];

      if (n_parts == 1) {
#pragma unroll 1
        for (int i = span.first + 1; i < span.last; i += 8)
          FOR (k, 8)
            if (k < span.last - i)
              total += row[i + k];
      } else {
        total = part == 0 ? total : 0;
#pragma unroll 1
        for (int i = span.first + 1 + part; i < span.last; i += n_parts)
          total += row[i];
#pragma unroll 1
        for (int distance = n_parts / 2; distance > 0; distance /= 2)
          total += __shfl_xor_sync (~0u, total, distance);
      }
      if (part == 0 && item < n_items) {
        float *sum = place + SUM_FLOATS<n_channels> * column;
        sum[c] = total;
        /* A sector that is written in part would first be read from memory. */
        if (c == 0)
          sum[n_channels] = 0;
      }
    }
    place += SUM_FLOATS<n_channels> * resizing.across.n_places;
  }

  template <int n_rows>
  METHOD void
  add (const Pixels<n_channels, n_rows> &pixels)
  {
    int height = resizing.down.n_sums;

    FOR (y, n_rows) {
      if (y >= n_rows_left)
        break;
      if (reach <= height) {
        float per_unit = gg_px_reciprocal ((float) height);
        float share = (float) reach * per_unit, rest = (float) (height - reach) * per_unit;

        FOR (i, 4 * n_channels)
          sums[i / 4][i % 4] += share * pixels.at[i / 4][y][i % 4];
        store_row ();
        FOR (i, 4 * n_channels)
          sums[i / 4][i % 4] = rest * pixels.at[i / 4][y][i % 4];
        reach += resizing.down.n_in;
      } else {
        FOR (i, 4 * n_channels)
          sums[i / 4][i % 4] += pixels.at[i / 4][y][i % 4];
      }
      reach -= height;
    }
    n_rows_left -= n_rows;
  }

  /* A row of sums that has just begun has nothing of this piece. */
  METHOD void
  end ()
  {
    if (reach != resizing.down.n_in)
      store_row ();
  }
};
