/* What the kernels without a tile share. A warp has a strip of the frame, and a lane a span of 8
 * columns, of which it keeps the rows around the present one in registers. */
#pragma once

#include "demosaic.h"
#include "read-rows.cuh"

constexpr int SPAN = GG_SPAN;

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
  static constexpr int count = (bits + 3) / 4;
  uint32_t left = 0, own[count], right = 0;
};

/* A row of an 8-bit mosaic, mirrored at the frame's edges. Word i has columns 2i - 2 and the next,
 * and then the two that lie four further. */
struct MosaicBytes {
  uint32_t words[4];

  static METHOD MosaicBytes
  arrange (const SpanWords<8> &from, bool is_first, bool is_last)
  {
    return {{__byte_perm (from.left, from.own[0], is_first ? 0x7656 : 0x7632),
             __byte_perm (from.own[0], from.own[1], 0x5410),
             __byte_perm (from.own[0], from.own[1], 0x7632),
             __byte_perm (from.own[1], from.right, is_last ? 0x1210 : 0x5410)}};
  }
};

/* The input row of a strip's row 0, and whether the lane's span is at an edge of the frame. */
struct SpanPlace {
  int top;
  bool is_first, is_last;
};

/* For rows that are whole spans and aligned. Lanes past the frame's edge repeat its last columns.
 */
template <int bits, bool has_halo> struct SpanReader {
  using Words = SpanWords<bits>;
  const uint8_t *column;
  uint32_t pitch;
  int height;
  bool is_first, is_last;

  METHOD
  SpanReader (Pass arg, int left)
      : pitch ((uint32_t) (arg->job.input.row_bits / 8)), height (arg->job.input.height)
  {
    const GgInput &in = arg->job.input;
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

  /* As a strip unpacks them. */
  METHOD auto
  arrange (const SpanWords<bits> &words) const
  {
    if constexpr (bits == 8 && has_halo)
      return MosaicBytes::arrange (words, is_first, is_last);
    else
      return words;
  }
};

/* For rows that begin and end at any bit, and strips without a halo. Until the words are arranged,
 * `right` is one more of them, and `left` the shift. Past a row's end they are the next row's. */
template <int bits, bool> struct ShiftedSpanReader {
  using Words = SpanWords<bits>;
  static constexpr bool is_first = false, is_last = false;
  Pass arg;
  int first_bit;

  METHOD
  ShiftedSpanReader (Pass arg, int left) : arg (arg), first_bit ((left + SPAN * LANE) * bits)
  {
  }

  METHOD void
  load (int y, SpanWords<bits> &to) const
  {
    const GgInput &in = arg->job.input;
    uint64_t bit = (uint64_t) min (abs (y), in.height - 1) * in.row_bits + first_bit;
    auto load_word = [&] (uint32_t i) {
      return __ldg ((const uint32_t *) in.data +
                    min ((uint32_t) (bit / 32) + i, arg->reading.n_words - 1));
    };

    FOR (i, to.count)
      to.own[i] = load_word (i);
    to.right = load_word (to.count), to.left = (uint32_t) bit;
  }

  METHOD SpanWords<bits>
  arrange (const SpanWords<bits> &words) const
  {
    SpanWords<bits> out;

    FOR (i, out.count)
      out.own[i] = __funnelshift_r (words.own[i],
                                    i + 1 < out.count ? words.own[i + 1] : words.right, words.left);
    return out;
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
  /* In GigE's packing, the sample that begins on a byte has its low bits after its high ones. */
  if (bits == 12 && x % 2 == 0 && arg.has (GG_REORDERED))
    field = (field << 4 & 0xFF0) | (field >> 8 & 0xF);
  return __uint_as_float ((field & arg->reading.mask) | CARRIER_BITS);
}

GG_PIXEL float
find_sample (Pass, const MosaicBytes &bytes, int x)
{
  int word = x < 6 ? (x + 2) / 2 % 2 : x / 2 - 1;
  return __uint_as_float (
      __byte_perm (bytes.words[word], CARRIER_BITS, 0x7440 + (x < 2 ? 0 : 2) + (x & 1)));
}

/* Columns i and i + 4, which are of one colour, in 1/64 count, in which Malvar's sums are exact. */
struct Pairs {
  uint32_t at[3][SPAN / 2];
  bool is_whole[3][SPAN / 2]; /* a count, as the compiler will find */
};

/* From both halves, down to 0. */
GG_PIXEL uint32_t
take_level (uint32_t pair, Pass arg)
{
  return __viaddmax_s16x2 (pair, (uint16_t) - (int) arg->reading.level * 0x00010001u, 0);
}

/* The linear filters on bytes, two to a register. Row 0 has no green in its even columns, whose
 * colour is called the first. Which of red and blue that is matters only to the writer. */
template <int n_rows, bool has_level = false> struct PairWindow {
  Pass arg;
  uint32_t rows[n_rows][8], minus_bias;

  METHOD explicit PairWindow (Pass arg) : arg (arg), minus_bias (pin (0xC000C000u))
  {
  }

  METHOD void
  unpack (const MosaicBytes &from, int y)
  {
    FOR (i, 8) {
      uint32_t pair = __byte_perm (from.words[i / 2], 0, i % 2 ? 0x4341 : 0x4240);
      rows[y % n_rows][i] = has_level ? take_level (pair, arg) : pair;
    }
  }

  /* Of row y + 2. A bias keeps a sum's low half from borrowing from its high half. */
  METHOD Pairs
  demosaic (int y, bool is_bilinear = false) const
  {
    constexpr uint32_t bias = 0x40004000;
    const uint32_t *above2 = rows[y % n_rows], *above = rows[(y + 1) % n_rows],
                   *row = rows[(y + 2) % n_rows];
    const uint32_t *below = rows[(y + 3) % n_rows], *below2 = rows[(y + 4) % n_rows];
    auto choose = [&] (uint32_t bilinear, uint32_t biased_malvar) {
      return is_bilinear ? bilinear : __viaddmin_s16x2_relu (biased_malvar, minus_bias, 0x3FC03FC0);
    };
    int row_colour = y % 2 * 2;
    Pairs out;

    FOR (x, SPAN / 2) {
      int i = x + 2;
      auto down1 = [&] (int column) { return add_multiple (above[column], 1, below[column]); };
      uint32_t corners = down1 (i - 1) + down1 (i + 1), across1 = row[i - 1] + row[i + 1];
      uint32_t across2 = row[i - 2] + row[i + 2], down2 = above2[i] + below2[i];
      int own_colour = (x + y) % 2 == 1 ? 1 : row_colour;

      out.at[own_colour][x] = 64 * row[i];
      FOR (c, 3)
        out.is_whole[c][x] = c == own_colour;
      if (own_colour == 1) {
        uint32_t common = add_multiple (add_multiple (bias, 40, row[i]), -8, corners);
        auto along = [&] (uint32_t near, uint32_t far, uint32_t crosswise) {
          return choose (
              32 * near,
              add_multiple (add_multiple (add_multiple (common, 32, near), -8, far), 4, crosswise));
        };
        out.at[row_colour][x] = along (across1, across2, down2);
        out.at[2 - row_colour][x] = along (down1 (i), down2, across2);
      } else {
        uint32_t curvature = add_multiple (-(across2 + down2), 4, row[i]),
                 greens = across1 + down1 (i);
        out.at[1][x] =
            choose (16 * greens, add_multiple (add_multiple (bias, 8, curvature), 16, greens));
        out.at[2 - row_colour][x] =
            choose (16 * corners, add_multiple (add_multiple (bias, 12, curvature), 16, corners));
      }
    }
    return out;
  }
};

struct PairMatrix {
  const float (*weights)[4];
  float offsets[3];
  uint32_t carrier;

  METHOD explicit PairMatrix (Pass arg) : weights (arg->strip_matrix)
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
