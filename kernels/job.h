/* Everything that the kernels need to turn one frame into one image. Plain data, passed by value.
 * Its levels are in input counts. */
#pragma once

#include "encoding.h"

#include <stdalign.h>
#include <stddef.h>

#define GG_HISTOGRAM_BINS 256

/* A frame's statistics are summed in at most this many parts per plane. */
#define GG_MAX_PARTIAL_TOTALS 1024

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
  int red_x, red_y; /* the red site in the top left 2x2 cell */
  /* With polar=: each 2x2 cell holds the angles 90, 45 above 135, 0. A mosaic is then one of whole
   * cells, and red_x and red_y count cells. */
  int is_polarized;
  float yuv_to_rgb[3][4]; /* applied to (Y, U, V, 1) */
  float full_scale;
  float lowest, highest;  /* each step clips to these; floats are left their range */
  int offset_x, offset_y; /* on the sensor; only the host looks at them */
} GgInput;

/* What the dark, flat and defect maps have for one sample. The gain's sign bit marks a defect. */
typedef struct {
  alignas (8) float dark;
  float gain;
} GgMapEntry;

typedef struct {
  int is_active;
  float black, pedestal;
  int keeps_saturated; /* a sample that arrives at full scale stays there */
  /* Null, or at the input's first pixel in a map whose rows are this many pixels apart: 0 if one
   * row serves all. It has an entry per plane, interleaved. */
  int map_pitch;
  const GgMapEntry *maps;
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
  GG_METHOD_NEURAL,
  GG_METHOD_POLAR,   /* one pixel for each cell: mono, or from a mosaic RGB */
  GG_METHOD_DENOISE, /* only for the pass that passes.h makes of `denoise` */
} GgMethod;

/* Intensity is the angles' mean, and Stokes's S0 twice that. The degree of linear polarization, and
 * the angle from 0 to 180 degrees, each run up to full scale. */
typedef enum {
  GG_POLAR_INTENSITY,
  GG_POLAR_DOLP,
  GG_POLAR_AOLP,
  GG_POLAR_STOKES, /* three components: S0, S1, S2 */
  GG_POLAR_ANGLES, /* four: 0, 45, 90, 135 */
} GgPolar;

/* The region of the input that becomes linear mono or RGB. */
typedef struct {
  GgMethod method;
  int x, y;          /* in input pixels */
  int width, height; /* in developed pixels, which are 2x2 input pixels after bin2 and polar */
  GgPolar polar;
  float denoise; /* the noise's standard deviation in counts before the balance, or 0 */
  int has_matrix;
  float matrix[9];
  float sharpen; /* the unsharp mask's amount, or 0 */
} GgDevelop;

typedef enum {
  GG_WARP_NONE,
  GG_WARP_LENS,
  GG_WARP_TABLE,
  GG_WARP_FISHEYE,
} GgWarp;

/* A fisheye has k1 to k4. */
typedef struct {
  float fx, fy, cx, cy, k1, k2, p1, p2, k3, k4, k5, k6;
} GgLens;

typedef struct {
  int x, y, width, height;
} GgRect;

/* Crops of one size in rows and columns, each of which makes an image. The job describes the first.
 * The others lie a multiple of the step further, but at most `last`; all in input pixels. */
typedef struct {
  int n_across, n_down; /* 0 without tiles */
  int step_x, step_y, last_x, last_y;
} GgTiles;

/* Everything in the geometry step but a lone crop, which GgDevelop's region covers. */
typedef struct {
  int is_active;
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
  int may_resize; /* resize= is given, so a frame of another height is resized if this is not */
  GgTiles tiles;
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

/* Follows the tone step, which it makes active. A value's place on an axis is value * scale +
 * offset, clipped to the table. */
typedef struct {
  const float
      *entries;    /* red, green, blue from 0 to 1, and a fourth unused; null without a table */
  int size, is_3d; /* in three dimensions, red changes fastest */
  float scale[3], offset[3];
} GgLut;

typedef enum {
  GG_STORE_U8, /* the integer stores interleave their channels */
  GG_STORE_U16,
  GG_STORE_F16, /* the float stores are planar */
  GG_STORE_F32,
  GG_STORE_NV12,
} GgStore;

typedef struct {
  uint8_t *data;
  size_t pitch, size; /* `size` is of all images */
  /* The images follow each other `image_bytes` apart: each tile's polar components in turn. */
  int n_images;
  size_t image_bytes;
  int width, height;
  GgStore store;
  int n_channels;
  int swap_red_blue;
  GgTone tone;
  GgLut lut;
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
  GgAutoWindow window;   /* only with window=auto */
  uint32_t n_parts_done; /* for the GPU's own use */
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

/* overlap=. The input is the frame's own rows; all else is laid out for those and the joined ones.
 */
typedef struct {
  int n_rows;      /* 0 without it */
  int is_joined;   /* the image begins with the rows that the frame before has left in `joined` */
  uint8_t *joined; /* room for those and a whole frame */
} GgOverlap;

/* average=. The input's samples are replaced by their means, before any other step. */
typedef struct {
  int n_frames;      /* 0 without it */
  int n_earlier;     /* frames in `sums` already, up to n_frames */
  int turn;          /* the frame in `history` that this one replaces */
  uint16_t *history; /* n_frames times the input's samples */
  uint32_t *sums;
  float *means;
} GgAverage;

typedef struct {
  int is_copy; /* output=raw */
  GgInput input;
  GgOverlap overlap;
  GgAverage average;
  GgCorrection correction;
  GgDevelop develop;
  GgGeometry geometry;
  GgWrite write;
  GgBand band;
  GgStatistics *statistics;        /* or null */
  GgPartialTotals *partial_totals; /* 3 * GG_MAX_PARTIAL_TOTALS */
  GgMetering metering;
  float *denoised; /* room for the input's samples, with develop.denoise */
  void *scratch;   /* as much as the backend has asked for */
} GgJob;
