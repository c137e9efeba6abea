/* The tone and write steps. A writer takes the pixels of `n_lanes` lanes side by side. */
#pragma once

#include "colour.h"
#include "store.cuh"

/* Where the first of those lanes' pixels go, and how many of their columns there are. */
struct Target {
  int image, x, y, n_columns;
};

/* The low 16 bits are the exact product, rounded to nearest with ties to even. */
GG_PIXEL uint32_t
round_product (float value, float gain)
{
  return __float_as_uint (__fmaf_rn (value, gain, 12582912.0f));
}

GG_PIXEL uint32_t
pack_bytes (uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
  return __byte_perm (__byte_perm (a, b, 0x40), __byte_perm (c, d, 0x40), 0x5410);
}

GG_PIXEL float
encode_srgb (float value)
{
  return multiply_add_if_above (GG_SRGB_SLOPE * value, GG_SRGB_SLOPE * GG_SRGB_TOE,
                                find_exp2 (find_log2 (value) * GG_SRGB_EXPONENT), GG_SRGB_GAIN,
                                -GG_SRGB_OFFSET);
}

template <int n_channels, int n_rows, typename Function>
GG_PIXEL void
transform (Pixels<n_channels, n_rows> &pixels, Function function)
{
  FOR (c, n_channels)
    FOR_EACH_PIXEL (y, x, n_rows)
      pixels.at[c][y][x] = function (pixels.at[c][y][x]);
}

template <int n_rows>
GG_PIXEL void
order_channels (const GgWrite &write, Pixels<3, n_rows> &pixels)
{
  if (write.swap_red_blue)
    FOR_EACH_PIXEL (y, x, n_rows) {
      float red = pixels.at[0][y][x];
      pixels.at[0][y][x] = pixels.at[2][y][x];
      pixels.at[2][y][x] = red;
    }
}

GG_PIXEL_RARE GgRgb
look_up (const GgLut *lut, GgRgb colour)
{
  return gg_px_look_up (lut, colour);
}

template <int n_lanes> struct RowWriter {
  const GgArgument &arg;
  Staging &staging;
  Target target;

  /* Of pixels of that size, in the plane that begins at `first_row`. */
  template <int n_rows, int n_words>
  METHOD void
  store (const uint32_t (&words)[n_rows][n_words], int first_row = 0) const
  {
    const GgWrite &write = arg.job.write;
    uint8_t *first = write.data + target.image * write.image_bytes +
                     (size_t) (first_row + target.y) * write.pitch + target.x * n_words;

    store_rows<n_lanes> (words,
                         {first, write.pitch, write.height - target.y, target.n_columns * n_words},
                         arg.is_aligned, staging);
  }

  /* Interleaves `n_samples` of `size` bytes for each pixel; a fourth is alpha. */
  template <int n_samples, int size, int n_channels, int n_rows>
  METHOD void
  store_integers (const Pixels<n_channels, n_rows> &pixels, float gain) const
  {
    uint32_t words[n_rows][n_samples * size];

    FOR (y, n_rows)
      FOR (word, n_samples * size) {
        auto code = [&] (int k) {
          int i = word * 4 / size + k, c = i % n_samples;
          return c == 3 ? 0xFF
                        : round_product (pixels.at[c % n_channels][y][i / n_samples % 4], gain);
        };
        words[y][word] = size == 2 ? __byte_perm (code (0), code (1), 0x5410)
                                   : pack_bytes (code (0), code (1), code (2), code (3));
      }
    store (words);
  }

  template <int n_channels, int n_rows>
  METHOD void
  store_planes (Pixels<n_channels, n_rows> &pixels) const
  {
#pragma unroll 1
    for (int c = 0; c < n_channels; c++) {
      uint32_t halves[n_rows][2], floats[n_rows][4];

      FOR_EACH_PIXEL (y, x, n_rows)
        floats[y][x] = __float_as_uint (pixels.at[0][y][x]);
      if (arg.job.write.store == GG_STORE_F16) {
        FOR (y, n_rows)
          FOR (i, 2)
            halves[y][i] = pack_halves (pixels.at[0][y][2 * i], pixels.at[0][y][2 * i + 1]);
        store (halves, c * arg.job.write.height);
      } else {
        store (floats, c * arg.job.write.height);
      }
      /* Registers cannot be indexed. */
      FOR (next, n_channels - 1)
        FOR_EACH_PIXEL (y, x, n_rows)
          pixels.at[next][y][x] = pixels.at[next + 1][y][x];
    }
  }

  /* RGB from 0 to 255, with the mean chroma of each 2x2 cell. */
  template <int n_rows>
  METHOD void
  store_nv12 (const Pixels<3, n_rows> &pixels) const
  {
    const GgWrite &write = arg.job.write;
    uint32_t lumas[n_rows][1], chromas[n_rows / 2][1];

    FOR (y, n_rows) {
      uint32_t codes[4];
      FOR (x, 4)
        codes[x] = round_product (gg_px_encode_luma (gg_px_luma_709 (
                                      pixels.at[0][y][x], pixels.at[1][y][x], pixels.at[2][y][x])),
                                  1);
      lumas[y][0] = pack_bytes (codes[0], codes[1], codes[2], codes[3]);
    }
    store (lumas);

    FOR (cell_row, n_rows / 2) {
      bool has_lower = target.y + 2 * cell_row + 1 < write.height;
      uint32_t codes[4];

      FOR (cell, 2) {
        bool has_right = 4 * (LANE % n_lanes) + 2 * cell + 1 < target.n_columns;
        float mean[3];

        FOR (c, 3) {
          const float *upper = pixels.at[c][2 * cell_row] + 2 * cell,
                      *lower = pixels.at[c][2 * cell_row + 1] + 2 * cell;
          float left = has_lower ? upper[0] + lower[0] : upper[0],
                right = has_lower ? upper[1] + lower[1] : upper[1];
          mean[c] =
              (has_right ? left + right : left) * ((has_lower ? 0.5f : 1) * (has_right ? 0.5f : 1));
        }
        float luma = gg_px_luma_709 (mean[0], mean[1], mean[2]);
        codes[2 * cell] = round_product (gg_px_encode_u (mean[2], luma), 1);
        codes[2 * cell + 1] = round_product (gg_px_encode_v (mean[0], luma), 1);
      }
      chromas[cell_row][0] = pack_bytes (codes[0], codes[1], codes[2], codes[3]);
    }
    uint8_t *first = write.data + target.image * write.image_bytes +
                     (size_t) (write.height + target.y / 2) * write.pitch + target.x;
    store_rows<n_lanes> (
        chromas,
        {first, write.pitch, (write.height - target.y + 1) >> 1, (target.n_columns + 1) & ~1},
        arg.is_aligned, staging);
  }

  /* `pixels` has the output's channels. */
  template <int n_channels, int n_rows>
  METHOD void
  encode (Pixels<n_channels, n_rows> &pixels, bool has_fill,
          const Pixels<1, n_rows> *coverage) const
  {
    const GgWrite &write = arg.job.write;
    /* Integers are scaled as they are rounded, in one exact step, unless a fill is mixed in. */
    float gain = has_fill ? 1 : write.gain[0];

    if (has_fill || write.store > GG_STORE_U16)
      FOR (c, n_channels)
        FOR_EACH_PIXEL (y, x, n_rows)
          pixels.at[c][y][x] = pixels.at[c][y][x] * write.gain[c] + write.bias[c];
    if (has_fill)
      FOR_EACH_PIXEL (y, x, n_rows) {
        float share = coverage->at[0][y][x], fill = write.fill * (1 - share);
        FOR (c, n_channels)
          pixels.at[c][y][x] = pixels.at[c][y][x] * share + fill;
      }

    if (write.store == GG_STORE_U8 && write.n_channels != 4)
      store_integers<n_channels, 1> (pixels, gain);
    else if (write.store == GG_STORE_U16)
      store_integers<n_channels, 2> (pixels, gain);
    else if (write.store == GG_STORE_F16 || write.store == GG_STORE_F32)
      store_planes (pixels);
    else if constexpr (n_channels == 3) {
      if (write.store == GG_STORE_U8)
        store_integers<4, 1> (pixels, gain);
      else
        store_nv12 (pixels);
    }
  }

  template <int n_channels, int n_rows>
  METHOD void
  apply_tone (Pixels<n_channels, n_rows> &pixels) const
  {
    const GgTone &tone = arg.job.write.tone;

    if (arg.has_window) {
      float low = tone.auto_window ? tone.auto_window->low * arg.unit : tone.low;
      float scale = tone.auto_window ? tone.auto_window->scale * arg.counts_per_unit : tone.scale;
      transform (pixels, [&] (float value) { return __saturatef ((value - low) * scale); });
    } else if (arg.clips_to_highest) {
      transform (pixels, [&] (float value) { return fminf (value, arg.highest); });
    }
    if (tone.gamma == GG_GAMMA_SRGB)
      transform (pixels, [] (float value) { return encode_srgb (value); });
    else if (tone.gamma == GG_GAMMA_POWER)
      transform (pixels,
                 [&] (float value) { return find_exp2 (find_log2 (value) * tone.exponent); });
  }

  /* Any output. With `has_fill`, the `coverage` is the share of each pixel that is picture. */
  template <int n_channels, int n_rows>
  METHOD void
  write (Pixels<n_channels, n_rows> &pixels, bool has_fill = false,
         const Pixels<1, n_rows> *coverage = nullptr) const
  {
    const GgWrite &write = arg.job.write;
    Pixels<1, n_rows> grey;

    apply_tone (pixels);
    if (n_channels == 1 && write.n_channels == 1 && write.lut.entries == nullptr) {
      FOR_EACH_PIXEL (y, x, n_rows)
        grey.at[0][y][x] = pixels.at[0][y][x];
    } else {
      Pixels<3, n_rows> rgb;

      FOR (c, 3)
        FOR_EACH_PIXEL (y, x, n_rows)
          rgb.at[c][y][x] = pixels.at[c % n_channels][y][x];
      if (write.lut.entries != nullptr)
        FOR_EACH_PIXEL (y, x, n_rows) {
          GgRgb found = look_up (&write.lut, {{rgb.at[0][y][x], rgb.at[1][y][x], rgb.at[2][y][x]}});
          FOR (c, 3)
            rgb.at[c][y][x] = found.c[c];
        }
      if (write.n_channels != 1) {
        order_channels (write, rgb);
        encode (rgb, has_fill, coverage);
        return;
      }
      FOR_EACH_PIXEL (y, x, n_rows)
        grey.at[0][y][x] = gg_px_luma (rgb.at[0][y][x], rgb.at[1][y][x], rgb.at[2][y][x]);
    }
    encode (grey, has_fill, coverage);
  }
};

/* The writers that a kernel can have. The two for rgb8 and bgr8 are spared choosing for every row.
 */
struct AnyOutput {
  static constexpr int n_rows = 2;
  static constexpr bool has_matrix = false;

  template <int n_channels>
  static METHOD void
  write (const RowWriter<GG_LANES> &writer, Pixels<n_channels, n_rows> &pixels)
  {
    writer.write (pixels);
  }
};

struct LinearBytes : AnyOutput {
  static constexpr int n_rows = 4;

  static METHOD void
  write (const RowWriter<GG_LANES> &writer, Pixels<3, n_rows> &pixels)
  {
    transform (pixels, [&] (float value) { return fminf (value, writer.arg.highest); });
    order_channels (writer.arg.job.write, pixels);
    writer.store_integers<3, 1> (pixels, writer.arg.job.write.gain[0]);
  }
};

/* Its matrix has the channels' order in it, and gives the code on sRGB's straight toe. Packing
 * clips. */
struct SrgbBytes {
  static constexpr int n_rows = 4;
  static constexpr bool has_matrix = true;

  static METHOD float
  encode (const float *weights, const Pixels<3, n_rows> &pixels, int x, int y)
  {
    constexpr float curve_gain =
        9.2053757f; /* GG_SRGB_GAIN * 255 / (GG_SRGB_SLOPE * 255) ^ GG_SRGB_EXPONENT */
    float code = weights[0] * pixels.at[0][y][x] + weights[1] * pixels.at[1][y][x] +
                 weights[2] * pixels.at[2][y][x];

    return multiply_add_if_above (code, GG_SRGB_TOE * GG_SRGB_SLOPE * 255,
                                  find_exp2 (find_log2 (code) * GG_SRGB_EXPONENT), curve_gain,
                                  -GG_SRGB_OFFSET * 255);
  }

  static METHOD void
  write (const RowWriter<GG_LANES> &writer, Pixels<3, n_rows> &pixels)
  {
    uint32_t words[n_rows][3];

    FOR (y, n_rows)
      FOR (word, 3) {
        auto code = [&] (int k) {
          return encode (writer.arg.job.develop.matrix + (4 * word + k) % 3 * 3, pixels,
                         (4 * word + k) / 3, y);
        };
        words[y][word] = shift_in (shift_in (0, code (3), code (2)), code (1), code (0));
      }
    writer.store (words);
  }
};
