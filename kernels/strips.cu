#include "strips.h"

#include "finish.h"
#include "passes.h"
#include "trace.h"
#include "windows.h"

#include <algorithm>

/* A block is one warp, so that rows and branches are uniform and no barrier is needed. */
#define KERNEL(warps_per_multiprocessor)                                                           \
  static __global__ void __launch_bounds__ (GG_LANES, warps_per_multiprocessor)
#define ARGUMENT const __grid_constant__ Strips strips

#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100
#define MOST_BLOCKS 28
#else
#define MOST_BLOCKS 16
#endif

/* Short sweeps unpack more rows twice, but are still the fastest: they keep the GPU full to the
 * end. */
#define DEVELOPED_ROWS 4
#define SHRINKING_WARPS 4000

/* Of one warp, which keeps them in shared memory until its sweep is over. */
#define MOST_SHRUNK_PIXELS 512

#define MAX_SHRINK 64

/* Linear values are up to 1.5e-6 off if a row of the matrix adds up to no more than this, signs
 * aside. Near black, a steeper curve would make more than a count of that. */
#define MAX_MATRIX_ROW 5
#define LEAST_EXPONENT 0.45f

struct Strips {
  GgMosaic mosaic;
  GgRect region;
  float matrix[3][4]; /* from a window's colours, and 1, to the output's as fractions */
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

struct Matrix {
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
      out.c[c][x] = gg_fma_clipped (
          m[0], row.get (0, x),
          __fmaf_rn (m[1], row.get (1, x), __fmaf_rn (m[2], row.get (2, x), offsets[c])));
    }
    return out;
  }
};

enum class Finish {
  plain,
  swapped,
  linear,
  power,
  srgb
};

/* Leaves the value's code in the float's second byte. */
template <Finish finish>
GG_PIXEL uint32_t
encode (const Strips &strips, float value, float bias, float srgb_bias)
{
  if (finish == Finish::linear)
    return __float_as_uint (__fmaf_rn (value, 255, bias));
  if (finish == Finish::power)
    return __float_as_uint (__fmaf_rn (gg_px_power (value, strips.exponent), 255, bias));

  float code = __fmaf_rn (gg_px_power (value, 1 / 2.4f), 1.055f * 255, srgb_bias);
  return __float_as_uint (value <= 0.0031308f ? __fmaf_rn (value, 12.92f * 255, bias) : code);
}

template <Finish finish>
GG_PIXEL void
pack (const Strips &strips, const Linear &row, float bias, float srgb_bias, uint32_t *words)
{
  GG_UNROLL
  for (int word = 0; word < 6; word++) {
    uint32_t codes[4];
    GG_UNROLL
    for (int k = 0; k < 4; k++)
      codes[k] =
          encode<finish> (strips, row.c[(4 * word + k) % 3][(4 * word + k) / 3], bias, srgb_bias);
    words[word] = __byte_perm (__byte_perm (codes[0], codes[1], 0x51),
                               __byte_perm (codes[2], codes[3], 0x51), 0x5410);
  }
}

/* Rounds to nearest, ties to even, into each half's high byte. */
template <Finish finish>
GG_PIXEL void
pack (const GgPairWindow::Row &row, uint32_t *words)
{
  GG_UNROLL
  for (int word = 0; word < 3; word++) {
    uint32_t codes[4];
    GG_UNROLL
    for (int k = 0; k < 4; k++) {
      int c = (4 * word + k) % 3;
      uint32_t pair = row.pairs[finish == Finish::swapped ? 2 - c : c][(4 * word + k) / 3];
      codes[k] = 4 * pair + 0x007F007F + (pair >> 6 & 0x00010001);
    }
    uint32_t front = __byte_perm (codes[0], codes[1], 0x7351),
             back = __byte_perm (codes[2], codes[3], 0x7351);
    words[word] = __byte_perm (front, back, 0x5410);
    words[word + 3] = __byte_perm (front, back, 0x7632);
  }
}

/* The lanes' 24 bytes each go through shared memory, so that every store is contiguous. */
GG_PIXEL void
store_row (const uint32_t *words, uint2 *staging, uint2 *to, int n_left)
{
  GG_UNROLL
  for (int i = 0; i < 3; i++)
    staging[3 * GG_LANE + i] = make_uint2 (words[2 * i], words[2 * i + 1]);
  __syncwarp ();
  GG_UNROLL
  for (int i = 0; i < 3; i++)
    if (i * GG_LANES < n_left)
      to[i * GG_LANES] = staging[i * GG_LANES + GG_LANE];
}

template <typename Window, Finish finish>
KERNEL (Window::range == 1 ? 16 : MOST_BLOCKS)
develop_strip (ARGUMENT)
{
  /* Rows take turns, so that one barrier a row is enough. */
  __shared__ uint2 stagings[2][3 * GG_LANES];
  const GgRect &region = strips.region;
  int x = blockIdx.x * GG_SWEEP_WIDTH;
  int first = gg_sweep_align (strips.mosaic, region.y) + blockIdx.y * DEVELOPED_ROWS;
  int end = region.y + region.height;
  int n_left = 3 * (region.width - x) / GG_SWEEP_SPAN - GG_LANE;
  uint8_t *to = strips.out + 3 * x + sizeof (uint2) * GG_LANE +
                (ptrdiff_t) (first - region.y) * strips.out_pitch;
  float bias = gg_pin_constant (GG_SWEEP_OFFSET + 0.5f), srgb_bias = bias - 0.055f * 255;
  Window window (strips.mosaic);
  Matrix matrix (strips);

  gg_sweep<DEVELOPED_ROWS> (strips.mosaic, window, region.x + x, first,
                            [&] (int y, int turn, const typename Window::Row &row) {
                              uint32_t words[6];

                              if constexpr (finish == Finish::plain || finish == Finish::swapped)
                                pack<finish> (row, words);
                              else
                                pack<finish> (strips, matrix (row), bias, srgb_bias, words);
                              store_row (words, stagings[turn % 2], (uint2 *) to,
                                         turn > 0 || y >= region.y ? n_left : 0);
                              to += strips.out_pitch;
                              return y + 1 < end;
                            });
}

GG_PIXEL void
store_shrunk (const Strips &strips, const float *totals, int x, int y)
{
  const GgWrite &write = strips.write;
  float pixel[GG_SPAN] = {};

  GG_UNROLL
  for (int c = 0; c < 3; c++)
    pixel[c] = fminf (totals[c] * strips.scale, 255);
  if (write.tone.is_active)
    gg_px_apply_tone (&write.tone, pixel);
  GG_UNROLL
  for (int c = 0; c < 3; c++) {
    size_t at = ((size_t) c * write.height + y) * write.width + x;
    float value = pixel[c] * write.gain[c] + write.bias[c];

    if (write.store == GG_STORE_F16)
      ((uint16_t *) write.data)[at] = (uint16_t) gg_px_to_half (value);
    else
      ((float *) write.data)[at] = value;
  }
}

/* The strip's columns that an output column covers; those at its ends only in part. */
struct alignas (16) Span {
  uint32_t left, right;
  float left_weight, right_weight;
};

/* The sums of the strip's columns over one output row. After them come the spans, and then the
 * warp's output pixels. */
extern __shared__ __align__ (16) float column_sums[];

GG_PIXEL Span *
get_spans ()
{
  return (Span *) (column_sums + 3 * GG_SWEEP_WIDTH);
}

/* `shift` is from the strip's first column to the region's. Positions are in 1 / n_columns of an
 * input pixel. */
GG_PIXEL Span
find_span (const Strips &strips, uint32_t column, int shift)
{
  uint32_t in = strips.region.width, out = strips.n_columns;
  uint32_t start = column * in, stop = start + in - 1, left = start / out, right = stop / out;
  float per_unit = gg_px_reciprocal ((float) out);

  return {left + shift, right + shift, (float) ((left + 1) * out - start) * per_unit,
          (float) (stop + 1 - right * out) * per_unit};
}

/* Not inlined, as the sweep is unrolled. It is then slow to read the kernel's argument, and its
 * registers come on top of the sweep's, so it does as little as it can. */
static __device__ __noinline__ void
sum_spans (int n_columns, int place)
{
  __syncwarp ();
#pragma unroll 1
  for (int column = GG_LANE; column < n_columns; column += GG_LANES) {
    Span span = get_spans ()[column];
    float totals[3];

    GG_UNROLL
    for (int c = 0; c < 3; c++)
      totals[c] = span.left_weight * column_sums[c * GG_SWEEP_WIDTH + span.left] +
                  span.right_weight * column_sums[c * GG_SWEEP_WIDTH + span.right];
#pragma unroll 2
    for (uint32_t i = span.left + 1; i < span.right; i++) {
      GG_UNROLL
      for (int c = 0; c < 3; c++)
        totals[c] += column_sums[c * GG_SWEEP_WIDTH + i];
    }
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      column_sums[place + 3 * column + c] = totals[c];
  }
  __syncwarp ();
}

/* Rows are summed in registers, and columns only once an output row is complete. The sweep begins
 * within the output row before the warp's first, whose sums are thrown away. */
template <typename Window> KERNEL (Window::range == 1 ? 12 : 16) shrink_strip (ARGUMENT)
{
  const GgRect &region = strips.region;
  int first_column = blockIdx.x * strips.columns_per_warp,
      n_columns = min (strips.columns_per_warp, strips.n_columns - first_column);
  int x = (region.x + (int) ((uint32_t) first_column * region.width / strips.n_columns)) &
          -GG_SWEEP_SPAN;
  int first_row = blockIdx.y * strips.rows_per_warp,
      end_row = min (first_row + strips.rows_per_warp, strips.n_rows);
  uint32_t top = (uint32_t) first_row * region.height;
  int y = gg_sweep_align (strips.mosaic,
                          region.y + (int) ((top + strips.n_rows - 1) / strips.n_rows) - 1);
  /* How far the output row reaches past the top of the input row, in 1 / n_rows of one. */
  int out_row = first_row - 1, reach = (int) (top - (uint32_t) ((y - region.y) * strips.n_rows));
  float per_unit = 1 / (float) strips.n_rows;
  Linear sums = {};
  Window window (strips.mosaic);
  Matrix matrix (strips);
  auto find_place = [&] (int row) {
    return 3 * GG_SWEEP_WIDTH + (4 + 3 * (row - first_row)) * strips.columns_per_warp;
  };

  for (int column = GG_LANE; column < n_columns; column += GG_LANES)
    get_spans ()[column] = find_span (strips, first_column + column, region.x - x);
  gg_sweep (strips.mosaic, window, x, y, [&] (int, int, const typename Window::Row &colours) {
    Linear row = matrix (colours);

    if (reach > strips.n_rows) {
      GG_UNROLL
      for (int i = 0; i < 3 * GG_SWEEP_SPAN; i++)
        sums.c[i / GG_SWEEP_SPAN][i % GG_SWEEP_SPAN] += row.c[i / GG_SWEEP_SPAN][i % GG_SWEEP_SPAN];
      reach -= strips.n_rows;
      return true;
    }

    float share = (float) reach * per_unit, rest = (float) (strips.n_rows - reach) * per_unit;
    GG_UNROLL
    for (int c = 0; c < 3; c++) {
      float whole[GG_SWEEP_SPAN];
      GG_UNROLL
      for (int i = 0; i < GG_SWEEP_SPAN; i++) {
        whole[i] = sums.c[c][i] + share * row.c[c][i];
        sums.c[c][i] = rest * row.c[c][i];
      }
      gg_px_store_quad (column_sums + c * GG_SWEEP_WIDTH + GG_SWEEP_SPAN * GG_LANE, whole);
      gg_px_store_quad (column_sums + c * GG_SWEEP_WIDTH + GG_SWEEP_SPAN * GG_LANE + 4, whole + 4);
    }
    if (out_row >= first_row)
      sum_spans (n_columns, find_place (out_row));
    reach += region.height - strips.n_rows;
    return ++out_row < end_row;
  });

  for (int row = first_row; row < end_row; row++)
    for (int column = GG_LANE; column < n_columns; column += GG_LANES)
      store_shrunk (strips, column_sums + find_place (row) + 3 * column, first_column + column,
                    row);
}

using Kernel = void (*) (Strips);

static const Kernel plain_developers[] = {develop_strip<GgPairWindow, Finish::plain>,
                                          develop_strip<GgPairWindow, Finish::swapped>};

/* By GgGamma, and then, like the shrinkers, by whether the job has corrections. */
static const Kernel colour_developers[][2] = {
    {develop_strip<GgPairWindow, Finish::linear>, develop_strip<GgFloatWindow, Finish::linear>},
    {develop_strip<GgPairWindow, Finish::power>, develop_strip<GgFloatWindow, Finish::power>},
    {develop_strip<GgPairWindow, Finish::srgb>, develop_strip<GgFloatWindow, Finish::srgb>}};
static const Kernel shrinkers[] = {shrink_strip<GgPairWindow>, shrink_strip<GgFloatWindow>};

cudaError_t
gg_strips_load ()
{
  const Kernel *const pairs[] = {plain_developers, colour_developers[0], colour_developers[1],
                                 colour_developers[2], shrinkers};
  cudaFuncAttributes attributes;
  cudaError_t status = cudaSuccess;

  for (const Kernel *pair : pairs)
    for (int i = 0; i < 2 && status == cudaSuccess; i++)
      status = cudaFuncGetAttributes (&attributes, (const void *) pair[i]);
  return status;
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
         in.height >= 16 &&
         ((uintptr_t) in.data | in.row_bits / 8 | in.width) % GG_SWEEP_SPAN == 0 &&
         !correction.dark && !correction.gain && !correction.defects &&
         correction.black == floorf (correction.black) &&
         (tone.gamma != GG_GAMMA_POWER || tone.exponent >= LEAST_EXPONENT);
}

/* `swaps` puts blue first in the output. */
static Strips
describe (const GgJob &job, bool swaps)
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
                    in.red_x != 0},
                   {develop.x, develop.y, develop.width, develop.height}};

  float black = job.correction.is_active ? GgFloatWindow::black : GgPairWindow::black;
  float range = job.correction.is_active ? GgFloatWindow::range : GgPairWindow::range;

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

/* Corrections alone stay with the tiles, whose rounding the CPU's matches exactly. */
bool
gg_strips_can_develop (const GgJob &job)
{
  const GgWrite &write = job.write;
  bool has_window =
      write.tone.is_active && (write.tone.low != 0 || write.tone.scale != (float) (1 / 255.0));

  return can_sweep (job) && !job.geometry.is_active && write.store == GG_STORE_U8 &&
         write.n_channels == 3 && (job.develop.x | job.develop.width) % GG_SWEEP_SPAN == 0 &&
         !has_window &&
         (!job.correction.is_active || job.develop.has_matrix || write.tone.gamma != GG_GAMMA_NONE);
}

cudaError_t
gg_strips_develop (const GgJob &job, cudaStream_t queue)
{
  const GgTone &tone = job.write.tone;
  Strips strips = describe (job, job.write.swap_red_blue);
  int n_strips = divide_up (strips.region.width, GG_SWEEP_WIDTH);
  int n_rows =
      strips.region.y + strips.region.height - gg_sweep_align (strips.mosaic, strips.region.y);

  strips.out = job.write.data;
  strips.out_pitch = (uint32_t) job.write.pitch;
  strips.rows_per_warp = DEVELOPED_ROWS;
  strips.exponent = tone.exponent;

  Kernel kernel =
      tone.gamma != GG_GAMMA_NONE || job.develop.has_matrix
          ? colour_developers[tone.gamma][job.correction.is_active != 0]
          : plain_developers[strips.mosaic.is_blue_first != (job.write.swap_red_blue != 0)];
  return launch ("develop", kernel, strips, n_strips, n_rows, 0, queue);
}

/* The size that the picture has in the output, before it is rotated. */
static int2
find_shrunk_size (const GgGeometry &geometry)
{
  const GgRect &content = geometry.content;
  return geometry.transpose ? make_int2 (content.height, content.width)
                            : make_int2 (content.width, content.height);
}

bool
gg_strips_can_shrink (const GgJob &job)
{
  int2 size = find_shrunk_size (job.geometry);
  int width = job.develop.width, height = job.develop.height;

  return can_sweep (job) && job.geometry.is_active && job.geometry.warp == GG_WARP_NONE &&
         width > size.x && width <= MAX_SHRINK * size.x && height >= 2 * size.y &&
         height <= MAX_SHRINK * size.y;
}

static bool
is_upright_tensor (const GgJob &job)
{
  const GgGeometry &geometry = job.geometry;
  const GgWrite &write = job.write;

  return (write.store == GG_STORE_F16 || write.store == GG_STORE_F32) && write.n_channels == 3 &&
         !geometry.transpose && !geometry.mirror_x && !geometry.mirror_y &&
         geometry.content.width == write.width && geometry.content.height == write.height;
}

cudaError_t
gg_strips_shrink (GgJob &job, cudaStream_t queue)
{
  bool is_final = is_upright_tensor (job);
  Strips strips = describe (job, is_final && job.write.swap_red_blue);
  int2 size = find_shrunk_size (job.geometry);

  strips.n_columns = job.develop.width = job.geometry.width = size.x;
  strips.n_rows = job.develop.height = job.geometry.height = size.y;
  job.geometry.is_active = !is_final;
  strips.write = gg_job_for_developing (&job).write;

  /* The strip begins up to 8 columns before the warp's first output does. */
  strips.columns_per_warp = (GG_SWEEP_WIDTH - GG_SWEEP_SPAN) * size.x / strips.region.width;
  int n_strips = divide_up (size.x, strips.columns_per_warp);
  strips.rows_per_warp = std::min (divide_up (size.y * n_strips, SHRINKING_WARPS),
                                   MOST_SHRUNK_PIXELS / strips.columns_per_warp);
  strips.scale = 255 * ((float) size.x / (float) strips.region.width) *
                 ((float) size.y / (float) strips.region.height);

  size_t shared_bytes =
      3 * sizeof (float) * GG_SWEEP_WIDTH +
      (sizeof (Span) + 3 * sizeof (float) * strips.rows_per_warp) * strips.columns_per_warp;
  return launch ("shrink", shrinkers[job.correction.is_active != 0], strips, n_strips, size.y,
                 shared_bytes, queue);
}
