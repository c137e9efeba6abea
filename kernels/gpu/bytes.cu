/* Malvar from an 8-bit mosaic to rgb8, when rows are whole words of 8 bytes and nothing is
 * corrected. It is the commonest job, and whole numbers do it in half the instructions: two share a
 * register, and a lane needs no tile for its 8x4 pixels. A block is one warp.
 *
 * A block begins on a row whose even columns are not green, and calls their colour the first. Which
 * of red and blue that is matters only to the matrix, so one kernel serves all four patterns. */
#include "tone.cuh"

#if __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100
#define MOST_BLOCKS 28
#else
#define MOST_BLOCKS 16
#endif

constexpr int SPAN = GG_STRIP_WIDTH / GG_LANES, N_LOADED = GG_STRIP_ROWS + 4;

/* An instruction takes one constant, and the compiler loads a second anew at each use, unless it
 * believes that the lanes' values differ. */
GG_PIXEL uint32_t
pin (uint32_t bits)
{
  return bits + threadIdx.y;
}

GG_PIXEL float
pin (float value)
{
  return __uint_as_float (pin (__float_as_uint (value)));
}

/* Columns i and i + 4, which are of one colour, in 1/64 count, in which Malvar's sums are exact. */
struct Pairs {
  uint32_t at[3][SPAN / 2];
};

/* The lane's samples with two all round. */
struct ByteWindow {
  struct {
    uint32_t left = 0, right = 0;
    uint2 own;
  } loaded[N_LOADED];
  uint32_t rows[N_LOADED][8], left_picks, right_picks;

  /* Lanes past the frame's edge repeat the last columns. At an edge, the mirrored samples are
   * picked from the lane's own. */
  METHOD void
  load (const GgInput &in, int left, int top)
  {
    int x = min (left + SPAN * LANE, in.width - SPAN);
    bool is_first = x == 0, is_last = x + SPAN == in.width;
    uint32_t pitch = (uint32_t) (in.row_bits / 8);
    auto load_row = [&] (int i, const uint8_t *own) {
      loaded[i].own = __ldg ((const uint2 *) own);
      if (!is_first)
        loaded[i].left = __ldg ((const uint32_t *) own - 1);
      if (!is_last)
        loaded[i].right = __ldg ((const uint32_t *) own + 2);
    };

    left_picks = is_first ? 0x7656 : 0x7632;
    right_picks = is_last ? 0x1210 : 0x5410;
    /* Mirroring would be a tenth of the instructions, and few blocks need it. */
    if (top >= 2 && top + GG_STRIP_ROWS + 2 <= in.height) {
      const uint8_t *first = in.data + x + (uint32_t) (top - 2) * pitch;
      FOR (i, N_LOADED)
        load_row (i, first + (size_t) (uint32_t) i * pitch);
    } else {
      FOR (i, N_LOADED)
        load_row (i, in.data + x +
                         (uint32_t) min (abs (top - 2 + i), 2 * in.height - top - i) * pitch);
    }
  }

  METHOD void
  unpack (int y)
  {
    uint2 own = loaded[y].own;
    uint32_t words[] = {__byte_perm (loaded[y].left, own.x, left_picks),
                        __byte_perm (own.x, own.y, 0x5410), __byte_perm (own.x, own.y, 0x7632),
                        __byte_perm (own.y, loaded[y].right, right_picks)};

    FOR (i, 8)
      rows[y][i] = __byte_perm (words[i / 2], 0, i % 2 ? 0x4341 : 0x4240);
  }

  /* The sums of gg_px_malvar(). A bias keeps a sum's low half from borrowing from its high half. */
  METHOD Pairs
  demosaic (int y, uint32_t minus_bias) const
  {
    constexpr uint32_t bias = 0x40004000;
    const uint32_t *above2 = rows[y], *above = rows[y + 1], *row = rows[y + 2],
                   *below = rows[y + 3], *below2 = rows[y + 4];
    auto clip = [&] (uint32_t biased) {
      return __viaddmin_s16x2_relu (biased, minus_bias, 0x3FC03FC0);
    };
    int row_colour = y % 2 * 2;
    Pairs out;

    FOR (x, SPAN / 2) {
      int i = x + 2;
      uint32_t corners = (above[i - 1] + below[i - 1]) + (above[i + 1] + below[i + 1]);
      uint32_t across1 = row[i - 1] + row[i + 1], down1 = above[i] + below[i];
      uint32_t across2 = row[i - 2] + row[i + 2], down2 = above2[i] + below2[i];

      if ((x + y) % 2 == 1) {
        uint32_t common = 40 * row[i] + bias - 8 * corners;
        out.at[1][x] = 64 * row[i];
        out.at[row_colour][x] = clip (common + 32 * across1 - 8 * across2 + 4 * down2);
        out.at[2 - row_colour][x] = clip (common + 32 * down1 - 8 * down2 + 4 * across2);
      } else {
        uint32_t curvature = 4 * row[i] - (across2 + down2);
        out.at[row_colour][x] = 64 * row[i];
        out.at[1][x] = clip (16 * (across1 + down1) + (8 * curvature + bias));
        out.at[2 - row_colour][x] = clip (16 * corners + (12 * curvature + bias));
      }
    }
    return out;
  }
};

/* Rounds to nearest, ties to even, into each half's high byte. */
template <bool swaps> struct PlainPairs {
  METHOD explicit PlainPairs (Pass)
  {
  }

  METHOD void
  pack (const Pairs &pairs, uint32_t *words) const
  {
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

struct SrgbPairs {
  const float (*matrix)[4];
  float offsets[3];
  uint32_t carrier;

  METHOD explicit SrgbPairs (Pass arg) : matrix (arg->pair_matrix)
  {
    carrier = __float_as_uint (pin (GG_PAIR_CARRIER));
    FOR (c, 3)
      offsets[c] = pin (matrix[c][3]);
  }

  /* The curve as a polynomial in the logarithm. It is the minimax fit among those that round every
   * 8-bit level rightly, is within 0.015 of a count, and goes on rising past white. */
  static METHOD float
  approximate (float code)
  {
    const float coefficients[] = {0.0014838541f, -0.03066067f, 0.40557042f,
                                  -1.6990985f,   8.513393f,    -11.281097f};
    float logarithm = find_log2 (code), curve = pin (coefficients[0]);

    FOR (i, 4)
      curve = __fmaf_rn (curve, logarithm, coefficients[1 + i]);
    return multiply_add_if_above (code, GG_SRGB_TOE * GG_TOE_FULL_SCALE, curve, logarithm,
                                  coefficients[5]);
  }

  METHOD float
  encode (const Pairs &pairs, int c, int x) const
  {
    auto get = [&] (int from) {
      return __uint_as_float (
          __byte_perm (pairs.at[from][x % 4], carrier, x < 4 ? 0x7104 : 0x7324));
    };
    const float *m = matrix[c];
    float code =
        __fmaf_rn (m[0], get (0), __fmaf_rn (m[1], get (1), __fmaf_rn (m[2], get (2), offsets[c])));

    /* Three powers a pixel would be more than the special-function unit keeps up with. */
    return c == 0 ? approximate (code) : bend_srgb_code (code, pin (-GG_SRGB_OFFSET * 255));
  }

  METHOD void
  pack (const Pairs &pairs, uint32_t *words) const
  {
    FOR (word, 6) {
      auto code = [&] (int k) { return encode (pairs, (4 * word + k) % 3, (4 * word + k) / 3); };
      words[word] = shift_in (shift_in (0, code (3), code (2)), code (1), code (0));
    }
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
  uint32_t pitch = (uint32_t) job.write.pitch, minus_bias = pin (0xC000C000u);
  uint8_t *to = job.write.data + 3 * x + sizeof (uint2) * LANE + (ptrdiff_t) y * pitch;
  Packer packer (arg);
  ByteWindow window;

  if (std::is_same_v<Packer, SrgbPairs>)
    keep_in_registers (to);
  window.load (job.input, job.develop.x + x, job.develop.y + y);
  FOR (row, 4)
    window.unpack (row);
  FOR (row, GG_STRIP_ROWS) {
    uint2 *staging = stagings[row % 2];
    uint32_t words[6];

    window.unpack (row + 4);
    packer.pack (window.demosaic (row, minus_bias), words);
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
