/* The correct step: black level, dark frame, flat field, defects and white balance. */
#pragma once

#include "unpack.h"

/* 0 for red and mono, 1 for green, 2 for blue. */
GG_PIXEL int
gg_px_channel (const GgInput *in, int x, int y, int plane)
{
  return in->is_mosaic ? ((x ^ in->red_x) & 1) + ((y ^ in->red_y) & 1) : plane;
}

GG_PIXEL float
gg_px_balance (const GgJob *job, int x, int y, int plane)
{
  const GgCorrection *correction = &job->correction;
  int channel = gg_px_channel (&job->input, x, y, plane);
  return correction->auto_balance ? correction->auto_balance[channel]
                                  : correction->balance[channel];
}

GG_PIXEL int
gg_px_has_maps (const GgCorrection *correction)
{
  return correction->dark || correction->gain || correction->defects;
}

GG_PIXEL int
gg_px_is_defect (const GgJob *job, int x, int y)
{
  return job->correction.defects[(size_t) y * (size_t) job->correction.map_pitch + (size_t) x];
}

GG_PIXEL float
gg_px_level (const GgJob *job, float value, int x, int y, int plane)
{
  const GgInput *in = &job->input;
  const GgCorrection *correction = &job->correction;
  size_t at =
      ((size_t) y * (size_t) correction->map_pitch + (size_t) x) * (size_t) in->n_planes + plane;

  value -= correction->black;
  if (correction->dark)
    value -= correction->dark[at];
  if (correction->gain)
    value *= correction->gain[at];
  return gg_px_clip (value + correction->pedestal, in->lowest, in->highest);
}

/* The mean of the sound ones among the eight nearest samples at the same site of the mosaic. */
GG_PIXEL_RARE float
gg_px_mend (const GgJob *job, float value, int x, int y, int plane)
{
  const GgInput *in = &job->input;
  int step = in->is_mosaic ? 2 : 1;
  float sum = 0, count = 0;

  for (int ny = y - step; ny <= y + step; ny += step)
    for (int nx = x - step; nx <= x + step; nx += step)
      if (nx >= 0 && ny >= 0 && nx < in->width && ny < in->height &&
          !gg_px_is_defect (job, nx, ny)) {
        sum += gg_px_level (job, gg_px_read (in, nx, ny, plane), nx, ny, plane);
        count++;
      }
  return count > 0 ? sum / count : value;
}

GG_PIXEL float
gg_px_correct (const GgJob *job, float value, int x, int y, int plane)
{
  int is_saturated = job->correction.keeps_saturated && value >= job->input.full_scale;

  value = gg_px_level (job, value, x, y, plane);
  if (job->correction.defects && gg_px_is_defect (job, x, y))
    value = gg_px_mend (job, value, x, y, plane);
  else if (is_saturated)
    return job->input.full_scale;
  return gg_px_clip (value * gg_px_balance (job, x, y, plane), job->input.lowest,
                     job->input.highest);
}

/* The same for samples x to x + 3 of a one-plane input. */
GG_PIXEL void
gg_px_correct_quad (const GgJob *job, float *values, int x, int y)
{
  if (gg_px_has_maps (&job->correction) || job->correction.pedestal != 0) {
    GG_UNROLL
    for (int i = 0; i < 4; i++)
      values[i] = gg_px_correct (job, values[i], x + i, y, 0);
    return;
  }

  const GgInput *in = &job->input;
  float gains[2] = {gg_px_balance (job, x, y, 0), gg_px_balance (job, x + 1, y, 0)};
  float saturation = job->correction.keeps_saturated ? in->full_scale : 2 * in->highest;
  GG_UNROLL
  for (int i = 0; i < 4; i++) {
    float value =
        gg_px_clip ((values[i] - job->correction.black) * gains[i & 1], in->lowest, in->highest);
    values[i] = values[i] >= saturation ? in->highest : value;
  }
}

GG_PIXEL_RARE float
gg_px_read_corrected (const GgJob *job, int x, int y, int plane)
{
  float value = gg_px_read (&job->input, x, y, plane);
  return job->correction.is_active ? gg_px_correct (job, value, x, y, plane) : value;
}
