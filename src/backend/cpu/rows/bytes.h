/* Jobs that take bytes to bytes with nothing but a linear demosaic and flips. Sixteen times their
 * sums fit in 16 bits, which gives the results of floats at twice as many to a vector. */
#pragma once

#include "backend/cpu/rows/bits.h"
#include "backend/cpu/rows/mosaic.h"
#include "warp.h"

#define BYTES_WIDTH 2048

/* Malvar's 2, the other pixel of a pair, and the other byte of a word. */
#define BYTES_HALO 4

typedef struct {
  alignas (64) uint8_t rows[5][BYTES_WIDTH + 128];     /* the latest of the mosaic */
  alignas (64) uint16_t pixels[2 * (BYTES_WIDTH + 2)]; /* RGBA, two channels to each */
  alignas (64) uint32_t words[BYTES_WIDTH];
} Bytes;

static int
takes_bytes_to_bytes (const GgJob *job)
{
  const GgGeometry *g = &job->geometry;
  const GgWrite *write = &job->write;
  const GgMethod method = job->develop.method;

  return job->input.encoding.packing == GG_PACKING_STREAM && job->input.encoding.bits == 8 &&
         !job->correction.is_active && !job->develop.has_matrix && job->develop.sharpen <= 0 &&
         g->warp == GG_WARP_NONE && !g->transpose && write->width == g->width &&
         write->height == g->height && !write->tone.is_active && write->store == GG_STORE_U8 &&
         write->gain[0] == 1 &&
         (write->n_channels == 1 ? method == GG_METHOD_MONO
                                 : method == GG_METHOD_BILINEAR || method == GG_METHOD_MALVAR);
}

static const uint8_t *
find_byte_row (const GgInput *in, int y)
{
  return in->data + (size_t) gg_px_mirror (y, in->height) * (in->row_bits / 8);
}

/* With BYTES_HALO more samples at each end. */
STEP void
load_bytes (const GgInput *in, int x, int y, int n, uint8_t *restrict out)
{
  const uint8_t *bytes = find_byte_row (in, y);

  memcpy (out, bytes + x, (size_t) n);
  for (int i = 0; i < BYTES_HALO; i++) {
    out[-1 - i] = bytes[gg_px_mirror (x - 1 - i, in->width)];
    out[n + i] = bytes[gg_px_mirror (x + n + i, in->width)];
  }
}

/* Reading it as half of a word takes every other sample without a shuffle. */
TEMPLATE int16_t
get_byte (const uint8_t *at)
{
  uint16_t word;
  memcpy (&word, at, sizeof word);
  return (int16_t) (word & 0xFF);
}

TEMPLATE int16_t
add_bytes (const uint8_t *a, const uint8_t *b)
{
  return (int16_t) (get_byte (a) + get_byte (b));
}

/* To nearest, with ties to even. */
TEMPLATE int16_t
round_sixteenths (int16_t sum)
{
  int16_t rounded = (int16_t) ((int16_t) (sum + 7 + (sum >> 4 & 1)) >> 4);

  rounded = (int16_t) (rounded > 0 ? rounded : 0);
  return (int16_t) (rounded < 255 ? rounded : 255);
}

/* gg_px_bilinear and gg_px_malvar, times 16, at column `x` of the middle one of five rows. */
TEMPLATE void
demosaic_byte (GgMethod method, const uint8_t *const *rows, int x, int at_green, int is_own_first,
               uint16_t *pixel)
{
  const int is_malvar = method == GG_METHOD_MALVAR;
  const uint8_t *above = rows[1] + x, *at = rows[2] + x, *below = rows[3] + x;
  const int16_t centre = get_byte (at);
  const int16_t across1 = add_bytes (at - 1, at + 1), down1 = add_bytes (above, below);
  const int16_t across2 = add_bytes (at - 2, at + 2), down2 = add_bytes (rows[0] + x, rows[4] + x);
  const int16_t corners =
      (int16_t) (add_bytes (above - 1, below - 1) + add_bytes (above + 1, below + 1));
  const int16_t common = (int16_t) (10 * centre - 2 * corners);
  const int16_t curvature = (int16_t) (4 * centre - across2 - down2);
  const int16_t a = round_sixteenths (
      (int16_t) (at_green ? 8 * across1 + is_malvar * (common - 2 * across2 + down2)
                          : 4 * (across1 + down1) + is_malvar * 2 * curvature));
  const int16_t b =
      round_sixteenths ((int16_t) (at_green ? 8 * down1 + is_malvar * (common - 2 * down2 + across2)
                                            : 4 * corners + is_malvar * 3 * curvature));
  const int own = at_green ? a : centre, green = at_green ? centre : a;

  pixel[0] = (uint16_t) ((is_own_first ? own : b) | green << 8);
  pixel[1] = (uint16_t) ((is_own_first ? b : own) | 0xFF00);
}

/* Each pair is a red or blue site, and a green one. */
TEMPLATE void
demosaic_pairs (GgMethod method, const uint8_t *const *rows, int is_own_first, int n_pairs,
                uint16_t *restrict pixels)
{
  GG_INDEPENDENT
  for (int i = 0; i < n_pairs; i++) {
    demosaic_byte (method, rows, 2 * i, 0, is_own_first, pixels + 4 * i);
    demosaic_byte (method, rows, 2 * i + 1, 1, is_own_first, pixels + 4 * i + 2);
  }
}

STEP void
demosaic_bytes (GgMethod method, const uint8_t *const *rows, int is_own_first, int n_pairs,
                uint16_t *restrict pixels)
{
  const uint8_t *const own[] = {rows[0], rows[1], rows[2], rows[3], rows[4]};

  if (method == GG_METHOD_MALVAR && is_own_first)
    demosaic_pairs (GG_METHOD_MALVAR, own, 1, n_pairs, pixels);
  else if (method == GG_METHOD_MALVAR)
    demosaic_pairs (GG_METHOD_MALVAR, own, 0, n_pairs, pixels);
  else if (is_own_first)
    demosaic_pairs (GG_METHOD_BILINEAR, own, 1, n_pairs, pixels);
  else
    demosaic_pairs (GG_METHOD_BILINEAR, own, 0, n_pairs, pixels);
}

STEP void
store_pixels (const GgJob *job, const uint8_t *pixels, int n, uint32_t *restrict words,
              uint8_t *out)
{
  if (job->geometry.mirror_x) {
    for (int i = 0; i < n; i++)
      memcpy (words + i, pixels + 4 * (n - 1 - i), 4);
    pixels = (const uint8_t *) words;
  }
  if (job->write.n_channels == 3)
    store_triples (pixels, n, out);
  else
    memcpy (out, pixels, 4 * (size_t) n);
}

STEP void
copy_bytes (const uint8_t *from, int is_mirrored, int n, uint8_t *restrict out)
{
  if (is_mirrored)
    for (int i = 0; i < n; i++)
      out[i] = from[n - 1 - i];
  else
    memcpy (out, from, (size_t) n);
}

/* `area` is in the cropped image, and at most BYTES_WIDTH wide if it is a mosaic. */
STEP void
convert_bytes (const GgJob *job, int image, GgRect area, Bytes *bytes)
{
  const GgInput *in = &job->input;
  const GgGeometry *g = &job->geometry;
  const GgWrite *write = &job->write;
  const int column = g->mirror_x ? g->width - area.x - area.width : area.x, n = area.width;
  int x, y;

  gg_px_find_tile (&g->tiles, image, &x, &y);
  x += job->develop.x + area.x;
  y += job->develop.y + area.y;
  for (int row = 0; row < area.height; row++) {
    const int line = g->mirror_y ? g->height - 1 - area.y - row : area.y + row;
    uint8_t *out = write->data + (size_t) image * write->image_bytes +
                   (size_t) line * write->pitch + (size_t) column * (size_t) write->n_channels;
    const Site site = find_site (in, x, y + row);
    const int is_own_first = site.y == (write->swap_red_blue != 0);
    const int skipped = is_green (site, 0);
    const uint8_t *rows[5];

    if (job->develop.method == GG_METHOD_MONO) {
      copy_bytes (find_byte_row (in, y + row) + x, g->mirror_x, n, out);
      continue;
    }
    for (int i = 0; i < 5; i++) {
      uint8_t *samples = bytes->rows[(row + i) % 5] + 64;
      if (row == 0 || i == 4)
        load_bytes (in, x, y + row + i - 2, n, samples);
      rows[i] = samples - skipped;
    }
    demosaic_bytes (job->develop.method, rows, is_own_first, divide_up (skipped + n, 2),
                    bytes->pixels);
    store_pixels (job, (const uint8_t *) (bytes->pixels + 2 * skipped), n, bytes->words, out);
  }
}
