/* The statistics pass, and the automatic balance and window that follow from it. */
#pragma once

#include "tile.h"

#include <float.h>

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

GG_PIXEL float
gg_px_count_bins_per_count (const GgInput *in)
{
  return in->encoding.packing == GG_PACKING_FLOAT ? GG_HISTOGRAM_BINS
                                                  : GG_HISTOGRAM_BINS / (in->full_scale + 1);
}

/* Adds the samples at one site of a window at input pixel (x, y). */
GG_PIXEL void
gg_px_sum_site (const GgJob *job, const GgWindow *window, int x, int y, int plane, int site,
                GgTotals *totals, uint32_t *histograms)
{
  const GgInput *in = &job->input;
  uint32_t *histogram =
      histograms + GG_HISTOGRAM_BINS * gg_px_channel (in, site % 2, site / 2, plane);
  const GgRect *region = &job->metering.region;
  float bins_per_count = gg_px_count_bins_per_count (in);
  int row = site / 2;
  /* Short sums stay in floats, as many GPUs are slow with doubles. */
  float sum = 0, focus = 0;

  GG_UNROLL_SPAN
  for (int i = site % 2; i < GG_SPAN; i += 2) {
    if (x + i >= region->x + region->width || y + row >= region->y + region->height)
      break;
    if (x + i < region->x || y + row < region->y)
      continue;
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
  const GgRect *region = &job->metering.region;
  /* Tiles start on a cell of the mosaic, so that their sites are the frame's. */
  int left = region->x & ~1, top = region->y & ~1;
  int n_across = (region->x + region->width - left + GG_TILE_WIDTH - 1) / GG_TILE_WIDTH;
  int n_tiles =
      n_across * ((region->y + region->height - top + GG_STATISTICS_ROWS - 1) / GG_STATISTICS_ROWS);

  GG_UNROLL
  for (int site = 0; site < 4; site++)
    part->sites[site] = gg_px_empty_totals ();

  for (int tile = first_tile; tile < n_tiles; tile += tile_step) {
    int x = left + tile % n_across * GG_TILE_WIDTH, y = top + tile / n_across * GG_STATISTICS_ROWS;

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

/* Widens the window to a channel's samples after `gain`, but for `n_left_out` at each end. */
GG_PIXEL void
gg_px_widen_window (const GgInput *in, const uint32_t *histogram, const GgTotals *totals,
                    uint32_t n_left_out, float gain, GgAutoWindow *window)
{
  float width = 1 / gg_px_count_bins_per_count (in);
  float step = in->encoding.packing == GG_PACKING_FLOAT ? 0 : 1;
  int first = 0, last = 0;
  uint32_t below = 0;

  /* No early exit, so that the loads overlap. */
  for (int bin = 0; bin < GG_HISTOGRAM_BINS; bin++) {
    below += histogram[bin];
    first += below <= n_left_out;
    last += below < totals->count - n_left_out;
  }
  /* The outer bins of floats have no end, and the exact extremes may lie well inside a bin. */
  float low = first == 0 ? totals->minimum : fmaxf ((float) first * width, totals->minimum);
  float high = last == GG_HISTOGRAM_BINS - 1
                   ? totals->maximum
                   : fminf ((float) (last + 1) * width - step, totals->maximum);
  if (n_left_out == 0) {
    low = totals->minimum;
    high = totals->maximum;
  }
  window->low = fminf (window->low, fminf (gain * low, in->highest));
  window->high = fmaxf (window->high, fminf (gain * high, in->highest));
}

/* Leaves out a thousandth of the samples at each end, unless no contrast would be left. */
GG_PIXEL void
gg_px_find_window (const GgJob *job, GgStatistics *statistics)
{
  const GgInput *in = &job->input;
  const float *gains = job->metering.has_auto_balance ? statistics->balance : job->metering.balance;
  float least_width = in->encoding.packing == GG_PACKING_FLOAT ? 1e-9f : 1;
  GgAutoWindow window = {0, 0, 0};

  for (int keeps_all = 0; keeps_all < 2 && window.high - window.low < least_width; keeps_all++) {
    window.low = in->highest;
    window.high = -in->highest;
    for (int c = 0; c < 3; c++)
      if (statistics->channels[c].count > 0)
        gg_px_widen_window (in, statistics->histogram[c], &statistics->channels[c],
                            keeps_all ? 0 : statistics->channels[c].count / 1000, gains[c],
                            &window);
  }
  if (window.high - window.low < least_width) {
    window.low = 0;
    window.high = in->full_scale;
  }
  window.scale = 1 / (window.high - window.low);
  statistics->window = window;
}

/* Gathers each plane's totals into channels, and finds the grey-world gains and the window. */
GG_PIXEL void
gg_px_conclude (const GgJob *job, const GgPartialTotals *planes, GgStatistics *statistics)
{
  const GgInput *in = &job->input;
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
  if (job->write.tone.auto_window)
    gg_px_find_window (job, statistics);
}
