/* What lets the arithmetic of a pixel serve as C and as CUDA. The backends add only the way through
 * an image. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define GG_PIXEL static __device__ __forceinline__
#define GG_PIXEL_RARE static __device__ __noinline__
#define GG_UNROLL _Pragma ("unroll")
#else
#define GG_PIXEL static inline __attribute__ ((always_inline))
#define GG_PIXEL_RARE static __attribute__ ((noinline, unused))
#define GG_UNROLL _Pragma ("GCC unroll 8")
#endif

typedef struct {
  float c[3];
} GgRgb;

GG_PIXEL int
gg_px_min (int a, int b)
{
  return a < b ? a : b;
}

GG_PIXEL int
gg_px_max (int a, int b)
{
  return a > b ? a : b;
}

/* Not for NaN. On a CPU, fminf and fmaxf are calls. */
GG_PIXEL float
gg_px_smaller (float a, float b)
{
#ifdef __CUDACC__
  return fminf (a, b);
#else
  return a < b ? a : b;
#endif
}

GG_PIXEL float
gg_px_larger (float a, float b)
{
#ifdef __CUDACC__
  return fmaxf (a, b);
#else
  return a > b ? a : b;
#endif
}

/* NaN becomes `low`. */
GG_PIXEL float
gg_px_clip (float v, float low, float high)
{
#ifdef __CUDACC__
  return fminf (fmaxf (v, low), high);
#else
  v = v > low ? v : low;
  return v < high ? v : high;
#endif
}

/* For values below 2^23. The GPU's own conversion runs at a fraction of the speed of this. */
GG_PIXEL float
gg_px_to_float (uint32_t value)
{
#ifdef __CUDACC__
  return __uint_as_float (value | 0x4B000000u) - 8388608.0f;
#else
  return (float) (int32_t) value;
#endif
}

GG_PIXEL float
gg_px_float_from_bits (uint32_t bits)
{
  float value;
  memcpy (&value, &bits, sizeof value);
  return value;
}

GG_PIXEL uint32_t
gg_px_float_to_bits (float value)
{
  uint32_t bits;
  memcpy (&bits, &value, sizeof bits);
  return bits;
}

GG_PIXEL float
gg_px_reciprocal (float v)
{
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(v));
  return v;
#else
  return 1 / v;
#endif
}

GG_PIXEL_RARE int
gg_px_mirror_far (int i, int n)
{
  int period = gg_px_max (2 * (n - 1), 1);
  i = (i < 0 ? -i : i) % period;
  return i < n ? i : period - i;
}

/* Mirrors about the edge sample, which keeps the colours of a mosaic in step. */
GG_PIXEL int
gg_px_mirror (int i, int n)
{
  return (unsigned) i < (unsigned) n ? i : gg_px_mirror_far (i, n);
}
