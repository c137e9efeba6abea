/* What lets one source serve as C and as CUDA.
 *
 * A team works on a tile GG_TILE_WIDTH pixels wide. On the GPU it is a thread block, in which each
 * warp takes pairs of rows and each lane a span of four pixels, held in registers. On the CPU it
 * is one thread whose span is the whole width, so the same loops become vector code. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define GG_TILE_WIDTH 128
#define GG_GPU_LANES 32
#define GG_GPU_WARPS 8

#ifdef __CUDACC__

#include <cuda_fp16.h>

#define GG_PIXEL static __device__ __forceinline__
#define GG_PIXEL_STEP GG_PIXEL
#define GG_PIXEL_RARE static __device__ __noinline__
#define GG_UNROLL _Pragma ("unroll")
#define GG_UNROLL_STEPS _Pragma ("unroll")
#define GG_UNROLL_SPAN _Pragma ("unroll")
#define GG_ALIGNED __align__ (16)
#define GG_LANES GG_GPU_LANES
#define GG_WARPS GG_GPU_WARPS
#define GG_THREAD ((int) threadIdx.x)
#define GG_SYNC_TEAM() __syncthreads ()
#define GG_COUNT(counter) atomicAdd (counter, 1u)

#else

/* Only ELF has clones. Sanitizers start after the loader has chosen among the clones, and fail on
 * that. */
#if defined(__x86_64__) && defined(__ELF__) && !defined(__SANITIZE_ADDRESS__) &&                   \
    !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define GG_CLONED __attribute__ ((target_clones ("avx2", "default")))
#else
#define GG_CLONED
#endif

#define GG_PIXEL static inline __attribute__ ((always_inline))
/* A whole step. Its spans are in memory anyway, so one copy of its code serves all callers. */
#define GG_PIXEL_STEP static GG_CLONED __attribute__ ((noinline, unused))
#define GG_PIXEL_RARE static __attribute__ ((noinline, unused))
#define GG_UNROLL _Pragma ("GCC unroll 8")
#define GG_UNROLL_STEPS _Pragma ("GCC unroll 1")
#ifdef __clang__
#define GG_UNROLL_SPAN
#else
#define GG_UNROLL_SPAN _Pragma ("GCC ivdep")
#endif
#define GG_ALIGNED _Alignas(32)
#define GG_LANES 1
#define GG_WARPS 1
#define GG_THREAD 0
#define GG_SYNC_TEAM() ((void) 0)
#define GG_COUNT(counter) (++*(counter))

#endif

#define GG_THREADS (GG_LANES * GG_WARPS)
#define GG_LANE (GG_THREAD % GG_LANES)
#define GG_WARP (GG_THREAD / GG_LANES)
#define GG_SPAN (GG_TILE_WIDTH / GG_LANES)

/* A lane's pixels of one row. Mono uses the first channel alone. */
typedef struct {
  float c[3][GG_SPAN];
} GgSpan;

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

/* The low 16 bits are v * gain rounded to nearest, ties to even. Both backends round the exact
 * product once, which is why they agree. */
GG_PIXEL uint32_t
gg_px_round (float v, float gain)
{
#ifdef __CUDACC__
  return __float_as_uint (__fmaf_rn (v, gain, 12582912.0f));
#else
  double shifted = (double) v * gain + 6755399441055744.0;
  uint64_t bits;
  memcpy (&bits, &shifted, sizeof bits);
  return (uint32_t) bits;
#endif
}

/* The bits of the nearest IEEE half. */
GG_PIXEL uint32_t
gg_px_to_half (float v)
{
#ifdef __CUDACC__
  return __half_as_ushort (__float2half_rn (v));
#else
  uint32_t sign = gg_px_float_to_bits (v) >> 16 & 0x8000;
  float size = fabsf (v);
  uint32_t bits = gg_px_float_to_bits (size);

  if (size >= 65520.0f)
    return sign | 0x7C00;
  if (size < 0x1p-14f)
    return sign | (gg_px_round (size, 0x1p24f) & 0x7FF);
  return sign | (bits - (112u << 23) + 0xFFF + (bits >> 13 & 1)) >> 13;
#endif
}

GG_PIXEL float
gg_px_reciprocal (float v)
{
#ifdef __CUDACC__
  return __fdividef (1, v);
#else
  return 1 / v;
#endif
}

/* For a base from 0 to 1. */
GG_PIXEL float
gg_px_power (float base, float exponent)
{
#ifdef __CUDACC__
  return __powf (base, exponent);
#else
  return powf (base, exponent);
#endif
}

/* Moves four floats between registers and a 16-byte aligned place in a tile. */
GG_PIXEL void
gg_px_load_quad (float *values, const float *place)
{
#ifdef __CUDACC__
  float4 quad = *(const float4 *) place;
  values[0] = quad.x, values[1] = quad.y, values[2] = quad.z, values[3] = quad.w;
#else
  memcpy (values, place, 4 * sizeof (float));
#endif
}

GG_PIXEL void
gg_px_store_quad (float *place, const float *values)
{
#ifdef __CUDACC__
  *(float4 *) place = make_float4 (values[0], values[1], values[2], values[3]);
#else
  memcpy (place, values, 4 * sizeof (float));
#endif
}

GG_PIXEL void
gg_px_load_span (float *values, const float *place)
{
  GG_UNROLL_SPAN
  for (int i = 0; i < GG_SPAN; i += 4)
    gg_px_load_quad (values + i, place + i);
}
