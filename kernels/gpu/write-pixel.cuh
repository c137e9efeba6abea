/* The tone and write steps for a thread that has one pixel, as those of a small output do. */
#pragma once

#include "tone.cuh"

/* The mean of a 2x2 cell, whose columns are in neighbouring lanes, and its rows that many apart. */
GG_PIXEL GgRgb
average_cell (GgRgb rgb, int row_lanes)
{
  FOR (c, 3) {
    rgb.c[c] += __shfl_xor_sync (~0u, rgb.c[c], 1);
    rgb.c[c] = 0.25f * (rgb.c[c] + __shfl_xor_sync (~0u, rgb.c[c], row_lanes));
  }
  return rgb;
}

/* A cell's upper pixels store its chroma, even the one that is past an odd side. */
GG_PIXEL void
store_nv12 (const GgWrite &write, uint8_t *image, int x, int y, GgRgb rgb, GgRgb cell)
{
  float luma = gg_px_luma_709 (rgb.c[0], rgb.c[1], rgb.c[2]);
  float cell_luma = gg_px_luma_709 (cell.c[0], cell.c[1], cell.c[2]);

  if (x < write.width && y < write.height)
    image[y * write.pitch + x] = (uint8_t) round_product (gg_px_encode_luma (luma, 1), 1);
  if ((x & ~1) < write.width && y < write.height && y % 2 == 0)
    image[(write.height + y / 2) * write.pitch + x] =
        (uint8_t) round_product (x % 2 == 0 ? gg_px_encode_u (cell.c[2], cell_luma, 1)
                                            : gg_px_encode_v (cell.c[0], cell_luma, 1),
                                 1);
}

/* Calls `take (encode)` with the function that makes one of the output's samples of a value. */
template <typename Take>
GG_PIXEL void
encode_samples (Pass arg, Take take)
{
  if (arg.has (GG_HALVES))
    take ([] (float value) { return (uint16_t) pack_halves (value, 0); });
  else if (arg.has (GG_SINGLES))
    take ([] (float value) { return value; });
  else if (arg.has (GG_SHORTS))
    take ([] (float value) { return (uint16_t) round_product (fminf (value, 65535), 1); });
  else
    take ([] (float value) { return (uint8_t) round_product (value, 1); });
}

/* Only nv12 needs the mean of the pixel's `cell`. */
GG_PIXEL void
store_pixel (Pass arg, int x, int y, GgRgb rgb, GgRgb cell)
{
  const GgWrite &write = arg->job.write;
  uint8_t *image = write.data + blockIdx.z * write.image_bytes,
          *place = image + y * write.pitch + x * arg->pixel_bytes;
  size_t step = arg.has (GG_HALVES | GG_SINGLES) ? (size_t) write.width * write.height : 1;

  if (arg.has (GG_NV12)) {
    store_nv12 (write, image, x, y, rgb, cell);
  } else if (x < write.width && y < write.height) {
    encode_samples (arg, [&] (auto encode) {
      FOR (c, 3)
        if (c == 0 || !arg.has (GG_GREY))
          ((decltype (encode (0)) *) place)[c * step] = encode (rgb.c[c]);
    });
    if (arg.has (GG_ALPHA))
      place[3] = 255;
  }
}

/* In the output's units. */
GG_PIXEL float
mix_with_fill (const GgWrite &write, int channel, float value, float coverage)
{
  return (value * write.gain[channel] + write.bias[channel]) * coverage +
         write.fill * (1 - coverage);
}

/* From a linear colour to the output's channels and units. */
template <int n_channels>
GG_PIXEL GgRgb
finish_pixel (Pass arg, float *colour, float coverage)
{
  const GgWrite &write = arg->job.write;

  apply_tone (arg, [&] (auto function) {
    FOR (c, n_channels)
      colour[c] = function (colour[c]);
  });

  GgRgb rgb = {{colour[0], colour[1 % n_channels], colour[2 % n_channels]}};
  if (arg.has (GG_LUT))
    rgb = look_up (&write, rgb);
  if (arg.has (GG_GREY))
    rgb.c[0] = gg_px_luma (rgb.c[0], rgb.c[1], rgb.c[2]);
  FOR (c, 3)
    rgb.c[c] = mix_with_fill (write, c, rgb.c[c], coverage);
  return rgb;
}
