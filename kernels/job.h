/* Everything that the kernels need to turn one frame into one image. Plain data, passed by value.
 * Pixel values are floats in input counts until they are written. */
#pragma once

#include "encoding.h"

#include <stddef.h>

#define GG_HISTOGRAM_BINS 256

/* A frame's statistics are summed in at most this many parts per plane. */
#define GG_MAX_PARTIAL_TOTALS 512

typedef struct {
  const uint8_t *data; /* on a GPU, aligned to 4 and readable up to a multiple of 4 bytes */
  size_t size;
  uint64_t row_bits;
  int width, height;
  GgEncoding encoding;
  int byteswap;
  int is_across_link; /* mapped from the host to a GPU that has memory of its own */
  int n_planes;       /* 3 for RGB and YUV */
  int is_mosaic;
  int red_x, red_y;       /* the red site in the top left 2x2 cell */
  float yuv_to_rgb[3][4]; /* applied to (Y, U, V, 1) */
  float full_scale;
  float lowest, highest; /* each step clips to these; floats are left their range */
} GgInput;

typedef struct {
  int is_active;
  float black, pedestal;
  int keeps_saturated; /* a sample that arrives at full scale stays there */
  /* Null, or at the input's first pixel in a map whose rows are this many pixels apart: 0 if one
   * row serves all. `dark` and `gain` have a value per plane, interleaved. */
  int map_pitch;
  const float *dark;
  const float *gain;
  const uint8_t *defects;
  float balance[3];
  const float *auto_balance; /* three gains that replace `balance`, or null */
} GgCorrection;

typedef enum {
  GG_METHOD_MONO,
  GG_METHOD_COLOUR, /* the input has three planes already */
  GG_METHOD_BIN2,
  GG_METHOD_BILINEAR,
  GG_METHOD_MALVAR,
  GG_METHOD_BEST,
} GgMethod;

/* The region of the input that becomes linear mono or RGB. */
typedef struct {
  GgMethod method;
  int x, y;          /* in input pixels */
  int width, height; /* in developed pixels, which are 2x2 input pixels after bin2 */
  int has_matrix;
  float matrix[9];
} GgDevelop;

typedef enum {
  GG_WARP_NONE,
  GG_WARP_LENS,
  GG_WARP_TABLE,
} GgWarp;

typedef struct {
  float fx, fy, cx, cy, k1, k2, p1, p2, k3;
} GgLens;

typedef struct {
  int x, y, width, height;
} GgRect;

/* Everything in the geometry step but a lone crop, which GgDevelop's region covers. */
typedef struct {
  int is_active;
  float *linear; /* the developed region, plane after plane */
  GgWarp warp;
  GgLens lens;
  const float *table; /* (x, y) pairs */
  int table_width;
  int binning;        /* input pixels to a developed pixel, each way */
  int crop_x, crop_y; /* in input pixels of the warped image */
  int width, height;  /* of the cropped image, in developed pixels */
  /* From the output back to the cropped image: swap the axes first, then mirror. */
  int transpose, mirror_x, mirror_y;
  GgRect content; /* the part of the output that is not letterbox */
} GgGeometry;

typedef enum {
  GG_GAMMA_NONE,
  GG_GAMMA_POWER,
  GG_GAMMA_SRGB,
} GgGamma;

typedef struct {
  float low, high, scale;
} GgAutoWindow;

/* When active, takes counts to the range 0 to 1. */
typedef struct {
  int is_active;
  float low, scale;
  GgGamma gamma;
  float exponent;
  const GgAutoWindow *auto_window; /* replaces `low` and `scale`, or is null */
} GgTone;

typedef enum {
  GG_STORE_U8, /* the integer stores interleave their channels */
  GG_STORE_U16,
  GG_STORE_F16, /* the float stores are planar */
  GG_STORE_F32,
  GG_STORE_NV12,
} GgStore;

typedef struct {
  uint8_t *data;
  size_t pitch, size;
  int width, height;
  GgStore store;
  int n_channels;
  int swap_red_blue;
  GgTone tone;
  float gain[3], bias[3]; /* to output units, in output order; integer stores have no bias */
  float fill;
} GgWrite;

typedef struct {
  double sum, focus;
  float minimum, maximum;
  uint32_t count, saturated;
} GgTotals;

typedef struct {
  uint32_t histogram[3][GG_HISTOGRAM_BINS];
  GgTotals channels[3];
  float balance[3];
  GgAutoWindow window; /* only with window=auto */
} GgStatistics;

/* What statistics are taken of. */
typedef struct {
  GgRect region; /* inside the input; all zero if a short frame has ended above it */
  /* The correction's balance, which that pass leaves out but the automatic window comes after. */
  int has_auto_balance;
  float balance[3];
} GgMetering;

/* Totals for each site of the 2x2 cell. */
typedef struct {
  GgTotals sites[4];
} GgPartialTotals;

/* The developed rows that one run of a job makes, so that a frame can be worked on as it arrives. A
 * run with an `end` does only that. The run without one goes to the bottom, and does all that needs
 * the whole frame. Both are multiples of GG_BAND_ROWS. */
typedef struct {
  int first, end;
} GgBand;

/* Every kernel's tiles divide this, so a band has the very tiles of the whole frame. */
#define GG_BAND_ROWS 96

/* Rows of output in a tile, chosen to keep each method's planes within 48 KiB of shared memory. */
#define GG_DEVELOP_ROWS(method)                                                                    \
  ((method) == GG_METHOD_BEST                                   ? 12                               \
   : (method) == GG_METHOD_COLOUR || (method) == GG_METHOD_BIN2 ? 16                               \
                                                                : 32)
#define GG_RESAMPLE_ROWS 4
#define GG_STATISTICS_ROWS 32

typedef struct {
  int is_copy; /* output=raw */
  GgInput input;
  GgCorrection correction;
  GgDevelop develop;
  GgGeometry geometry;
  GgWrite write;
  GgBand band;
  GgStatistics *statistics;        /* or null */
  GgPartialTotals *partial_totals; /* 3 * GG_MAX_PARTIAL_TOTALS */
  GgMetering metering;
} GgJob;
