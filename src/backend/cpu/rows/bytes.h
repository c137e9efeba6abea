/* Jobs that take bytes to bytes with nothing but a linear demosaic and flips. Sixteen times their
 * sums fit in 16 bits, which gives the results of floats at twice as many to a vector. */
#pragma once

#include "backend/cpu/rows/bits.h"
#include "backend/cpu/rows/mosaic.h"
#include "warp.h"

#define BYTES_WIDTH 2048

typedef struct {
  alignas (64) int16_t rows[5][BYTES_WIDTH + 2 * MARGIN]; /* the latest of the mosaic */
  alignas (64) uint16_t pixels[2 * BYTES_WIDTH];          /* RGBA, two channels to each */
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

/* With two more samples at each end. */
STEP void
widen_bytes (const GgInput *in, int x, int y, int n, int16_t *restrict out)
{
  const uint8_t *bytes = find_byte_row (in, y);

  for (int i = 0; i < n; i++)
    out[i] = bytes[x + i];
  for (int i = 0; i < 2; i++) {
    out[-1 - i] = bytes[gg_px_mirror (x - 1 - i, in->width)];
    out[n + i] = bytes[gg_px_mirror (x + n + i, in->width)];
  }
}

/* To nearest, with ties to even. */
TEMPLATE int16_t
round_sixteenths (int16_t sum)
{
  int16_t rounded = (int16_t) ((int16_t) (sum + 7 + (sum >> 4 & 1)) >> 4);

  rounded = (int16_t) (rounded > 0 ? rounded : 0);
  return (int16_t) (rounded < 255 ? rounded : 255);
}

/* gg_px_bilinear and gg_px_malvar, times 16. `rows` has the five around the one that is made. */
TEMPLATE void
demosaic_bytes (GgMethod method, int16_t *const *rows, Site site, int is_own_first, int n,
                uint16_t *restrict pixels)
{
  const int16_t *top = rows[0], *above = rows[1], *row = rows[2], *below = rows[3],
                *bottom = rows[4];
  const int is_malvar = method == GG_METHOD_MALVAR;
  uint16_t place = (uint16_t) (site.x + site.y);

  for (int i = 0; i < n; i++, place++) {
    const int16_t centre = row[i], across1 = (int16_t) (row[i - 1] + row[i + 1]);
    const int16_t down1 = (int16_t) (above[i] + below[i]);
    const int16_t across2 = (int16_t) (row[i - 2] + row[i + 2]);
    const int16_t down2 = (int16_t) (top[i] + bottom[i]);
    const int16_t corners = (int16_t) (above[i - 1] + above[i + 1] + below[i - 1] + below[i + 1]);
    const int16_t common = (int16_t) (10 * centre - 2 * corners);
    const int16_t curvature = (int16_t) (4 * centre - across2 - down2);
    const int16_t green_a = (int16_t) (8 * across1 + is_malvar * (common - 2 * across2 + down2));
    const int16_t green_b = (int16_t) (8 * down1 + is_malvar * (common - 2 * down2 + across2));
    const int16_t colour_a = (int16_t) (4 * (across1 + down1) + is_malvar * 2 * curvature);
    const int16_t colour_b = (int16_t) (4 * corners + is_malvar * 3 * curvature);
    const int16_t a = round_sixteenths ((int16_t) (place & 1 ? green_a : colour_a));
    const int16_t b = round_sixteenths ((int16_t) (place & 1 ? green_b : colour_b));
    const int16_t own = (int16_t) (place & 1 ? a : centre);
    const int16_t green = (int16_t) (place & 1 ? centre : a);

    pixels[2 * i] = (uint16_t) ((is_own_first ? own : b) | green << 8);
    pixels[2 * i + 1] = (uint16_t) ((is_own_first ? b : own) | 0xFF00);
  }
}

STEP void
store_pixels (const GgJob *job, Bytes *bytes, int n, uint8_t *out)
{
  const void *pixels = bytes->pixels;

  if (job->geometry.mirror_x) {
    for (int i = 0; i < n; i++)
      memcpy (&bytes->words[i], &bytes->pixels[2 * (n - 1 - i)], 4);
    pixels = bytes->words;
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
    int16_t *rows[5];

    if (job->develop.method == GG_METHOD_MONO) {
      copy_bytes (find_byte_row (in, y + row) + x, g->mirror_x, n, out);
      continue;
    }
    for (int i = 0; i < 5; i++) {
      rows[i] = bytes->rows[(row + i) % 5] + MARGIN;
      if (row == 0 || i == 4)
        widen_bytes (in, x, y + row + i - 2, n, rows[i]);
    }
    if (job->develop.method == GG_METHOD_MALVAR)
      demosaic_bytes (GG_METHOD_MALVAR, rows, site, is_own_first, n, bytes->pixels);
    else
      demosaic_bytes (GG_METHOD_BILINEAR, rows, site, is_own_first, n, bytes->pixels);
    store_pixels (job, bytes, n, out);
  }
}
