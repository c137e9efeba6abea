/* What the kernels and their host code must agree on. */
#pragma once

#include "job.h"

#define GG_LANES 32
#define GG_WARPS 4
#define GG_THREADS (GG_LANES * GG_WARPS)

/* Tiles are in developed pixels. A lane has four columns of one, and a warp a quarter of its rows.
 */
#define GG_TILE_WIDTH 128
#define GG_TILE_ROWS 32
#define GG_LOW_TILE_ROWS 16 /* where a pixel is made of three or four samples */

#define GG_SQUARE_SIDE 32                         /* of the tiles of a warp */
#define GG_WARPED_SQUARES 2                       /* of a block that takes strips */
#define GG_POINT_ROWS (GG_SQUARE_SIDE / GG_WARPS) /* of a lane, in one column */

/* Of the last pass of a resize. */
#define GG_RESIZED_WIDTH 32
#define GG_RESIZED_ROWS 4

/* Of strips. More rows would load fewer twice, but these keep the GPU full
 * to the end. Bytes placed in the carrier from its second byte up are added to it. */
#define GG_SPAN 8 /* a lane's columns */
#define GG_STRIP_WIDTH (GG_SPAN * GG_LANES)
#define GG_STRIP_ROWS 4
#define GG_LONG_STRIP_ROWS 8 /* of mono, and of rgb8 in whole numbers */
#define GG_STRIP_WARPS 2     /* of a block, one below the other */
#define GG_PAIR_CARRIER 32768.0f

#define GG_LEAST_SWEPT_SHRINK 3 /* of a long sweep */

/* Of one warp, which keeps them in shared memory until its sweep is over. */
#define GG_MOST_SWEPT_PIXELS 384

/* Of the output, for one block. They are four pixels of a row if the output is transposed. */
#define GG_SHORT_SWEEP_ROWS 4

/* What the straight toe of sRGB would give for white, in 8 bits. */
#define GG_TOE_FULL_SCALE (12.92f * 255)

/* Samples wait for the whole correct step times this, which no clipping to 1 touches. */
#define GG_UNCORRECTED_SCALE (1.0f / 65536)

/* The network's tile leaves room for what its layers reach, and a block makes many of them. */
#define GG_NEURAL_TILE_WIDTH 112
#define GG_NEURAL_TILE_ROWS 8
#define GG_NEURAL_TILES 3 /* on a multiprocessor at once */

#define GG_TILE_ROW_SHIFT 30

/* Of the statistics of bytes. Large blocks have fewer histograms to merge. */
#define GG_METERED_ROWS 8
#define GG_METERING_WARPS 16
#define GG_METERING_THREADS (GG_METERING_WARPS * GG_LANES)

#define GG_CONCLUDING_THREADS 512

typedef enum {
  GG_READER_BYTES,
  GG_READER_STREAM, /* any whole numbers of one plane */
  GG_READER_FLOATS,
  GG_READER_PAIRS,  /* two pixels of three bytes' samples, within eight bytes */
  GG_READER_PIXELS, /* any other RGB and YUV */
} GgReader;

typedef struct {
  GgReader reader;

  uint32_t n_words, mask;
  float scale;         /* from counts to what a reader gives */
  float site_gains[4]; /* that, times the balance */
  float level, highest_unsaturated;
  int first_inner_row, end_of_inner_rows; /* between which a tile can be read without checks */
  uint32_t row_words, row_rest; /* from a plane's row to its next: whole words, and bits more */
  uint32_t bits;                /* of a pixel in a plane, or of a group of YUV */
  uint32_t row_pixels;          /* the width if groups of YUV run on across rows, and otherwise 0 */
  int group_shift, has_short_group;
  /* By a pixel's place in its group: its samples' bits, or the bytes of it and the next as nibbles.
   */
  uint32_t bit_picks[4][3], byte_picks[4][3];
  float yuv_to_rgb[3][4]; /* in units */
} GgReading;

/* One axis of a resize. The first pass sums its `n_in` pixels to `n_sums`, which is the smaller of
 * the two sizes. Each `piece` of the input has sums of its own, so sum i of piece p lies at i + p.
 */
typedef struct {
  int n_in, n_sums, n_out, piece, n_places;
  float share; /* of a pixel in its sum */
  /* With 32 bits of fraction; the first is rounded up, and the others down. */
  uint32_t per_piece;
  uint64_t pixels_per_sum, sums_per_pixel;
} GgAxisSums;

typedef struct {
  GgAxisSums across, down;
  float *sums; /* null if nothing is resized; the channels, and then how much of them is picture */
  int lanes_per_sum, lane_shift; /* a power of two, and its exponent */
} GgResizing;

/* One axis of the output, for tiles that resample. Lengths are in units of which a developed pixel
 * has twice `n_out`, so that all are whole numbers. */
typedef struct {
  int n_in, n_out, offset; /* the picture begins after a bar of `offset` */
  int step;                /* a block's pixels of the output */
  int pixel, length;       /* of a developed pixel, and of what one of the output covers */
  float per_length;
  int64_t last_start;
  uint64_t per_pixel; /* with 64 bits of fraction, rounded up */
} GgAxisResampling;

typedef struct {
  GgAxisResampling across, down;
} GgResampling;

/* Strips begin on a span, and so up to seven pixels before a crop does. */
typedef struct {
  int first_byte, n_skipped, last_span;
  int input_alignment;  /* 8, 4 or 1: the bytes at which its rows and spans begin and end */
  int output_alignment; /* likewise 16, 4 or 1; 1 also if they are cut or mirrored */
  int goes_upwards;
  float code_offset; /* of a window that the matrix has taken in */
} GgStrips;

typedef struct {
  GgJob job;
  uint32_t traits;
  /* Kernels work on counts times `unit`, which brings full scale to 1, where clipping costs
   * nothing. For results that must be exact it is a power of two, and full scale a little less. */
  float unit, counts_per_unit, lowest, highest;
  GgReading reading;
  int mirror_x, mirror_y;        /* unless a resize's sums do that */
  int width, height;             /* of what is made, in that orientation */
  int first_row, rows_per_block; /* the second is the network's */
  int rows_per_warp;             /* of the output, in a short sweep or a resampled tile */
  int left, top, block_step_x, block_step_y; /* of the first block's input, and from there to the
                                              * next's; or if it is resampled, to the next pixel */
  uint32_t tile_row_multiplier;              /* divides by the columns of tiles= */
  int n_tiles_across, n_tiles, n_parts;      /* where blocks are not one to a tile */
  GgResizing resizing;
  GgResampling resampling;
  int n_components, pixel_bytes; /* a planar pixel's bytes are those in one plane */

  uint32_t cell_weights[4]; /* of each polar component, as signed bytes */
  float cell_scales[4];
  int has_whole_words; /* in the output's rows, if they are not aligned further */
  int swaps_colours;   /* a strip has red and blue the other way round */
  GgStrips strips;
  float strip_matrix[3][4]; /* from the first colour, green, the second and 1 */
} GgArgument;
