/* The tone and write steps for a thread that has one pixel, as those of a small output do. */
#pragma once

#include "tone.cuh"

/* A warp has two rows of 16 pixels, and pixels past an odd side repeat the last. */
GG_PIXEL void
store_nv12 (const GgWrite &write, uint8_t *image, int x, int y, GgRgb rgb)
{
  float luma = gg_px_luma_709 (rgb.c[0], rgb.c[1], rgb.c[2]), cell[] = {luma, rgb.c[2], rgb.c[0]};

  FOR (i, 3) {
    cell[i] += __shfl_xor_sync (~0u, cell[i], 1);
    cell[i] += __shfl_xor_sync (~0u, cell[i], 16);
  }
  if (x < write.width && y < write.height)
    image[y * write.pitch + x] = (uint8_t) round_product (gg_px_encode_luma (luma, 1), 1);
  if ((x & ~1) < write.width && y < write.height && y % 2 == 0)
    image[(write.height + y / 2) * write.pitch + x] =
        (uint8_t) round_product (x % 2 == 0 ? gg_px_encode_u (cell[1], cell[0], 0.25f)
                                            : gg_px_encode_v (cell[2], cell[0], 0.25f),
                                 1);
}

GG_PIXEL void
store_pixel (Pass arg, int x, int y, GgRgb rgb)
{
  const GgWrite &write = arg->job.write;
  uint8_t *image = write.data + blockIdx.z * write.image_bytes,
          *place = image + y * write.pitch + x * arg->pixel_bytes;
  auto store = [&] (auto *first, size_t step, auto encode) {
    FOR (c, 3)
      if (c == 0 || !arg.has (GG_GREY))
        first[c * step] = encode (rgb.c[c]);
  };
  size_t plane = (size_t) write.width * write.height;

  if (arg.has (GG_NV12))
    store_nv12 (write, image, x, y, rgb);
  else if (x >= write.width || y >= write.height)
    return;
  else if (arg.has (GG_HALVES))
    store ((uint16_t *) place, plane,
           [] (float value) { return (uint16_t) pack_halves (value, 0); });
  else if (arg.has (GG_SINGLES))
    store ((float *) place, plane, [] (float value) { return value; });
  else if (arg.has (GG_SHORTS))
    store ((uint16_t *) place, 1,
           [] (float value) { return (uint16_t) round_product (fminf (value, 65535), 1); });
  else {
    store (place, 1, [] (float value) { return (uint8_t) round_product (value, 1); });
    if (arg.has (GG_ALPHA))
      place[3] = 255;
  }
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
    rgb.c[c] = (rgb.c[c] * write.gain[c] + write.bias[c]) * coverage + write.fill * (1 - coverage);
  return rgb;
}
