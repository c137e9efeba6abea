/* The denoise and sharpen steps. */
#pragma once

#include "pixel.h"

/* denoise= takes in the samples of a site up to this many away. */
#define GG_DENOISE_RADIUS 2

/* The reciprocal of the least difference that is an edge and not noise. */
GG_PIXEL float
gg_px_find_edge_scale (float sigma, float balance)
{
  return 1 / fmaxf (5 * sigma * fmaxf (balance, 1e-6f), 1e-18f);
}

/* Tukey's biweight, of a difference times that scale. */
GG_PIXEL float
gg_px_weigh_difference (float scaled)
{
  float rest = 1 - scaled * scaled;
#ifdef __CUDACC__
  rest = __saturatef (rest);
#else
  rest = rest > 0 ? rest : 0;
#endif
  return rest * rest;
}

/* Four times the binomial blur along one axis. */
GG_PIXEL float
gg_px_blur_line (float before, float middle, float after)
{
  return before + after + 2 * middle;
}

/* `blurred` has been through that along both axes. Not clipped. */
GG_PIXEL float
gg_px_sharpen (float value, float blurred, float amount)
{
  return value + amount * (value - 0.0625f * blurred);
}
