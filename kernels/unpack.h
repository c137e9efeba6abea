/* The read step: from a payload's bytes to samples. */
#pragma once

#include "job.h"
#include "team.h"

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
gg_px_read_float (const GgInput *in, uint64_t at)
{
  const uint8_t *bytes = in->data + (at >> 3);
  float value = gg_px_float_from_bits (bytes[0] | (uint32_t) bytes[1] << 8 |
                                       (uint32_t) bytes[2] << 16 | (uint32_t) bytes[3] << 24);
  return isnan (value) ? 0 : gg_px_clip (value, in->lowest, in->highest);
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
    return gg_px_read_float (in, at);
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

/* The ways of reading four samples at once, from the quickest to the most general. */
typedef enum {
  GG_QUADS_BYTES,
  GG_QUADS_STREAM,
  GG_QUADS_DECODED,
  GG_QUADS_NONE,
} GgQuads;

GG_PIXEL GgQuads
gg_px_choose_quads (const GgInput *in)
{
  if (in->encoding.packing > GG_PACKING_LEGACY || in->width < 4)
    return GG_QUADS_NONE;
  if (in->encoding.packing == GG_PACKING_LEGACY || in->byteswap)
    return GG_QUADS_DECODED;
  return in->encoding.bits == 8 ? GG_QUADS_BYTES : GG_QUADS_STREAM;
}

/* Bits `shift` to `shift` + 31 of the pair of words. */
GG_PIXEL uint32_t
gg_px_funnel (uint32_t low, uint32_t high, uint32_t shift)
{
#ifdef __CUDACC__
  return __funnelshift_rc (low, high, shift);
#else
  return (uint32_t) (((uint64_t) high << 32 | low) >> shift);
#endif
}

GG_PIXEL uint32_t
gg_px_read_word (const GgInput *in, int index)
{
#ifdef __CUDACC__
  return ((const uint32_t *) in->data)[index];
#else
  size_t at = 4 * (size_t) index;
  uint32_t word = 0;
  /* The application's memory may end in the middle of a word. */
  if (at + sizeof word <= in->size)
    memcpy (&word, in->data + at, sizeof word);
  else
    for (size_t i = 0; at + i < in->size; i++)
      word |= (uint32_t) in->data[at + i] << 8 * i;
  return word;
#endif
}

/* Samples x to x + 3 of a row, at any bit position, from aligned words. */
GG_PIXEL void
gg_px_read_quad (const GgInput *in, GgQuads quads, int x, int y, float *values)
{
  uint32_t bits = quads == GG_QUADS_BYTES ? 8 : (uint32_t) in->encoding.bits;
  /* A payload is at most 2 GiB, so byte positions fit 32 bits but bit positions do not. */
  uint64_t at = quads == GG_QUADS_BYTES
                    ? (uint64_t) ((uint32_t) y * (uint32_t) (in->row_bits >> 3) + (uint32_t) x) << 3
                    : (uint64_t) (uint32_t) y * in->row_bits + (uint64_t) ((uint32_t) x * bits);
  int first = (int) (at >> 5), last = (int) ((in->size - 1) >> 2);
  uint32_t shift = (uint32_t) at & 31;
  uint32_t middle = gg_px_read_word (in, gg_px_min (first + 1, last));
  uint32_t front = gg_px_funnel (gg_px_read_word (in, first), middle, shift);

  if (quads == GG_QUADS_BYTES) {
    GG_UNROLL
    for (int i = 0; i < 4; i++)
#ifdef __CUDACC__
      values[i] = __uint_as_float (__byte_perm (front, 0x4B000000u, 0x7440 + i)) - 8388608.0f;
#else
      values[i] = gg_px_to_float (front >> 8 * i & 0xFF);
#endif
    return;
  }

  uint32_t beyond = gg_px_funnel (middle, gg_px_read_word (in, gg_px_min (first + 2, last)), shift);
  uint32_t back = gg_px_funnel (front, beyond, 2 * bits);
  GG_UNROLL
  for (uint32_t i = 0; i < 4; i++) {
    uint32_t field = (i < 2 ? front : back) >> (i & 1) * bits;
    values[i] =
        gg_px_to_float (quads == GG_QUADS_STREAM ? field & ((1u << in->encoding.depth) - 1)
                                                 : gg_px_decode (in, field, shift + i * bits));
  }
}
