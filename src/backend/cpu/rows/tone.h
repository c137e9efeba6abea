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

/* Vector code finds the entries and their weights. Only fetching them is done pixel by pixel. */
STEP void
apply_cube (const GgLut *lut, int n, Row *restrict row)
{
  const GgLut own = *lut;
  int indices[4][BLOCK_WIDTH];
  float weights[4][BLOCK_WIDTH];

  for (int i = 0; i < n; i++) {
    GgLutPlace at =
        gg_px_find_lut_place (&own, (GgRgb){{row->c[0][i], row->c[1][i], row->c[2][i]}});
    GgTetrahedron corners = gg_px_find_tetrahedron (at, own.size);
    GG_UNROLL
    for (int k = 0; k < 4; k++) {
      indices[k][i] = corners.index[k];
      weights[k][i] = corners.weight[k];
    }
  }
  for (int i = 0; i < n; i++) {
    Pixel sum = {0}, entry;
    GG_UNROLL
    for (int k = 0; k < 4; k++) {
      memcpy (&entry, own.entries + 4 * (size_t) indices[k][i], sizeof entry);
      sum += weights[k][i] * entry;
    }
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      row->c[c][i] = sum[c];
  }
}

STEP void
apply_curves (const GgLut *lut, int n, Row *restrict row)
{
  GgLut own = *lut;

  own.is_3d = 0;
  for (int i = 0; i < n; i++) {
    GgRgb colour = gg_px_look_up (&own, (GgRgb){{row->c[0][i], row->c[1][i], row->c[2][i]}});
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      row->c[c][i] = colour.c[c];
  }
}

static void
apply_lut (const GgLut *lut, int n_channels, int n, Row *row)
{
  for (int c = n_channels; c < 3; c++)
    copy_floats (row->c[c], row->c[0], n);
  if (lut->is_3d)
    apply_cube (lut, n, row);
  else
    apply_curves (lut, n, row);
}
