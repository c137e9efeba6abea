/* The polar step, on what the four polarizers of a cell let through. */
#pragma once

#include "job.h"
#include "pixel.h"

/* In the order of the cell's sites. */
typedef struct {
  float at_90, at_45, at_135, at_0;
} GgAngles;

/* The weights of the angles in a component that is linear in them. The degree and the angle of
 * polarization are made of the components of GG_POLAR_STOKES. */
GG_PIXEL GgAngles
gg_px_weigh_angles (GgPolar polar, int component)
{
  float s0 = component == 0 ? 0.5f : 0, s1 = (float) (component == 1),
        s2 = (float) (component == 2);
  GgAngles mean = {0.25f, 0.25f, 0.25f, 0.25f}, stokes = {s0 - s1, s0 + s2, s0 - s2, s0 + s1};
  GgAngles one = {s2, s1, (float) (component == 3), (float) (component == 0)};

  return polar == GG_POLAR_INTENSITY ? mean : polar == GG_POLAR_ANGLES ? one : stokes;
}

/* From 0 to 1. `square` is the sum of the squares of S1 and S2. */
GG_PIXEL float
gg_px_find_dolp_of_square (float s0, float square)
{
#ifdef __CUDA_ARCH__
  /* Where S0 is 0, so is the square, and clipping makes 0 of their quotient. */
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
  return __saturatef (square * gg_px_reciprocal (s0));
#else
  return s0 > 0 ? gg_px_clip (sqrtf (square) / s0, 0, 1) : 0;
#endif
}

GG_PIXEL float
gg_px_find_dolp (float s0, float s1, float s2)
{
  return gg_px_find_dolp_of_square (s0, s1 * s1 + s2 * s2);
}

/* From 0 to 1, for 0 to 180 degrees. The polynomial is within 1e-7 of the arc tangent's turns. */
GG_PIXEL float
gg_px_find_aolp (float s1, float s2)
{
  float x = fabsf (s1), y = fabsf (s2), larger = gg_px_larger (x, y),
        smaller = gg_px_smaller (x, y);
  float t = smaller * gg_px_reciprocal (gg_px_larger (larger, 1e-30f)), u = t * t;
  float turns =
      t * (0.159154213f +
           u * (-0.0530229946f +
                u * (0.0314981072f +
                     u * (-0.0209652639f +
                          u * (0.0125059916f + u * (-0.00521019746f + u * (0.00104014408f)))))));

  turns = y > x ? 0.25f - turns : turns;
  turns = s1 < 0 ? 0.5f - turns : turns;
  return s2 < 0 ? 1 - turns : turns;
}
