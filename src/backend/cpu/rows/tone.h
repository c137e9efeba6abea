/* The tone and lut steps. */
#pragma once

#include "backend/cpu/rows/power.h"
#include "backend/cpu/rows/row.h"
#include "colour.h"

STEP void
apply_tone (const GgTone *tone, int n, float *restrict values)
{
  const float low = tone->auto_window ? tone->auto_window->low : tone->low;
  const float scale = tone->auto_window ? tone->auto_window->scale : tone->scale;
  const float exponent = tone->exponent;

  for (int i = 0; i < n; i++)
    values[i] = clip_positive ((values[i] - low) * scale, 0, 1);

  if (tone->gamma == GG_GAMMA_POWER) {
    for (int i = 0; i < n; i++)
      values[i] = power (values[i], exponent);
  } else if (tone->gamma == GG_GAMMA_SRGB) {
    /* In this form white stays 1. */
    for (int i = 0; i < n; i++) {
      float curve = GG_SRGB_GAIN * (power (values[i], GG_SRGB_EXPONENT) - 1) + 1;
      values[i] = values[i] <= GG_SRGB_TOE ? GG_SRGB_SLOPE * values[i] : curve;
    }
  }
}

STEP void
apply_lut (const GgLut *lut, int n_channels, int n, Row *restrict row)
{
  const GgLut own = *lut;

  for (int c = n_channels; c < 3; c++)
    copy_floats (row->c[c], row->c[0], n);
  for (int i = 0; i < n; i++) {
    GgRgb colour = gg_px_look_up (&own, (GgRgb){{row->c[0][i], row->c[1][i], row->c[2][i]}});
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      row->c[c][i] = colour.c[c];
  }
}
