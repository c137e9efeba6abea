/* The fused pass: read, correct, demosaic, colour, tone and write for one tile. */
#pragma once

#include "demosaic.h"
#include "finish.h"
#include "gradients.h"

#define GG_BEST_FLOATS(rows)                                                                       \
  (GG_TILE_FLOATS (rows, GG_BEST_HALO) + GG_BEST_PLANE_FLOATS (rows, 1) +                          \
   GG_BEST_PLANE_FLOATS (rows, 2) + GG_BEST_PLANE_FLOATS (rows, 4))

/* The floats of scratch that a tile needs. */
#define GG_DEVELOP_FLOATS(method)                                                                  \
  ((method) == GG_METHOD_BEST     ? GG_BEST_FLOATS (GG_DEVELOP_ROWS (method))                      \
   : (method) == GG_METHOD_BIN2   ? 4 * GG_TILE_FLOATS (GG_DEVELOP_ROWS (method), 0)               \
   : (method) == GG_METHOD_COLOUR ? 3 * GG_TILE_FLOATS (GG_DEVELOP_ROWS (method), 0)               \
                                  : GG_TILE_FLOATS (GG_DEVELOP_ROWS (method), 2))

/* The first pixel of a plane of `best` that begins at `plane`. */
GG_PIXEL float *
gg_px_best_origin (float *plane, int halo_rows)
{
  return plane + halo_rows * GG_BEST_STRIDE + GG_BEST_HALO;
}

GG_PIXEL float *
gg_px_best_differences (float *scratch)
{
  return gg_px_best_origin (
      scratch + GG_TILE_FLOATS (GG_DEVELOP_ROWS (GG_METHOD_BEST), GG_BEST_HALO), 1);
}

/* Fills the scratch for the tile at input pixel (x, y). */
GG_PIXEL void
gg_px_prepare_tile (const GgJob *job, GgMethod method, int x, int y, float *scratch)
{
  const int rows = GG_DEVELOP_ROWS (method);

  if (method == GG_METHOD_MONO) {
    gg_px_load_tile (job, x, y, rows, 0, 0, scratch);
  } else if (method == GG_METHOD_COLOUR) {
    for (int plane = 0; plane < 3; plane++) {
      GgArea area = {x, y, rows, GG_TILE_WIDTH};
      gg_px_read_samples (job, area, 0, plane, scratch + plane * GG_TILE_FLOATS (rows, 0));
    }
  } else if (method == GG_METHOD_BIN2) {
    for (int half = 0; half < 2; half++)
      gg_px_load_tile (job, x + half * GG_TILE_WIDTH, y, 2 * rows, 0, 0,
                       scratch + half * GG_TILE_FLOATS (2 * rows, 0));
  } else if (method == GG_METHOD_BEST) {
    float *across = scratch + GG_TILE_FLOATS (rows, GG_BEST_HALO) + GG_BEST_PLANE_FLOATS (rows, 1);
    float *down = across + GG_BEST_PLANE_FLOATS (rows, 2);

    gg_px_load_tile (job, x, y, rows, GG_BEST_HALO, 0, scratch);
    GG_SYNC_TEAM ();
    gg_px_find_differences (&job->input, x, y, rows, gg_px_best_origin (scratch, GG_BEST_HALO),
                            gg_px_best_origin (across, 2), gg_px_best_origin (down, 4),
                            gg_px_best_differences (scratch));
  } else {
    gg_px_load_tile (job, x, y, rows, 2, 0, scratch);
  }
  GG_SYNC_TEAM ();
}

/* The lane's linear pixels on rows `row` and `row` + 1 of the prepared tile. */
GG_PIXEL void
gg_px_develop_rows (const GgJob *job, GgMethod method, int x, int y, int row, float *scratch,
                    GgSpan *rows)
{
  const int plane_floats = GG_TILE_FLOATS (GG_DEVELOP_ROWS (method), 0);
  const int n_spans = method == GG_METHOD_MONO ? 2 : 6;
  int column = GG_LANE * GG_SPAN;

  if (method == GG_METHOD_MONO || method == GG_METHOD_COLOUR) {
    GG_UNROLL
    for (int i = 0; i < n_spans; i++)
      gg_px_load_span (rows[i % 2].c[i / 2],
                       scratch + i / 2 * plane_floats + (row + i % 2) * GG_TILE_WIDTH + column);
  } else if (method == GG_METHOD_BIN2) {
    GG_UNROLL
    for (int i = 0; i < 2; i++)
      gg_px_bin2 (&job->input, scratch + 2 * (row + i) * GG_TILE_WIDTH, 2 * plane_floats, x, y,
                  &rows[i]);
  } else {
    const int halo = method == GG_METHOD_BEST ? GG_BEST_HALO : 2, stride = GG_TILE_STRIDE (halo);
    GgWindow mosaic, differences;

    gg_px_open_window (&mosaic, scratch + (row + halo) * stride + halo + column, stride);
    if (method == GG_METHOD_BEST)
      gg_px_open_window (&differences, gg_px_best_differences (scratch) + row * stride + column,
                         stride);
    gg_px_demosaic (&job->input, method, &mosaic, &differences, x, y, rows);
  }

  if (method != GG_METHOD_MONO && job->develop.has_matrix) {
    gg_px_apply_matrix (job, &rows[0]);
    gg_px_apply_matrix (job, &rows[1]);
  }
}

/* Makes the tile at output pixel (out_x, out_y). `method` must be a constant, `scratch` 16-byte
 * aligned, and `staging` the warp's own. `write` is the job's, or a copy that has constants. */
GG_PIXEL void
gg_px_develop_tile (const GgJob *job, const GgWrite *write, GgMethod method, int out_x, int out_y,
                    float *scratch, GgStaging *staging)
{
  const int binning = method == GG_METHOD_BIN2 ? 2 : 1;
  int x = job->develop.x + binning * out_x, y = job->develop.y + binning * out_y;
  int n_rows = gg_px_min (GG_DEVELOP_ROWS (method), write->height - out_y);

  gg_px_prepare_tile (job, method, x, y, scratch);
  for (int row = 2 * GG_WARP; row < n_rows; row += 2 * GG_WARPS) {
    GgSpan rows[2];
    gg_px_develop_rows (job, method, x, y, row, scratch, rows);
    gg_px_finish (write, method == GG_METHOD_MONO ? 1 : 3, rows, NULL, out_x, out_y + row, staging);
  }
}
