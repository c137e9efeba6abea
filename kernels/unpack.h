/* The read step: from a payload's bytes to samples. */
#pragma once

#include "job.h"
#include "pixel.h"

/* Takes a field of the bit stream that starts at bit `at` to its sample. */
GG_PIXEL uint32_t
gg_px_decode (const GgInput *in, uint32_t field, uint32_t at)
{
  int depth = in->encoding.depth;

  if (in->encoding.packing == GG_PACKING_LEGACY) {
    /* The first pixel of a pair starts on a byte, with its high bits; the second ends on one. */
    uint32_t high = (at & 4 ? field >> 4 : field) & 0xFF, low = at & 4 ? field : field >> 8;
    return high << (depth - 8) | (low & ((1u << (depth - 8)) - 1));
  }
  if (in->byteswap)
    field = (field & 0xFF) << 8 | (field >> 8 & 0xFF);
  return field & ((1u << depth) - 1);
}

GG_PIXEL uint32_t
gg_px_read_field (const GgInput *in, uint64_t at, int bits)
{
  const uint8_t *bytes = in->data + (at >> 3);
  int skipped = (int) (at & 7);
  uint32_t field = bytes[0];

  if (skipped + bits > 8)
    field |= (uint32_t) bytes[1] << 8;
  if (skipped + bits > 16)
    field |= (uint32_t) bytes[2] << 16;
  return gg_px_decode (in, field >> skipped, (uint32_t) at);
}

/* Infinities and NaN would spread through every sum they touch. */
GG_PIXEL float
gg_px_clean_float (const GgInput *in, float value)
{
  return isnan (value) ? 0 : gg_px_clip (value, in->lowest, in->highest);
}

GG_PIXEL float
gg_px_read_float (const GgInput *in, uint64_t at)
{
  const uint8_t *bytes = in->data + (at >> 3);
  float value = gg_px_float_from_bits (bytes[0] | (uint32_t) bytes[1] << 8 |
                                       (uint32_t) bytes[2] << 16 | (uint32_t) bytes[3] << 24);
  return gg_px_clean_float (in, value);
}

/* A last group may be cut short; it then borrows the chroma of the one before. */
GG_PIXEL float
gg_px_read_chroma (const uint8_t *run, uint64_t run_bytes, uint64_t at, uint64_t group_bytes)
{
  if (at < run_bytes)
    return gg_px_to_float (run[at]);
  return at >= group_bytes ? gg_px_to_float (run[at - group_bytes]) : 128.0f;
}

GG_PIXEL float
gg_px_read_yuv (const GgInput *in, int x, int y, int plane)
{
  const GgEncoding *encoding = &in->encoding;
  uint64_t bits = (uint64_t) encoding->bits;
  /* Groups run on across rows, unless the rows are padded. */
  int runs_on = in->row_bits == (uint64_t) in->width * bits;
  const uint8_t *run = in->data + (runs_on ? 0 : (uint64_t) y * in->row_bits >> 3);
  uint64_t run_bytes = ((uint64_t) in->width * (runs_on ? in->height : 1) * bits + 7) >> 3;
  uint32_t pixel = (uint32_t) x + (runs_on ? (uint32_t) y * (uint32_t) in->width : 0);
  uint64_t group_bytes = encoding->group * bits >> 3;
  uint64_t start = (pixel >> (encoding->group >> 1)) * group_bytes;

  float luma = gg_px_to_float (run[start + encoding->places[2 + (pixel & (encoding->group - 1))]]);
  float u = gg_px_read_chroma (run, run_bytes, start + encoding->places[0], group_bytes);
  float v = gg_px_read_chroma (run, run_bytes, start + encoding->places[1], group_bytes);
  const float *weights = in->yuv_to_rgb[plane];
  return gg_px_clip (
      weights[0] * luma + weights[1] * (u - 128) + weights[2] * (v - 128) + weights[3], 0, 255);
}

/* One sample of any format. */
GG_PIXEL_RARE float
gg_px_read (const GgInput *in, int x, int y, int plane)
{
  const GgEncoding *encoding = &in->encoding;
  uint64_t at = (uint64_t) y * in->row_bits + (uint64_t) x * (uint64_t) encoding->bits;

  switch (encoding->packing) {
  case GG_PACKING_FLOAT:
    return gg_px_read_float (in, at + (uint64_t) plane * (uint64_t) in->height * in->row_bits);
  case GG_PACKING_YUV:
    return gg_px_read_yuv (in, x, y, plane);
  case GG_PACKING_RGB:
  case GG_PACKING_PLANAR:
    return gg_px_to_float (gg_px_read_field (
        in, gg_find_colour_sample (encoding, in->row_bits, in->height, x, y, plane),
        in->byteswap ? 16 : encoding->depth));
  default:
    return gg_px_to_float (gg_px_read_field (in, at, encoding->bits));
  }
}
