/* A warp sweeps down a strip of an 8-bit mosaic. Each lane has eight columns, and the five rows
 * around the present one in registers, so a sample is loaded and unpacked hardly more than once.
 * CUDA alone.
 *
 * A sweep begins on a row whose even columns are not green, and calls their colour the first. Which
 * of red and blue that is matters only to the caller, so one kernel serves all four patterns. */
#pragma once

#include "demosaic.h"

#define GG_SWEEP_SPAN 8
#define GG_SWEEP_WIDTH (GG_SWEEP_SPAN * GG_LANES)

/* The loop is unrolled so far that both the rows' colours and their registers come round again. */
#define GG_SWEEP_PERIOD 6

/* Rows are loaded this far ahead, which hides the memory's latency. */
#define GG_SWEEP_AHEAD 3

/* A byte placed in this float's second byte is added to it. */
#define GG_SWEEP_OFFSET 32768.0f

enum class GgUnits {
  offset_counts, /* exact: the filters' weights add up to one, so the offset passes through */
  fractions,     /* of full scale, where clipping is free */
  corrected_fractions,
};

struct GgMosaic {
  const uint8_t *data; /* all three aligned to 8 */
  uint32_t pitch;
  int width, height;
  int first_row_parity;
  float black, gains[3];   /* first colour, green, second colour */
  const float *auto_gains; /* red, green, blue; or null */
  bool is_blue_first;
};

struct GgSweptRow {
  float c[3][GG_SWEEP_SPAN];
};

template <GgUnits units> class GgSweep
{
  struct Words {
    uint32_t left;
    uint2 own;
    uint32_t right;
  };

  const GgMosaic &mosaic;
  const uint8_t *left, *own, *right;
  uint32_t left_pick, right_pick;
  float gains[3];
  Words words[GG_SWEEP_AHEAD];
  float rows[GG_SWEEP_PERIOD][GG_SWEEP_SPAN + 4];

  static __device__ constexpr uint32_t
  pick (int byte)
  {
    return 0x7404 | byte << 4;
  }

  __device__ __forceinline__ Words
  load (int y) const
  {
    uint32_t at = (uint32_t) min (abs (y), 2 * mosaic.height - 2 - y) * mosaic.pitch;
    return {__ldg ((const uint32_t *) (left + at)), __ldg ((const uint2 *) (own + at)),
            __ldg ((const uint32_t *) (right + at))};
  }

  __device__ __forceinline__ void
  unpack (const Words &from, int parity, float *row) const
  {
    GG_UNROLL
    for (int i = 0; i < GG_SWEEP_SPAN + 4; i++) {
      uint32_t word = i < 2 ? from.left : i < 6 ? from.own.x : i < 10 ? from.own.y : from.right;
      uint32_t selector = i == 1 ? left_pick : i == 10 ? right_pick : pick ((i + 2) % 4);
      float value =
          __uint_as_float (__byte_perm (word, __float_as_uint (GG_SWEEP_OFFSET), selector));

      if (units == GgUnits::fractions)
        value = __fmaf_rn (value, 1 / 255.0f, -GG_SWEEP_OFFSET * (1 / 255.0f));
      if (units == GgUnits::corrected_fractions)
        value = __saturatef ((value - (GG_SWEEP_OFFSET + mosaic.black)) * gains[i % 2 + parity]);
      row[i] = value;
    }
  }

  static __device__ __forceinline__ float
  clip (float value)
  {
    return units == GgUnits::offset_counts
               ? gg_px_clip (value, GG_SWEEP_OFFSET, GG_SWEEP_OFFSET + 255)
               : __saturatef (value);
  }

  /* `turn` counts rows from the first, and must be a constant. */
  __device__ __forceinline__ void
  demosaic (int turn, GgSweptRow &out) const
  {
    const float *above2 = rows[turn % GG_SWEEP_PERIOD], *above = rows[(turn + 1) % GG_SWEEP_PERIOD];
    const float *row = rows[(turn + 2) % GG_SWEEP_PERIOD],
                *below = rows[(turn + 3) % GG_SWEEP_PERIOD];
    const float *below2 = rows[(turn + 4) % GG_SWEEP_PERIOD];
    int row_colour = turn % 2 * 2;

    GG_UNROLL
    for (int x = 0; x < GG_SWEEP_SPAN; x++) {
      int i = x + 2, is_green = (x + turn) % 2;
      GgMissing missing = gg_px_malvar_from_sums (
          row[i], (above[i - 1] + below[i - 1]) + (above[i + 1] + below[i + 1]),
          row[i - 1] + row[i + 1], above[i] + below[i], row[i - 2] + row[i + 2],
          above2[i] + below2[i], is_green);

      out.c[is_green ? 1 : row_colour][x] = row[i];
      out.c[is_green ? row_colour : 1][x] = clip (missing.a);
      out.c[2 - row_colour][x] = clip (missing.b);
    }
  }

public:
  /* For the strip from column `x`, a multiple of 8. Lanes past the edge repeat the last columns. */
  __device__ __forceinline__
  GgSweep (const GgMosaic &mosaic, int x)
      : mosaic (mosaic)
  {
    x = min (x + GG_SWEEP_SPAN * GG_LANE, mosaic.width - GG_SWEEP_SPAN);
    bool is_first = x == 0, is_last = x + GG_SWEEP_SPAN == mosaic.width;

    /* At an edge, the mirrored samples are picked from the lane's own. */
    own = mosaic.data + x;
    left = own - (is_first ? 0 : 4);
    right = own + (is_last ? 4 : 8);
    left_pick = pick (is_first ? 1 : 3);
    right_pick = pick (is_last ? 2 : 0);
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      if (units == GgUnits::corrected_fractions)
        gains[c] = (mosaic.auto_gains ? mosaic.auto_gains[mosaic.is_blue_first ? 2 - c : c]
                                      : mosaic.gains[c]) *
                   (1 / 255.0f);
  }

  /* Calls `take (y, row)` for each row from `y`, which gg_sweep_align() gives, until that returns
   * false. */
  template <typename Take>
  __device__ __forceinline__ void
  run (int y, Take take)
  {
    GG_UNROLL
    for (int i = 0; i < 4; i++)
      unpack (load (y - 2 + i), i % 2, rows[i]);
    GG_UNROLL
    for (int i = 0; i < GG_SWEEP_AHEAD; i++)
      words[i] = load (y + 2 + i);

    for (;; y += GG_SWEEP_PERIOD) {
      GG_UNROLL
      for (int turn = 0; turn < GG_SWEEP_PERIOD; turn++) {
        GgSweptRow row;

        unpack (words[turn % GG_SWEEP_AHEAD], turn % 2, rows[(turn + 4) % GG_SWEEP_PERIOD]);
        words[turn % GG_SWEEP_AHEAD] = load (y + turn + 2 + GG_SWEEP_AHEAD);
        demosaic (turn, row);
        if (!take (y + turn, row))
          return;
      }
    }
  }
};

/* The row at or before `y` on which a sweep can begin. */
static __host__ __device__ inline int
gg_sweep_align (const GgMosaic &mosaic, int y)
{
  return y - ((y ^ mosaic.first_row_parity) & 1);
}
