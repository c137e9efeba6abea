/* The average step. Sums of whole numbers never drift. */
#pragma once

#include "unpack.h"

/* Samples are numbered plane by plane, and row by row. */
GG_PIXEL void
gg_px_average (const GgJob *job, float value, size_t sample)
{
  const GgInput *in = &job->input;
  const GgAverage *average = &job->average;
  size_t n_samples = (size_t) in->width * (size_t) in->height * (size_t) in->n_planes;
  uint16_t *oldest = average->history + (size_t) average->turn * n_samples + sample;
  int is_full = average->n_earlier == average->n_frames;
  float steps = in->encoding.packing == GG_PACKING_YUV ? 256 : 1;
  uint32_t code = (uint32_t) (value * steps + 0.5f);
  uint32_t sum =
      code + (average->n_earlier > 0 ? average->sums[sample] : 0) - (is_full ? *oldest : 0);

  *oldest = (uint16_t) code;
  average->sums[sample] = sum;
  average->means[sample] = (float) sum / (steps * (float) (average->n_earlier + !is_full));
}
