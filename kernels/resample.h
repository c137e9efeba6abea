/* The geometry pass: warp, crop, flip, rotate and resize in one gather from the developed image,
 * followed by tone and write. */
#pragma once

#include "finish.h"
#include "warp.h"

#define GG_RESAMPLE_PIXELS (GG_RESAMPLE_ROWS * GG_TILE_WIDTH)

/* Three channels and the coverage. */
#define GG_RESAMPLE_FLOATS (4 * GG_RESAMPLE_PIXELS)

/* The pixels along one axis that an output pixel is made of. */
typedef struct {
  int first, last;
  float first_weight, weight, last_weight;
} GgTaps;

/* Shrinking averages the area that output pixel `at` covers; enlarging interpolates linearly. */
GG_PIXEL GgTaps
gg_px_find_taps (int at, int n_in, int n_out)
{
  GgTaps taps = {at, at, 1, 1, 1};
  if (n_in == n_out)
    return taps;

  /* In 1 / n_out of an input pixel. Sides end at 65536, so the last unit still fits. */
  uint32_t in = (uint32_t) n_in, out = (uint32_t) n_out;
  uint32_t start = (uint32_t) at * in, end = start + (in - 1);
  taps.first = (int) (start / out);

  if (n_in > n_out) {
    taps.last = (int) (end / out);
    taps.first_weight = (float) (out - start % out) / (float) in;
    taps.weight = (float) out / (float) in;
    taps.last_weight = (float) (end % out + 1) / (float) in;
    return taps;
  }

  int halves = 2 * (int) (start % out) + n_in - n_out;
  if (halves < 0) {
    taps.first--;
    halves += 2 * n_out;
  }
  if (taps.first < 0 || taps.first == n_in - 1) {
    taps.first = taps.last = gg_px_max (taps.first, 0);
    return taps;
  }
  taps.last = taps.first + 1;
  taps.last_weight = (float) halves / (float) (2 * n_out);
  taps.first_weight = (float) (2 * n_out - halves) / (float) (2 * n_out);
  return taps;
}

GG_PIXEL float
gg_px_tap_weight (const GgTaps *taps, int i)
{
  return i == taps->first ? taps->first_weight : i == taps->last ? taps->last_weight : taps->weight;
}

/* Adds a developed pixel to `sums`, whose fourth value collects the weights. */
GG_PIXEL void
gg_px_add_pixel (const GgJob *job, int n_channels, int x, int y, float weight, float *sums)
{
  size_t width = (size_t) job->develop.width, plane = width * (size_t) job->develop.height;
  const float *pixel = job->geometry.linear + (size_t) y * width + (size_t) x;

  GG_UNROLL
  for (int c = 0; c < n_channels; c++)
    sums[c] += weight * pixel[c * plane];
  sums[3] += weight;
}

/* Adds a bilinear sample at a point in input pixels. What falls outside adds no weight. */
GG_PIXEL void
gg_px_add_point (const GgJob *job, int n_channels, GgPoint point, float weight, float *sums)
{
  int width = job->develop.width, height = job->develop.height;

  if (job->geometry.binning == 2) {
    point.x = 0.5f * point.x - 0.25f;
    point.y = 0.5f * point.y - 0.25f;
  }
  if (!(point.x > -1 && point.y > -1 && point.x < (float) width && point.y < (float) height))
    return;

  float left = floorf (point.x), top = floorf (point.y), dx = point.x - left, dy = point.y - top;
  GG_UNROLL
  for (int i = 0; i < 4; i++) {
    int x = (int) left + i % 2, y = (int) top + i / 2;
    if (x >= 0 && y >= 0 && x < width && y < height)
      gg_px_add_pixel (job, n_channels, x, y,
                       weight * (i % 2 ? dx : 1 - dx) * (i / 2 ? dy : 1 - dy), sums);
  }
}

/* The mean of what output pixel (x, y) shows, and in `pixel[3]` how much of it shows anything. */
GG_PIXEL void
gg_px_gather (const GgJob *job, int n_channels, int x, int y, float *pixel)
{
  const GgGeometry *g = &job->geometry;

  pixel[0] = pixel[1] = pixel[2] = pixel[3] = 0;
  x -= g->content.x;
  y -= g->content.y;
  if (x < 0 || y < 0 || x >= g->content.width || y >= g->content.height)
    return;

  int n_columns = g->transpose ? g->content.height : g->content.width;
  int n_rows = g->transpose ? g->content.width : g->content.height;
  int column = g->transpose ? y : x, row = g->transpose ? x : y;
  GgTaps across =
      gg_px_find_taps (g->mirror_x ? n_columns - 1 - column : column, g->width, n_columns);
  GgTaps down = gg_px_find_taps (g->mirror_y ? n_rows - 1 - row : row, g->height, n_rows);

  for (int j = down.first; j <= down.last; j++) {
    /* Summing by rows keeps large areas precise. */
    float sums[4] = {0, 0, 0, 0};
    if (g->warp == GG_WARP_NONE)
      for (int i = across.first; i <= across.last; i++)
        gg_px_add_pixel (job, n_channels, i, j, gg_px_tap_weight (&across, i), sums);
    else
      for (int i = across.first; i <= across.last; i++)
        gg_px_add_point (job, n_channels, gg_px_warp (g, i, j), gg_px_tap_weight (&across, i),
                         sums);
    GG_UNROLL
    for (int c = 0; c < 4; c++)
      pixel[c] += gg_px_tap_weight (&down, j) * sums[c];
  }

  GG_UNROLL
  for (int c = 0; c < n_channels; c++)
    pixel[c] = pixel[3] > 0 ? pixel[c] / pixel[3] : 0;
  /* Weights that should add up to one must not let a trace of the fill in. */
  if (pixel[3] > 0.99999f || g->warp == GG_WARP_NONE)
    pixel[3] = 1;
}

/* Makes the tile at output pixel (x, y). `n_channels` must be a constant. */
GG_PIXEL void
gg_px_resample_tile (const GgJob *job, int n_channels, int x, int y, float *scratch,
                     GgStaging *staging)
{
  for (int i = GG_THREAD; i < GG_RESAMPLE_PIXELS; i += GG_THREADS) {
    float pixel[4];
    gg_px_gather (job, n_channels, x + i % GG_TILE_WIDTH, y + i / GG_TILE_WIDTH, pixel);
    GG_UNROLL
    for (int c = 0; c < 4; c++)
      scratch[c * GG_RESAMPLE_PIXELS + i] = pixel[c];
  }
  GG_SYNC_TEAM ();

  int n_rows = gg_px_min (GG_RESAMPLE_ROWS, job->write.height - y);
  for (int row = 2 * GG_WARP; row < n_rows; row += 2 * GG_WARPS) {
    GgSpan rows[2];
    float coverage[2 * GG_SPAN];

    GG_UNROLL
    for (int i = 0; i < 2; i++) {
      const float *span = scratch + (row + i) * GG_TILE_WIDTH + GG_LANE * GG_SPAN;
      GG_UNROLL
      for (int c = 0; c < n_channels; c++)
        gg_px_load_span (rows[i].c[c], span + c * GG_RESAMPLE_PIXELS);
      gg_px_load_span (coverage + i * GG_SPAN, span + 3 * GG_RESAMPLE_PIXELS);
    }
    gg_px_finish (&job->write, n_channels, rows, coverage, x, y + row, staging);
  }
}
