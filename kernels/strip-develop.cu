/* Strips to 8-bit colour at full size. */
#include "strip-matrix.h"

#include "finish.h"

#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100
#define MOST_BLOCKS 28
#else
#define MOST_BLOCKS 16
#endif

#define SRGB_CURVE_GAIN 9.2053757f /* 1.055 * 255 / GG_SRGB_TOE_SLOPE ^ (1 / 2.4) */

enum class Finish {
  plain,
  swapped,
  linear,
  power,
  srgb
};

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
encode (const GgStrips &strips, float value, int channel)
{
  if (finish == Finish::linear)
    return value;
  if (finish == Finish::power)
    return gg_px_power (value, strips.exponent);

  /* Three powers a pixel would be more than the special-function unit keeps up with. */
  float code = channel == 0 ? approximate_srgb (value)
                            : __fmaf_rn (gg_px_power (value, 1 / 2.4f), SRGB_CURVE_GAIN,
                                         gg_pin_constant (-0.055f * 255));
  return value <= 0.0031308f * GG_SRGB_TOE_SLOPE ? value : code;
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
pack (const GgStrips &strips, const Linear &row, uint32_t *words)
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
GG_PIXEL void
develop_strip (const GgStrips &strips)
{
  /* Rows take turns, so that one barrier a row is enough. */
  __shared__ uint2 stagings[2][3 * GG_LANES];
  __builtin_assume (threadIdx.x < GG_LANES);
  const GgRect &region = strips.region;
  int x = blockIdx.x * GG_SWEEP_WIDTH;
  int first = GG_SWEEP_ALIGN (strips.mosaic, region.y) + blockIdx.y * GG_DEVELOPED_ROWS;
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

  gg_sweep<GG_DEVELOPED_ROWS> (strips.mosaic, window, region.x + x, first,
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

#define DEVELOPER(name, Window, finish)                                                            \
  KERNEL (name, Window::range == 1 ? 16 : MOST_BLOCKS)                                             \
  {                                                                                                \
    develop_strip<Window, Finish::finish> (strips);                                                \
  }

DEVELOPER (plain, GgPairWindow, plain)
DEVELOPER (swapped, GgPairWindow, swapped)
DEVELOPER (linear, GgPairWindow, linear)
DEVELOPER (power, GgPairWindow, power)
DEVELOPER (srgb, GgPairWindow, srgb)
DEVELOPER (corrected_linear, GgFloatWindow, linear)
DEVELOPER (corrected_power, GgFloatWindow, power)
DEVELOPER (corrected_srgb, GgFloatWindow, srgb)
