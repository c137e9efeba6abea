/* Warps of an 8-bit mosaic. A block has two squares side by side. It judges from a few points which
 * patch they look at, and its threads develop a short strip of that each. Where the patch is too
 * large or the picture ends, or a point proves to lie outside, the squares go the general way. */
#include "strip-read.cuh"
#include "strip-sources.cuh"
#include "warp.cuh"

constexpr int N_SQUARES = GG_WARPED_SQUARES, GENERAL_SIDE = 44;
using GeneralPatch = Patch<Mosaic, GENERAL_SIDE>;

/* In 16 bits, which halve the time in shared memory. Rows are half the banks apart. */
constexpr int MOST_SPANS = 12, MOST_ROWS = 12 * GG_STRIP_ROWS;
using PatchRow = uint16_t[3][MOST_SPANS * SPAN];

/* Uncorrected pixels are exact in 1/64 count, and the others within 1/500 of one. */
constexpr float PAIR_WHITE = 255 * 64, FLOAT_WHITE = 65535;

using Results = float[N_SQUARES * N_POINTS][4];

/* The pixels at or before the points, with room for the warp to bulge between them. It has no width
 * if some are outside. */
GG_PIXEL GgRect
estimate_bounds (Pass arg, int x, int y)
{
  constexpr float margin = 0.25f;
  GgPoint point;

  find_points<1, 1> (arg, 1, x + LANE % 8 * (N_SQUARES * GG_SQUARE_SIDE - 1) / 7,
                     y + LANE / 8 * (GG_SQUARE_SIDE - 1) / 3, 0, make_int2 (0, 0), &point);
  /* What is NaN or far outside stays outside. */
  auto floor = [] (float value) {
    return take_off_carrier (__fadd_rd (fmaxf (value, -1), CARRIER));
  };
  int left = find_least_in_warp (floor (point.x - margin)),
      top = find_least_in_warp (floor (point.y - margin));
  int right = -find_least_in_warp (-floor (point.x + margin)),
      bottom = -find_least_in_warp (-floor (point.y + margin));
  bool is_inside = min (left, top) >= 0 && right < arg->job.input.width - 1 &&
                   bottom < arg->job.input.height - 1;

  return {left, top, is_inside ? right + 1 - left : 0, bottom + 1 - top};
}

GG_PIXEL void
develop_pairs (Pass arg, const MosaicBytes *loaded, PatchRow *rows, int column)
{
  PairWindow<SWEEP_PERIOD> window (arg);

  FOR (y, GG_STRIP_ROWS + 4) {
    window.unpack (loaded[y], y);
    if (y < 4)
      continue;
    Pairs pairs = arg.has (GG_BILINEAR) ? window.demosaic (y - 4, true) : window.demosaic (y - 4);
    FOR (c, 3) {
      const uint32_t *p = pairs.at[c];
      *(uint4 *) &rows[y - 4][arg->swaps_colours ? 2 - c : c][column] =
          make_uint4 (__byte_perm (p[0], p[1], 0x5410), __byte_perm (p[2], p[3], 0x5410),
                      __byte_perm (p[0], p[1], 0x7632), __byte_perm (p[2], p[3], 0x7632));
    }
  }
}

GG_PIXEL void
develop_floats (Pass arg, const MosaicBytes *loaded, int top, PatchRow *rows, int column)
{
  MosaicStrip<8, true> strip (arg, {top});

  FOR (y, GG_STRIP_ROWS + 4) {
    SpanPixels<3> row;

    strip.unpack (loaded[y], y);
    if (y < 4)
      continue;
    if (arg.has (GG_BILINEAR))
      strip.demosaic (y - 4, row, true);
    else
      strip.demosaic (y - 4, row);
    FOR (c, 3) {
      const float *m = arg->strip_matrix[c];
      auto code = [&] (int x) {
        return round_product (__saturatef (m[0] * find_value (row, 0, x) +
                                           m[1] * find_value (row, 1, x) +
                                           m[2] * find_value (row, 2, x)),
                              FLOAT_WHITE);
      };
      auto join = [&] (int x) { return __byte_perm (code (x), code (x + 1), 0x5410); };
      *(uint4 *) &rows[y - 4][c][column] = make_uint4 (join (0), join (2), join (4), join (6));
    }
  }
}

/* For the whole block, whose squares begin at (x, y) and `step` from there. The results are in
 * CornerWeights's range. False if there are none. */
GG_PIXEL bool
sample_quickly (Pass arg, int x, int y, int step, PatchRow *rows, Results &results)
{
  const GgInput &in = arg->job.input;
  GgRect bounds = estimate_bounds (arg, min (x, x + step), y);
  int left = bounds.x & -SPAN, top = bounds.y - ((bounds.y ^ in.red_x ^ in.red_y) & 1);
  int n_spans = (bounds.x + bounds.width - left) / SPAN + 1;
  int n_strips = (bounds.y + bounds.height - top) / GG_STRIP_ROWS + 1;

  if (bounds.width == 0 || n_spans > MOST_SPANS || n_strips > MOST_ROWS / GG_STRIP_ROWS ||
      n_spans * n_strips > GG_THREADS)
    return false;
  if (THREAD < n_spans * n_strips) {
    int2 item = Raster (n_spans).find (THREAD);
    int column = SPAN * item.x, row = GG_STRIP_ROWS * item.y;
    MosaicBytes loaded[GG_STRIP_ROWS + 4];

    load_rows<8, true, GG_STRIP_ROWS + 4> (arg, left + column, top + row - 2, 1, loaded);
    if (arg.has (GG_GAINS | GG_MATRIX))
      develop_floats (arg, loaded, top, rows + row, column);
    else
      develop_pairs (arg, loaded, rows + row, column);
  }

  GgPoint points[N_SQUARES * N_POINTS];
  constexpr uint32_t pitch = sizeof (PatchRow), sample_bytes = sizeof (uint16_t);
  uint32_t origin = (CARRIER_BITS + top) * pitch + (CARRIER_BITS + left) * sample_bytes;
  uint2 least = {~0u, ~0u}, most = {0, 0};

  find_points<N_SQUARES, N_POINTS> (arg, 1, x + LANE, y + WARP * N_POINTS, step, make_int2 (0, 0),
                                    points);
  __syncthreads ();
  FOR (i, N_SQUARES * N_POINTS) {
    float first_x = __fadd_rd (points[i].x, CARRIER), first_y = __fadd_rd (points[i].y, CARRIER);
    uint32_t column = __float_as_uint (first_x), row = __float_as_uint (first_y);
    uint32_t offset = add_multiple (add_multiple (-origin, pitch, row), sample_bytes, column);
    /* A point that is outside must still read within the patch. */
    const uint8_t *first =
        (const uint8_t *) rows +
        min (offset, (MOST_ROWS - 2) * pitch + (MOST_SPANS * SPAN - 2) * sample_bytes);
    CornerWeights weights (points[i], first_x, first_y);

    least = {min (least.x, column), min (least.y, row)},
    most = {max (most.x, column), max (most.y, row)};
    FOR (c, 3)
      results[i][c] = weights.interpolate (
          [&] (int dx, int dy) { return ((const PatchRow *) first)[dy][c][dx]; });
  }
  return __syncthreads_and (least.x >= CARRIER_BITS + bounds.x &&
                            least.y >= CARRIER_BITS + bounds.y &&
                            most.x < CARRIER_BITS + bounds.x + bounds.width &&
                            most.y < CARRIER_BITS + bounds.y + bounds.height);
}

/* Pixels of four bytes. The pitch keeps both rows and columns free of conflicts. */
using PackedSquares = uint32_t[N_SQUARES][GG_SQUARE_SIDE][GG_SQUARE_SIDE + 1];

/* For rgb8 and rgba8, straight from the lanes. Where rows are whole words, three of each four lanes
 * store a word of rgb8. The block must be done with what `packed` held before. */
GG_PIXEL void
write_bytes (Pass arg, int first_square, float to_units, Results &results, PackedSquares &packed)
{
  const GgWrite &write = arg->job.write;
  float gain = write.gain[0] * to_units;
  uint32_t pixels[N_SQUARES * N_POINTS];

  if (arg.has (GG_ANY_TONE)) {
    auto transform = [&] (auto function) {
      FOR (i, N_SQUARES * N_POINTS)
        FOR (c, 3)
          results[i][c] = function (results[i][c]);
    };
    transform ([&] (float value) { return value * to_units; });
    apply_tone (arg, transform);
    gain = write.gain[0];
  }
  /* A constant alpha would keep the compiler from packing in one instruction. */
  FOR (i, N_SQUARES * N_POINTS)
    pixels[i] = pack_bytes (gain * results[i][0], gain * results[i][1], gain * results[i][2],
                            gain * results[i][2]);

  /* The lane's first pixel is at (x, y) of the output, and the next square's `next` from there. */
  auto store_all = [&] (int x, int y, int2 next, bool mirror_x, bool mirror_y) {
    int step = mirror_y ? -1 : 1, column = mirror_x ? GG_SQUARE_SIDE - 1 - LANE : LANE;

    x += column;
    y += mirror_y ? GG_SQUARE_SIDE - 1 - WARP * N_POINTS : WARP * N_POINTS;
    uint8_t *first = write.data + (size_t) y * write.pitch + x * arg->pixel_bytes;
    auto store_each = [&] (auto store) {
      FOR (square, N_SQUARES) {
        uint32_t height = x + square * next.x < arg->width ? arg->height : 0;

        FOR (row, N_POINTS) {
          int down = square * next.y + row * step;
          store (first + (ptrdiff_t) down * (int) write.pitch, square * next.x,
                 pixels[square * N_POINTS + row], (uint32_t) (y + down) < height);
        }
      }
    };

    if (arg.has (GG_ALPHA)) {
      store_each ([] (uint8_t *row, int column, uint32_t pixel, bool is_inside) {
        if (is_inside)
          ((uint32_t *) row)[column] = pixel | 0xFF000000;
      });
    } else if (arg->has_whole_words) {
      int phase = column % 4;
      uint32_t picks = phase == 0 ? 0x4210 : phase == 1 ? 0x5421 : 0x6542;

      first += phase;
      store_each ([&] (uint8_t *row, int column, uint32_t pixel, bool is_inside) {
        uint32_t word =
            __byte_perm (pixel, __shfl_sync (~0u, pixel, mirror_x ? LANE - 1 : LANE + 1), picks);
        if (is_inside && phase < 3)
          *(uint32_t *) (row + 3 * column) = word;
      });
    } else {
      store_each ([] (uint8_t *row, int column, uint32_t pixel, bool is_inside) {
        FOR (c, 3)
          if (is_inside)
            row[3 * column + c] = (uint8_t) (pixel >> 8 * c);
      });
    }
  };
  int left = first_square * GG_SQUARE_SIDE, top = (int) blockIdx.y * GG_SQUARE_SIDE;

  if (!arg.has (GG_TRANSPOSED)) {
    store_all (left, top, make_int2 (GG_SQUARE_SIDE, 0), arg->mirror_x, arg->mirror_y);
    return;
  }
  FOR (i, N_SQUARES * N_POINTS)
    packed[i / N_POINTS][WARP * N_POINTS + i % N_POINTS][LANE] = pixels[i];
  __syncthreads ();
  FOR (i, N_SQUARES * N_POINTS)
    pixels[i] = packed[i / N_POINTS][LANE][WARP * N_POINTS + i % N_POINTS];
  store_all (top, left, make_int2 (0, GG_SQUARE_SIDE), arg->mirror_y, arg->mirror_x);
}

GG_PIXEL void
warp_squares (Pass arg)
{
  __shared__ union {
    __align__ (16) PatchRow rows[MOST_ROWS];
    __align__ (16) float floats[GeneralPatch::n_floats];
    SquareMemory<3> out;
    PackedSquares packed;
  } shared;
  int first = N_SQUARES * (int) blockIdx.x;
  View view = find_square (arg, first);
  float to_units =
      CornerWeights::per_result / (arg.has (GG_GAINS | GG_MATRIX) ? FLOAT_WHITE : PAIR_WHITE);
  Results results;
  bool is_quick = sample_quickly (arg, view.x, view.y, find_square (arg, first + 1).x - view.x,
                                  shared.rows, results);

  if (is_quick && !arg.has (GG_RESIZED | GG_RESAMPLED | GG_LUT |
                            (GG_ANY_OUTPUT & ~(GG_ALPHA | GG_UNALIGNED)))) {
    write_bytes (arg, first, to_units, results, shared.packed);
    return;
  }
#pragma unroll 1
  for (int number = first; number < first + N_SQUARES && number < arg->n_tiles_across; number++) {
    float own[N_POINTS][4];
    bool is_all_picture = true;

    if (is_quick) {
      FOR (i, N_POINTS)
        FOR (c, 4)
          own[i][c] =
              c == 3 ? 1 : to_units * (number == first ? results[i][c] : results[N_POINTS + i][c]);
    } else {
      __syncthreads ();
      is_all_picture = sample_square<GeneralPatch, GENERAL_SIDE> (arg, number, shared.floats, own);
      FOR (i, N_SQUARES * N_POINTS)
        FOR (c, 3)
          results[i][c] = 0; /* so that they need no registers meanwhile */
    }
    write_square (arg, number, own, is_all_picture, shared.out);
  }
}

MEMBER (warp_strips_to_bytes, 6, warp_squares)
MEMBER (warp_strips, 4, warp_squares)
MEMBER (warp_strips_to_sums, 5, warp_squares)
