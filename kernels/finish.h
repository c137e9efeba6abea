/* The colour, tone and write steps, on a pair of rows. */
#pragma once

#include "store.h"

GG_PIXEL_STEP void
gg_px_apply_matrix (const GgJob *job, GgSpan *span)
{
  const float *m = job->develop.matrix;
  float lowest = job->input.lowest, highest = job->input.highest;

  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i++) {
    float r = span->c[0][i], g = span->c[1][i], b = span->c[2][i];
    span->c[0][i] = gg_px_clip (m[0] * r + m[1] * g + m[2] * b, lowest, highest);
    span->c[1][i] = gg_px_clip (m[3] * r + m[4] * g + m[5] * b, lowest, highest);
    span->c[2][i] = gg_px_clip (m[6] * r + m[7] * g + m[8] * b, lowest, highest);
  }
}

GG_PIXEL void
gg_px_apply_tone (const GgTone *tone, float *values)
{
  float low = tone->low, scale = tone->scale;

  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i++)
    values[i] = gg_px_clip ((values[i] - low) * scale, 0, 1);

  if (tone->gamma == GG_GAMMA_POWER) {
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++)
      values[i] = gg_px_power (values[i], tone->exponent);
  } else if (tone->gamma == GG_GAMMA_SRGB) {
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++) {
      float curve = 1.055f * gg_px_power (values[i], 1 / 2.4f) - 0.055f;
      values[i] = values[i] <= 0.0031308f ? 12.92f * values[i] : curve;
    }
  }
}

/* Takes a span of `n_channels` to the output's channels, in the output's order. */
GG_PIXEL void
gg_px_arrange (const GgWrite *write, int n_channels, GgSpan *span)
{
  if (n_channels == 1) {
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++)
      span->c[1][i] = span->c[2][i] = span->c[0][i];
  } else if (write->n_channels == 1) {
    /* BT.601 luma, in a form that leaves greys exact. */
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++) {
      float g = span->c[1][i];
      span->c[0][i] = g + 0.299f * (span->c[0][i] - g) + 0.114f * (span->c[2][i] - g);
    }
  } else if (write->swap_red_blue) {
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++) {
      float red = span->c[0][i];
      span->c[0][i] = span->c[2][i];
      span->c[2][i] = red;
    }
  }
}

/* `coverage`, if not null, is the share of each pixel that shows the picture and not the fill. */
GG_PIXEL void
gg_px_to_output_units (const GgWrite *write, const float *coverage, GgSpan *span)
{
  GG_UNROLL_STEPS
  for (int c = 0; c < 3; c++) {
    float gain = write->gain[c], bias = write->bias[c], fill = write->fill;
    GG_UNROLL_SPAN
    for (int i = 0; i < GG_SPAN; i++) {
      float value = span->c[c][i] * gain + bias;
      span->c[c][i] = coverage ? value * coverage[i] + fill * (1 - coverage[i]) : value;
    }
  }
}

/* Writes rows y and y + 1 of the tile that starts at output column x. The whole warp must call it.
 * `coverage` is null or has a span for each row. */
GG_PIXEL_STEP void
gg_px_finish (const GgWrite *write, int n_channels, GgSpan *rows, const float *coverage, int x,
              int y, GgStaging *staging)
{
  GG_UNROLL_STEPS
  for (int row = 0; row < 2; row++) {
    GgSpan *span = &rows[row];
    int is_integer = write->store <= GG_STORE_U16;

    if (write->tone.is_active) {
      GgTone tone = write->tone;
      if (tone.auto_window) {
        tone.low = tone.auto_window->low;
        tone.scale = tone.auto_window->scale;
      }
      GG_UNROLL_STEPS
      for (int c = 0; c < n_channels; c++)
        gg_px_apply_tone (&tone, span->c[c]);
    }
    gg_px_arrange (write, n_channels, span);
    /* Integers are otherwise scaled as they are rounded, in one exact step. */
    if (coverage || !is_integer)
      gg_px_to_output_units (write, coverage ? coverage + row * GG_SPAN : NULL, span);

    if (y + row >= write->height || write->store == GG_STORE_NV12)
      continue;
    if (is_integer)
      gg_px_store_integers (write, staging, span, coverage ? 1 : write->gain[0], x, y + row);
    else
      gg_px_store_planes (write, staging, span, x, y + row);
  }
  if (write->store == GG_STORE_NV12)
    gg_px_store_nv12 (write, staging, rows, x, y);
}
