/* The sources of strips. Each has `unpack (words, y)`, and then `mix (y, row)` for the row that is
 * `halo` above that: the matrix's sums, not clipped. `develop (y, row)` gives linear pixels
 * instead. Rows count from the strip's first, and are constants. */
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

/* The matrix is there whether the job has one or not. */
GG_PIXEL void
mix_colours (Pass arg, SpanPixels<3> &row)
{
  const float *m = arg->job.develop.matrix;
  float offset = pin (arg->strips.code_offset);

  FOR (x, SPAN) {
    float r = find_value (row, 0, x), g = find_value (row, 1, x), b = find_value (row, 2, x);
    FOR (c, 3)
      find_value (row, c, x) = offset + m[3 * c] * r + m[3 * c + 1] * g + m[3 * c + 2] * b;
  }
}

template <bool has_level = false> struct PairStrip {
  static constexpr int bits = 8, halo = 2, binning = 1, n_channels = 3;
  bool is_bilinear;
  PairWindow<SWEEP_PERIOD, has_level> window;
  PairMatrix matrix;

  METHOD
  PairStrip (Pass arg, SpanPlace) : is_bilinear (arg.has (GG_BILINEAR)), window (arg), matrix (arg)
  {
  }

  METHOD void
  unpack (const MosaicBytes &words, int y)
  {
    window.unpack (words, y);
  }

  METHOD Pairs
  find_pairs (int y) const
  {
    return window.demosaic (y, is_bilinear);
  }

  METHOD void
  mix (int y, SpanPixels<3> &row) const
  {
    Pairs pairs = find_pairs (y);
    FOR (c, 3)
      FOR (x, SPAN)
        find_value (row, c, x) = matrix.apply (pairs, c, x);
  }

  METHOD void
  develop (int y, SpanPixels<3> &row) const
  {
    mix (y, row);
    FOR (c, 3)
      FOR (x, SPAN)
        find_value (row, c, x) = __saturatef (find_value (row, c, x));
  }
};

/* Malvar in floats, for samples that are wider or corrected. Its colours are in the same order. */
template <int sample_bits, bool has_level> struct MosaicStrip {
  static constexpr int bits = sample_bits, halo = 2, binning = 1, n_channels = 3;
  Pass arg;
  bool is_first, is_last;
  RowGains gains[2];
  float rows[SWEEP_PERIOD][SPAN + 4];

  METHOD
  MosaicStrip (Pass arg, SpanPlace place)
      : arg (arg), is_first (place.is_first),
        is_last (place.is_last), gains{{arg, 0, place.top}, {arg, 0, place.top + 1}}
  {
  }

  template <typename Words>
  METHOD void
  unpack (const Words &words, int y)
  {
    float *row = rows[y % SWEEP_PERIOD] + 2;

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
  demosaic (int y, SpanPixels<3> &row, bool is_bilinear = false) const
  {
    FOR (x, SPAN) {
      auto at = [&] (int dx, int dy) { return rows[(y + 2 + dy) % SWEEP_PERIOD][x + 2 + dx]; };
      bool is_green = (x + y) % 2 == 1;
      int row_colour = y % 2 * 2;
      GgMissing missing = is_bilinear ? gg_px_bilinear (find_neighbours (at), is_green)
                                      : gg_px_malvar (find_neighbours (at), is_green);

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

  METHOD void
  mix (int y, SpanPixels<3> &row) const
  {
    demosaic (y, row, arg.has (GG_BILINEAR));
    mix_colours (arg, row);
  }
};

/* For a matrix that only scales, and may swap red and blue. */
struct BalancedStrip : MosaicStrip<8, false> {
  using MosaicStrip::MosaicStrip;

  METHOD void
  mix (int y, SpanPixels<3> &row) const
  {
    const float *m = arg->job.develop.matrix;

    demosaic (y, row);
    FOR (x, SPAN) {
      float first = find_value (row, 0, x), second = find_value (row, 2, x);

      find_value (row, 0, x) = m[0] * first + m[2] * second;
      find_value (row, 1, x) *= m[4];
      find_value (row, 2, x) = m[6] * first + m[8] * second;
    }
  }
};

/* What the strips without neighbours share. */
template <int pixel_bits, int channels> struct PlainStrip {
  static constexpr int bits = pixel_bits, halo = 0, binning = 1, n_channels = channels;
  Pass arg;
  SpanWords<bits> words;

  METHOD
  PlainStrip (Pass arg, SpanPlace) : arg (arg)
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
  MonoStrip (Pass arg, SpanPlace place) : PlainStrip<sample_bits, 1> (arg, place), gains (arg, 0, 0)
  {
  }

  METHOD void
  develop (int, SpanPixels<1> &row) const
  {
    FOR (x, SPAN)
      find_value (row, 0, x) = gains.apply<has_level> (find_sample (this->arg, this->words, x), 0);
  }

  /* Mono has no matrix, but may have a window. */
  METHOD void
  mix (int y, SpanPixels<1> &row) const
  {
    const GgWrite &write = this->arg->job.write;
    bool has_window = this->arg.has (GG_WINDOW);
    float low = has_window ? write.tone.low : 0,
          gain = write.gain[0] * (has_window ? write.tone.scale : 1);

    develop (y, row);
    FOR (x, SPAN)
      find_value (row, 0, x) = (find_value (row, 0, x) - low) * gain;
  }
};

/* Its colours are in the order of the bytes. */
struct RgbStrip : PlainStrip<24, 3> {
  Gains gains;

  METHOD
  RgbStrip (Pass arg, SpanPlace place) : PlainStrip (arg, place), gains (arg)
  {
    if (arg.has (GG_GAINS) && arg->job.input.encoding.places[0] != 0)
      gains.swap_red_and_blue ();
  }

  METHOD void
  develop (int, SpanPixels<3> &row) const
  {
    auto convert = [&] (auto function) {
      FOR (i, 3 * SPAN)
        find_value (row, i % 3, i / 3) = function (find_byte (words.own[i / 4], i % 4), i % 3);
    };

    if (arg.has (GG_GAINS))
      convert ([&] (float carried, int c) { return gains.correct (carried - CARRIER, c); });
    else
      convert ([&] (float carried, int) {
        return __fmaf_rn (carried, arg->unit, -CARRIER * arg->unit);
      });
    apply_matrix (arg, row);
  }
};

/* Two pixels to a group. */
struct YuvStrip : PlainStrip<16, 3> {
  Gains gains;

  METHOD
  YuvStrip (Pass arg, SpanPlace place) : PlainStrip (arg, place), gains (arg)
  {
  }

  METHOD void
  convert (SpanPixels<3> &row) const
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
    if (arg.has (GG_GAINS))
      FOR (c, 3)
        FOR (x, SPAN)
          find_value (row, c, x) = gains.correct (255 * find_value (row, c, x), c);
  }

  METHOD void
  develop (int, SpanPixels<3> &row) const
  {
    convert (row);
    apply_matrix (arg, row);
  }

  METHOD void
  mix (int, SpanPixels<3> &row) const
  {
    convert (row);
    mix_colours (arg, row);
  }
};

/* What the strips share whose pixels are 2x2 cells of bytes. Their rows are unpacked in pairs. */
template <int channels> struct CellStrip {
  static constexpr int bits = 16, halo = 0, binning = 2, n_channels = channels;
  Pass arg;
  SpanWords<bits> rows[2];

  METHOD
  CellStrip (Pass arg, SpanPlace) : arg (arg)
  {
  }

  METHOD void
  unpack (const SpanWords<bits> &next, int y)
  {
    rows[y % 2] = next;
  }
};

struct Bin2Strip : CellStrip<3> {
  using CellStrip::CellStrip;

  METHOD Pairs
  find_pairs (int) const
  {
    Pairs out;

    FOR (x, SPAN / 2) {
      auto find = [&] (int y, int column) {
        const uint32_t *words = rows[y].own + x / 2;
        return take_level (__byte_perm (__byte_perm (words[0], words[2], x % 2 ? 0x7632 : 0x5410),
                                        0, column ? 0x4341 : 0x4240),
                           arg);
      };
      out.at[0][x] = 64 * find (0, 0);
      out.at[1][x] = 32 * (find (0, 1) + find (1, 0));
      out.at[2][x] = 64 * find (1, 1);
      FOR (c, 3)
        out.is_whole[c][x] = c != 1;
    }
    return out;
  }
};
