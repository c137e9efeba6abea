/* The resize step, along one axis. */
#pragma once

#include "pixel.h"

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
