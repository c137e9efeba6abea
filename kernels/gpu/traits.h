/* What a pass has, of all that makes a kernel branch. Kernels ask only this key, so a member of the
 * family that is compiled for some traits has no code for the others. */
#pragma once

enum {
  /* Reading. */
  GG_WIDE = 1 << 0,      /* samples of more than a byte */
  GG_REORDERED = 1 << 1, /* big-endian, or packed GigE's way */
  GG_FLOATS = 1 << 2,
  GG_UNBOUNDED = 1 << 3, /* floats that are not counts */
  GG_YUV = 1 << 4,
  GG_TRANSPOSED = 1 << 5,

  /* Correcting. */
  GG_GAINS = 1 << 6, /* one for each colour, applied while reading */
  GG_LEVEL = 1 << 7, /* and more than those: a level to take away, or saturation to keep */
  GG_MAPS = 1 << 8,  /* the whole step, on the tile */

  /* Developing. */
  GG_BILINEAR = 1 << 9,
  GG_DOLP = 1 << 10,
  GG_AOLP = 1 << 11,
  GG_MATRIX = 1 << 12,
  GG_SHARPENED = 1 << 13,

  /* Geometry. */
  GG_LENS = 1 << 14,
  GG_TABLE = 1 << 15,
  GG_OTHER_WARP = 1 << 16,
  GG_RESIZED = 1 << 17,   /* by sums: a sweep's, or those of a first pass */
  GG_RESAMPLED = 1 << 30, /* by tiles that are placed in the output */

  /* Tone. */
  GG_WINDOW = 1 << 18,
  GG_SRGB = 1 << 19,
  GG_POWER = 1 << 20,
  GG_LUT = 1 << 21,

  /* Writing. Without any of these it is rgb8. */
  GG_GREY = 1 << 22,
  GG_ALPHA = 1 << 23,
  GG_SHORTS = 1 << 24,
  GG_HALVES = 1 << 25,
  GG_SINGLES = 1 << 26,
  GG_NV12 = 1 << 27,
  GG_ROUNDED_PRODUCT = 1 << 28, /* bytes must be the exact product, rounded once */
  GG_UNALIGNED = 1 << 29,
};

#define GG_ANY_TRAIT 0x7FFFFFFF
#define GG_ANY_WARP (GG_LENS | GG_TABLE | GG_OTHER_WARP)
#define GG_ANY_INTEGERS (GG_WIDE | GG_REORDERED | GG_GAINS | GG_LEVEL)
#define GG_ANY_TONE (GG_WINDOW | GG_SRGB | GG_POWER)
#define GG_ANY_OUTPUT                                                                              \
  (GG_GREY | GG_ALPHA | GG_SHORTS | GG_HALVES | GG_SINGLES | GG_NV12 | GG_ROUNDED_PRODUCT |        \
   GG_UNALIGNED)

/* The first pass of a resize does not mind these. */
#define GG_ANY_WRITING (GG_ANY_TONE | GG_LUT | GG_ANY_OUTPUT)
