/* Strips to 8-bit colour at full size. */
#include "passes.h"
#include "strip-job.h"

#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100
#define MOST_BLOCKS 28
#else
#define MOST_BLOCKS 16
#endif

/* Short sweeps unpack more rows twice, but are still the fastest: they keep the GPU full to the
 * end. */
#define DEVELOPED_ROWS 4

#define SRGB_TOE_SLOPE (12.92f * 255)
#define SRGB_CURVE_GAIN 9.2053757f /* 1.055 * 255 / SRGB_TOE_SLOPE ^ (1 / 2.4) */

enum class Finish {
  plain,
  swapped,
  linear,
  power,
  srgb
};

/* The matrix gives this for full scale, which is then the code itself, or its root, or the code on
 * sRGB's straight toe. That saves an instruction a sample. */
static float
choose_full_scale (const GgTone &tone)
{
  return tone.gamma == GG_GAMMA_SRGB    ? SRGB_TOE_SLOPE
         : tone.gamma == GG_GAMMA_POWER ? powf (255, 1 / tone.exponent)
                                        : 255;
}

/* sRGB's curve as a polynomial in the logarithm. It is the minimax fit among those that round every
 * 8-bit level rightly, is within 0.015 of a count, and goes on rising past white. */
GG_PIXEL float
approximate_srgb (float value)
{
  const float coefficients[] = {0.0014838541f, -0.03066067f, 0.40557042f,
                                -1.6990985f,   8.513393f,    -11.281097f};
  float logarithm = __log2f (value), code = gg_pin_constant (coefficients[0]);

  GG_UNROLL
  for (int i = 1; i < 6; i++)
    code = __fmaf_rn (code, logarithm, coefficients[i]);
  return code;
}

template <Finish finish>
GG_PIXEL float
encode (const Strips &strips, float value, int channel)
{
  if (finish == Finish::linear)
    return value;
  if (finish == Finish::power)
    return gg_px_power (value, strips.exponent);

  /* Three powers a pixel would be more than the special-function unit keeps up with. */
  float code = channel == 0 ? approximate_srgb (value)
                            : __fmaf_rn (gg_px_power (value, 1 / 2.4f), SRGB_CURVE_GAIN,
                                         gg_pin_constant (-0.055f * 255));
  return value <= 0.0031308f * SRGB_TOE_SLOPE ? value : code;
}

/* Rounds and clips two codes, and shifts them into a word. NaN, a negative value's power, becomes
 * 0. On Hopper this is one instruction, which __float2int_rn() would prevent by flushing. */
GG_PIXEL uint32_t
shift_in (uint32_t word, float high, float low)
{
  asm("{ .reg .s32 high, low;"
      "  cvt.rni.s32.f32 high, %1;"
      "  cvt.rni.s32.f32 low, %2;"
      "  cvt.pack.sat.u8.s32.b32 %0, high, low, %0; }"
      : "+r"(word)
      : "f"(high), "f"(low));
  return word;
}

template <Finish finish>
GG_PIXEL void
pack (const Strips &strips, const Linear &row, uint32_t *words)
{
  GG_UNROLL
  for (int word = 0; word < 6; word++) {
    float codes[4];
    GG_UNROLL
    for (int k = 0; k < 4; k++) {
      int c = (4 * word + k) % 3;
      codes[k] = encode<finish> (strips, row.c[c][(4 * word + k) / 3], c);
    }
    words[word] = shift_in (shift_in (0, codes[3], codes[2]), codes[1], codes[0]);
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
  __builtin_assume (threadIdx.x < GG_LANES);
  const GgRect &region = strips.region;
  int x = blockIdx.x * GG_SWEEP_WIDTH;
  int first = gg_sweep_align (strips.mosaic, region.y) + blockIdx.y * DEVELOPED_ROWS;
  int end = region.y + region.height;
  int n_left = 3 * (region.width - x) / GG_SWEEP_SPAN - GG_LANE;
  uint8_t *to = strips.out + 3 * x + sizeof (uint2) * GG_LANE +
                (ptrdiff_t) (first - region.y) * strips.out_pitch;
  Window window (strips.mosaic);
  Matrix<Clip::none> matrix (strips);

  /* Short of registers, the compiler would work the address out anew for each store. */
  if (finish == Finish::power || finish == Finish::srgb) {
    asm("" : "+l"(to));
    __builtin_assume (__isGlobal (to));
  }

  gg_sweep<DEVELOPED_ROWS> (strips.mosaic, window, region.x + x, first,
                            [&] (int y, int turn, const typename Window::Row &row) {
                              uint32_t words[6];

                              if constexpr (finish == Finish::plain || finish == Finish::swapped)
                                pack<finish> (row, words);
                              else
                                pack<finish> (strips, matrix (row), words);
                              store_row (words, stagings[turn % 2], (uint2 *) to,
                                         turn > 0 || y >= region.y ? n_left : 0);
                              to += strips.out_pitch;
                              return y + 1 < end;
                            });
}

static const Kernel plain_developers[] = {develop_strip<GgPairWindow, Finish::plain>,
                                          develop_strip<GgPairWindow, Finish::swapped>};

/* By GgGamma, and then by whether the job has corrections. */
static const Kernel colour_developers[][2] = {
    {develop_strip<GgPairWindow, Finish::linear>, develop_strip<GgFloatWindow, Finish::linear>},
    {develop_strip<GgPairWindow, Finish::power>, develop_strip<GgFloatWindow, Finish::power>},
    {develop_strip<GgPairWindow, Finish::srgb>, develop_strip<GgFloatWindow, Finish::srgb>}};

cudaError_t
gg_strips_load_developers ()
{
  cudaError_t status = load_pair (plain_developers);

  for (const Kernel *pair : colour_developers)
    status = status == cudaSuccess ? load_pair (pair) : status;
  return status;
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
  Strips strips = describe (job, job.write.swap_red_blue, choose_full_scale (tone));

  strips.region.y += job.band.first;
  strips.region.height = gg_job_find_band_end (&job) - job.band.first;
  int n_strips = divide_up (strips.region.width, GG_SWEEP_WIDTH);
  int n_rows =
      strips.region.y + strips.region.height - gg_sweep_align (strips.mosaic, strips.region.y);

  strips.out = job.write.data + job.band.first * job.write.pitch;
  strips.out_pitch = (uint32_t) job.write.pitch;
  strips.rows_per_warp = DEVELOPED_ROWS;
  strips.exponent = tone.exponent;

  Kernel kernel =
      tone.gamma != GG_GAMMA_NONE || job.develop.has_matrix
          ? colour_developers[tone.gamma][job.correction.is_active != 0]
          : plain_developers[strips.mosaic.is_blue_first != (job.write.swap_red_blue != 0)];
  return launch ("develop", kernel, strips, n_strips, n_rows, 0, queue);
}
