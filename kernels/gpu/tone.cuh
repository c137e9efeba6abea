/* The tone step and the look-up table. */
#pragma once

#include "block.cuh"
#include "colour.h"

GG_PIXEL float
encode_srgb (float value)
{
  return multiply_add_if_above (GG_SRGB_SLOPE * value, GG_SRGB_SLOPE * GG_SRGB_TOE,
                                find_exp2 (find_log2 (value) * GG_SRGB_EXPONENT), GG_SRGB_GAIN,
                                -GG_SRGB_OFFSET);
}

/* `transform (function)` must replace each value by what that makes of it. */
template <typename Transform>
GG_PIXEL void
apply_tone (Pass arg, Transform transform)
{
  const GgTone &tone = arg->job.write.tone;

  if (arg.has (GG_WINDOW)) {
    float low = tone.auto_window ? tone.auto_window->low * arg->unit : tone.low;
    float scale = tone.auto_window ? tone.auto_window->scale * arg->counts_per_unit : tone.scale;
    transform ([&] (float value) { return __saturatef ((value - low) * scale); });
  }
  if (arg.has (GG_SRGB))
    transform ([] (float value) { return encode_srgb (value); });
  else if (arg.has (GG_POWER))
    transform ([&] (float value) { return find_exp2 (find_log2 (value) * tone.exponent); });
}

/* Sources give their colours in the output's order already. */
GG_PIXEL_RARE GgRgb
look_up (const GgWrite *write, GgRgb colour)
{
  auto order = [&] (GgRgb rgb) {
    return write->swap_red_blue ? GgRgb{{rgb.c[2], rgb.c[1], rgb.c[0]}} : rgb;
  };
  return order (gg_px_look_up (&write->lut, order (colour)));
}

/* The low 16 bits are the exact product, rounded to nearest with ties to even. */
GG_PIXEL uint32_t
round_product (float value, float gain)
{
  return __float_as_uint (__fmaf_rn (value, gain, 12582912.0f));
}

/* Takes a sum of colours, each times the share of its pixel that is picture, to their mean. */
template <int n_channels>
GG_PIXEL void
divide_by_coverage (float *colour, float &coverage)
{
  float scale = coverage > 1e-30f ? gg_px_reciprocal (coverage) : 0;

  FOR (c, n_channels)
    colour[c] *= scale;
  /* Weights that should add up to one must not let a trace of the fill in. */
  coverage = coverage > 0.99999f ? 1 : coverage;
}

/* From the 8-bit code that the straight toe of sRGB would give, to the true one. */
GG_PIXEL float
bend_srgb_code (float code, float offset = -GG_SRGB_OFFSET * 255)
{
  constexpr float gain = 9.2053757f; /* GG_SRGB_GAIN * 255 / GG_TOE_FULL_SCALE ^ GG_SRGB_EXPONENT */
  return multiply_add_if_above (code, GG_SRGB_TOE * GG_TOE_FULL_SCALE,
                                find_exp2 (find_log2 (code) * GG_SRGB_EXPONENT), gain, offset);
}
