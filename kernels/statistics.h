/* The statistics pass, and the automatic white balance that follows from it. */
#pragma once

#include "tile.h"

#include <float.h>

#define GG_STATISTICS_ROWS 32
#define GG_STATISTICS_FLOATS GG_TILE_FLOATS (GG_STATISTICS_ROWS, 2)

GG_PIXEL GgTotals
gg_px_empty_totals (void)
{
  GgTotals totals = {0, 0, FLT_MAX, -FLT_MAX, 0, 0};
  return totals;
}

GG_PIXEL void
gg_px_merge_totals (GgTotals *into, const GgTotals *from)
{
  into->sum += from->sum;
  into->focus += from->focus;
  into->minimum = fminf (into->minimum, from->minimum);
  into->maximum = fmaxf (into->maximum, from->maximum);
  into->count += from->count;
  into->saturated += from->saturated;
}

/* Saturation is a matter of the sample as it arrived, before any correction. */
GG_PIXEL int
gg_px_is_saturated (const GgJob *job, float corrected, int x, int y, int plane)
{
  if (gg_px_has_maps (&job->correction) || job->correction.pedestal != 0)
    return gg_px_read (&job->input, x, y, plane) >= job->input.full_scale;
  return corrected >= job->input.full_scale - job->correction.black;
}

/* Adds the samples at one site of a window at input pixel (x, y). */
GG_PIXEL void
gg_px_sum_site (const GgJob *job, const GgWindow *window, int x, int y, int plane, int site,
                GgTotals *totals, uint32_t *histograms)
{
  const GgInput *in = &job->input;
  uint32_t *histogram =
      histograms + GG_HISTOGRAM_BINS * gg_px_channel (in, site % 2, site / 2, plane);
  float bins_per_count = in->encoding.packing == GG_PACKING_FLOAT
                             ? GG_HISTOGRAM_BINS
                             : GG_HISTOGRAM_BINS / (in->full_scale + 1);
  int row = site / 2;
  /* Short sums stay in floats, as many GPUs are slow with doubles. */
  float sum = 0, focus = 0;

  GG_UNROLL_SPAN
  for (int i = site % 2; i < GG_SPAN; i += 2) {
    if (x + i >= in->width || y + row >= in->height)
      break;
    float value = gg_px_at (window, i, row);
    float right = in->is_mosaic ? gg_px_at (window, i + 2, row) : gg_px_at (window, i + 1, row);
    float below = in->is_mosaic ? gg_px_at (window, i, row + 2) : gg_px_at (window, i, row + 1);

    sum += value;
    focus += (right - value) * (right - value) + (below - value) * (below - value);
    totals->minimum = value < totals->minimum ? value : totals->minimum;
    totals->maximum = value > totals->maximum ? value : totals->maximum;
    totals->count++;
    totals->saturated += (uint32_t) gg_px_is_saturated (job, value, x + i, y + row, plane);
    GG_COUNT (&histogram[(int) gg_px_clip (value * bins_per_count, 0, GG_HISTOGRAM_BINS - 1)]);
  }
  totals->sum += sum;
  totals->focus += focus;
}

/* Adds every `tile_step`th tile of a plane, from `first_tile` on, to the thread's `part` and the
 * team's three `histograms`. */
GG_PIXEL void
gg_px_sum_tiles (const GgJob *job, int plane, int first_tile, int tile_step, float *scratch,
                 GgPartialTotals *part, uint32_t *histograms)
{
  const int stride = GG_TILE_STRIDE (2);
  int n_across = (job->input.width + GG_TILE_WIDTH - 1) / GG_TILE_WIDTH;
  int n_tiles = n_across * ((job->input.height + GG_STATISTICS_ROWS - 1) / GG_STATISTICS_ROWS);

  GG_UNROLL
  for (int site = 0; site < 4; site++)
    part->sites[site] = gg_px_empty_totals ();

  for (int tile = first_tile; tile < n_tiles; tile += tile_step) {
    int x = tile % n_across * GG_TILE_WIDTH, y = tile / n_across * GG_STATISTICS_ROWS;

    gg_px_load_tile (job, x, y, GG_STATISTICS_ROWS, 2, plane, scratch);
    GG_SYNC_TEAM ();
    for (int row = 2 * GG_WARP; row < GG_STATISTICS_ROWS; row += 2 * GG_WARPS) {
      GgWindow window;
      gg_px_open_window (&window, scratch + (row + 2) * stride + 2 + GG_LANE * GG_SPAN, stride);
      GG_UNROLL
      for (int site = 0; site < 4; site++)
        gg_px_sum_site (job, &window, x + GG_LANE * GG_SPAN, y + row, plane, site,
                        &part->sites[site], histograms);
    }
    GG_SYNC_TEAM ();
  }
}

/* Gathers each plane's totals into channels, and finds the grey-world gains. */
GG_PIXEL void
gg_px_conclude (const GgInput *in, const GgPartialTotals *planes, GgStatistics *statistics)
{
  GgTotals *channels = statistics->channels;

  for (int c = 0; c < 3; c++)
    channels[c] = gg_px_empty_totals ();
  for (int plane = 0; plane < in->n_planes; plane++)
    for (int site = 0; site < 4; site++)
      gg_px_merge_totals (&channels[gg_px_channel (in, site % 2, site / 2, plane)],
                          &planes[plane].sites[site]);

  for (int c = 0; c < 3; c++) {
    statistics->balance[c] = 1;
    if (channels[c].sum > 0 && channels[1].sum > 0) {
      double ratio = channels[1].sum / channels[1].count * channels[c].count / channels[c].sum;
      /* A scene of one colour must not be blown up into noise. */
      statistics->balance[c] = gg_px_clip ((float) ratio, 0.125f, 8);
    }
  }
}
