/* Sources for frames whose rows are whole words of 8 pixels. They need no tile: a lane has 8
 * columns, and keeps the rows around the present one in registers. */
#pragma once

#include "demosaic.h"
#include "read-rows.cuh"

constexpr int SPAN = GG_STRIP_WIDTH / GG_LANES;

/* An instruction takes one constant, and the compiler loads a second anew at each use, unless it
 * believes that the lanes' values differ. */
GG_PIXEL uint32_t
pin (uint32_t bits)
{
  return bits + threadIdx.y;
}

GG_PIXEL float
pin (float value)
{
  return __uint_as_float (pin (__float_as_uint (value)));
}

/* A lane's words of one row, with the one before and the one after if it `has_halo`. */
template <int bits> struct SpanWords {
  static constexpr int count = bits / 4;
  uint32_t left = 0, own[count], right = 0;
};

/* Lanes past the frame's edge repeat its last columns. */
template <int bits, bool has_halo> struct SpanReader {
  const uint8_t *column;
  uint32_t pitch;
  int height;
  bool is_first, is_last;

  METHOD
  SpanReader (const GgInput &in, int left)
      : pitch ((uint32_t) (in.row_bits / 8)), height (in.height)
  {
    int x = min (left + SPAN * LANE, in.width - SPAN);

    column = in.data + x / SPAN * bits;
    is_first = x == 0, is_last = x + SPAN == in.width;
  }

  METHOD void
  load_at (const uint8_t *place, SpanWords<bits> &to) const
  {
    if constexpr (bits % 8 == 0) {
      FOR (i, to.count / 2) {
        uint2 pair = __ldg ((const uint2 *) place + i);
        to.own[2 * i] = pair.x, to.own[2 * i + 1] = pair.y;
      }
    } else {
      FOR (i, to.count)
        to.own[i] = __ldg ((const uint32_t *) place + i);
    }
    if (has_halo && !is_first)
      to.left = __ldg ((const uint32_t *) place - 1);
    if (has_halo && !is_last)
      to.right = __ldg ((const uint32_t *) place + to.count);
  }

  /* Rows outside the frame are mirrored. */
  METHOD void
  load (int y, SpanWords<bits> &to) const
  {
    load_at (column + (uint32_t) min (abs (y), 2 * height - 2 - y) * pitch, to);
  }
};

/* Sample `x`, from -2 to 9, on top of the carrier. */
template <int bits>
GG_PIXEL float
find_sample (Pass arg, const SpanWords<bits> &words, int x)
{
  int bit = 32 + x * bits, index = bit / 32 - 1;
  auto word = [&] (int i) {
    return i < 0 ? words.left : i < words.count ? words.own[i] : words.right;
  };

  if constexpr (bits == 8)
    return __uint_as_float (__byte_perm (word (index), CARRIER_BITS, 0x7440 + bit % 32 / 8));
  uint32_t field = bit % 32 + bits > 32 ? __funnelshift_r (word (index), word (index + 1), bit)
                                        : word (index) >> bit % 32;
  return __uint_as_float ((field & arg->reading.mask) | CARRIER_BITS);
}

/* Columns i and i + 4, which are of one colour, in 1/64 count, in which Malvar's sums are exact. */
struct Pairs {
  uint32_t at[3][SPAN / 2];
};

/* Malvar on uncorrected bytes, two to a register. Row 0 has no green in its even columns, whose
 * colour is called the first. Which of red and blue that is matters only to the matrix. */
template <int n_rows> struct PairWindow {
  uint32_t rows[n_rows][8], left_picks, right_picks, minus_bias;

  /* At an edge, the mirrored samples are picked from the lane's own. */
  METHOD explicit PairWindow (const SpanReader<8, true> &reader)
      : left_picks (reader.is_first ? 0x7656 : 0x7632),
        right_picks (reader.is_last ? 0x1210 : 0x5410), minus_bias (pin (0xC000C000u))
  {
  }

  METHOD void
  unpack (const SpanWords<8> &from, int y)
  {
    uint32_t words[] = {__byte_perm (from.left, from.own[0], left_picks),
                        __byte_perm (from.own[0], from.own[1], 0x5410),
                        __byte_perm (from.own[0], from.own[1], 0x7632),
                        __byte_perm (from.own[1], from.right, right_picks)};

    FOR (i, 8)
      rows[y % n_rows][i] = __byte_perm (words[i / 2], 0, i % 2 ? 0x4341 : 0x4240);
  }

  /* Of row y + 2. A bias keeps a sum's low half from borrowing from its high half. */
  METHOD Pairs
  demosaic (int y) const
  {
    constexpr uint32_t bias = 0x40004000;
    const uint32_t *above2 = rows[y % n_rows], *above = rows[(y + 1) % n_rows],
                   *row = rows[(y + 2) % n_rows];
    const uint32_t *below = rows[(y + 3) % n_rows], *below2 = rows[(y + 4) % n_rows];
    auto clip = [&] (uint32_t biased) {
      return __viaddmin_s16x2_relu (biased, minus_bias, 0x3FC03FC0);
    };
    int row_colour = y % 2 * 2;
    Pairs out;

    FOR (x, SPAN / 2) {
      int i = x + 2;
      uint32_t corners = (above[i - 1] + below[i - 1]) + (above[i + 1] + below[i + 1]);
      uint32_t across1 = row[i - 1] + row[i + 1], down1 = above[i] + below[i];
      uint32_t across2 = row[i - 2] + row[i + 2], down2 = above2[i] + below2[i];

      if ((x + y) % 2 == 1) {
        uint32_t common = 40 * row[i] + bias - 8 * corners;
        out.at[1][x] = 64 * row[i];
        out.at[row_colour][x] = clip (common + 32 * across1 - 8 * across2 + 4 * down2);
        out.at[2 - row_colour][x] = clip (common + 32 * down1 - 8 * down2 + 4 * across2);
      } else {
        uint32_t curvature = 4 * row[i] - (across2 + down2);
        out.at[row_colour][x] = 64 * row[i];
        out.at[1][x] = clip (16 * (across1 + down1) + (8 * curvature + bias));
        out.at[2 - row_colour][x] = clip (16 * corners + (12 * curvature + bias));
      }
    }
    return out;
  }
};

struct PairMatrix {
  const float (*weights)[4];
  float offsets[3];
  uint32_t carrier;

  METHOD explicit PairMatrix (Pass arg) : weights (arg->pair_matrix)
  {
    carrier = __float_as_uint (pin (GG_PAIR_CARRIER));
    FOR (c, 3)
      offsets[c] = pin (weights[c][3]);
  }

  METHOD float
  apply (const Pairs &pairs, int c, int x) const
  {
    auto get = [&] (int from) {
      return __uint_as_float (
          __byte_perm (pairs.at[from][x % 4], carrier, x < 4 ? 0x7104 : 0x7324));
    };
    const float *m = weights[c];

    return __fmaf_rn (m[0], get (0),
                      __fmaf_rn (m[1], get (1), __fmaf_rn (m[2], get (2), offsets[c])));
  }
};
