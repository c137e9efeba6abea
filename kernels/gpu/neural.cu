/* demosaic=neural on tensor cores. A block sweeps down a strip, four rows of cells at a time, and
 * each warp takes one row through all layers in its registers: what one mma gives is laid out as
 * the next takes it. Each four lanes have eight cells side by side, so a cell's right neighbour is
 * nearly always the lane's own. Only the row above comes through shared memory. */

/* On Hopper the weights take so much shared memory that three tiles have them in common. */
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define TILES_PER_BLOCK GG_NEURAL_TILES
#endif

#include "develop.cuh"
#include "network-layers.cuh"

constexpr int N_CELLS = 2 * N_MATRICES, STRIP_CELLS = N_CELLS * GG_LANES / 4;

/* Two channels of each group of eight, for the lane's cells. Cells i and i + 4 are the two rows
 * that a lane has in one mma, and stay together, so that nothing has to be moved for it. */
struct Features {
  uint2 at[N_GROUPS][N_CELLS / 2];
};

/* The lanes' features in shared memory. */
using FeatureRow = uint2[N_GROUPS][N_CELLS / 2][GG_LANES];

/* Of the two cells that a lane has in one matrix. */
GG_PIXEL uint2
gate_cells (const float *values, const float *gates, uint2 scales, uint32_t bias, uint2 added)
{
  auto gate = [&] (int first, uint32_t scale, uint32_t sum) {
    uint32_t share =
        multiply_add_halves<true> (pack_halves (gates[first], gates[first + 1]), scale, bias);
    return multiply_add_halves<false> (pack_halves (values[first], values[first + 1]), share, sum);
  };

  return make_uint2 (gate (0, scales.x, added.x), gate (2, scales.y, added.y));
}

/* The tile has the samples for the rows that are written, and for the first layer's rows, which are
 * three cells further down. */
constexpr int LEFT_HALO = 2 * GG_NETWORK_REACH + 2, TOP_HALO = 2, PITCH = 2 * STRIP_CELLS + 8;
constexpr int N_SAMPLE_ROWS = TOP_HALO + GG_NEURAL_TILE_ROWS + 2 * GG_NETWORK_REACH + 2;
constexpr int N_SCALE_ROWS = 8, SCALE_PITCH = STRIP_CELLS / N_CELLS * (N_CELLS + 1),
              N_RESULT_ROWS = GG_NEURAL_TILE_ROWS + 2;

/* What each layer of the tile above gave for its last row. They go round: a layer leaves its own
 * where the one that it takes was. */
constexpr int N_LAST_ROWS = 1 + GG_NETWORK_LAYERS;

struct Shared {
  __align__ (16) float samples[N_SAMPLE_ROWS * PITCH];
  FeatureRow last_rows[N_LAST_ROWS];
  union {
    FeatureRow rows[GG_WARPS - 1];
    struct {
      Staging stagings[GG_WARPS];
      Columns columns;
    } out;
  };
  /* Both go round. Scales are halves twice over, with a gap after each eight against conflicts. */
  uint32_t scales[N_SCALE_ROWS * SCALE_PITCH + N_CELLS]; /* the last cells read past their row */
  uint32_t results[N_RESULT_ROWS][2 * STRIP_CELLS + 1];  /* GgMissing, as halves */
};

GG_PIXEL uint32_t &
find_scale (Shared &shared, int row, int cell)
{
  return shared.scales[(row & (N_SCALE_ROWS - 1)) * SCALE_PITCH + LANE / 4 * (N_CELLS + 1) + cell +
                       cell / N_CELLS];
}

/* Here the first layer is 0. */
GG_PIXEL FeatureRow &
find_last_row (Shared &shared, int layer, int row)
{
  return shared.last_rows[(uint32_t) (layer + row / GG_WARPS * GG_NETWORK_LAYERS) % N_LAST_ROWS];
}

/* Where a layer leaves the warp's row for the next layer of the row below. */
GG_PIXEL FeatureRow &
find_row_below (Shared &shared, int layer, int row)
{
  return WARP < GG_WARPS - 1 ? shared.rows[WARP] : find_last_row (shared, layer, row);
}

GG_PIXEL float
add_across_four_lanes (float value)
{
  value += __shfl_xor_sync (~0u, value, 1);
  return value + __shfl_xor_sync (~0u, value, 2);
}

/* `first` is the red sample of the strip's first cell in that `row` of cells, and is aligned
 * to 16 bytes. */
GG_PIXEL Features
run_first_layer (Shared &shared, const Weights &weights, const float *first, int row)
{
  int site = find_lane_site (LANE);
  bool looks_ahead = LANE % 4 >= 2;
  uint32_t inputs[2 * N_FIRST_STEPS][N_CELLS] = {}, scales[N_CELLS], biases[N_GROUPS];
  Window<2 * N_CELLS + 8, 1> own_row, other_row;
  FeatureRow &below = find_row_below (shared, 0, row);
  Features out;

  first += 2 * N_CELLS * (LANE / 4) + site / 2 * PITCH - 4;
  own_row.load (first, 0);
  other_row.load (first + (looks_ahead ? 2 : -2) * PITCH, 0);
  FOR (cell, N_CELLS) {
    const float *own = own_row.at[0] + 4 + 2 * cell;
    float size = 0;

    FOR (pair, 4) {
      float differences[2];
      FOR (x, 2)
        differences[x] = (pair < 3      ? other_row.at[0][2 + 2 * (cell + pair) + x]
                          : looks_ahead ? own[x + 2]
                                        : own[x - 2]) -
                         own[x];
      inputs[pair][cell] = pack_halves (differences[0], differences[1]);
      size += fabsf (differences[0]) + fabsf (differences[1]);
    }
    float contrast = add_across_four_lanes (size) * (1.0f / GG_NETWORK_DIFFERENCES);
    float sample = looks_ahead ? own[1] : own[0], scale = gg_px_find_gate_scale (contrast);
    float row_sum = own[0] + own[1];

    inputs[4][cell] = pack_halves (
        gg_px_describe_colour (sample, row_sum + __shfl_xor_sync (~0u, row_sum, 1), contrast),
        gg_px_describe_level (site, contrast));
    scales[cell] = pack_halves (scale, scale);
    if (site == 0)
      find_scale (shared, row, cell) = scales[cell];
  }

  FOR (group, N_GROUPS)
    biases[group] = weights.get_bias (0, group);
  multiply_layer<N_FIRST_STEPS> (
      weights, 0,
      [&] (int step, int i) {
        const uint32_t *a = inputs[2 * step], *b = inputs[2 * step + 1];
        return make_uint4 (a[i], a[i + 4], b[i], b[i + 4]);
      },
      [&] (int group, int i, const float *values, const float *gates) {
        out.at[group][i] =
            gate_cells (values, gates, make_uint2 (scales[i], scales[i + 4]), biases[group], {});
        below[group][i][LANE] = out.at[group][i];
      });
  return out;
}

/* Each even layer moves the features' cell one to the left, and each odd one a row down. */
template <bool is_odd>
GG_PIXEL void
run_layer (Shared &shared, const Weights &weights, int layer, int row, Features &features)
{
  const FeatureRow &upper =
      WARP > 0 ? shared.rows[WARP - 1] : find_last_row (shared, layer + 1, row);
  FeatureRow &below = find_row_below (shared, layer + 1, row);
  /* The upper row's pair and the own row's. The fifth is one cell to the right of the fourth. */
  uint4 operands[N_GROUPS][N_CELLS / 2 + 1];
  uint32_t scales[N_CELLS], biases[N_GROUPS];

  FOR (group, N_GROUPS)
    biases[group] = weights.get_bias (1 + layer, group);
  sync_tile ();
  FOR (group, N_GROUPS) {
    FOR (i, N_CELLS / 2) {
      uint2 above = upper[group][i][LANE], own = features.at[group][i];
      operands[group][i] = make_uint4 (above.x, above.y, own.x, own.y);
    }
    /* Shuffled onto itself, a word is copied once, and not for each product. */
    uint4 first = operands[group][0];
    operands[group][4] =
        make_uint4 (__shfl_sync (~0u, first.y, LANE), __shfl_down_sync (~0u, first.x, 4),
                    __shfl_sync (~0u, first.w, LANE), __shfl_down_sync (~0u, first.z, 4));
  }
  FOR (cell, N_CELLS)
    scales[cell] = find_scale (shared, row - (layer + 1) / 2, cell + layer / 2 + 1);

  multiply_layer<N_LAYER_STEPS> (
      weights, N_FIRST_STEPS + layer * N_LAYER_STEPS,
      [&] (int step, int i) { return operands[step / 2][i + step % 2]; },
      [&] (int group, int i, const float *values, const float *gates) {
        const uint4 &kept = operands[group][i + !is_odd];
        features.at[group][i] =
            gate_cells (values, gates, make_uint2 (scales[i], scales[i + 4]), biases[group],
                        is_odd ? make_uint2 (kept.x, kept.y) : make_uint2 (kept.z, kept.w));
        /* By now the other warps have seldom still to read what this replaces. */
        if (group + i == 0)
          sync_tile ();
        below[group][i][LANE] = features.at[group][i];
      });
}

/* A lane gets the two colours of one site. */
GG_PIXEL void
run_last_layer (Shared &shared, const Weights &weights, int first_row, const Features &features)
{
  uint32_t *results = shared.results[(first_row + LANE % 4 / 2) % N_RESULT_ROWS] +
                      2 * N_CELLS * (LANE / 4) + LANE % 2;

  FOR (i, 4) {
    float sums[4] = {};
    FOR (group, N_GROUPS)
      multiply_8 (sums, features.at[group][i].x, features.at[group][i].y, weights.get_last (group));
    results[2 * i] = pack_halves (sums[0], sums[1]);
    results[2 * (i + 4)] = pack_halves (sums[2], sums[3]);
  }
}

/* The warp's two rows, from the results at their first pixels, and the sample `skew` before those.
 */
GG_PIXEL Pixels<3, 2>
demosaic (const float *first, int skew, const uint32_t *upper, const uint32_t *lower, int site)
{
  Pixels<3, 2> out;
  Window<8, 6> window;

  window.load (first - 2 * PITCH - 2, PITCH);
  if (skew != 0)
    FOR (y, 6) {
      FOR (x, 7)
        window.at[y][x] = window.at[y][x + 1];
      window.at[y][7] = first[(y - 2) * PITCH + 6];
    }
  auto sample = [&] (int x, int y) { return window.at[y + 2][x + 2]; };

  assemble (out, site, sample, [&] (int x, int y, bool is_green) {
    GgMissing missing = gg_px_malvar (
        find_neighbours ([&] (int dx, int dy) { return sample (x + dx, y + dy); }), is_green);
    float2 added = unpack_halves ((y == 0 ? upper : lower)[x]);
    return GgMissing{__saturatef (missing.a + added.x), __saturatef (missing.b + added.y)};
  });
  return out;
}

/* Those that the next tile adds. Too few tiles run at once to hide the memory's latency. */
GG_PIXEL void
prefetch_rows (Pass arg, int left, int top)
{
  constexpr int n_across = GG_LANES / GG_NEURAL_TILE_ROWS;
  const GgInput &in = arg->job.input;
  uint32_t x = left + LANE % n_across * PITCH / (n_across - 1), y = top + LANE / n_across;

  if (WARP == 0 && x < (uint32_t) in.width && y < (uint32_t) in.height)
    prefetch (in.data + (y * in.row_bits + x * arg->reading.bits) / 8);
}

/* Four columns of two rows from `place` on, in the tile as the output's flips show it. The tile's
 * results begin at `first_result_row`. */
GG_PIXEL Pixels<3, 2>
develop_flipped (Pass arg, const Shared &shared, int first_result_row, int2 place, int site)
{
  int x = arg->mirror_x ? max (GG_NEURAL_TILE_WIDTH - 4 - place.x, 0)
                        : min (place.x, GG_NEURAL_TILE_WIDTH);
  int y = arg->mirror_y ? GG_NEURAL_TILE_ROWS - 2 - place.y : place.y, skew = site % 2;
  auto find_results = [&] (int row) {
    return shared.results[(first_result_row + row) % N_RESULT_ROWS] + skew + x;
  };
  Pixels<3, 2> upright = demosaic (shared.samples + (TOP_HALO + y) * PITCH + LEFT_HALO + x, skew,
                                   find_results (y), find_results (y + 1), order_site (arg, site));
  Pixels<3, 2> flipped = upright;

  if (arg->mirror_x | arg->mirror_y)
    FOR (c, 3)
      FOR_EACH_PIXEL (row, column, 2) {
        auto pick = [&] (const float *from) {
          return arg->mirror_x ? from[3 - column] : from[column];
        };
        flipped.at[c][row][column] =
            arg->mirror_y ? pick (upright.at[c][1 - row]) : pick (upright.at[c][row]);
      }
  return flipped;
}

/* The tile begins at (x, y) of the flipped image. */
GG_PIXEL void
write_tile (Pass arg, Shared &shared, int first_result_row, int x, int y, int site)
{
  bool is_transposed = arg.has (GG_TRANSPOSED);
  int2 place =
      is_transposed ? make_int2 (THREAD / 4 * 4, THREAD % 4 * 2) : make_int2 (4 * LANE, 2 * WARP);
  Pixels<3, 2> pixels = develop_flipped (arg, shared, first_result_row, place, site);

  if (!is_transposed) {
    Target target = {(int) blockIdx.z, x, y + place.y, min (arg->width - x, GG_NEURAL_TILE_WIDTH)};
    make_rows<AnyOutput<2>, 3, 2> (arg, target, shared.out.columns, shared.out.stagings[WARP],
                                   [&] (int) { return pixels; });
    return;
  }

  int left = y + (place.y & 4), top = x + place.x + (place.y & 2);

  apply_matrix (arg, pixels);
  transpose_squares (pixels);
  if (place.x < GG_NEURAL_TILE_WIDTH)
    RowWriter<1> (arg, nullptr, blockIdx.z, left, top, arg->height - left).write (pixels);
}

/* The network's result depends on which way up it runs, so it always runs down the input. Strips
 * are placed in the flipped image, and are so aligned to the output. */
GG_PIXEL void
sweep_strip (Pass arg)
{
  /* Two tiles above the first fill the rows that the layers keep. */
  constexpr int lead = 2 * GG_NEURAL_TILE_ROWS;
  __shared__ Shared of_tiles[TILES_PER_BLOCK];
  __shared__ Weights weights;
  int own_tile = TILES_PER_BLOCK > 1 ? (int) threadIdx.y : 0;
  Shared &shared = of_tiles[own_tile];
  int number = (int) blockIdx.x * TILES_PER_BLOCK + own_tile, part = number / arg->n_tiles_across;
  int x = (number - part * arg->n_tiles_across) * GG_NEURAL_TILE_WIDTH,
      top = arg->first_row + part * arg->rows_per_block;
  int n_rows = (min (arg->rows_per_block, arg->height - top) + GG_NEURAL_TILE_ROWS - 1) &
               -GG_NEURAL_TILE_ROWS;
  int2 tile = find_tile (arg);
  View view = {arg->left + tile.x + (arg->mirror_x ? arg->width - GG_NEURAL_TILE_WIDTH - x : x),
               arg->top + tile.y + (arg->mirror_y ? arg->height - n_rows - top : top)};
  int site = view.find_site (arg->job.input), skew_x = site % 2, skew_y = site / 2;

  weights.load ();
  if (n_rows <= 0)
    return;
#pragma unroll 1
  for (int y = -lead; y < n_rows; y += GG_NEURAL_TILE_ROWS) {
    int own_row = y + lead + 2 * WARP;

    Samples<1, PITCH, N_SAMPLE_ROWS, 0, 0, 0, LEFT_HALO>::fill (
        arg, {view.x - skew_x - LEFT_HALO, view.y + y - TOP_HALO}, PITCH, N_SAMPLE_ROWS,
        shared.samples);
    prefetch_rows (arg, view.x - LEFT_HALO, view.y + y - TOP_HALO + N_SAMPLE_ROWS);
    const float *own = shared.samples + (TOP_HALO + 2 * WARP) * PITCH + LEFT_HALO;
    Features features = run_first_layer (
        shared, weights, own + (skew_y + GG_NETWORK_LAYERS) * PITCH - GG_NETWORK_LAYERS,
        own_row / 2);

#pragma unroll 1
    for (int layer = 0; layer < GG_NETWORK_LAYERS; layer += 2) {
      run_layer<false> (shared, weights, layer, own_row / 2, features);
      run_layer<true> (shared, weights, layer + 1, own_row / 2, features);
    }
    run_last_layer (shared, weights, own_row + skew_y, features);
    sync_tile ();

    if (arg.has (GG_RESIZED)) {
      shared.out.columns.find (arg->resizing.across, x);
      sync_tile ();
    }
    if (y >= 0)
      write_tile (arg, shared, y + lead, x,
                  top + (arg->mirror_y ? n_rows - GG_NEURAL_TILE_ROWS - y : y), site);
    sync_tile ();
  }
}

#define NETWORK_KERNEL(name)                                                                       \
  KERNEL (name, TILES_PER_BLOCK *GG_THREADS, GG_NEURAL_TILES / TILES_PER_BLOCK, sweep_strip)

NETWORK_KERNEL (neural_to_bytes)
NETWORK_KERNEL (neural)
