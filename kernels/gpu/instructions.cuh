/* Instructions that CUDA C++ has no name for, or not on every GPU. */
#pragma once

#include "pixel.h"

GG_PIXEL float
find_log2 (float value)
{
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

GG_PIXEL float
find_exp2 (float value)
{
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

GG_PIXEL float
find_reciprocal_root (float value)
{
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

/* a * b + c if `value` is above the limit, and otherwise that. The compiler would spend a
 * selection. */
GG_PIXEL float
multiply_add_if_above (float value, float limit, float a, float b, float c)
{
  asm("{ .reg .pred is_above;"
      "  setp.gt.f32 is_above, %0, %1;"
      "  @is_above fma.rn.f32 %0, %2, %3, %4; }"
      : "+f"(value)
      : "f"(limit), "f"(a), "f"(b), "f"(c));
  return value;
}

/* Rounds and clips two codes, and shifts them into a word. On Hopper this is one instruction. */
GG_PIXEL uint32_t
shift_in (uint32_t word, float high, float low)
{
  asm("{ .reg .s32 high, low;"
      "  cvt.rni.s32.f32 high, %1;"
      "  cvt.rni.s32.f32 low, %2;"
      "  cvt.pack.sat.u8.s32.b32 %0, high, low, %0; }"
      : "+r"(word)
      : "f"(high), "f"(low));
  return word;
}

/* Short of registers, the compiler would work an address out anew for each store. */
GG_PIXEL void
keep_in_registers (uint8_t *&place)
{
  asm("" : "+l"(place));
  __builtin_assume (__isGlobal (place));
}

GG_PIXEL int
find_least_in_warp (int value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync (~0u, value);
#else
  for (int distance = 16; distance > 0; distance /= 2)
    value = min (value, __shfl_xor_sync (~0u, value, distance));
  return value;
#endif
}

/* A register of two halves. */
GG_PIXEL uint32_t
pack_halves (float low, float high)
{
  __half2 pair = __floats2half2_rn (low, high);
  return *(uint32_t *) &pair;
}

GG_PIXEL float2
unpack_halves (uint32_t bits)
{
  return __half22float2 (*(__half2 *) &bits);
}

/* a * b + c on both halves; with `clips`, from 0 to 1. */
template <bool clips>
GG_PIXEL uint32_t
multiply_add_halves (uint32_t a, uint32_t b, uint32_t c)
{
  if (clips)
    asm("fma.rn.sat.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
  else
    asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
  return a;
}

/* Adds the product of 16x8 and 8x8 halves to 16x8 sums, in the layout of mma.m16n8k8. */
GG_PIXEL void
multiply_8 (float *sums, uint32_t upper, uint32_t lower, uint32_t weights)
{
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper), "r"(lower), "r"(weights));
}

/* Two of those. */
GG_PIXEL void
multiply_16 (float *sums, uint4 rows, uint32_t first, uint32_t second)
{
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "r"(first), "r"(second));
#else
  multiply_8 (sums, rows.x, rows.y, first);
  multiply_8 (sums, rows.z, rows.w, second);
#endif
}

/* Adds the products of four unsigned bytes and four signed ones. */
GG_PIXEL uint32_t
add_products (uint32_t bytes, uint32_t signed_bytes, uint32_t sum)
{
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(signed_bytes));
  return sum;
}

/* The compiler would branch around all that leads to the store. */
GG_PIXEL void
store_if (bool is_wanted, uint2 *place, uint2 words)
{
  asm volatile("{ .reg .pred is_wanted;"
               "  setp.ne.u32 is_wanted, %0, 0;"
               "  @is_wanted st.global.v2.u32 [%1], {%2, %3}; }" ::"r"((uint32_t) is_wanted),
               "l"(place), "r"(words.x), "r"(words.y));
}

/* value * factor + sum. Left to itself, the compiler gathers common factors, and needs more. */
GG_PIXEL uint32_t
add_multiple (uint32_t sum, int factor, uint32_t value)
{
  asm("mad.lo.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(value), "r"(factor));
  return sum;
}

GG_PIXEL void
sync_some (uint32_t barrier, uint32_t n_threads)
{
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(n_threads) : "memory");
}

GG_PIXEL void
prefetch (const void *place)
{
  asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
}
