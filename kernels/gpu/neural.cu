/* demosaic=neural on tensor cores. A block sweeps down a strip, four rows of cells at a time, and
 * each warp takes one row through all layers in its registers: what one mma gives is laid out as
 * the next takes it. Each four lanes have eight cells side by side, so a cell's right neighbour is
 * nearly always the lane's own. Only the row above comes through shared memory. */
#include "develop.cuh"
#include "network.h"

constexpr int N_GROUPS = GG_NETWORK_CHANNELS / 8, N_CELLS = 8, STRIP_CELLS = N_CELLS * GG_LANES / 4;

/* The weights as lanes load them: those of a value's eight channels, and then those of their gates.
 */
struct Fragments {
  uint4 first[N_GROUPS][2][GG_LANES];
  uint2 context[N_GROUPS][GG_LANES];
  uint4 layers[GG_NETWORK_LAYERS][N_GROUPS][N_GROUPS][2][GG_LANES]; /* to, from, column */
  uint32_t last[N_GROUPS][GG_LANES], biases[1 + GG_NETWORK_LAYERS][N_GROUPS][GG_LANES];
};

constexpr GgNetwork NETWORK = {
#include "network.inc"
};

constexpr uint32_t
join (const uint16_t *halves, int lane)
{
  return halves[lane % 4 * 2] | (uint32_t) halves[lane % 4 * 2 + 1] << 16;
}

constexpr Fragments
arrange ()
{
  Fragments out = {};

  for (int to = 0; to < N_GROUPS; to++)
    for (int lane = 0; lane < GG_LANES; lane++) {
      int value = 8 * to + lane / 4, gate = value + GG_NETWORK_CHANNELS;
      const uint16_t *values = NETWORK.first[value], *gates = NETWORK.first[gate];

      for (int k = 0; k < GG_NETWORK_DIFFERENCES; k += 16)
        out.first[to][k / 16][lane] = {join (values + k, lane), join (values + k + 8, lane),
                                       join (gates + k, lane), join (gates + k + 8, lane)};
      out.context[to][lane] = {join (values + GG_NETWORK_DIFFERENCES, lane),
                               join (gates + GG_NETWORK_DIFFERENCES, lane)};
      out.last[to][lane] = join (NETWORK.last[lane / 4] + 8 * to, lane);
      for (int layer = 0; layer <= GG_NETWORK_LAYERS; layer++)
        out.biases[layer][to][lane] = join (NETWORK.biases[layer] + 8 * to, lane);
      for (int i = 0; i < GG_NETWORK_LAYERS * N_GROUPS * 2; i++) {
        int layer = i / (2 * N_GROUPS), from = i / 2 % N_GROUPS, x = i % 2;
        const auto &v = NETWORK.layers[layer][value], &g = NETWORK.layers[layer][gate];
        out.layers[layer][to][from][x][lane] = {
            join (v[0][x] + 8 * from, lane), join (v[1][x] + 8 * from, lane),
            join (g[0][x] + 8 * from, lane), join (g[1][x] + 8 * from, lane)};
      }
    }
  return out;
}

static __device__ const Fragments fragments = arrange ();

/* Two channels of each group of eight, for the lane's cells. Cells i and i + 4 are the two rows
 * that a lane has in one mma, and stay together, so that nothing has to be moved for it. */
struct Features {
  uint2 at[N_GROUPS][N_CELLS / 2];

  METHOD uint32_t &
  find (int group, int cell)
  {
    return cell < 4 ? at[group][cell].x : at[group][cell - 4].y;
  }
};

/* The lanes' features in shared memory. */
using FeatureRow = uint2[N_GROUPS][N_CELLS / 2][GG_LANES];

GG_PIXEL void
store_features (const Features &features, FeatureRow &to)
{
  FOR (group, N_GROUPS)
    FOR (i, N_CELLS / 2)
      to[group][i][LANE] = features.at[group][i];
}

/* Of a group's values and gates, for four pairs of cells. */
struct Sums {
  float values[4][4], gates[4][4];

  METHOD uint32_t
  gate (int cell, uint32_t scale, uint32_t bias, uint32_t added) const
  {
    const float *value = values[cell % 4] + cell / 4 * 2, *gate = gates[cell % 4] + cell / 4 * 2;
    uint32_t share = multiply_add_halves<true> (pack_halves (gate[0], gate[1]), scale, bias);
    return multiply_add_halves<false> (pack_halves (value[0], value[1]), share, added);
  }
};

/* The tile has the samples for the rows that are written, and for the first layer's rows, which are
 * three cells further down. */
constexpr int LEFT_HALO = 2 * GG_NETWORK_REACH + 2, TOP_HALO = 2, PITCH = 2 * STRIP_CELLS + 8;
constexpr int N_SAMPLE_ROWS = TOP_HALO + GG_NEURAL_TILE_ROWS + 2 * GG_NETWORK_REACH + 2;
constexpr int N_SCALE_ROWS = 8, N_RESULT_ROWS = GG_NEURAL_TILE_ROWS + 2;

struct Shared {
  __align__ (16) float samples[N_SAMPLE_ROWS * PITCH];
  FeatureRow last_rows[GG_NETWORK_LAYERS]; /* of the tile above */
  union {
    FeatureRow rows[GG_WARPS - 1];
    Staging stagings[GG_WARPS];
  };
  /* Both go round. Scales are halves twice over, with a gap after each eight against conflicts. */
  uint32_t scales[N_SCALE_ROWS][(STRIP_CELLS + N_CELLS) / N_CELLS * (N_CELLS + 1)];
  uint32_t results[N_RESULT_ROWS][2 * STRIP_CELLS + 1]; /* GgMissing, as halves */
  Columns columns;
};

GG_PIXEL uint32_t &
find_scale (Shared &shared, int row, int cell)
{
  return shared.scales[row & (N_SCALE_ROWS - 1)][LANE / 4 * (N_CELLS + 1) + cell + cell / N_CELLS];
}

GG_PIXEL float
add_across_four_lanes (float value)
{
  value += __shfl_xor_sync (~0u, value, 1);
  return value + __shfl_xor_sync (~0u, value, 2);
}

/* `first` is the red sample of the strip's first cell in that `row` of cells. */
GG_PIXEL Features
run_first_layer (Shared &shared, const float *first, int row)
{
  int site = LANE % 4;
  uint32_t inputs[5][N_CELLS], scales[N_CELLS];
  Features out;

  /* Of each two neighbours, a lane has one row of one. */
  first += 2 * N_CELLS * (LANE / 4) + site % 2 * PITCH;
  FOR (cell, N_CELLS) {
    const float *centre = first + 2 * cell;
    float2 own = *(const float2 *) centre;
    float size = 0;

    FOR (pair, 4) {
      auto find_offset = [] (int number) {
        int place = number + (number >= 4);
        return 2 * ((place / 3 - 1) * PITCH + place % 3 - 1);
      };
      float2 other = *(const float2 *) (centre + (site < 2 ? find_offset (2 * pair)
                                                           : find_offset (2 * pair + 1)));

      inputs[pair][cell] = pack_halves (other.x - own.x, other.y - own.y);
      size += fabsf (other.x - own.x) + fabsf (other.y - own.y);
    }
    float contrast = add_across_four_lanes (size) * (1.0f / GG_NETWORK_DIFFERENCES);
    float sample = centre[(site / 2 - site % 2) * PITCH + site % 2],
          scale = gg_px_find_gate_scale (contrast);

    inputs[4][cell] =
        pack_halves (gg_px_describe_colour (sample, add_across_four_lanes (sample), contrast),
                     gg_px_describe_level (site, contrast));
    scales[cell] = pack_halves (scale, scale);
    if (site == 0)
      find_scale (shared, row, cell) = scales[cell];
  }

  FOR (group, N_GROUPS) {
    uint2 context = __ldg (&fragments.context[group][LANE]);
    uint32_t bias = __ldg (&fragments.biases[0][group][LANE]);
    Sums sums = {};

    FOR (step, 2) {
      uint4 weights = __ldg (&fragments.first[group][step][LANE]);
      const uint32_t *a = inputs[2 * step], *b = inputs[2 * step + 1];
      FOR (i, 4) {
        multiply_16 (sums.values[i], make_uint4 (a[i], a[i + 4], b[i], b[i + 4]), weights.x,
                     weights.y);
        multiply_16 (sums.gates[i], make_uint4 (a[i], a[i + 4], b[i], b[i + 4]), weights.z,
                     weights.w);
      }
    }
    FOR (i, 4) {
      multiply_8 (sums.values[i], inputs[4][i], inputs[4][i + 4], context.x);
      multiply_8 (sums.gates[i], inputs[4][i], inputs[4][i + 4], context.y);
    }
    FOR (cell, N_CELLS)
      out.find (group, cell) = sums.gate (cell, scales[cell], bias, 0);
  }
  return out;
}

/* Each even layer moves the features' cell one to the left, and each odd one a row down. */
template <bool is_odd>
GG_PIXEL void
run_layer (Shared &shared, int layer, int row, Features &features)
{
  const FeatureRow &upper = WARP > 0 ? shared.rows[WARP - 1] : shared.last_rows[layer];
  /* The upper row's pair and the own row's. The fifth is one cell to the right of the fourth. */
  uint4 operands[N_GROUPS][N_CELLS / 2 + 1];
  uint32_t scales[N_CELLS];

  constexpr int N_AHEAD = 3; /* weights are loaded that many steps before their use */
  const uint4 *all_weights = &fragments.layers[layer][0][0][0][LANE];
  uint4 coming[N_AHEAD];

  FOR (i, N_AHEAD)
    coming[i] = __ldg (all_weights + i * GG_LANES);
  if (WARP < GG_WARPS - 1)
    store_features (features, shared.rows[WARP]);
  __syncthreads ();
  FOR (group, N_GROUPS) {
    FOR (i, N_CELLS / 2) {
      uint2 above = upper[group][i][LANE], own = features.at[group][i];
      operands[group][i] = make_uint4 (above.x, above.y, own.x, own.y);
    }
    uint4 first = operands[group][0];
    operands[group][4] =
        make_uint4 (__shfl_sync (~0u, first.y, LANE), __shfl_down_sync (~0u, first.x, 4),
                    __shfl_sync (~0u, first.w, LANE), __shfl_down_sync (~0u, first.z, 4));
  }
  __syncthreads ();
  if (WARP == GG_WARPS - 1)
    store_features (features, shared.last_rows[layer]);
  FOR (cell, N_CELLS)
    scales[cell] = find_scale (shared, row - (layer + 1) / 2, cell + layer / 2 + 1);

  FOR (group, N_GROUPS) {
    uint32_t bias = __ldg (&fragments.biases[1 + layer][group][LANE]);
    Sums sums = {};

    FOR (from, N_GROUPS)
      FOR (x, 2) {
        constexpr int n_steps = 2 * N_GROUPS * N_GROUPS;
        int step = 2 * (group * N_GROUPS + from) + x;
        uint4 weights = coming[step % N_AHEAD];

        if (step + N_AHEAD < n_steps)
          coming[step % N_AHEAD] = __ldg (all_weights + (step + N_AHEAD) * GG_LANES);
        FOR (i, 4) {
          multiply_16 (sums.values[i], operands[from][i + x], weights.x, weights.y);
          multiply_16 (sums.gates[i], operands[from][i + x], weights.z, weights.w);
        }
      }
    FOR (cell, N_CELLS) {
      const uint4 &kept = operands[group][cell % 4 + !is_odd];
      features.find (group, cell) =
          sums.gate (cell, scales[cell], bias,
                     is_odd ? (cell < 4 ? kept.x : kept.y) : (cell < 4 ? kept.z : kept.w));
    }
  }
}

/* A lane gets the two colours of one site. */
GG_PIXEL void
run_last_layer (Shared &shared, int first_row, const Features &features)
{
  uint32_t *results = shared.results[(first_row + LANE % 4 / 2) % N_RESULT_ROWS] +
                      2 * N_CELLS * (LANE / 4) + LANE % 2;

  FOR (i, 4) {
    float sums[4] = {};
    FOR (group, N_GROUPS)
      multiply_8 (sums, features.at[group][i].x, features.at[group][i].y,
                  __ldg (&fragments.last[group][LANE]));
    results[2 * i] = pack_halves (sums[0], sums[1]);
    results[2 * (i + 4)] = pack_halves (sums[2], sums[3]);
  }
}

/* The warp's two rows, from the sample and the results at their first pixels. */
GG_PIXEL Pixels<3, 2>
demosaic (const float *first, const uint32_t *upper, const uint32_t *lower, int site)
{
  Pixels<3, 2> out;
  auto sample = [&] (int x, int y) { return first[y * PITCH + x]; };

  assemble (out, site, sample, [&] (int x, int y, bool is_green) {
    GgMissing missing = gg_px_malvar (
        find_neighbours ([&] (int dx, int dy) { return sample (x + dx, y + dy); }), is_green);
    float2 added = unpack_halves ((y == 0 ? upper : lower)[x]);
    return GgMissing{__saturatef (missing.a + added.x), __saturatef (missing.b + added.y)};
  });
  return out;
}

GG_PIXEL void
sweep_strip (Pass arg)
{
  /* Two tiles above the first fill the rows that the layers keep. */
  constexpr int lead = 2 * GG_NEURAL_TILE_ROWS;
  __shared__ Shared shared;
  int x = blockIdx.x * GG_NEURAL_TILE_WIDTH,
      top = arg->first_row + blockIdx.y * arg->rows_per_block;
  int n_rows = min (arg->rows_per_block, arg->height - top),
      column = min (4 * LANE, GG_NEURAL_TILE_WIDTH);
  View view = find_view (arg, find_tile (arg));
  int site = view.find_site (arg->job.input), skew_x = site % 2, skew_y = site / 2;

  if (arg.has (GG_RESIZED))
    shared.columns.find (arg->resizing.across, x);
#pragma unroll 1
  for (int y = -lead; y < n_rows; y += GG_NEURAL_TILE_ROWS) {
    int own_row = y + lead + 2 * WARP;

    Samples<1, PITCH, N_SAMPLE_ROWS, 0, 0, 0, LEFT_HALO>::fill (
        arg, {view.x - skew_x - LEFT_HALO, view.y + y - TOP_HALO}, PITCH, N_SAMPLE_ROWS,
        shared.samples);
    const float *own = shared.samples + (TOP_HALO + 2 * WARP) * PITCH + LEFT_HALO;
    Features features = run_first_layer (
        shared, own + (skew_y + GG_NETWORK_LAYERS) * PITCH - GG_NETWORK_LAYERS, own_row / 2);

#pragma unroll 1
    for (int layer = 0; layer < GG_NETWORK_LAYERS; layer += 2) {
      run_layer<false> (shared, layer, own_row / 2, features);
      run_layer<true> (shared, layer + 1, own_row / 2, features);
    }
    run_last_layer (shared, own_row + skew_y, features);
    __syncthreads ();

    if (y >= 0) {
      Target target = {(int) blockIdx.z, x, top + y + 2 * WARP,
                       min (arg->width - x, GG_NEURAL_TILE_WIDTH)};
      make_rows<AnyOutput<2>, 3, 2> (arg, target, shared.columns, shared.stagings[WARP], [&] (int) {
        return demosaic (own + skew_x + column,
                         shared.results[own_row % N_RESULT_ROWS] + skew_x + column,
                         shared.results[(own_row + 1) % N_RESULT_ROWS] + skew_x + column,
                         order_site (arg, site));
      });
    }
    __syncthreads ();
  }
}

MEMBER (neural, 3, sweep_strip)
