/* The average step. Sums of whole numbers never drift. */
#pragma once

#include "unpack.h"

GG_PIXEL uint16_t *
gg_px_find_oldest (const GgJob *job, size_t sample)
{
  const GgInput *in = &job->input;
  size_t n_samples = (size_t) in->width * (size_t) in->height * (size_t) in->n_planes;

  return job->average.history + (size_t) job->average.turn * n_samples + sample;
}

/* The sum of the earlier frames that stay. Samples are numbered plane by plane, and row by row. */
GG_PIXEL uint32_t
gg_px_recall_sum (const GgJob *job, size_t sample)
{
  const GgAverage *average = &job->average;

  return (average->n_earlier > 0 ? average->sums[sample] : 0) -
         (average->n_earlier == average->n_frames ? *gg_px_find_oldest (job, sample) : 0);
}

GG_PIXEL void
gg_px_average (const GgJob *job, float value, uint32_t recalled, size_t sample)
{
  const GgAverage *average = &job->average;
  int count = average->n_earlier + (average->n_earlier < average->n_frames);
  float steps = job->input.encoding.packing == GG_PACKING_YUV ? 256 : 1;
  uint32_t code = (uint32_t) (value * steps + 0.5f);

  *gg_px_find_oldest (job, sample) = (uint16_t) code;
  average->sums[sample] = recalled + code;
  average->means[sample] = (float) (recalled + code) / (steps * (float) count);
}
