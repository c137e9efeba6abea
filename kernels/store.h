/* Packing spans into the output's rows. */
#pragma once

#include "job.h"
#include "team.h"

/* Where a warp lines up a row of a tile, so that it leaves in wide contiguous stores whatever the
 * size of a pixel. The widest pixel, rgb16, has six bytes. */
typedef union {
  GG_ALIGNED uint8_t bytes[GG_TILE_WIDTH * 6];
  uint16_t halves[GG_TILE_WIDTH * 3];
  uint32_t words[GG_TILE_WIDTH * 6 / 4];
} GgStaging;

/* A span's values as they will be stored, in their low bits. */
typedef struct {
  uint32_t c[4][GG_SPAN];
} GgCodes;

/* Interleaves `n` channels of `size` bytes into the lane's part of the staging. */
GG_PIXEL void
gg_px_line_up (GgStaging *staging, const GgCodes *codes, int n, int size)
{
#ifdef __CUDACC__
#define GG_CODE(i) codes->c[(i) % n][(i) / n]
  GG_UNROLL
  for (int word = 0; word < n * size; word++) {
    int i = word * 4 / size;
    staging->words[GG_LANE * n * size + word] =
        size == 4   ? GG_CODE (i)
        : size == 2 ? __byte_perm (GG_CODE (i), GG_CODE (i + 1), 0x5410)
                    : __byte_perm (__byte_perm (GG_CODE (i), GG_CODE (i + 1), 0x40),
                                   __byte_perm (GG_CODE (i + 2), GG_CODE (i + 3), 0x40), 0x5410);
  }
#undef GG_CODE
#else
  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i++) {
    GG_UNROLL
    for (int c = 0; c < n; c++) {
      if (size == 4)
        staging->words[i * n + c] = codes->c[c][i];
      else if (size == 2)
        staging->halves[i * n + c] = (uint16_t) codes->c[c][i];
      else
        staging->bytes[i * n + c] = (uint8_t) codes->c[c][i];
    }
  }
#endif
}

#ifdef __CUDACC__
GG_PIXEL_RARE void
gg_px_store_unaligned (const GgStaging *staging, uint8_t *place, int n_bytes)
{
  if ((((uintptr_t) place | n_bytes) & 3) == 0)
    for (int i = GG_LANE; i < n_bytes / 4; i += GG_LANES)
      ((uint32_t *) place)[i] = staging->words[i];
  else
    for (int i = GG_LANE; i < n_bytes; i += GG_LANES)
      place[i] = staging->bytes[i];
}
#endif

/* Stores the first `n_pixels` of a tile's row at `row`, from pixel `x` on. */
GG_PIXEL void
gg_px_store (GgStaging *staging, const GgCodes *codes, int n, int size, uint8_t *row, int x,
             int n_pixels)
{
  uint8_t *place = row + x * n * size;
  int n_bytes = n_pixels * n * size;

  gg_px_line_up (staging, codes, n, size);
#ifdef __CUDACC__
  __syncwarp ();
  if ((((uintptr_t) place | n_bytes) & 15) == 0) {
    GG_UNROLL
    for (int turn = 0; turn < (n * size + 3) / 4; turn++) {
      int i = turn * GG_LANES + GG_LANE;
      if (16 * i < n_bytes)
        ((uint4 *) place)[i] = ((const uint4 *) staging->bytes)[i];
    }
  } else {
    gg_px_store_unaligned (staging, place, n_bytes);
  }
  __syncwarp ();
#else
  memcpy (place, staging->bytes, (size_t) n_bytes);
#endif
}

GG_PIXEL int
gg_px_count_pixels (const GgWrite *write, int x)
{
  return gg_px_min (GG_TILE_WIDTH, write->width - x);
}

GG_PIXEL void
gg_px_store_integers (const GgWrite *write, GgStaging *staging, const GgSpan *span, float gain,
                      int x, int y)
{
  uint8_t *row = write->data + (size_t) y * write->pitch;
  int n_pixels = gg_px_count_pixels (write, x), is_bytes = write->store == GG_STORE_U8;
  GgCodes codes;

  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i++)
    codes.c[0][i] = gg_px_round (span->c[0][i], gain);
  if (write->n_channels == 1) {
    if (is_bytes)
      gg_px_store (staging, &codes, 1, 1, row, x, n_pixels);
    else
      gg_px_store (staging, &codes, 1, 2, row, x, n_pixels);
    return;
  }

  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i++) {
    codes.c[1][i] = gg_px_round (span->c[1][i], gain);
    codes.c[2][i] = gg_px_round (span->c[2][i], gain);
    codes.c[3][i] = 0xFF;
  }
  if (write->n_channels == 4)
    gg_px_store (staging, &codes, 4, 1, row, x, n_pixels);
  else if (is_bytes)
    gg_px_store (staging, &codes, 3, 1, row, x, n_pixels);
  else
    gg_px_store (staging, &codes, 3, 2, row, x, n_pixels);
}

GG_PIXEL void
gg_px_store_planes (const GgWrite *write, GgStaging *staging, const GgSpan *span, int x, int y)
{
  int n_pixels = gg_px_count_pixels (write, x);

  GG_UNROLL_STEPS
  for (int c = 0; c < 3; c++) {
    if (c >= write->n_channels)
      break;
    uint8_t *row = write->data + ((size_t) c * (size_t) write->height + (size_t) y) * write->pitch;
    GgCodes codes;

    if (write->store == GG_STORE_F16) {
      GG_UNROLL_SPAN
      for (int i = 0; i < GG_SPAN; i++)
        codes.c[0][i] = gg_px_to_half (span->c[c][i]);
      gg_px_store (staging, &codes, 1, 2, row, x, n_pixels);
    } else {
      GG_UNROLL_SPAN
      for (int i = 0; i < GG_SPAN; i++)
        codes.c[0][i] = gg_px_float_to_bits (span->c[c][i]);
      gg_px_store (staging, &codes, 1, 4, row, x, n_pixels);
    }
  }
}

GG_PIXEL float
gg_px_luma_709 (float r, float g, float b)
{
  return 0.2126f * r + 0.7152f * g + 0.0722f * b;
}

/* Two rows of RGB from 0 to 255 as limited-range BT.709, with the mean chroma of each 2x2 cell. */
GG_PIXEL void
gg_px_store_nv12 (const GgWrite *write, GgStaging *staging, const GgSpan *rows, int x, int y)
{
  int n_pixels = gg_px_count_pixels (write, x), has_lower = y + 1 < write->height;
  GgCodes codes;

  GG_UNROLL_STEPS
  for (int row = 0; row < 2; row++) {
    const GgSpan *s = &rows[row];
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++)
      codes.c[0][i] =
          gg_px_round (16 + 219.0f / 255 * gg_px_luma_709 (s->c[0][i], s->c[1][i], s->c[2][i]), 1);
    if (row == 0 || has_lower)
      gg_px_store (staging, &codes, 1, 1, write->data + (size_t) (y + row) * write->pitch, x,
                   n_pixels);
  }

  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i += 2) {
    int has_right = GG_LANE * GG_SPAN + i + 1 < n_pixels;
    float mean[3];
    GG_UNROLL
    for (int c = 0; c < 3; c++) {
      float upper = rows[0].c[c][i] + (has_right ? rows[0].c[c][i + 1] : rows[0].c[c][i]);
      float lower = rows[1].c[c][i] + (has_right ? rows[1].c[c][i + 1] : rows[1].c[c][i]);
      mean[c] = 0.25f * (upper + (has_lower ? lower : upper));
    }
    float luma = gg_px_luma_709 (mean[0], mean[1], mean[2]);
    codes.c[0][i] = gg_px_round (128 + 224 / (255 * 1.8556f) * (mean[2] - luma), 1);
    codes.c[0][i + 1] = gg_px_round (128 + 224 / (255 * 1.5748f) * (mean[0] - luma), 1);
  }
  gg_px_store (staging, &codes, 1, 1, write->data + (size_t) (write->height + y / 2) * write->pitch,
               x, (n_pixels + 1) & ~1);
}
