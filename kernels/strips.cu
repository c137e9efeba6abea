#include "strips.h"

#include "sweep.h"
#include "trace.h"

/* A block is one warp, so that rows and branches are uniform and no barrier is needed. */
#define KERNEL(warps_per_multiprocessor)                                                           \
  static __global__ void __launch_bounds__ (GG_LANES, warps_per_multiprocessor)
#define ARGUMENT const __grid_constant__ Strips strips

/* More warps than any GPU runs at once; rows per warp are chosen to give about this many. */
#define ENOUGH_WARPS 4096

#define MAX_SHRINK 64

/* Fractions are a rounding error away from an exact 0, which a steeper curve would blow up. */
#define LEAST_EXPONENT 0.4f

struct Strips {
  GgMosaic mosaic;
  GgRect region;
  float matrix[9]; /* from the sweep's colours to the output's */
  uint8_t *out;
  int rows_per_warp;

  /* For developing. The curve is a line up to the knee, and then a power. */
  uint32_t out_pitch;
  float knee, slope, exponent, scale, bias;

  /* For shrinking. */
  int n_columns, n_rows, columns_per_warp;
};

GG_PIXEL void
apply_matrix (const Strips &strips, GgSweptRow &row)
{
  const float *m = strips.matrix;

  GG_UNROLL
  for (int x = 0; x < GG_SWEEP_SPAN; x++) {
    float a = row.c[0][x], b = row.c[1][x], c = row.c[2][x];
    GG_UNROLL
    for (int i = 0; i < 3; i++)
      row.c[i][x] = __saturatef (m[3 * i] * a + m[3 * i + 1] * b + m[3 * i + 2] * c);
  }
}

enum class Finish {
  plain,
  swapped,
  matrix,
  curve
};

/* Leaves the value's code in the float's lowest byte, or for a curve in its second. */
template <Finish finish>
GG_PIXEL uint32_t
encode (const Strips &strips, float value)
{
  if (finish == Finish::matrix)
    return gg_px_round (value, 255);
  if (finish != Finish::curve)
    return __float_as_uint (value + (12582912.0f - GG_SWEEP_OFFSET));

  float code = __fmaf_rn (gg_px_power (value, strips.exponent), strips.scale, strips.bias);
  if (value <= strips.knee)
    code = __fmaf_rn (value, strips.slope, GG_SWEEP_OFFSET + 0.5f);
  return __float_as_uint (code);
}

/* The lanes' 24 bytes each go through shared memory, so that every store is contiguous. */
template <Finish finish>
GG_PIXEL void
store_row (const Strips &strips, const GgSweptRow &row, uint2 *staging, uint2 *to, int n_pairs)
{
  const uint32_t two = finish == Finish::curve ? 0x51 : 0x40;
  uint32_t words[6];

  GG_UNROLL
  for (int word = 0; word < 6; word++) {
    uint32_t codes[4];
    GG_UNROLL
    for (int k = 0; k < 4; k++) {
      int i = 4 * word + k;
      codes[k] =
          encode<finish> (strips, row.c[finish == Finish::swapped ? 2 - i % 3 : i % 3][i / 3]);
    }
    words[word] = __byte_perm (__byte_perm (codes[0], codes[1], two),
                               __byte_perm (codes[2], codes[3], two), 0x5410);
  }

  GG_UNROLL
  for (int i = 0; i < 3; i++)
    staging[3 * GG_LANE + i] = make_uint2 (words[2 * i], words[2 * i + 1]);
  __syncwarp ();
  GG_UNROLL
  for (int i = 0; i < 3; i++)
    if (i * GG_LANES + GG_LANE < n_pairs)
      to[i * GG_LANES] = staging[i * GG_LANES + GG_LANE];
}

template <GgUnits units, Finish finish> KERNEL (16) develop_strip (ARGUMENT)
{
  /* Rows take turns, so that one barrier a row is enough. */
  __shared__ uint2 stagings[2][3 * GG_LANES];
  const GgRect &region = strips.region;
  int x = blockIdx.x * GG_SWEEP_WIDTH;
  int first = gg_sweep_align (strips.mosaic, region.y) + blockIdx.y * strips.rows_per_warp;
  int end = min (first + strips.rows_per_warp, region.y + region.height);
  int n_pairs = 3 * (region.width - x) / GG_SWEEP_SPAN;
  uint8_t *column = strips.out + 3 * x + sizeof (uint2) * GG_LANE;

  GgSweep<units> (strips.mosaic, region.x + x).run (first, [&] (int y, GgSweptRow &row) {
    if (finish == Finish::matrix || finish == Finish::curve)
      apply_matrix (strips, row);
    store_row<finish> (strips, row, stagings[(y - first) & 1],
                       (uint2 *) (column + (uint32_t) (y - region.y) * strips.out_pitch),
                       y >= region.y ? n_pairs : 0);
    return y + 1 < end;
  });
}

/* Makes the warp's pixels of output row `row` from the sums of its columns, which begin at input
 * column `x`. Positions are in 1 / n_columns of an input pixel. */
static __device__ __noinline__ void
write_shrunk_row (const Strips &strips, const float *sums, int x, int row)
{
  uint32_t in = strips.region.width, out = strips.n_columns;
  uint32_t first = blockIdx.x * strips.columns_per_warp,
           end = min (first + strips.columns_per_warp, out);
  float per_unit = gg_px_reciprocal ((float) out);
  float scale =
      255 * ((float) out / (float) in) * ((float) strips.n_rows / (float) strips.region.height);

  __syncwarp ();
  for (uint32_t column = first + GG_LANE; column < end; column += GG_LANES) {
    uint32_t start = column * in, stop = start + in - 1, left = start / out, right = stop / out;
    float left_weight = (float) ((left + 1) * out - start) * per_unit;
    float right_weight = (float) (stop + 1 - right * out) * per_unit;
    const float *from = sums + strips.region.x - x;
    float totals[3];

    GG_UNROLL
    for (int c = 0; c < 3; c++)
      totals[c] = left_weight * from[c * GG_SWEEP_WIDTH + left] +
                  right_weight * from[c * GG_SWEEP_WIDTH + right];
    for (uint32_t i = left + 1; i < right; i++) {
      GG_UNROLL
      for (int c = 0; c < 3; c++)
        totals[c] += from[c * GG_SWEEP_WIDTH + i];
    }
    GG_UNROLL
    for (int c = 0; c < 3; c++)
      ((float *) strips.out)[((size_t) c * strips.n_rows + row) * out + column] =
          fminf (totals[c] * scale, 255);
  }
  __syncwarp ();
}

/* Rows are summed in registers, and columns only once an output row is complete. The sweep begins
 * within the output row before the warp's first, whose sums are thrown away. */
template <GgUnits units> KERNEL (12) shrink_strip (ARGUMENT)
{
  __shared__ GG_ALIGNED float shared_sums[3 * GG_SWEEP_WIDTH];
  const GgRect &region = strips.region;
  int x = (region.x + (int) ((uint32_t) (blockIdx.x * strips.columns_per_warp) * region.width /
                             strips.n_columns)) &
          -GG_SWEEP_SPAN;
  int first_row = blockIdx.y * strips.rows_per_warp,
      end_row = min (first_row + strips.rows_per_warp, strips.n_rows);
  uint32_t top = (uint32_t) first_row * region.height;
  int y = gg_sweep_align (strips.mosaic,
                          region.y + (int) ((top + strips.n_rows - 1) / strips.n_rows) - 1);
  /* How far the output row reaches past the top of the input row, in 1 / n_rows of one. */
  int out_row = first_row - 1, reach = (int) (top - (uint32_t) ((y - region.y) * strips.n_rows));
  float per_unit = 1 / (float) strips.n_rows;
  GgSweptRow sums = {};

  GgSweep<units> (strips.mosaic, x).run (y, [&] (int, GgSweptRow &row) {
    apply_matrix (strips, row);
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
      gg_px_store_quad (shared_sums + c * GG_SWEEP_WIDTH + GG_SWEEP_SPAN * GG_LANE, whole);
      gg_px_store_quad (shared_sums + c * GG_SWEEP_WIDTH + GG_SWEEP_SPAN * GG_LANE + 4, whole + 4);
    }
    if (out_row >= first_row)
      write_shrunk_row (strips, shared_sums, x, out_row);
    reach += region.height - strips.n_rows;
    return ++out_row < end_row;
  });
}

using Kernel = void (*) (Strips);

static const Kernel plain_developers[] = {develop_strip<GgUnits::offset_counts, Finish::plain>,
                                          develop_strip<GgUnits::offset_counts, Finish::swapped>};

/* Each by whether the job has corrections. */
static const Kernel matrix_developers[] = {
    develop_strip<GgUnits::fractions, Finish::matrix>,
    develop_strip<GgUnits::corrected_fractions, Finish::matrix>};
static const Kernel curve_developers[] = {
    develop_strip<GgUnits::fractions, Finish::curve>,
    develop_strip<GgUnits::corrected_fractions, Finish::curve>};
static const Kernel shrinkers[] = {shrink_strip<GgUnits::fractions>,
                                   shrink_strip<GgUnits::corrected_fractions>};

cudaError_t
gg_strips_load ()
{
  const Kernel *const pairs[] = {plain_developers, matrix_developers, curve_developers, shrinkers};
  cudaFuncAttributes attributes;
  cudaError_t status = cudaSuccess;

  for (const Kernel *pair : pairs)
    for (int i = 0; i < 2 && status == cudaSuccess; i++)
      status = cudaFuncGetAttributes (&attributes, (const void *) pair[i]);
  return status;
}

static bool
can_sweep (const GgJob &job)
{
  const GgInput &in = job.input;
  const GgCorrection &correction = job.correction;
  const GgTone &tone = job.write.tone;

  return job.develop.method == GG_METHOD_MALVAR && in.encoding.bits == 8 && in.height >= 16 &&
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

  for (int c = 0; c < 3; c++) {
    int from = strips.mosaic.is_blue_first ? 2 - c : c;
    strips.mosaic.gains[c] = job.correction.balance[from];
    for (int row = 0; row < 3; row++)
      strips.matrix[3 * (swaps ? 2 - row : row) + c] =
          develop.has_matrix ? develop.matrix[3 * row + from] : row == from;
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
        cudaStream_t queue)
{
  Trace trace (name);
  void *arguments[] = {&strips};
  return cudaLaunchKernel ((const void *) kernel,
                           dim3 (n_strips, divide_up (n_rows, strips.rows_per_warp)), GG_LANES,
                           arguments, 0, queue);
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
  bool is_srgb = tone.gamma == GG_GAMMA_SRGB, is_corrected = job.correction.is_active;
  int n_strips = divide_up (strips.region.width, GG_SWEEP_WIDTH);
  int n_rows =
      strips.region.y + strips.region.height - gg_sweep_align (strips.mosaic, strips.region.y);

  strips.out = job.write.data;
  strips.out_pitch = (uint32_t) job.write.pitch;
  strips.rows_per_warp = 2 * max (divide_up (n_rows * n_strips, 2 * ENOUGH_WARPS), 2);
  strips.knee = is_srgb ? 0.0031308f : -1;
  strips.slope = 12.92f * 255;
  strips.exponent = is_srgb ? 1 / 2.4f : tone.exponent;
  strips.scale = is_srgb ? 1.055f * 255 : 255;
  strips.bias = GG_SWEEP_OFFSET + 0.5f + (255 - strips.scale);

  Kernel kernel =
      tone.gamma != GG_GAMMA_NONE ? curve_developers[is_corrected]
      : job.develop.has_matrix
          ? matrix_developers[is_corrected]
          : plain_developers[strips.mosaic.is_blue_first != (job.write.swap_red_blue != 0)];
  return launch ("develop", kernel, strips, n_strips, n_rows, queue);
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

cudaError_t
gg_strips_shrink (GgJob &job, cudaStream_t queue)
{
  Strips strips = describe (job, false);
  int2 size = find_shrunk_size (job.geometry);

  strips.out = (uint8_t *) job.geometry.linear;
  strips.n_columns = size.x;
  strips.n_rows = size.y;
  /* The strip begins up to 8 columns before the warp's first output does. */
  strips.columns_per_warp = (GG_SWEEP_WIDTH - GG_SWEEP_SPAN) * size.x / strips.region.width;
  int n_strips = divide_up (size.x, strips.columns_per_warp);
  strips.rows_per_warp = divide_up (size.y * n_strips, ENOUGH_WARPS);

  job.develop.width = job.geometry.width = size.x;
  job.develop.height = job.geometry.height = size.y;
  return launch ("shrink", shrinkers[job.correction.is_active != 0], strips, n_strips, size.y,
                 queue);
}
