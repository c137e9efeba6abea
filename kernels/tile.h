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

/* The input area of a tile, halo included. */
typedef struct {
  int x, y, n_rows, stride;
} GgArea;

/* Where a quad is read from. One at or past an edge is read from a place inside, and replaced
 * afterwards. */
GG_PIXEL void
gg_px_place_quad (const GgInput *in, GgArea area, int is_inside, int quad, int *x, int *y)
{
  int row = (int) ((unsigned) quad / (unsigned) (area.stride / 4));

  *x = area.x + 4 * quad - row * area.stride;
  *y = area.y + row;
  if (!is_inside) {
    *x = gg_px_min (gg_px_max (*x, 0), in->width - 4);
    *y = gg_px_min (gg_px_max (*y, 0), in->height - 1);
  }
}

/* A CPU widens whole rows of bytes faster than it picks words apart. */
GG_PIXEL void
gg_px_widen_bytes (const GgInput *in, GgArea area, float *tile)
{
  for (int row = 0; row < area.n_rows; row++) {
    const uint8_t *bytes = in->data + (size_t) (area.y + row) * (in->row_bits >> 3) + area.x;
    GG_UNROLL_SPAN
    for (int i = 0; i < area.stride; i++)
      tile[area.stride * row + i] = bytes[i];
  }
}

/* There is no branch between the loads, so that they overlap. */
GG_PIXEL void
gg_px_fetch_quads (const GgInput *in, GgQuads quads, GgArea area, int is_inside, float *tile)
{
  int n_quads = area.n_rows * area.stride / 4, n_turns = (n_quads + GG_THREADS - 1) / GG_THREADS;

  if (GG_THREADS == 1 && quads == GG_QUADS_BYTES && is_inside) {
    gg_px_widen_bytes (in, area, tile);
    return;
  }
  GG_UNROLL_SPAN
  for (int turn = 0; turn < n_turns; turn++) {
    int quad = turn * GG_THREADS + GG_THREAD, is_last_turn = turn == n_turns - 1, x, y;
    float values[4];

    gg_px_place_quad (in, area, is_inside, is_last_turn ? gg_px_min (quad, n_quads - 1) : quad, &x,
                      &y);
    gg_px_read_quad (in, quads, x, y, values);
    if (!is_last_turn || quad < n_quads)
      gg_px_store_quad (tile + 4 * quad, values);
  }
}

/* Each thread corrects the quads that it fetched. */
GG_PIXEL void
gg_px_correct_quads (const GgJob *job, GgArea area, float *tile)
{
  for (int quad = GG_THREAD; quad < area.n_rows * area.stride / 4; quad += GG_THREADS) {
    float values[4];
    int x, y;

    gg_px_place_quad (&job->input, area, 0, quad, &x, &y);
    gg_px_load_quad (values, tile + 4 * quad);
    gg_px_correct_quad (job, values, x, y);
    gg_px_store_quad (tile + 4 * quad, values);
  }
}

GG_PIXEL float
gg_px_read_mirrored (const GgJob *job, int x, int y, int plane)
{
  return gg_px_read_corrected (job, gg_px_mirror (x, job->input.width),
                               gg_px_mirror (y, job->input.height), plane);
}

/* Reads columns `left` to `right` of rows `top` to `bottom`, ends excluded, sample by sample. */
GG_PIXEL_RARE void
gg_px_read_patch (const GgJob *job, GgArea area, int left, int right, int top, int bottom,
                  float *tile)
{
  for (int i = GG_THREAD; i < (right - left) * (bottom - top); i += GG_THREADS) {
    int column = left + i % (right - left), row = top + i / (right - left);
    tile[row * area.stride + column] = gg_px_read_mirrored (job, area.x + column, area.y + row, 0);
  }
}

/* Replaces the quads at and past the input's edges, as far as the halo reaches. */
GG_PIXEL void
gg_px_read_edges (const GgJob *job, GgArea area, int halo, float *tile)
{
  int width = job->input.width - area.x, height = job->input.height - area.y;
  int n_columns = gg_px_min (gg_px_max (width + halo, 0), area.stride);
  int n_rows = gg_px_min (height + halo, area.n_rows);
  int left = gg_px_min ((gg_px_max (-area.x, 0) + 3) & ~3, n_columns), top = gg_px_max (-area.y, 0);
  int right = gg_px_min (gg_px_max (width & ~3, left), n_columns),
      bottom = gg_px_min (height, n_rows);

  GG_SYNC_TEAM ();
  gg_px_read_patch (job, area, 0, left, 0, n_rows, tile);
  gg_px_read_patch (job, area, right, n_columns, 0, n_rows, tile);
  gg_px_read_patch (job, area, left, right, 0, top, tile);
  gg_px_read_patch (job, area, left, right, bottom, n_rows, tile);
}

/* For the formats that cannot be read in quads. */
GG_PIXEL void
gg_px_read_samples (const GgJob *job, GgArea area, int halo, int plane, float *tile)
{
  for (int i = GG_THREAD; i < area.n_rows * area.stride; i += GG_THREADS) {
    int x = area.x + i % area.stride, y = area.y + i / area.stride;
    int is_needed = x < job->input.width + halo && y < job->input.height + halo;
    tile[i] = is_needed ? gg_px_read_mirrored (job, x, y, plane) : 0;
  }
}

/* Loads the `rows` rows from input pixel (x, y) on, and their halo, which must be even. The whole
 * team must call it. */
GG_PIXEL void
gg_px_load_tile (const GgJob *job, int x, int y, int rows, int halo, int plane, float *tile)
{
  const GgInput *in = &job->input;
  GgArea area = {x - halo, y - halo, rows + 2 * halo, GG_TILE_STRIDE (halo)};
  GgQuads quads = gg_px_choose_quads (in);
  int is_inside = area.x >= 0 && area.y >= 0 && area.x + area.stride <= in->width &&
                  area.y + area.n_rows <= in->height;

  if (quads == GG_QUADS_NONE) {
    gg_px_read_samples (job, area, halo, plane, tile);
    return;
  }
  if (quads == GG_QUADS_BYTES && is_inside)
    gg_px_fetch_quads (in, GG_QUADS_BYTES, area, 1, tile);
  else if (quads != GG_QUADS_DECODED)
    gg_px_fetch_quads (in, GG_QUADS_STREAM, area, 0, tile);
  else
    gg_px_fetch_quads (in, GG_QUADS_DECODED, area, 0, tile);
  if (job->correction.is_active)
    gg_px_correct_quads (job, area, tile);
  if (!is_inside)
    gg_px_read_edges (job, area, halo, tile);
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
