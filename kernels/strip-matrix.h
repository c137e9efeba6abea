/* What both kinds of strip kernel share. CUDA alone. */
#pragma once

#include "sweep-windows.h"

/* A block is one warp, so that rows and branches are uniform and no barrier is needed. */
#define KERNEL(name, warps_per_multiprocessor)                                                     \
  extern "C" __global__ void __launch_bounds__ (GG_LANES, warps_per_multiprocessor)                \
      gg_kernel_##name (const __grid_constant__ GgStrips strips)

struct Linear {
  float c[3][GG_SWEEP_SPAN];
};

enum class Clip {
  none,
  to_unit
};

template <Clip clip> struct Matrix {
  const GgStrips &strips;
  float offsets[3];

  __device__ __forceinline__ explicit Matrix (const GgStrips &strips) : strips (strips)
  {
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      offsets[c] = gg_pin_constant (strips.matrix[c][3]);
  }

  template <typename Row>
  __device__ __forceinline__ Linear
  operator() (const Row &row) const
  {
    Linear out;
    GG_UNROLL
    for (int i = 0; i < 3 * GG_SWEEP_SPAN; i++) {
      int c = i % 3, x = i / 3;
      const float *m = strips.matrix[c];
      float rest = __fmaf_rn (m[1], row.get (1, x), __fmaf_rn (m[2], row.get (2, x), offsets[c]));
      out.c[c][x] = clip == Clip::to_unit ? gg_fma_clipped (m[0], row.get (0, x), rest)
                                          : __fmaf_rn (m[0], row.get (0, x), rest);
    }
    return out;
  }
};
