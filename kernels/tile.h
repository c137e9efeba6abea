/* Filling a tile with corrected samples, and looking into it. */
#pragma once

#include "correct.h"

/* A tile's rows have `halo` more samples on each side, and it has `halo` more rows each way. */
#define GG_TILE_STRIDE(halo) (GG_TILE_WIDTH + 2 * (halo))
#define GG_TILE_FLOATS(rows, halo) (GG_TILE_STRIDE (halo) * ((rows) + 2 * (halo)))

GG_PIXEL_RARE int
gg_px_mirror_far (int i, int n)
{
  int period = gg_px_max (2 * (n - 1), 1);
  i = (i < 0 ? -i : i) % period;
  return i < n ? i : period - i;
}

/* Mirrors about the edge sample, which keeps the colours of a mosaic in step. */
GG_PIXEL int
gg_px_mirror (int i, int n)
{
  return (unsigned) i < (unsigned) n ? i : gg_px_mirror_far (i, n);
}

/* The input area of a tile, halo included. Each thread loads and corrects the same quads of it. */
typedef struct {
  int x, y, n_rows, quads_per_row;
} GgArea;

/* A CPU widens whole rows of bytes faster than it picks words apart. */
GG_PIXEL void
gg_px_widen_bytes (const GgInput *in, GgArea area, float *tile)
{
  for (int row = 0; row < area.n_rows; row++) {
    size_t y = (size_t) gg_px_min (gg_px_max (area.y + row, 0), in->height - 1);
    const uint8_t *bytes = in->data + y * (in->row_bits >> 3) + area.x;
    GG_UNROLL_SPAN
    for (int i = 0; i < 4 * area.quads_per_row; i++)
      tile[4 * area.quads_per_row * row + i] = bytes[i];
  }
}

/* Every quad, with no branch between the loads so that they overlap. Quads at or past an edge are
 * read from a place inside, to be replaced afterwards. */
GG_PIXEL void
gg_px_fetch_quads (const GgInput *in, GgQuads quads, GgArea area, float *tile)
{
  int n_quads = area.n_rows * area.quads_per_row;
  int n_turns = (n_quads + GG_THREADS - 1) / GG_THREADS;

#ifndef __CUDACC__
  if (quads == GG_QUADS_BYTES && area.x >= 0 && area.x + 4 * area.quads_per_row <= in->width) {
    gg_px_widen_bytes (in, area, tile);
    return;
  }
#endif
  GG_UNROLL_SPAN
  for (int turn = 0; turn < n_turns; turn++) {
    int quad = gg_px_min (turn * GG_THREADS + GG_THREAD, n_quads - 1);
    int row = (int) ((unsigned) quad / (unsigned) area.quads_per_row);
    int x = area.x + 4 * (quad - row * area.quads_per_row), y = area.y + row;
    float values[4];

    gg_px_read_quad (in, quads, gg_px_min (gg_px_max (x, 0), in->width - 4),
                     gg_px_min (gg_px_max (y, 0), in->height - 1), values);
    if (turn * GG_THREADS + GG_THREAD < n_quads)
      gg_px_store_quad (tile + 4 * quad, values);
  }
}

/* Corrects the quads that were fetched, and reads the others sample by sample. */
GG_PIXEL void
gg_px_complete_quads (const GgJob *job, int were_fetched, GgArea area, int halo, int plane,
                      float *tile)
{
  const GgInput *in = &job->input;

  for (int quad = GG_THREAD; quad < area.n_rows * area.quads_per_row; quad += GG_THREADS) {
    int row = (int) ((unsigned) quad / (unsigned) area.quads_per_row);
    int x = area.x + 4 * (quad - row * area.quads_per_row), y = area.y + row;
    float *place = tile + 4 * quad;

    if (were_fetched && x >= 0 && x + 4 <= in->width && y >= 0 && y < in->height) {
      if (job->correction.is_active) {
        float values[4];
        gg_px_load_quad (values, place);
        gg_px_correct_quad (job, values, x, y);
        gg_px_store_quad (place, values);
      }
      continue;
    }
    int is_needed = x < in->width + halo && y < in->height + halo;
    for (int i = 0; i < 4; i++)
      place[i] = is_needed ? gg_px_read_corrected (job, gg_px_mirror (x + i, in->width),
                                                   gg_px_mirror (y, in->height), plane)
                           : 0;
  }
}

/* Loads the `rows` rows from input pixel (x, y) on, and their halo, which must be even. */
GG_PIXEL void
gg_px_load_tile (const GgJob *job, int x, int y, int rows, int halo, int plane, float *tile)
{
  const GgInput *in = &job->input;
  GgArea area = {x - halo, y - halo, rows + 2 * halo, GG_TILE_STRIDE (halo) / 4};
  GgQuads quads = gg_px_choose_quads (in);

  if (quads == GG_QUADS_BYTES)
    gg_px_fetch_quads (in, GG_QUADS_BYTES, area, tile);
  else if (quads == GG_QUADS_STREAM)
    gg_px_fetch_quads (in, GG_QUADS_STREAM, area, tile);
  else if (quads == GG_QUADS_DECODED)
    gg_px_fetch_quads (in, GG_QUADS_DECODED, area, tile);

  int is_inside = area.x >= 0 && area.y >= 0 && area.x + GG_TILE_STRIDE (halo) <= in->width &&
                  area.y + area.n_rows <= in->height;
  if (quads == GG_QUADS_NONE || !is_inside || job->correction.is_active)
    gg_px_complete_quads (job, quads != GG_QUADS_NONE, area, halo, plane, tile);
}

/* A lane's span on two rows with two samples all round: in registers on the GPU, and in place on
 * the CPU. */
typedef struct {
#ifdef __CUDACC__
  float values[6][GG_SPAN + 4];
#else
  const float *corner;
  int stride;
#endif
} GgWindow;

/* `first` is the span's first sample on the upper row, 2 floats past a 16-byte boundary. */
GG_PIXEL void
gg_px_open_window (GgWindow *window, const float *first, int stride)
{
  const float *corner = first - 2 * stride - 2;
#ifdef __CUDACC__
  GG_UNROLL
  for (int row = 0; row < 6; row++) {
    gg_px_load_quad (window->values[row], corner + row * stride);
    gg_px_load_quad (window->values[row] + 4, corner + row * stride + 4);
  }
#else
  window->corner = corner;
  window->stride = stride;
#endif
}

GG_PIXEL float
gg_px_at (const GgWindow *window, int x, int y)
{
#ifdef __CUDACC__
  return window->values[y + 2][x + 2];
#else
  return window->corner[(y + 2) * window->stride + x + 2];
#endif
}
