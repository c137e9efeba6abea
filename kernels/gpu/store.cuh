/* From the lanes' words to the output's rows, in wide contiguous stores wherever a row begins. */
#pragma once

#include "block.cuh"

/* Where a warp lines up its words. A shifted copy reads one past them, and a resampler's row has
 * gaps. */
struct alignas (16) Staging {
  static constexpr int words_per_lane = 12;
  uint32_t words[words_per_lane * GG_LANES + 12];
};

/* A part of some rows of the output, which each `n_lanes` of a warp have to themselves. */
struct Destination {
  uint8_t *first;
  uint32_t pitch;
  int n_rows, n_bytes; /* that lie inside the image; the lanes may have fewer rows */
};

/* Whole words go where they are aligned, and the bytes before and after them singly. */
template <int n_lanes, int n_words>
GG_PIXEL void
copy_shifted (const uint32_t *from, uint8_t *to, int n_bytes)
{
  int lane = LANE % n_lanes, head = min ((int) -(uintptr_t) to & 3, n_bytes),
      n_whole = (n_bytes - head) >> 2;
  int byte = lane < 4 ? lane : head + 4 * n_whole + lane - 4;

  FOR (turn, n_words) {
    int i = turn * n_lanes + lane;
    if (i < n_whole)
      ((uint32_t *) (to + head))[i] = __funnelshift_r (from[i], from[i + 1], 8 * head);
  }
  if (byte < (lane < 4 ? head : n_bytes))
    to[byte] = ((const uint8_t *) from)[byte];
}

/* For a lane that has a destination to itself. */
template <int n_words>
GG_PIXEL void
store_own_row (const uint32_t (&words)[n_words], uint8_t *to, int n_bytes)
{
  int head = (int) -(uintptr_t) to & 3;

  if (n_words == 3 && n_bytes == 12 && head == 0) {
    /* Each store of each lane may be a sector's worth of the cache's time. */
    bool is_odd = ((uintptr_t) to & 4) != 0;
    uint32_t first = words[0], middle = words[n_words / 2], last = words[n_words - 1];

    *(uint2 *) (is_odd ? to + 4 : to) =
        is_odd ? make_uint2 (middle, last) : make_uint2 (first, middle);
    *(uint32_t *) (is_odd ? to : to + 8) = is_odd ? first : last;
  } else if (n_bytes == 4 * n_words && head == 0) {
    FOR (i, n_words)
      ((uint32_t *) to)[i] = words[i];
  } else if (n_bytes == 4 * n_words) {
    FOR (i, n_words - 1)
      ((uint32_t *) (to + head))[i] = __funnelshift_r (words[i], words[i + 1], 8 * head);
    FOR (i, 3) {
      if (i < head)
        to[i] = (uint8_t) (words[0] >> 8 * i);
      if (i + 1 >= head)
        to[4 * n_words - 3 + i] = (uint8_t) (words[n_words - 1] >> 8 * (i + 1));
    }
  } else {
    FOR (i, 3 * n_words) /* three pixels at most */
      if (i < n_bytes)
        to[i] = (uint8_t) (words[i / 4] >> 8 * (i % 4));
  }
}

/* The whole warp must call it, unless `n_lanes` is 1. Aligned rows begin and end on multiples of 16
 * bytes, or of what a lane has if that is 4 or 8. */
template <int n_lanes, int n_rows, int n_words>
GG_PIXEL void
store_rows (Pass arg, const uint32_t (&words)[n_rows][n_words], Destination to, Staging *staging)
{
  bool is_aligned = !arg.has (GG_UNALIGNED);
  constexpr int row_words = n_lanes * n_words;
  constexpr int n_staged = n_rows * n_words <= Staging::words_per_lane ? n_rows
                           : n_words <= 3                              ? 4
                                                                       : 2;
  int lane = LANE % n_lanes, n_bytes = to.n_bytes;

  if (is_aligned && n_words % 3 != 0) {
    FOR (y, n_rows) {
      uint8_t *place = to.first + y * to.pitch + 4 * n_words * lane;
      const uint32_t *w = words[y];

      if (y >= (4 * n_words * lane < n_bytes ? to.n_rows : 0))
        continue;
      if constexpr (n_words == 1)
        *(uint32_t *) place = w[0];
      else if constexpr (n_words == 2)
        *(uint2 *) place = make_uint2 (w[0], w[1]);
      else if constexpr (n_words == 4)
        *(uint4 *) place = make_uint4 (w[0], w[1], w[2], w[3]);
    }
    return;
  }

  if (n_lanes == 1) {
    FOR (y, n_rows)
      if (y < to.n_rows)
        store_own_row (words[y], to.first + y * to.pitch, n_bytes);
    return;
  }

  uint32_t *staged = staging->words + LANE / n_lanes * n_staged * row_words;

  FOR (batch, n_rows / n_staged) {
    int top = batch * n_staged;

    __syncwarp ();
    FOR (y, n_staged)
      FOR (i, n_words)
        staged[y * row_words + lane * n_words + i] = words[top + y][i];
    __syncwarp ();
    if (is_aligned && n_words % 3 == 0) {
      FOR (y, n_staged)
        FOR (turn, (n_words + 3) / 4) {
          int i = turn * n_lanes + lane;
          if (top + y < (16 * i < n_bytes ? to.n_rows : 0))
            ((uint4 *) (to.first + (top + y) * to.pitch))[i] =
                ((const uint4 *) (staged + y * row_words))[i];
        }
    } else if (n_words > 1 && arg->has_whole_words) {
      FOR (y, n_staged)
        FOR (turn, n_words) {
          int i = turn * n_lanes + lane;
          if (top + y < (4 * i < n_bytes ? to.n_rows : 0))
            ((uint32_t *) (to.first + (top + y) * to.pitch))[i] = staged[y * row_words + i];
        }
    } else {
#pragma unroll 1
      for (int y = 0; y < min (n_staged, to.n_rows - top); y++)
        copy_shifted<n_lanes, n_words> (staged + y * row_words, to.first + (top + y) * to.pitch,
                                        n_bytes);
    }
  }
}
