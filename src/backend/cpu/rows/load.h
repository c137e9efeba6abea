/* Rows of corrected samples, mirrored beyond the input's edges. */
#pragma once

#include "backend/cpu/rows/read.h"
#include "correct.h"

static float
mend (const GgJob *job, int x, int y, int plane)
{
  const GgInput *in = &job->input;
  float sum = 0, count = 0, level;

  for (int number = 0; number < 8; number++)
    if (gg_px_read_neighbour (job, x, y, plane, number, &level)) {
      sum += level;
      count++;
    }
  level = count > 0 ? sum / count
                    : gg_px_level (job, gg_px_read (in, x, y, plane),
                                   gg_px_find_entry (job, x, y, plane));
  return gg_px_apply_balance (job, level,
                              gg_px_balance (&job->correction, gg_px_channel (in, x, y, plane)), 0);
}

/* A row has two colours at most: one where x & bit is 0, and one where it is not. */
typedef struct {
  int bit;
  float even, odd;
} Balances;

static Balances
find_balances (const GgJob *job, int y, int plane)
{
  const GgInput *in = &job->input;
  int bit = 1 << in->is_polarized;

  return (Balances){bit, gg_px_balance (&job->correction, gg_px_channel (in, 0, y, plane)),
                    gg_px_balance (&job->correction, gg_px_channel (in, bit, y, plane))};
}

/* Entries are `entry_step` apart, which is 0 without any. Returns whether there is a defect. */
TEMPLATE int
correct_samples (const GgJob *job, Balances balances, const GgMapEntry *entries, int entry_step,
                 int x, int n, float *restrict values)
{
  /* The compiler keeps a copy's numbers in registers. */
  const GgJob own = {.input = job->input, .correction = job->correction};
  const float saturation = own.correction.keeps_saturated ? own.input.full_scale : INFINITY;
  int has_defect = 0;

  for (int i = 0; i < n; i++) {
    GgMapEntry entry = {0, 1};
    if (entry_step > 0) {
      entry.dark = entries[i * entry_step].dark;
      entry.gain = entries[i * entry_step].gain;
    }
    has_defect |= gg_px_is_defect (entry);
    float balanced = gg_px_apply_balance (&own, gg_px_level (&own, values[i], entry),
                                          (x + i) & balances.bit ? balances.odd : balances.even, 0);
    values[i] = values[i] >= saturation ? saturation : balanced;
  }
  return has_defect;
}

STEP void
correct_row (const GgJob *job, int x, int y, int plane, int n, float *values)
{
  const GgCorrection *correction = &job->correction;
  const int n_planes = job->input.n_planes;
  Balances balances = find_balances (job, y, plane);

  if (correction->maps == NULL) {
    correct_samples (job, balances, NULL, 0, x, n, values);
    return;
  }

  const GgMapEntry *entries =
      correction->maps + ((size_t) y * (size_t) correction->map_pitch + x) * n_planes + plane;
  if (n_planes == 1 ? correct_samples (job, balances, entries, 1, x, n, values)
                    : correct_samples (job, balances, entries, 3, x, n, values))
    for (int i = 0; i < n; i++)
      if (gg_px_is_defect (entries[i * n_planes]))
        values[i] = mend (job, x + i, y, plane);
}

static void
load_inside (const GgJob *job, int x, int y, int n, float *out, int plane_step)
{
  read_row (&job->input, x, y, n, out, plane_step);
  for (int plane = 0; plane < job->input.n_planes && job->correction.is_active; plane++)
    correct_row (job, x, y, plane, n, out + plane * plane_step);
}

/* Mirrors samples, or with a `shift` of 1 whole cells. */
static int
mirror (int i, int n, int shift)
{
  return gg_px_mirror (i >> shift, gg_px_max (n >> shift, 1)) << shift | (i & shift & (n > 1));
}

/* `n` pixels from anywhere, with their planes `plane_step` floats apart. */
STEP void
load_row (const GgJob *job, int shift, int x, int y, int n, float *out, int plane_step)
{
  const GgInput *in = &job->input;
  int first = gg_px_max (x, 0), end = gg_px_min (x + n, in->width >> shift << shift);

  y = mirror (y, in->height, shift);
  if (first < end)
    load_inside (job, first, y, end - first, out + (first - x), plane_step);
  for (int i = x; i < x + n; i++) {
    if (i == first && first < end) {
      i = end - 1;
      continue;
    }
    int from = mirror (i, in->width, shift);
    if (from < first || from >= end)
      load_inside (job, from, y, 1, out + (i - x), plane_step);
    else
      for (int plane = 0; plane < in->n_planes; plane++)
        out[plane * plane_step + i - x] = out[plane * plane_step + from - x];
  }
}

/* An area of the input and `halo` more each way, into as many planes as the input has. */
static void
load_block (const GgJob *job, int shift, GgRect area, int halo, Plane *planes)
{
  for (int row = -halo; row < area.height + halo; row++)
    load_row (job, shift, area.x - halo, area.y + row, area.width + 2 * halo,
              plane_row (planes, row) - halo, PLANE_FLOATS);
}
