/* The correct step: black level, dark frame, flat field, defects and white balance. */
#pragma once

#include "unpack.h"

/* 0 for red and mono, 1 for green, 2 for blue. */
GG_PIXEL int
gg_px_channel (const GgInput *in, int x, int y, int plane)
{
  int shift = in->is_polarized;
  return in->is_mosaic ? ((x >> shift ^ in->red_x) & 1) + ((y >> shift ^ in->red_y) & 1) : plane;
}

/* How far apart the samples of one colour and polarizer are. */
GG_PIXEL int
gg_px_find_period (const GgInput *in)
{
  return 1 << (in->is_mosaic + in->is_polarized);
}

GG_PIXEL float
gg_px_balance (const GgCorrection *correction, int channel)
{
  return correction->auto_balance ? correction->auto_balance[channel]
                                  : correction->balance[channel];
}

GG_PIXEL GgMapEntry
gg_px_find_entry (const GgJob *job, int x, int y, int plane)
{
  const GgCorrection *correction = &job->correction;
  size_t pixel = (size_t) y * (size_t) correction->map_pitch + (size_t) x;
  GgMapEntry neutral = {0, 1};

  return correction->maps ? correction->maps[pixel * (size_t) job->input.n_planes + plane]
                          : neutral;
}

GG_PIXEL int
gg_px_is_defect (GgMapEntry entry)
{
  return (int) (gg_px_float_to_bits (entry.gain) >> 31);
}

/* All that comes before mending and the balance. */
GG_PIXEL float
gg_px_level (const GgJob *job, float value, GgMapEntry entry)
{
  return gg_px_clip ((value - job->correction.black - entry.dark) * fabsf (entry.gain) +
                         job->correction.pedestal,
                     job->input.lowest, job->input.highest);
}

/* A defect becomes the mean of the sound ones among the eight nearest samples at the same site.
 * This says whether the one that is `number` is sound, and then gives its `level`. */
GG_PIXEL int
gg_px_read_neighbour (const GgJob *job, int x, int y, int plane, int number, float *level)
{
  const GgInput *in = &job->input;
  int place = number + (number >= 4);

  x += (place % 3 - 1) * gg_px_find_period (in);
  y += (place / 3 - 1) * gg_px_find_period (in);
  if (x < 0 || y < 0 || x >= in->width || y >= in->height)
    return 0;
  GgMapEntry entry = gg_px_find_entry (job, x, y, plane);
  *level = gg_px_level (job, gg_px_read (in, x, y, plane), entry);
  return !gg_px_is_defect (entry);
}

/* The last of the step. `is_saturated` is for a sound sample that arrived at full scale. */
GG_PIXEL float
gg_px_apply_balance (const GgJob *job, float level, float gain, int is_saturated)
{
  return is_saturated && job->correction.keeps_saturated
             ? job->input.full_scale
             : gg_px_clip (level * gain, job->input.lowest, job->input.highest);
}
