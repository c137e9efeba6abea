/* The writers of strips, which all make bytes. Each has `add (strip, y, row, swaps)` to stage a
 * strip's row `y` as that `row` of the warp's, and then `finish (top)`. Only one whose source has
 * no matrix needs to know that it `swaps` red and blue. */
#pragma once

#include "strip-sources.cuh"
#include "strip-store.cuh"
#include "write.cuh"

template <int pixel_bytes, int rows> struct InterleavedWriter {
  static constexpr int n_rows = rows;
  using Staged = StagedRows<n_rows, pixel_bytes, pixel_bytes == 4 ? 4 : 1>;
  Pass arg;
  Staged &staged;

  METHOD void
  finish (int top) const
  {
    staged.copy_out (arg, arg->job.write.data, top, arg->height);
  }
};

/* For whole numbers, which take half the instructions of floats. */
template <int pixel_bytes, int rows = pixel_bytes == 4 ? GG_STRIP_ROWS : GG_LONG_STRIP_ROWS>
struct PairWriter : InterleavedWriter<pixel_bytes, rows> {
  static constexpr bool has_matrix = false;

  template <typename Strip>
  METHOD void
  add (const Strip &strip, int y, int row, bool swaps) const
  {
    Pairs pairs = strip.find_pairs (y);
    uint32_t words[2 * pixel_bytes];

    /* Rounds to nearest, ties to even, into each half's high byte. */
    FOR (c, 3)
      FOR (x, SPAN / 2) {
        uint32_t &pair = pairs.at[c][x];
        pair = pairs.is_whole[c][x]
                   ? 4 * pair
                   : add_multiple (0x007F007F, 4, pair + ((pair & 0x00400040) >> 6));
      }
    FOR (word, pixel_bytes) {
      uint32_t codes[4];
      FOR (k, 4) {
        int c = (4 * word + k) % pixel_bytes, x = (4 * word + k) / pixel_bytes;
        codes[k] = c == 3 ? ~0u : swaps ? pairs.at[2 - c % 3][x] : pairs.at[c % 3][x];
      }
      uint32_t front = __byte_perm (codes[0], codes[1], 0x7351),
               back = __byte_perm (codes[2], codes[3], 0x7351);
      words[word] = __byte_perm (front, back, 0x5410);
      words[word + pixel_bytes] = __byte_perm (front, back, 0x7632);
    }
    this->staged.put (row, words);
  }
};

/* sRGB's curve as a polynomial in the logarithm. It is the minimax fit among those that round every
 * 8-bit level rightly, is within 0.015 of a count, and goes on rising past white. */
GG_PIXEL float
approximate_srgb_code (float code)
{
  const float coefficients[] = {0.0014838541f, -0.03066067f, 0.40557042f,
                                -1.6990985f,   8.513393f,    -11.281097f};
  float logarithm = find_log2 (code), curve = pin (coefficients[0]);

  FOR (i, 4)
    curve = __fmaf_rn (curve, logarithm, coefficients[1 + i]);
  return multiply_add_if_above (code, GG_SRGB_TOE * GG_TOE_FULL_SCALE, curve, logarithm,
                                coefficients[5]);
}

/* With sRGB, the matrix gives the code on the curve's straight toe, and with a power 1 for
 * white. Three powers a pixel would be
 * more than the special-function unit keeps up with. */
GG_PIXEL float
find_code (Pass arg, int channel, float mixed)
{
  if (arg.has (GG_POWER))
    return 255 * find_exp2 (find_log2 (__saturatef (mixed)) * arg->job.write.tone.exponent);
  return !arg.has (GG_SRGB) ? mixed
         : channel == 0     ? approximate_srgb_code (mixed)
                            : bend_srgb_code (mixed, pin (-GG_SRGB_OFFSET * 255));
}

/* For a source whose mix is in codes already. Packing clips them. */
template <int pixel_bytes, int rows = GG_STRIP_ROWS>
struct CodeWriter : InterleavedWriter<pixel_bytes, rows> {
  static constexpr bool has_matrix = true;

  template <typename Strip>
  METHOD void
  add (const Strip &strip, int y, int row, bool) const
  {
    SpanPixels<Strip::n_channels> pixels;
    uint32_t words[2 * pixel_bytes];

    strip.mix (y, pixels);
    FOR (word, 2 * pixel_bytes) {
      auto code = [&] (int k) {
        int c = (4 * word + k) % pixel_bytes;
        return c == 3
                   ? 255
                   : find_code (this->arg, c, find_value (pixels, c, (4 * word + k) / pixel_bytes));
      };
      words[word] = pack_bytes (code (0), code (1), code (2), code (3));
    }
    this->staged.put (row, words);
  }
};

/* Its mix is from 0 to 1. The sides are even, and the cells lie within spans. */
struct Nv12Writer {
  static constexpr int n_rows = GG_STRIP_ROWS;
  static constexpr bool has_matrix = true;
  struct Staged {
    StagedRows<n_rows, 1, 1> lumas;
    StagedRows<n_rows / 2, 1, 2> chromas;
  };
  Pass arg;
  Staged &staged;
  float sums[3][SPAN / 2]; /* of each cell: luma, blue and red */

  template <typename Strip>
  METHOD void
  add (const Strip &strip, int y, int row, bool)
  {
    SpanPixels<3> pixels;
    float codes[SPAN];
    auto put = [] (auto &plane, int place, const float *codes) {
      uint32_t words[] = {pack_bytes (codes[0], codes[1], codes[2], codes[3]),
                          pack_bytes (codes[4], codes[5], codes[6], codes[7])};
      plane.put (place, words);
    };

    strip.mix (y, pixels);
    FOR (x, SPAN) {
      float rgb[3];
      FOR (c, 3)
        rgb[c] = find_code (arg, c,
                            __saturatef (find_value (pixels, c, x)) *
                                (arg.has (GG_SRGB) ? GG_TOE_FULL_SCALE : 255));
      float parts[] = {gg_px_luma_709 (rgb[0], rgb[1], rgb[2]), rgb[2], rgb[0]};

      codes[x] = gg_px_encode_luma (parts[0], 1);
      FOR (i, 3)
        sums[i][x / 2] = y % 2 + x % 2 == 0 ? parts[i] : sums[i][x / 2] + parts[i];
    }
    put (staged.lumas, row, codes);
    if (y % 2 == 0)
      return;
    FOR (cell, SPAN / 2) {
      codes[2 * cell] = gg_px_encode_u (sums[1][cell], sums[0][cell], 0.25f);
      codes[2 * cell + 1] = gg_px_encode_v (sums[2][cell], sums[0][cell], 0.25f);
    }
    put (staged.chromas, row / 2, codes);
  }

  METHOD void
  finish (int top) const
  {
    const GgWrite &write = arg->job.write;

    staged.lumas.copy_out (arg, write.data, top, arg->height);
    staged.chromas.copy_out (arg, write.data + write.height * write.pitch, top / 2,
                             arg->height / 2);
  }
};
