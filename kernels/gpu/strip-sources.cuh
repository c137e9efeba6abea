/* The strips that a sweep can go down. Each has `unpack (words, y)`, and then `develop (y, row)`
 * for the row that is `halo` above that. Both count from the sweep's first row, and are constants.
 */
#pragma once

#include "sources.cuh"
#include "strip.cuh"

/* A sweep is unrolled so far that both the rows' colours and their registers come round again. */
constexpr int SWEEP_PERIOD = 6;

template <int n_channels> using SpanPixels = Pixels<n_channels, SPAN / 4>;

template <int n_channels>
GG_PIXEL float &
find_value (SpanPixels<n_channels> &row, int c, int x)
{
  return row.at[c][x / 4][x % 4];
}

struct PairStrip {
  static constexpr int bits = 8, halo = 2, n_channels = 3;
  PairWindow<SWEEP_PERIOD> window;
  PairMatrix matrix;

  METHOD
  PairStrip (Pass arg, const SpanReader<bits, true> &reader, int) : window (reader), matrix (arg)
  {
  }

  METHOD void
  unpack (const SpanWords<bits> &words, int y)
  {
    window.unpack (words, y);
  }

  METHOD void
  develop (int y, SpanPixels<3> &row) const
  {
    Pairs pairs = window.demosaic (y);
    FOR (c, 3)
      FOR (x, SPAN)
        find_value (row, c, x) = __saturatef (matrix.apply (pairs, c, x));
  }
};

/* Malvar in floats, for samples that are wider or corrected. Its colours are in the same order. */
template <int sample_bits, bool has_level> struct MosaicStrip {
  static constexpr int bits = sample_bits, halo = 2, n_channels = 3;
  Pass arg;
  bool is_first, is_last;
  RowGains gains[2];
  float rows[SWEEP_PERIOD][SPAN + 4];

  METHOD
  MosaicStrip (Pass arg, const SpanReader<bits, true> &reader, int top)
      : arg (arg), is_first (reader.is_first),
        is_last (reader.is_last), gains{{arg, 0, top}, {arg, 0, top + 1}}
  {
  }

  METHOD void
  unpack (SpanWords<bits> words, int y)
  {
    float *row = rows[y % SWEEP_PERIOD] + 2;

    if constexpr (bits == 8) {
      words.left = __byte_perm (words.left, words.own[0], is_first ? 0x5600 : 0x3200);
      words.right = __byte_perm (words.right, words.own[1], is_last ? 0x56 : 0x10);
    }
    FOR (i, SPAN + 4)
      row[i - 2] = gains[y % 2].template apply<has_level> (find_sample (arg, words, i - 2), i);
    if constexpr (bits != 8)
      FOR (i, 2) {
        float before = row[-1 - i], after = row[SPAN + i], first = row[1 + i],
              last = row[SPAN - 2 - i];
        row[-1 - i] = is_first ? first : before;
        row[SPAN + i] = is_last ? last : after;
      }
  }

  METHOD void
  demosaic (int y, SpanPixels<3> &row) const
  {
    FOR (x, SPAN) {
      auto at = [&] (int dx, int dy) { return rows[(y + 2 + dy) % SWEEP_PERIOD][x + 2 + dx]; };
      bool is_green = (x + y) % 2 == 1;
      int row_colour = y % 2 * 2;
      GgMissing missing = gg_px_malvar (find_neighbours (at), is_green);

      find_value (row, is_green ? 1 : row_colour, x) = at (0, 0);
      find_value (row, is_green ? row_colour : 1, x) = __saturatef (missing.a);
      find_value (row, 2 - row_colour, x) = __saturatef (missing.b);
    }
  }

  METHOD void
  develop (int y, SpanPixels<3> &row) const
  {
    demosaic (y, row);
    apply_matrix (arg, row);
  }
};

/* What the strips without neighbours share. */
template <int pixel_bits, int channels> struct PlainStrip {
  static constexpr int bits = pixel_bits, halo = 0, n_channels = channels;
  Pass arg;
  SpanWords<bits> words;

  METHOD
  PlainStrip (Pass arg, const SpanReader<bits, false> &, int) : arg (arg)
  {
  }

  METHOD void
  unpack (const SpanWords<bits> &next, int)
  {
    words = next;
  }

  METHOD float
  find_byte (uint32_t word, int i) const
  {
    return __uint_as_float (__byte_perm (word, CARRIER_BITS, 0x7440 + i));
  }
};

template <int sample_bits, bool has_level> struct MonoStrip : PlainStrip<sample_bits, 1> {
  RowGains gains;

  METHOD
  MonoStrip (Pass arg, const SpanReader<sample_bits, false> &reader, int top)
      : PlainStrip<sample_bits, 1> (arg, reader, top), gains (arg, 0, 0)
  {
  }

  METHOD void
  develop (int, SpanPixels<1> &row) const
  {
    FOR (x, SPAN)
      find_value (row, 0, x) = gains.apply<has_level> (find_sample (this->arg, this->words, x), 0);
  }
};

/* Its colours are in the order of the bytes. */
struct RgbStrip : PlainStrip<24, 3> {
  using PlainStrip::PlainStrip;

  METHOD void
  develop (int, SpanPixels<3> &row) const
  {
    FOR (i, 3 * SPAN)
      find_value (row, i % 3, i / 3) =
          __fmaf_rn (find_byte (words.own[i / 4], i % 4), arg->unit, -CARRIER * arg->unit);
    apply_matrix (arg, row);
  }
};

/* Two pixels to a group. */
struct YuvStrip : PlainStrip<16, 3> {
  using PlainStrip::PlainStrip;

  METHOD void
  develop (int, SpanPixels<3> &row) const
  {
    const uint32_t *picks = arg->reading.byte_picks[0];
    const float (*m)[4] = arg->reading.yuv_to_rgb;

    FOR (pair, SPAN / 2) {
      uint32_t group =
          __byte_perm (words.own[pair], 0, picks[0] | (picks[1] & 7) << 8 | (picks[2] & 7) << 12);
      float u = find_byte (group, 2) - (CARRIER + 128), v = find_byte (group, 3) - (CARRIER + 128);
      float added[] = {m[0][3] + m[0][2] * v, m[0][3] + m[1][1] * u + m[1][2] * v,
                       m[0][3] + m[2][1] * u};

      FOR (i, 2)
        FOR (c, 3)
          find_value (row, c, 2 * pair + i) =
              __saturatef (m[0][0] * (find_byte (group, i) - CARRIER) + added[c]);
    }
    apply_matrix (arg, row);
  }
};
