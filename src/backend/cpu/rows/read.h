/* From a payload's bytes to rows of samples. */
#pragma once

#include "backend/cpu/rows/bits.h"
#include "unpack.h"

/* Cells of two samples make a row twice as long as a block's. */
#define MAX_READ (2 * STRIDE)

/* Whole-number samples from bit `at` on, `step` bits apart. They end before bit `end`. */
STEP void
read_integers (const GgInput *in, uint64_t at, uint64_t end, int step, int n, float *restrict out)
{
  const uint8_t *bytes = in->data + (at >> 3);
  const int depth = in->encoding.depth, mask = (1 << depth) - 1;
  uint32_t fields[MAX_READ];

  if (step == 8) {
    for (int i = 0; i < n; i++)
      out[i] = bytes[i];
    return;
  }
  if (step == 16 && depth > 8 && !in->byteswap) {
    for (int i = 0; i < n; i++) {
      uint16_t word;
      memcpy (&word, bytes + 2 * i, sizeof word);
      out[i] = (float) (word & mask);
    }
    return;
  }

  gather_fields (in->data, (end + 7) >> 3, at, step, n, fields);
  if (in->encoding.packing == GG_PACKING_LEGACY) {
    const GgInput legacy = {.encoding = {.packing = GG_PACKING_LEGACY, .depth = depth}};
    for (int i = 0; i < n; i++)
      out[i] = gg_px_to_float (gg_px_decode (&legacy, fields[i], (uint32_t) at + 12 * i));
  } else if (in->byteswap) {
    for (int i = 0; i < n; i++)
      out[i] = gg_px_to_float (((fields[i] & 0xFF) << 8 | (fields[i] >> 8 & 0xFF)) & mask);
  } else {
    for (int i = 0; i < n; i++)
      out[i] = gg_px_to_float (fields[i] & mask);
  }
}

STEP void
read_floats (const GgInput *in, const uint8_t *bytes, int n, float *restrict out)
{
  const float lowest = in->lowest, highest = in->highest;

  for (int i = 0; i < n; i++) {
    float value;
    memcpy (&value, bytes + 4 * i, sizeof value);
    out[i] = isnan (value) ? 0 : gg_px_clip (value, lowest, highest);
  }
}

/* Y, U and V for each pixel of `n` whole groups. */
TEMPLATE void
spread_groups (const GgEncoding *encoding, int group, const uint8_t *bytes, int n,
               float (*restrict yuv)[MAX_READ])
{
  const int step = 8 * (group + 2);
  uint32_t fields[MAX_READ];

  for (int place = 0; place < group + 2; place++) {
    gather_fields (bytes, (size_t) n * (group + 2), 8 * encoding->places[place], step, n, fields);
    if (place < 2) {
      for (int i = 0; i < n; i++)
        for (int k = 0; k < group; k++)
          yuv[1 + place][group * i + k] = gg_px_to_float (fields[i] & 0xFF) - 128;
    } else if (group != 2) {
      for (int i = 0; i < n; i++)
        yuv[0][group * i + place - 2] = gg_px_to_float (fields[i] & 0xFF);
    }
  }
  /* In 4:2:2, every other byte is luma. */
  if (group == 2) {
    const int shift = 8 * encoding->places[2];
    for (int i = 0; i < 2 * n; i++) {
      uint16_t pair;
      memcpy (&pair, bytes + 2 * i, sizeof pair);
      yuv[0][i] = (float) (pair >> shift & 0xFF);
    }
  }
}

STEP void
read_yuv (const GgInput *in, int x, int y, int n, float *restrict out, int plane_step)
{
  const GgEncoding *encoding = &in->encoding;
  const int group = encoding->group;
  /* Groups run on across rows, unless the rows are padded. */
  int runs_on = in->row_bits == (uint64_t) in->width * (uint64_t) encoding->bits;
  const uint8_t *run = in->data + (runs_on ? 0 : (uint64_t) y * in->row_bits >> 3);
  size_t pixel = (size_t) x + (runs_on ? (size_t) y * (size_t) in->width : 0);
  size_t n_whole = (size_t) in->width * (size_t) (runs_on ? in->height : 1) / group * group;
  int n_plain = pixel + n <= n_whole ? n : pixel < n_whole ? (int) (n_whole - pixel) : 0;
  int skipped = (int) (pixel % group),
      n_groups = n_plain ? divide_up (skipped + n_plain, group) : 0;
  const uint8_t *bytes = run + pixel / group * (group + 2);
  float yuv[3][MAX_READ];

  if (group == 1)
    spread_groups (encoding, 1, bytes, n_groups, yuv);
  else if (group == 2)
    spread_groups (encoding, 2, bytes, n_groups, yuv);
  else
    spread_groups (encoding, 4, bytes, n_groups, yuv);

  for (int plane = 0; plane < 3; plane++, out += plane_step) {
    const float *w = in->yuv_to_rgb[plane];
    for (int i = 0; i < n_plain; i++)
      out[i] = clip_positive (w[0] * yuv[0][skipped + i] + w[1] * yuv[1][skipped + i] +
                                  w[2] * yuv[2][skipped + i] + w[3],
                              0, 255);
    for (int i = n_plain; i < n; i++)
      out[i] = gg_px_read (in, x + i, y, plane);
  }
}

/* `n` pixels inside the input, with their planes `plane_step` floats apart. */
STEP void
read_row (const GgInput *in, int x, int y, int n, float *out, int plane_step)
{
  const GgEncoding *encoding = &in->encoding;
  const uint64_t bits = (uint64_t) encoding->bits, start = (uint64_t) y * in->row_bits;
  const uint64_t at = start + (uint64_t) x * bits, end = start + (uint64_t) in->width * bits;

  if (encoding->packing == GG_PACKING_YUV) {
    read_yuv (in, x, y, n, out, plane_step);
    return;
  }
  for (int plane = 0; plane < in->n_planes; plane++, out += plane_step)
    if (encoding->packing == GG_PACKING_FLOAT) {
      read_floats (in, in->data + ((at + (uint64_t) plane * in->height * in->row_bits) >> 3), n,
                   out);
    } else if (encoding->packing == GG_PACKING_PLANAR) {
      uint64_t first = gg_find_colour_sample (encoding, in->row_bits, in->height, x, y, plane);
      read_integers (in, first, first + (uint64_t) n * bits / 3, encoding->bits / 3, n, out);
    } else {
      read_integers (in, at + encoding->places[plane], end, encoding->bits, n, out);
    }
}
