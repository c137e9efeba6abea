/* Malvar from an 8-bit mosaic to rgb8, the commonest job. A block is one warp, with a few rows of a
 * strip. Uncorrected samples stay whole numbers, which take half the instructions. */
#include "strip-sources.cuh"
#include "tone.cuh"

#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100
#define MOST_BLOCKS 28
#else
#define MOST_BLOCKS 16
#endif

constexpr int N_LOADED = GG_STRIP_ROWS + 4;

/* The packers have `unpack (words, y)`, and `pack (y, words)` for the row two above that. */
struct Uncorrected {
  PairWindow<N_LOADED> window;

  METHOD
  Uncorrected (Pass, const SpanReader<8, true> &reader, int) : window (reader)
  {
  }

  METHOD void
  unpack (const SpanWords<8> &words, int y)
  {
    window.unpack (words, y);
  }
};

/* Rounds to nearest, ties to even, into each half's high byte. */
template <bool swaps> struct PlainPairs : Uncorrected {
  using Uncorrected::Uncorrected;

  METHOD void
  pack (int y, uint32_t *words) const
  {
    Pairs pairs = window.demosaic (y);

    FOR (word, 3) {
      uint32_t codes[4];
      FOR (k, 4) {
        int c = (4 * word + k) % 3;
        uint32_t pair = pairs.at[swaps ? 2 - c : c][(4 * word + k) / 3];
        codes[k] = 4 * pair + 0x007F007F + (pair >> 6 & 0x00010001);
      }
      uint32_t front = __byte_perm (codes[0], codes[1], 0x7351),
               back = __byte_perm (codes[2], codes[3], 0x7351);
      words[word] = __byte_perm (front, back, 0x5410);
      words[word + 3] = __byte_perm (front, back, 0x7632);
    }
  }
};

/* sRGB's curve as a polynomial in the logarithm. It is the minimax fit among those that round every
 * 8-bit level rightly, is within 0.015 of a count, and goes on rising past white. */
GG_PIXEL float
approximate_srgb_code (float code)
{
  const float coefficients[] = {0.0014838541f, -0.03066067f, 0.40557042f,
                                -1.6990985f,   8.513393f,    -11.281097f};
  float logarithm = find_log2 (code), curve = pin (coefficients[0]);

  FOR (i, 4)
    curve = __fmaf_rn (curve, logarithm, coefficients[1 + i]);
  return multiply_add_if_above (code, GG_SRGB_TOE * GG_TOE_FULL_SCALE, curve, logarithm,
                                coefficients[5]);
}

/* `find_code (c, x)` gives the code on sRGB's straight toe. Three powers a pixel would be more than
 * the special-function unit keeps up with. */
template <typename FindCode>
GG_PIXEL void
pack_srgb (uint32_t *words, FindCode find_code)
{
  FOR (word, 6) {
    auto code = [&] (int k) {
      int c = (4 * word + k) % 3;
      float straight = find_code (c, (4 * word + k) / 3);
      return c == 0 ? approximate_srgb_code (straight)
                    : bend_srgb_code (straight, pin (-GG_SRGB_OFFSET * 255));
    };
    words[word] = shift_in (shift_in (0, code (3), code (2)), code (1), code (0));
  }
}

struct SrgbPairs : Uncorrected {
  PairMatrix matrix;

  METHOD
  SrgbPairs (Pass arg, const SpanReader<8, true> &reader, int top)
      : Uncorrected (arg, reader, top), matrix (arg)
  {
  }

  METHOD void
  pack (int y, uint32_t *words) const
  {
    Pairs pairs = window.demosaic (y);
    pack_srgb (words, [&] (int c, int x) { return matrix.apply (pairs, c, x); });
  }
};

template <bool has_level> struct CorrectedSrgb : MosaicStrip<8, has_level> {
  using MosaicStrip<8, has_level>::MosaicStrip;

  METHOD void
  pack (int y, uint32_t *words) const
  {
    const float *m = this->arg->job.develop.matrix;
    SpanPixels<3> row;

    this->demosaic (y, row);
    pack_srgb (words, [&] (int c, int x) {
      return m[3 * c] * find_value (row, 0, x) + m[3 * c + 1] * find_value (row, 1, x) +
             m[3 * c + 2] * find_value (row, 2, x);
    });
  }
};

template <typename Packer>
GG_PIXEL void
develop_strip (Pass arg)
{
  /* The lanes' 24 bytes each go through here, so that every store is contiguous. Rows take turns,
   * so that one barrier a row is enough. */
  __shared__ uint2 stagings[2][3 * GG_LANES];
  __builtin_assume (threadIdx.x < GG_LANES);
  const GgJob &job = arg->job;
  int x = blockIdx.x * GG_STRIP_WIDTH, y = arg->top - job.develop.y + blockIdx.y * GG_STRIP_ROWS;
  int n_left = 3 * (arg->width - x) / SPAN - LANE;
  uint32_t pitch = (uint32_t) job.write.pitch;
  uint8_t *to = job.write.data + 3 * x + sizeof (uint2) * LANE + (ptrdiff_t) y * pitch;

  SpanReader<8, true> reader (job.input, job.develop.x + x);
  SpanWords<8> loaded[N_LOADED];
  int top = job.develop.y + y - 2;
  Packer packer (arg, reader, top);

  if (!std::is_same_v<Packer, PlainPairs<false>> && !std::is_same_v<Packer, PlainPairs<true>>)
    keep_in_registers (to);
  /* Mirroring would be a tenth of the instructions, and few blocks need it. */
  if (top >= 0 && top + N_LOADED <= reader.height) {
    const uint8_t *first = reader.column + (uint32_t) top * reader.pitch;
    FOR (i, N_LOADED)
      reader.load_at (first + (size_t) (uint32_t) i * reader.pitch, loaded[i]);
  } else {
    FOR (i, N_LOADED)
      reader.load (top + i, loaded[i]);
  }
  FOR (row, 4)
    packer.unpack (loaded[row], row);
  FOR (row, GG_STRIP_ROWS) {
    uint2 *staging = stagings[row % 2];
    uint32_t words[6];

    packer.unpack (loaded[row + 4], row + 4);
    packer.pack (row, words);
    FOR (i, 3)
      staging[3 * LANE + i] = make_uint2 (words[2 * i], words[2 * i + 1]);
    __syncwarp ();
    FOR (i, 3)
      if (i * GG_LANES < (row > 0 || y >= arg->first_row ? n_left : 0))
        ((uint2 *) to)[i * GG_LANES] = staging[i * GG_LANES + LANE];
    to += pitch;
    if (y + row + 1 >= arg->height)
      return;
  }
}

KERNEL (bytes, GG_LANES, MOST_BLOCKS, develop_strip<PlainPairs<false>>)
KERNEL (swapped_bytes, GG_LANES, MOST_BLOCKS, develop_strip<PlainPairs<true>>)
KERNEL (bytes_to_srgb, GG_LANES, MOST_BLOCKS, develop_strip<SrgbPairs>)
KERNEL (balanced_to_srgb, GG_LANES, 16, develop_strip<CorrectedSrgb<false>>)
KERNEL (levelled_to_srgb, GG_LANES, 16, develop_strip<CorrectedSrgb<true>>)
