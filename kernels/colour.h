/* The arithmetic of the colour, tone and write steps. */
#pragma once

#include "job.h"
#include "pixel.h"

/* sRGB is GG_SRGB_SLOPE * v up to the toe, and then GG_SRGB_GAIN * v ^ GG_SRGB_EXPONENT less an
 * offset. */
#define GG_SRGB_TOE 0.0031308f
#define GG_SRGB_SLOPE 12.92f
#define GG_SRGB_GAIN 1.055f
#define GG_SRGB_EXPONENT (1 / 2.4f)
#define GG_SRGB_OFFSET 0.055f

/* BT.601, in a form that leaves greys exact. */
GG_PIXEL float
gg_px_luma (float r, float g, float b)
{
  return g + 0.299f * (r - g) + 0.114f * (b - g);
}

/* The next four take RGB that `gain` brings to 0 to 255 to limited-range BT.709, not yet rounded.
 */
GG_PIXEL float
gg_px_luma_709 (float r, float g, float b)
{
  return 0.2126f * r + 0.7152f * g + 0.0722f * b;
}

GG_PIXEL float
gg_px_encode_luma (float luma, float gain)
{
  return 16 + 219.0f / 255 * gain * luma;
}

GG_PIXEL float
gg_px_encode_u (float blue, float luma, float gain)
{
  return 128 + 224 / (255 * 1.8556f) * gain * (blue - luma);
}

GG_PIXEL float
gg_px_encode_v (float red, float luma, float gain)
{
  return 128 + 224 / (255 * 1.5748f) * gain * (red - luma);
}

GG_PIXEL void
gg_px_add_entry (const GgLut *lut, int index, float weight, GgRgb *sum)
{
#ifdef __CUDACC__
  float4 loaded = __ldg ((const float4 *) lut->entries + index);
  const float entry[] = {loaded.x, loaded.y, loaded.z};
#else
  const float *entry = lut->entries + 4 * (size_t) index;
#endif
  GG_UNROLL
  for (int c = 0; c < 3; c++)
    sum->c[c] += weight * entry[c];
}

/* Where a colour lies on each axis: past which entry, and by what share of the way to the next. */
typedef struct {
  int below[3];
  float share[3];
} GgLutPlace;

GG_PIXEL GgLutPlace
gg_px_find_lut_place (const GgLut *lut, GgRgb colour)
{
  GgLutPlace at;

  GG_UNROLL
  for (int c = 0; c < 3; c++) {
    float place =
        gg_px_clip (colour.c[c] * lut->scale[c] + lut->offset[c], 0, (float) (lut->size - 1));
    at.below[c] = gg_px_min ((int) place, lut->size - 2);
    at.share[c] = place - gg_px_to_float ((uint32_t) at.below[c]);
  }
  return at;
}

typedef struct {
  int index[4];
  float weight[4];
} GgTetrahedron;

/* Its edges lead along the axes in the order of their shares. */
GG_PIXEL GgTetrahedron
gg_px_find_tetrahedron (GgLutPlace at, int size)
{
  float r = at.share[0], g = at.share[1], b = at.share[2];
  float most = gg_px_larger (gg_px_larger (r, g), b);
  float least = gg_px_smaller (gg_px_smaller (r, g), b);
  float middle = gg_px_larger (gg_px_smaller (r, g), gg_px_smaller (gg_px_larger (r, g), b));
  int first = at.below[0] + size * (at.below[1] + size * at.below[2]);
  int last = first + 1 + size + size * size;
  int first_step = r == most ? 1 : g == most ? size : size * size;
  int last_step = b == least ? size * size : g == least ? size : 1;
  GgTetrahedron corners = {{first, first + first_step, last - last_step, last},
                           {1 - most, most - middle, middle - least, least}};
  return corners;
}

/* Linear in one dimension, and tetrahedral in three. */
GG_PIXEL GgRgb
gg_px_look_up (const GgLut *lut, GgRgb colour)
{
  GgLutPlace at = gg_px_find_lut_place (lut, colour);
  GgRgb out = {{0, 0, 0}};

  if (!lut->is_3d) {
    GG_UNROLL
    for (int c = 0; c < 3; c++) {
      const float *entry = lut->entries + 4 * (size_t) at.below[c] + c;
      out.c[c] = entry[0] + at.share[c] * (entry[4] - entry[0]);
    }
    return out;
  }

  GgTetrahedron corners = gg_px_find_tetrahedron (at, lut->size);
  GG_UNROLL
  for (int i = 0; i < 4; i++)
    gg_px_add_entry (lut, corners.index[i], corners.weight[i], &out);
  return out;
}
