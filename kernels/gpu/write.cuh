/* The write step, for the pixels of `n_lanes` lanes side by side. */
#pragma once

#include "store.cuh"
#include "tone.cuh"

template <int n_channels, int n_rows, typename Function>
GG_PIXEL void
transform (Pixels<n_channels, n_rows> &pixels, Function function)
{
  FOR (c, n_channels)
    FOR_EACH_PIXEL (y, x, n_rows)
      pixels.at[c][y][x] = function (pixels.at[c][y][x]);
}

/* Rounds and clips four codes. */
GG_PIXEL uint32_t
pack_bytes (float a, float b, float c, float d)
{
  return shift_in (shift_in (0, d, c), b, a);
}

template <int n_lanes> struct RowWriter {
  Pass arg;
  Staging *staging; /* a single lane needs none */
  Destination to;
  int y;

  /* For `n_columns` from pixel (x, y) of an image on. */
  METHOD
  RowWriter (Pass arg, Staging *staging, int image, int x, int y, int n_columns)
      : arg (arg), staging (staging), y (y)
  {
    const GgWrite &write = arg->job.write;
    uint32_t pitch = (uint32_t) write.pitch;

    to = {write.data + image * write.image_bytes + (size_t) y * pitch + x * arg->pixel_bytes, pitch,
          write.height - y, min (n_columns, 4 * n_lanes) * arg->pixel_bytes};
  }

  METHOD void
  end_at_row (int end)
  {
    to.n_rows = min (to.n_rows, end - y);
  }

  METHOD void
  advance (int n_rows)
  {
    to.first += n_rows * to.pitch;
    to.n_rows -= n_rows;
    y += n_rows;
  }

  template <int n_rows, int n_words>
  METHOD void
  store (const uint32_t (&words)[n_rows][n_words], Destination where) const
  {
    store_rows<n_lanes> (arg, words, where, staging);
  }

  /* Interleaves `n_samples` codes for each pixel; a fourth is alpha. */
  template <int n_samples, int n_channels, int n_rows>
  METHOD void
  store_bytes (const Pixels<n_channels, n_rows> &codes) const
  {
    uint32_t words[n_rows][n_samples];

    FOR (row, n_rows)
      FOR (word, n_samples) {
        auto code = [&] (int k) {
          int i = 4 * word + k, c = i % n_samples;
          return c == 3 ? 255 : codes.at[c % n_channels][row][i / n_samples];
        };
        words[row][word] = pack_bytes (code (0), code (1), code (2), code (3));
      }
    store (words, to);
  }

  template <int n_channels, int n_rows>
  METHOD void
  store_shorts (const Pixels<n_channels, n_rows> &pixels, float gain, float highest) const
  {
    uint32_t words[n_rows][2 * n_channels];

    FOR (row, n_rows)
      FOR (word, 2 * n_channels) {
        auto code = [&] (int i) {
          float value = pixels.at[i % n_channels][row][i / n_channels];
          /* Only a demosaic overshoots. */
          return round_product (n_channels == 3 ? fminf (value, highest) : value, gain);
        };
        words[row][word] = __byte_perm (code (2 * word), code (2 * word + 1), 0x5410);
      }
    store (words, to);
  }

  template <int n_channels, int n_rows>
  METHOD void
  store_planes (const Pixels<n_channels, n_rows> &pixels) const
  {
    auto find_plane = [&] (int c) {
      return Destination{to.first + (size_t) (c * arg->job.write.height) * to.pitch, to.pitch,
                         to.n_rows, to.n_bytes};
    };

    if (arg.has (GG_HALVES)) {
      FOR (c, n_channels) {
        uint32_t words[n_rows][2];
        FOR (row, n_rows)
          FOR (i, 2)
            words[row][i] = pack_halves (pixels.at[c][row][2 * i], pixels.at[c][row][2 * i + 1]);
        store (words, find_plane (c));
      }
    } else {
      FOR (c, n_channels) {
        uint32_t words[n_rows][4];
        FOR_EACH_PIXEL (row, x, n_rows)
          words[row][x] = __float_as_uint (pixels.at[c][row][x]);
        store (words, find_plane (c));
      }
    }
  }

  /* RGB times `gain` is from 0 to 255. Chroma is the mean of each 2x2 cell, or of what an odd side
   * leaves of it. */
  template <int n_rows>
  METHOD void
  store_nv12 (Pixels<3, n_rows> &pixels, float gain) const
  {
    const GgWrite &write = arg->job.write;
    auto &at = pixels.at;
    uint32_t lumas[n_rows][1], chromas[n_rows / 2][1];

    if ((to.n_rows < n_rows && to.n_rows % 2 != 0) || to.n_bytes % 2 != 0)
      FOR (c, 3)
        FOR_EACH_PIXEL (row, x, n_rows) {
          float own = at[c][row][x], above = at[c][row & ~1][x], beside = at[c][row][x & ~1];
          at[c][row][x] = row == to.n_rows                         ? above
                          : 4 * (LANE % n_lanes) + x == to.n_bytes ? beside
                                                                   : own;
        }
    FOR (cell_row, n_rows / 2) {
      float codes[2][4], uv[4];

      FOR (cell, 2) {
        float luma = 0, red = 0, blue = 0;

        FOR (i, 4) {
          int row = 2 * cell_row + i / 2, x = 2 * cell + i % 2;
          float own = gg_px_luma_709 (at[0][row][x], at[1][row][x], at[2][row][x]);

          codes[i / 2][x] = gg_px_encode_luma (own, gain);
          luma = i == 0 ? own : luma + own;
          red = i == 0 ? at[0][row][x] : red + at[0][row][x];
          blue = i == 0 ? at[2][row][x] : blue + at[2][row][x];
        }
        uv[2 * cell] = gg_px_encode_u (blue, luma, gain / 4);
        uv[2 * cell + 1] = gg_px_encode_v (red, luma, gain / 4);
      }
      FOR (i, 2)
        lumas[2 * cell_row + i][0] =
            pack_bytes (codes[i][0], codes[i][1], codes[i][2], codes[i][3]);
      chromas[cell_row][0] = pack_bytes (uv[0], uv[1], uv[2], uv[3]);
    }
    store (lumas, to);
    store (chromas, {to.first + (size_t) (write.height - y / 2) * to.pitch, to.pitch,
                     (to.n_rows + 1) >> 1, (to.n_bytes + 1) & ~1});
  }

  /* `pixels` has the output's channels. */
  template <int n_channels, int n_rows>
  METHOD void
  encode (Pixels<n_channels, n_rows> &pixels, bool has_fill,
          const Pixels<1, n_rows> *coverage) const
  {
    const GgWrite &write = arg->job.write;
    bool is_float = arg.has (GG_HALVES | GG_SINGLES);
    float gain = has_fill ? 1 : write.gain[0];

    if (has_fill || is_float) {
      FOR (c, n_channels)
        FOR_EACH_PIXEL (row, x, n_rows)
          pixels.at[c][row][x] = pixels.at[c][row][x] * write.gain[c] + write.bias[c];
      if (has_fill)
        FOR_EACH_PIXEL (row, x, n_rows) {
          float share = coverage->at[0][row][x], fill = write.fill * (1 - share);
          FOR (c, n_channels)
            pixels.at[c][row][x] = pixels.at[c][row][x] * share + fill;
        }
      if (is_float) {
        store_planes (pixels);
        return;
      }
    }

    if (!arg.has (GG_SHORTS | GG_NV12)) {
      /* Packing rounds too, which is once too often unless the product is exact. */
      if (arg.has (GG_ROUNDED_PRODUCT))
        transform (pixels, [&] (float value) {
          return __uint_as_float (round_product (value, gain)) - 12582912.0f;
        });
      else
        transform (pixels, [&] (float value) { return value * gain; });
      if (n_channels == 1 || !arg.has (GG_ALPHA))
        store_bytes<n_channels> (pixels);
      else if constexpr (n_channels == 3)
        store_bytes<4> (pixels);
    } else if (n_channels == 1 || arg.has (GG_SHORTS)) {
      store_shorts (pixels, gain,
                    arg->highest < 1 && !arg.has (GG_WINDOW) && !has_fill ? arg->highest
                                                                          : INFINITY);
    } else if constexpr (n_channels == 3) {
      store_nv12 (pixels, gain);
    }
  }

  /* Any output. With `has_fill`, the `coverage` is the share of each pixel that is picture. */
  template <int n_channels, int n_rows>
  METHOD void
  write (Pixels<n_channels, n_rows> &pixels, bool has_fill = false,
         const Pixels<1, n_rows> *coverage = nullptr) const
  {
    const GgWrite &write = arg->job.write;
    Pixels<1, n_rows> grey;

    apply_tone (arg, [&] (auto function) { transform (pixels, function); });
    if (n_channels == 1 && arg.has (GG_GREY) && !arg.has (GG_LUT)) {
      FOR_EACH_PIXEL (row, x, n_rows)
        grey.at[0][row][x] = pixels.at[0][row][x];
    } else {
      Pixels<3, n_rows> rgb;

      FOR (c, 3)
        FOR_EACH_PIXEL (row, x, n_rows)
          rgb.at[c][row][x] = pixels.at[c % n_channels][row][x];
      if (arg.has (GG_LUT))
        FOR_EACH_PIXEL (row, x, n_rows) {
          GgRgb found =
              look_up (&write, {{rgb.at[0][row][x], rgb.at[1][row][x], rgb.at[2][row][x]}});
          FOR (c, 3)
            rgb.at[c][row][x] = found.c[c];
        }
      if (!arg.has (GG_GREY)) {
        encode (rgb, has_fill, coverage);
        return;
      }
      FOR_EACH_PIXEL (row, x, n_rows)
        grey.at[0][row][x] = gg_px_luma (rgb.at[0][row][x], rgb.at[1][row][x], rgb.at[2][row][x]);
    }
    encode (grey, has_fill, coverage);
  }
};

/* The writers that a kernel can have. The more rows one takes at once, the less its choosing costs.
 */
template <int rows> struct AnyOutput {
  static constexpr int n_rows = rows;
  static constexpr bool has_matrix = false;

  template <int n_channels>
  static METHOD void
  write (const RowWriter<GG_LANES> &writer, Pixels<n_channels, n_rows> &pixels)
  {
    writer.write (pixels);
  }
};

/* From one channel to one, without a table. */
template <int rows> struct GreyOutput : AnyOutput<rows> {
  static METHOD void
  write (const RowWriter<GG_LANES> &writer, Pixels<1, rows> &pixels)
  {
    apply_tone (writer.arg, [&] (auto function) { transform (pixels, function); });
    writer.encode (pixels, false, (const Pixels<1, rows> *) nullptr);
  }
};

/* 8-bit sRGB. Its matrix gives the code on the curve's straight toe, and packing clips. */
struct SrgbBytes {
  static constexpr int n_rows = 4;
  static constexpr bool has_matrix = true;

  static METHOD void
  write (const RowWriter<GG_LANES> &writer, const Pixels<3, n_rows> &pixels)
  {
    const float *m = writer.arg->job.develop.matrix;
    Pixels<3, n_rows> codes;

    FOR_EACH_PIXEL (y, x, n_rows)
      FOR (c, 3)
        codes.at[c][y][x] =
            bend_srgb_code (m[3 * c] * pixels.at[0][y][x] + m[3 * c + 1] * pixels.at[1][y][x] +
                            m[3 * c + 2] * pixels.at[2][y][x]);
    writer.store_bytes<3> (codes);
  }
};
