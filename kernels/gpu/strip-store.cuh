/* From the lanes' spans to the output's rows. They go through shared memory, so that every store
 * is contiguous. A crop and a flip only change which bytes are copied from there, and in what
 * order. */
#pragma once

#include "strip.cuh"

/* Each `unit` of bytes keeps its order in a mirrored row. Where a pixel is three units, the source
 * has swapped red and blue. */
template <int n_rows, int pixel_bytes, int unit> struct alignas (16) StagedRows {
  static constexpr int lane_words = SPAN * pixel_bytes / 4, row_words = GG_LANES * lane_words;
  uint32_t words[n_rows * row_words + 12]; /* a shifted copy reads past the last row */

  METHOD void
  put (int row, const uint32_t *own)
  {
    uint2 *to = (uint2 *) (words + row * row_words + LANE * lane_words);

    FOR (i, lane_words / 2)
      to[i] = make_uint2 (own[2 * i], own[2 * i + 1]);
  }

  /* For a row of whole `Words`. */
  template <typename Words>
  static METHOD void
  copy_aligned (const uint32_t *from, uint8_t *to, int n_bytes)
  {
    constexpr int size = sizeof (Words);

    FOR (turn, (4 * lane_words + size - 1) / size)
      if (size * (turn * GG_LANES + LANE) < n_bytes)
        ((Words *) to)[turn * GG_LANES + LANE] = ((const Words *) from)[turn * GG_LANES + LANE];
  }

  /* Pairs of words go where they are aligned, and the bytes before and after them singly. The
   * bytes are those from `first` on of the staged rows. Lanes with nothing to store read somewhere
   * among those all the same, which saves a branch. */
  METHOD void
  copy_shifted (int first, uint8_t *to, int n_bytes, bool is_mirrored) const
  {
    int head = min ((int) -(uintptr_t) to & 7, n_bytes), n_whole = (n_bytes - head) >> 3;
    int step = is_mirrored ? -1 : 1, origin = is_mirrored ? first + n_bytes - 1 : first;
    int start = origin + step * head - (is_mirrored ? 7 : 0);
    int byte = LANE < 8 ? LANE : head + 8 * (n_whole - 1) + LANE;
    uint32_t within_unit = is_mirrored ? unit - 1 : 0, order = 0x4567 ^ 0x1111 * within_unit;

    FOR (turn, lane_words / 2) {
      int pair = turn * GG_LANES + LANE, word = (start >> 2) + 2 * pair * step;
      const uint32_t *from = words + (is_mirrored ? max (word, 0) : word);
      uint32_t low = __funnelshift_r (from[0], from[1], 8 * start),
               high = __funnelshift_r (from[1], from[2], 8 * start);

      store_if (pair < n_whole, (uint2 *) (to + head) + pair,
                is_mirrored ? make_uint2 (__byte_perm (low, high, order),
                                          __byte_perm (low, high, order ^ 0x4444))
                            : make_uint2 (low, high));
    }
    if (byte < (LANE < 8 ? head : n_bytes))
      to[byte] = ((const uint8_t *) words)[(origin + step * byte) ^ within_unit];
  }

  /* The whole warp must call it. The rows are those from `top` on of a plane of that `height`,
   * before any flip. */
  METHOD void
  copy_out (Pass arg, uint8_t *plane, int top, int height) const
  {
    int left = (int) blockIdx.x * GG_STRIP_WIDTH - arg->strips.n_skipped, x = max (left, 0);
    int end = min (left + GG_STRIP_WIDTH, arg->width), n_bytes = (end - x) * pixel_bytes;
    int pitch = (int) arg->job.write.pitch, step = arg->mirror_y ? -pitch : pitch;
    uint8_t *to = plane + (ptrdiff_t) (arg->mirror_y ? height - 1 - top : top) * pitch +
                  (arg->mirror_x ? arg->width - end : x) * pixel_bytes;

    auto copy_all_shifted = [&] (bool is_mirrored) {
      FOR (row, n_rows)
        copy_shifted (4 * row * row_words + (x - left) * pixel_bytes, to + (ptrdiff_t) row * step,
                      top + row < height ? n_bytes : 0, is_mirrored);
    };

    auto copy_all_aligned = [&] (auto type) {
      FOR (row, n_rows)
        copy_aligned<decltype (type)> (words + row * row_words, to + (ptrdiff_t) row * step,
                                       top + row < height ? n_bytes : 0);
    };

    __syncwarp ();
    if (arg->strips.output_alignment == 16)
      copy_all_aligned (uint4{});
    else if (arg->strips.output_alignment == 4)
      copy_all_aligned (uint32_t{});
    else if (arg->mirror_x)
      copy_all_shifted (true);
    else
      copy_all_shifted (false);
  }
};
