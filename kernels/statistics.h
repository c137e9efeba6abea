/* A frame's totals, and the automatic balance and window that follow from them. */
#pragma once

#include "correct.h"

#include <float.h>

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

/* Only float input has no limit below. Floats between passes keep the range of their counts. */
GG_PIXEL int
gg_px_has_counts (const GgInput *in)
{
  return in->lowest == 0;
}

/* Statistics treat a polarization sensor as mono. */
GG_PIXEL int
gg_px_meters_mosaic (const GgInput *in)
{
  return in->is_mosaic && !in->is_polarized;
}

/* Of a site of the 2x2 cell. */
GG_PIXEL int
gg_px_find_metered_channel (const GgInput *in, int site, int plane)
{
  return gg_px_meters_mosaic (in) ? gg_px_channel (in, site % 2, site / 2, 0) : plane;
}

GG_PIXEL float
gg_px_count_bins_per_count (const GgInput *in)
{
  return !gg_px_has_counts (in) ? GG_HISTOGRAM_BINS : GG_HISTOGRAM_BINS / (in->full_scale + 1);
}

/* Widens the window to a channel's samples after `gain`, but for `n_left_out` at each end. */
GG_PIXEL void
gg_px_widen_window (const GgInput *in, const uint32_t *histogram, const GgTotals *totals,
                    uint32_t n_left_out, float gain, GgAutoWindow *window)
{
  float width = 1 / gg_px_count_bins_per_count (in);
  float step = !gg_px_has_counts (in) ? 0 : 1;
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
  float least_width = !gg_px_has_counts (in) ? 1e-9f : 1;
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
      gg_px_merge_totals (&channels[gg_px_find_metered_channel (in, site, plane)],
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
