/* What the strip kernels and their host code must agree on. */
#pragma once

#include "job.h"
#include "team.h"

#include <stdbool.h>

#define GG_SWEEP_SPAN 8
#define GG_SWEEP_WIDTH (GG_SWEEP_SPAN * GG_GPU_LANES)

/* Bytes placed in this float from its second byte up are added to it as a whole number. */
#define GG_SWEEP_OFFSET 32768.0f

/* Without corrections the unit is 1/64 count, in which the sums are exact. */
#define GG_PAIR_RANGE (255 * 64)

/* Short sweeps unpack more rows twice, but are still the fastest: they keep the GPU full to the
 * end. */
#define GG_DEVELOPED_ROWS 4

#define GG_SRGB_TOE_SLOPE (12.92f * 255)

/* Of shared memory, for each output column of a warp that shrinks. */
#define GG_SPAN_BYTES 16

typedef struct {
  const uint8_t *data; /* all three aligned to 8 */
  uint32_t pitch;
  int width, height;
  int first_row_parity;
  float black, gains[3];   /* first colour, green, second colour */
  const float *auto_gains; /* red, green, blue; or null */
  bool is_blue_first, keeps_saturated;
} GgMosaic;

/* The row at or before `y` on which a sweep can begin. */
#define GG_SWEEP_ALIGN(mosaic, y) ((y) - (((y) ^ (mosaic).first_row_parity) & 1))

typedef struct {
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
} GgStrips;
