/* A power function without calls or branches, so that loops over it become vector code. */
#pragma once

#include "pixel.h"

#include <float.h>

/* For a base from 0 to 1 and an exponent above 0. It is exact at both ends, and between them within
 * a millionth of the result for exponents up to 10. */
GG_PIXEL float
power (float base, float exponent)
{
  /* The base is 2 ^ whole times a number from the root of 1/2 to the root of 2. */
  const uint32_t bits = gg_px_float_to_bits (base);
  const int32_t whole = (int32_t) (bits - 0x3F3504F3) >> 23;
  const float rest = gg_px_float_from_bits (bits - ((uint32_t) whole << 23));
  const float t = (rest - 1) / (rest + 1), u = t * t;
  const float logarithm =
      t * (2.88539008f + u * (0.961798846f + u * (0.576714384f + u * 0.431735879f)));

  /* The exponent's upper bits times `whole` are exact, so a large product loses no fraction. */
  const float upper = gg_px_float_from_bits (gg_px_float_to_bits (exponent) & 0xFFFFF000);
  const float large = upper * (float) whole;
  const float small = (exponent - upper) * (float) whole + exponent * logarithm;
  const float shifted = large + small + 0x1.8p23f, nearest = shifted - 0x1.8p23f;
  const float f = (large - nearest) + small;
  const float fraction =
      1 + f * (0.693146978f + f * (0.240222421f + f * (0.0555073374f +
                                                       f * (0.00967151264f + f * 0.00132647272f))));
  const float result = gg_px_float_from_bits (gg_px_float_to_bits (fraction) +
                                              (gg_px_float_to_bits (shifted) << 23));

  return ((base >= FLT_MIN) & (nearest > -126)) ? result : 0;
}
