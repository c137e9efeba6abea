/* What the pixel code is made of. It works on blocks that stay in a core's cache: a step prepares a
 * block, and then gives its rows one at a time, in loops that the compiler turns into vector code.
 * Each variant includes all of this folder. */
#pragma once

#include "passes.h"
#include "pixel.h"
#include "platform/vectors.h"

#define BLOCK_WIDTH 512
#define BLOCK_HEIGHT 48

_Static_assert(GG_BAND_ROWS % BLOCK_HEIGHT == 0, "A band must have the blocks of a whole frame");

/* The most that is read around a block: by the network, in whole cells, for a sharpened image. */
#define HALO 10
#define MARGIN 16
#define STRIDE (BLOCK_WIDTH + 2 * MARGIN + 16)
#define PLANE_FLOATS ((BLOCK_HEIGHT + 2 * HALO + 2) * STRIDE)

/* A TEMPLATE is compiled anew for each caller's constants, and a STEP just once. */
#define TEMPLATE GG_PIXEL
#define STEP static __attribute__ ((noinline))

/* Mono has the first channel alone. After a warp, COVERAGE is the share that shows the picture. */
typedef struct {
  alignas (64) float c[4][STRIDE];
} Row;

#define COVERAGE 3

/* The same four together, for what must be done pixel by pixel. */
typedef float Pixel __attribute__ ((vector_size (16)));

/* Of a block with its halo. */
typedef struct {
  alignas (64) float values[PLANE_FLOATS];
} Plane;

static inline float *
plane_row (Plane *plane, int row)
{
  return plane->values + (row + HALO) * STRIDE + MARGIN;
}

static inline int
divide_up (int n, int unit)
{
  return (n + unit - 1) / unit;
}

/* For limits of 0 or more, where floats are in the order of their bits. If the limits are
 * constants, GCC makes far better code of this than of gg_px_clip. */
TEMPLATE float
clip_positive (float value, float low, float high)
{
  int bits = gg_px_max ((int) gg_px_float_to_bits (value), (int) gg_px_float_to_bits (low));
  return gg_px_float_from_bits ((uint32_t) gg_px_min (bits, (int) gg_px_float_to_bits (high)));
}

static inline void
copy_floats (float *to, const float *from, int n)
{
  memcpy (to, from, sizeof (float) * (size_t) n);
}

static inline void
clear_floats (float *to, int n)
{
  memset (to, 0, sizeof (float) * (size_t) n);
}
