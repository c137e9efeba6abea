/* The rows that a sweep keeps, and the sums of gg_px_malvar() on them. Slots and turns are
 * constants. A window's rows give the matrix floats that run from `black` to `black` + `range`.
 * CUDA alone. */
#pragma once

#include "sweep.h"

/* Whole numbers, two to a register: columns i and i + 4, which are of one colour. */
struct GgPairWindow {
  static constexpr float black = GG_SWEEP_OFFSET, range = GG_PAIR_RANGE;

  struct Row {
    uint32_t pairs[3][GG_SWEEP_SPAN / 2];
    uint32_t offset_bits;

    __device__ __forceinline__ float
    get (int c, int x) const
    {
      return __uint_as_float (__byte_perm (pairs[c][x % 4], offset_bits, x < 4 ? 0x7104 : 0x7324));
    }
  };

  uint32_t rows[GG_SWEEP_PERIOD][8], offset_bits, minus_bias;

  __device__ __forceinline__ explicit GgPairWindow (const GgMosaic &)
  {
    minus_bias = __float_as_uint (gg_pin_constant (__uint_as_float (0xC000C000)));
    offset_bits = __float_as_uint (gg_pin_constant (GG_SWEEP_OFFSET));
  }

  __device__ __forceinline__ void
  unpack (const GgSweptBytes &bytes, int slot)
  {
    GG_UNROLL
    for (int i = 0; i < 8; i++)
      rows[slot][i] = __byte_perm (bytes.words[i / 2], 0, i % 2 ? 0x4341 : 0x4240);
  }

  /* Keeps a sum's low half from borrowing from its high half. */
  static constexpr uint32_t bias = 0x40004000;

  __device__ __forceinline__ uint32_t
  clip (uint32_t biased) const
  {
    return __viaddmin_s16x2_relu (biased, minus_bias, 0x3FC03FC0);
  }

  __device__ __forceinline__ Row
  demosaic (int turn) const
  {
    const uint32_t *above2 = rows[turn % GG_SWEEP_PERIOD],
                   *above = rows[(turn + 1) % GG_SWEEP_PERIOD];
    const uint32_t *row = rows[(turn + 2) % GG_SWEEP_PERIOD],
                   *below = rows[(turn + 3) % GG_SWEEP_PERIOD];
    const uint32_t *below2 = rows[(turn + 4) % GG_SWEEP_PERIOD];
    int row_colour = turn % 2 * 2;
    Row out;

    out.offset_bits = offset_bits;
    GG_UNROLL
    for (int x = 0; x < GG_SWEEP_SPAN / 2; x++) {
      int i = x + 2;
      uint32_t corners = (above[i - 1] + below[i - 1]) + (above[i + 1] + below[i + 1]);
      uint32_t across1 = row[i - 1] + row[i + 1], down1 = above[i] + below[i];
      uint32_t across2 = row[i - 2] + row[i + 2], down2 = above2[i] + below2[i];

      if ((x + turn) % 2 == 1) {
        uint32_t common = 40 * row[i] + bias - 8 * corners;
        out.pairs[1][x] = 64 * row[i];
        out.pairs[row_colour][x] = clip (common + 32 * across1 - 8 * across2 + 4 * down2);
        out.pairs[2 - row_colour][x] = clip (common + 32 * down1 - 8 * down2 + 4 * across2);
      } else {
        uint32_t curvature = 4 * row[i] - (across2 + down2);
        out.pairs[row_colour][x] = 64 * row[i];
        out.pairs[1][x] = clip (16 * (across1 + down1) + (8 * curvature + bias));
        out.pairs[2 - row_colour][x] = clip (16 * corners + (12 * curvature + bias));
      }
    }
    return out;
  }
};

/* Fractions of full scale, for samples that black level and balance have left no longer whole. */
struct GgFloatWindow {
  static constexpr float black = 0, range = 1;

  struct Row {
    float c[3][GG_SWEEP_SPAN];

    __device__ __forceinline__ float
    get (int colour, int x) const
    {
      return c[colour][x];
    }
  };

  float rows[GG_SWEEP_PERIOD][GG_SWEEP_SPAN + 4], gains[3], zero, saturation;
  uint32_t offset_bits;

  __device__ __forceinline__ explicit GgFloatWindow (const GgMosaic &mosaic)
  {
    zero = GG_SWEEP_OFFSET + mosaic.black;
    saturation = GG_SWEEP_OFFSET + (mosaic.keeps_saturated ? 255 : 256);
    offset_bits = __float_as_uint (gg_pin_constant (GG_SWEEP_OFFSET));

    GG_UNROLL
    for (int c = 0; c < 3; c++)
      gains[c] = (mosaic.auto_gains ? mosaic.auto_gains[mosaic.is_blue_first ? 2 - c : c]
                                    : mosaic.gains[c]) *
                 (1 / 255.0f);
  }

  __device__ __forceinline__ void
  unpack (const GgSweptBytes &bytes, int slot)
  {
    GG_UNROLL
    for (int i = 0; i < GG_SWEEP_SPAN + 4; i++) {
      int word = i < 8 ? i / 2 : i / 2 - 2, byte = i % 2 + (i < 8 ? 0 : 2);
      float value =
          __uint_as_float (__byte_perm (bytes.words[word], offset_bits, 0x7404 | byte << 4));
      rows[slot][i] =
          value >= saturation ? 1 : gg_fma_clipped (value - zero, gains[i % 2 + slot % 2], 0);
    }
  }

  __device__ __forceinline__ Row
  demosaic (int turn) const
  {
    const float *above2 = rows[turn % GG_SWEEP_PERIOD], *above = rows[(turn + 1) % GG_SWEEP_PERIOD];
    const float *row = rows[(turn + 2) % GG_SWEEP_PERIOD],
                *below = rows[(turn + 3) % GG_SWEEP_PERIOD];
    const float *below2 = rows[(turn + 4) % GG_SWEEP_PERIOD];
    int row_colour = turn % 2 * 2;
    Row out;

    GG_UNROLL
    for (int x = 0; x < GG_SWEEP_SPAN; x++) {
      int i = x + 2;
      float corners = (above[i - 1] + below[i - 1]) + (above[i + 1] + below[i + 1]);
      float across1 = row[i - 1] + row[i + 1], down1 = above[i] + below[i];
      float across2 = row[i - 2] + row[i + 2], down2 = above2[i] + below2[i];

      if ((x + turn) % 2 == 1) {
        float common = 0.625f * row[i] - 0.125f * corners;
        out.c[1][x] = row[i];
        out.c[row_colour][x] =
            gg_fma_clipped (0.5f, across1, common - 0.125f * across2 + 0.0625f * down2);
        out.c[2 - row_colour][x] =
            gg_fma_clipped (0.5f, down1, common - 0.125f * down2 + 0.0625f * across2);
      } else {
        float half_curvature = 0.5f * row[i] - 0.125f * (across2 + down2);
        out.c[row_colour][x] = row[i];
        out.c[1][x] = gg_fma_clipped (0.25f, across1 + down1, half_curvature);
        out.c[2 - row_colour][x] = gg_fma_clipped (0.25f, corners, 1.5f * half_curvature);
      }
    }
    return out;
  }
};
