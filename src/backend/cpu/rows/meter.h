/* The statistics of some rows of the metered region. */
#pragma once

#include "backend/cpu/rows/load.h"
#include "statistics.h"

/* Each column's totals over the even or the odd rows of a block, which floats hold well enough. */
typedef struct {
  alignas (64) float sum[BLOCK_WIDTH], focus[BLOCK_WIDTH];
  float minimum[BLOCK_WIDTH], maximum[BLOCK_WIDTH];
  uint32_t saturated[BLOCK_WIDTH];
} Columns;

/* Counting in several histograms by turns lets the counts of a flat image overlap. */
#define N_TURNS 4

typedef struct {
  Plane planes[3];
  Row arrived;
  Columns columns[3];
  uint32_t histograms[3][2][N_TURNS][GG_HISTOGRAM_BINS];
} Meter;

static void
clear_columns (Columns *columns, int n)
{
  for (int i = 0; i < n; i++) {
    columns->sum[i] = columns->focus[i] = 0;
    columns->minimum[i] = FLT_MAX;
    columns->maximum[i] = -FLT_MAX;
    columns->saturated[i] = 0;
  }
}

/* Saturation is a matter of the sample as it arrived, before any correction. */
STEP void
meter_row (const GgInput *in, const float *values, const float *arrived, int n,
           Columns *restrict columns, uint32_t (*restrict histograms)[GG_HISTOGRAM_BINS])
{
  const int step = gg_px_meters_mosaic (in) ? 2 : 1;
  const float bins_per_count = gg_px_count_bins_per_count (in), full_scale = in->full_scale;
  int places[BLOCK_WIDTH];

  for (int i = 0; i < n; i++) {
    float value = values[i], right = values[i + step] - value,
          below = values[i + step * STRIDE] - value;

    columns->sum[i] += value;
    columns->focus[i] += right * right + below * below;
    columns->minimum[i] = gg_px_smaller (value, columns->minimum[i]);
    columns->maximum[i] = gg_px_larger (value, columns->maximum[i]);
    columns->saturated[i] += arrived[i] >= full_scale;
    places[i] = (i & (N_TURNS - 1)) * GG_HISTOGRAM_BINS +
                (int) clip_positive (value * bins_per_count, 0, GG_HISTOGRAM_BINS - 1);
  }
  GG_UNROLL
  for (int i = 0; i < n; i++)
    ((uint32_t *) histograms)[places[i]]++;
}

/* The first column is at input pixel `x`. */
static void
add_up_columns (const Columns *columns, int x, int n, int n_rows, GgTotals *sites)
{
  for (int first = 0; first < 2; first++) {
    GgTotals totals = sites[(x + first) & 1];

    for (int i = first; i < n; i += 2) {
      totals.sum += columns->sum[i];
      totals.focus += columns->focus[i];
      totals.minimum = gg_px_smaller (totals.minimum, columns->minimum[i]);
      totals.maximum = gg_px_larger (totals.maximum, columns->maximum[i]);
      totals.count += (uint32_t) n_rows;
      totals.saturated += columns->saturated[i];
    }
    sites[(x + first) & 1] = totals;
  }
}

static void
meter_block (const GgJob *job, GgRect block, Meter *meter, GgPartialTotals *totals)
{
  const GgInput *in = &job->input;
  const int n = block.width;

  for (int row = 0; row < block.height + 2; row++)
    load_row (job, 0, block.x, block.y + row, n + 2, plane_row (meter->planes, row), PLANE_FLOATS);

  for (int first = 0; first < 2; first++) {
    const int parity = (block.y + first) & 1;

    for (int plane = 0; plane < in->n_planes; plane++)
      clear_columns (&meter->columns[plane], n);
    for (int row = first; row < block.height; row += 2) {
      if (job->correction.is_active)
        read_row (in, block.x, block.y + row, n, (float *) meter->arrived.c, STRIDE);
      for (int plane = 0; plane < in->n_planes; plane++) {
        const float *values = plane_row (&meter->planes[plane], row);
        meter_row (in, values, job->correction.is_active ? meter->arrived.c[plane] : values, n,
                   &meter->columns[plane], meter->histograms[plane][parity]);
      }
    }
    for (int plane = 0; plane < in->n_planes; plane++)
      add_up_columns (&meter->columns[plane], block.x, n, (block.height + 1 - first) / 2,
                      &totals[plane].sites[2 * parity]);
  }
}

/* Other threads add to the same bins. */
static void
add_histograms (const GgJob *job, const Meter *meter)
{
  for (int plane = 0; plane < job->input.n_planes; plane++)
    for (int site = 0; site < 4; site++) {
      const int channel = gg_px_find_metered_channel (&job->input, site, plane);

      for (int bin = 0; bin < GG_HISTOGRAM_BINS; bin++) {
        uint32_t count = 0;
        for (int turn = (site + job->metering.region.x) & 1; turn < N_TURNS; turn += 2)
          count += meter->histograms[plane][site / 2][turn][bin];
        if (count > 0)
          __atomic_fetch_add (&job->statistics->histogram[channel][bin], count, __ATOMIC_RELAXED);
      }
    }
}

/* `totals` has one for each plane. */
static void
meter_rows (const GgJob *job, int top, int bottom, Meter *meter, GgPartialTotals *totals)
{
  const int left = job->metering.region.x, right = left + job->metering.region.width;

  memset (meter->histograms, 0, sizeof meter->histograms);
  for (int plane = 0; plane < job->input.n_planes; plane++)
    for (int site = 0; site < 4; site++)
      totals[plane].sites[site] = gg_px_empty_totals ();
  for (int y = top; y < bottom; y += BLOCK_HEIGHT)
    for (int x = left; x < right; x += BLOCK_WIDTH)
      meter_block (
          job,
          (GgRect){x, y, gg_px_min (right - x, BLOCK_WIDTH), gg_px_min (bottom - y, BLOCK_HEIGHT)},
          meter, totals);
  add_histograms (job, meter);
}
