/* What both kinds of strip kernel share: their argument, the matrix, and the launch. CUDA alone. */
#pragma once

#include "strips.h"
#include "trace.h"
#include "windows.h"

/* A block is one warp, so that rows and branches are uniform and no barrier is needed. */
#define KERNEL(warps_per_multiprocessor)                                                           \
  static __global__ void __launch_bounds__ (GG_LANES, warps_per_multiprocessor)
#define ARGUMENT const __grid_constant__ Strips strips

/* Linear values are up to 1.5e-6 off if a row of the matrix adds up to no more than this, signs
 * aside. Near black, a steeper curve would make more than a count of that. */
#define MAX_MATRIX_ROW 5
#define LEAST_EXPONENT 0.45f

struct Strips {
  GgMosaic mosaic;
  GgRect region;
  float matrix[3][4]; /* from a window's colours, and 1, to the output's linear values */
  int rows_per_warp;

  /* For developing. */
  uint8_t *out;
  uint32_t out_pitch;
  float exponent;

  /* For shrinking. */
  int n_columns, n_rows, columns_per_warp;
  float scale;   /* from the sum of a pixel's fractions to counts */
  GgWrite write; /* planar floats: the output itself, or linear values for the geometry pass */
};

struct Linear {
  float c[3][GG_SWEEP_SPAN];
};

enum class Clip {
  none,
  to_unit
};

template <Clip clip> struct Matrix {
  const Strips &strips;
  float offsets[3];

  __device__ __forceinline__ explicit Matrix (const Strips &strips) : strips (strips)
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

using Kernel = void (*) (Strips);

static cudaError_t
load_pair (const Kernel *pair)
{
  cudaFuncAttributes attributes;
  cudaError_t status = cudaFuncGetAttributes (&attributes, (const void *) pair[0]);

  return status == cudaSuccess ? cudaFuncGetAttributes (&attributes, (const void *) pair[1])
                               : status;
}

static float
measure_row (const float *row)
{
  return fabsf (row[0]) + fabsf (row[1]) + fabsf (row[2]);
}

/* Rows are read again by the warps above and below, which is too dear across the link. */
static bool
can_sweep (const GgJob &job)
{
  const GgInput &in = job.input;
  const GgCorrection &correction = job.correction;
  const GgTone &tone = job.write.tone;

  for (int row = 0; row < 3; row++)
    if (measure_row (job.develop.matrix + 3 * row) > MAX_MATRIX_ROW)
      return false;
  return job.develop.method == GG_METHOD_MALVAR && !in.is_across_link && in.encoding.bits == 8 &&
         in.height >= 16 && !tone.auto_window &&
         ((uintptr_t) in.data | in.row_bits / 8 | in.width) % GG_SWEEP_SPAN == 0 &&
         !correction.dark && !correction.gain && !correction.defects && correction.pedestal == 0 &&
         correction.black == floorf (correction.black) &&
         (tone.gamma != GG_GAMMA_POWER || tone.exponent >= LEAST_EXPONENT);
}

/* `swaps` puts blue first in the output, and the matrix is to give `full_scale` for white. */
static Strips
describe (const GgJob &job, bool swaps, float full_scale)
{
  const GgInput &in = job.input;
  const GgDevelop &develop = job.develop;
  Strips strips = {{in.data,
                    (uint32_t) (in.row_bits / 8),
                    in.width,
                    in.height,
                    in.red_x ^ in.red_y,
                    job.correction.black,
                    {},
                    job.correction.auto_balance,
                    in.red_x != 0,
                    job.correction.keeps_saturated != 0},
                   {develop.x, develop.y, develop.width, develop.height}};

  float black = job.correction.is_active ? GgFloatWindow::black : GgPairWindow::black;
  float range =
      (job.correction.is_active ? GgFloatWindow::range : GgPairWindow::range) / full_scale;

  for (int row = 0; row < 3; row++) {
    float *to = strips.matrix[swaps ? 2 - row : row];
    /* On this grid every sum for a black pixel is exact, so that black stays 0. */
    float grid =
        ldexpf (1, ilogbf (fmaxf (measure_row (develop.matrix + 3 * row), 1) / range) - 22);

    strips.mosaic.gains[row] = job.correction.balance[in.red_x ? 2 - row : row];
    for (int c = 0; c < 3; c++) {
      int from = in.red_x ? 2 - c : c;
      to[c] = grid * rintf ((develop.has_matrix ? develop.matrix[3 * row + from] : row == from) /
                            range / grid);
      to[3] -= black * to[c];
    }
  }
  return strips;
}

static int
divide_up (int a, int b)
{
  return (a + b - 1) / b;
}

static cudaError_t
launch (const char *name, Kernel kernel, Strips &strips, int n_strips, int n_rows,
        size_t shared_bytes, cudaStream_t queue)
{
  Trace trace (name);
  void *arguments[] = {&strips};
  return cudaLaunchKernel ((const void *) kernel,
                           dim3 (n_strips, divide_up (n_rows, strips.rows_per_warp)), GG_LANES,
                           arguments, shared_bytes, queue);
}
