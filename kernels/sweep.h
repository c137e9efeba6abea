/* A warp sweeps down a strip of an 8-bit mosaic. Each lane has eight columns, and the five rows
 * around the present one in registers, so a sample is loaded and unpacked hardly more than once.
 * CUDA alone.
 *
 * A sweep begins on a row whose even columns are not green, and calls their colour the first. Which
 * of red and blue that is matters only to the caller, so one kernel serves all four patterns. */
#pragma once

#include "strip-argument.h"

/* The loop is unrolled so far that both the rows' colours and their registers come round again. */
#define GG_SWEEP_PERIOD 6

/* Rows are loaded this far ahead, which hides the memory's latency. */
#define GG_SWEEP_AHEAD 3

/* The compiler leaves __saturatef as an instruction of its own. */
GG_PIXEL float
gg_fma_clipped (float a, float b, float c)
{
  float result;
  asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(result) : "f"(a), "f"(b), "f"(c));
  return result;
}

/* An instruction takes one constant, and the compiler loads a second anew at each use, unless it
 * believes that the lanes' values differ. */
GG_PIXEL float
gg_pin_constant (float value)
{
  return __uint_as_float (__float_as_uint (value) + threadIdx.y);
}

/* Samples -2 to 9 of a lane's row, four to a word: word i has 2i - 2, 2i - 1, 2i + 2 and 2i + 3. */
struct GgSweptBytes {
  uint32_t words[4];
};

/* Calls `take (y, turn, row)` for each row from `y`, which GG_SWEEP_ALIGN() gives, until that
 * returns false; `turn` is even where `y` first was. The strip begins at column `x`, a multiple of
 * 8, and lanes past the edge repeat the last columns. A sweep of `n_rows`, up to a period, loads
 * them all at once and no more. */
template <int n_rows = 0, typename Window, typename Take>
GG_PIXEL void
gg_sweep (const GgMosaic &mosaic, Window &window, int x, int y, Take take)
{
  x = min (x + GG_SWEEP_SPAN * GG_LANE, mosaic.width - GG_SWEEP_SPAN);
  bool is_first = x == 0, is_last = x + GG_SWEEP_SPAN == mosaic.width;
  /* At an edge, the mirrored samples are picked from the lane's own. */
  uint32_t left_picks = is_first ? 0x7656 : 0x7632, right_picks = is_last ? 0x1210 : 0x5410;
  const uint8_t *column = mosaic.data + x;
  constexpr int n_ahead = n_rows > 0 ? n_rows : GG_SWEEP_AHEAD;
  struct Loaded {
    uint32_t left = 0, right = 0;
    uint2 own;
  } loaded[n_ahead + 4];

  auto find_row = [&] (int row) {
    return column + (uint32_t) min (abs (row), 2 * mosaic.height - 2 - row) * mosaic.pitch;
  };
  auto load = [&] (const uint8_t *own, Loaded &to) {
    to.own = __ldg ((const uint2 *) own);
    if (!is_first)
      to.left = __ldg ((const uint32_t *) own - 1);
    if (!is_last)
      to.right = __ldg ((const uint32_t *) own + 2);
  };
  auto gather = [&] (const Loaded &from) {
    return GgSweptBytes{{__byte_perm (from.left, from.own.x, left_picks),
                         __byte_perm (from.own.x, from.own.y, 0x5410),
                         __byte_perm (from.own.x, from.own.y, 0x7632),
                         __byte_perm (from.own.y, from.right, right_picks)}};
  };

  /* Mirroring would be a tenth of a short sweep's instructions, and few need it. */
  if (n_rows > 0 && y >= 2 && y + n_rows + 2 <= mosaic.height) {
    const uint8_t *top = column + (uint32_t) (y - 2) * mosaic.pitch;
    GG_UNROLL
    for (uint32_t i = 0; i < n_ahead + 4; i++)
      load (top + (size_t) i * mosaic.pitch, loaded[i]);
  } else {
    GG_UNROLL
    for (int i = 0; i < n_ahead + 4; i++)
      load (find_row (y - 2 + i), loaded[i]);
  }
  GG_UNROLL
  for (int i = 0; i < 4; i++)
    window.unpack (gather (loaded[i]), i);

  for (;; y += GG_SWEEP_PERIOD) {
    GG_UNROLL
    for (int turn = 0; turn < GG_SWEEP_PERIOD; turn++) {
      Loaded &next = loaded[4 + turn % n_ahead];

      window.unpack (gather (next), (turn + 4) % GG_SWEEP_PERIOD);
      if (n_rows == 0)
        load (find_row (y + turn + 2 + n_ahead), next);
      if (!take (y + turn, turn, window.demosaic (turn)) || turn + 1 == n_rows)
        return;
    }
  }
}
