/* The network's weights, and a layer's products on tensor cores. A warp has four matrices of 16
 * cells, and multiplies each by the layer's weights in steps of 16 inputs.
 *
 * multiply_layer<n_steps> (weights, first_step, find_operand, take) gets matrix i's inputs from
 * `find_operand (step, i)`, and calls `take (group, i, values, gates)` for each eight channels. */
#pragma once

#include "block.cuh"
#include "network.h"

constexpr int N_GROUPS = GG_NETWORK_CHANNELS / 8, N_MATRICES = 4;
constexpr int N_FIRST_STEPS = (GG_NETWORK_INPUTS + 15) / 16, N_LAYER_STEPS = 2 * N_GROUPS;
constexpr int N_STEPS = N_FIRST_STEPS + GG_NETWORK_LAYERS * N_LAYER_STEPS;

/* The weights as lanes load them: those of a value's eight channels, and then those of their gates.
 * A later layer's step has both rows of one column of one group. */
struct Fragments {
  uint4 steps[N_STEPS][N_GROUPS][GG_LANES];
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

/* Each four lanes share the first layer's inputs. A lane has one row of the cells: of the three
 * above and the left one, or of the three below and the right one. It also has the context of a
 * site in that row. */
constexpr __host__ __device__ int
find_lane_site (int lane)
{
  return lane % 2 * 2 + lane / 2 % 2;
}

/* The first of a lane's two inputs in each `part` of eight. */
constexpr int
find_lane_input (int part, int lane)
{
  int site = find_lane_site (lane), neighbour = site % 2 == 0 ? part : part < 3 ? 5 + part : 4;
  return 8 * part < GG_NETWORK_DIFFERENCES ? 4 * neighbour + site / 2 * 2 : 8 * part + 2 * site;
}

/* Of one half of a step, for one of a layer's sums. */
constexpr uint32_t
find_weights (int step, int half, int sum, int lane)
{
  int part = 2 * step + half, later = step - N_FIRST_STEPS;

  if (later < 0)
    return 8 * part < GG_NETWORK_INPUTS
               ? join (NETWORK.first[sum] + find_lane_input (part, lane), 0)
               : 0;
  return join (NETWORK.layers[later / N_LAYER_STEPS][sum][half][later % 2] +
                   later % N_LAYER_STEPS / 2 * 8,
               lane);
}

constexpr Fragments
arrange ()
{
  Fragments out = {};

  for (int to = 0; to < N_GROUPS; to++)
    for (int lane = 0; lane < GG_LANES; lane++) {
      int value = 8 * to + lane / 4, gate = value + GG_NETWORK_CHANNELS;

      for (int step = 0; step < N_STEPS; step++)
        out.steps[step][to][lane] = {
            find_weights (step, 0, value, lane), find_weights (step, 1, value, lane),
            find_weights (step, 0, gate, lane), find_weights (step, 1, gate, lane)};
      out.last[to][lane] = join (NETWORK.last[lane / 4] + 8 * to, lane);
      for (int layer = 0; layer <= GG_NETWORK_LAYERS; layer++)
        out.biases[layer][to][lane] = join (NETWORK.biases[layer] + 8 * to, lane);
    }
  return out;
}

static __device__ const Fragments fragments = arrange ();

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/* Hopper's tensor cores reach their full rate only for four warps together, with the weights in
 * shared memory. They are there as matrices of 8x8, in the order of the fragments' words. */
struct Weights {
  __align__ (128) uint32_t steps[N_STEPS][N_GROUPS][4][GG_LANES];
  uint32_t last[N_GROUPS][GG_LANES], biases[1 + GG_NETWORK_LAYERS][N_GROUPS][GG_LANES];

  METHOD uint32_t
  get_last (int group) const
  {
    return last[group][LANE];
  }

  METHOD uint32_t
  get_bias (int layer, int group) const
  {
    return biases[layer][group][LANE];
  }

  /* For the whole block. */
  METHOD void
  load ()
  {
    for (int i = GG_WARPS * threadIdx.y + WARP; i < N_STEPS * N_GROUPS;
         i += GG_WARPS * blockDim.y) {
      uint4 words = __ldg (&fragments.steps[0][0][LANE] + i * GG_LANES);
      uint32_t (*to)[GG_LANES] = steps[i / N_GROUPS][i % N_GROUPS];

      to[0][LANE] = words.x, to[1][LANE] = words.y, to[2][LANE] = words.z, to[3][LANE] = words.w;
    }
    if (threadIdx.y == 0 && WARP < N_GROUPS) {
      last[WARP][LANE] = fragments.last[WARP][LANE];
      FOR (layer, 1 + GG_NETWORK_LAYERS)
        biases[layer][WARP][LANE] = fragments.biases[layer][WARP][LANE];
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads ();
  }

  /* Where the step is, and how far its matrices are apart along the inputs and along the sums. */
  METHOD uint64_t
  describe (int step) const
  {
    constexpr uint64_t matrix = sizeof steps[0][0][0] / 16;
    return (uint32_t) __cvta_generic_to_shared (steps) / 16 +
               step * (uint32_t) (sizeof steps[0] / 16) + (uint32_t) (matrix << 16) |
           2 * matrix << 32;
  }
};

#define FOUR_SUMS(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define ALL_SUMS                                                                                   \
  FOUR_SUMS (0), FOUR_SUMS (1), FOUR_SUMS (2), FOUR_SUMS (3), FOUR_SUMS (4), FOUR_SUMS (5)

/* One matrix at a time. The block's other tiles keep the tensor cores busy meanwhile. */
template <int n_steps, typename FindOperand, typename Take>
GG_PIXEL void
multiply_layer (const Weights &weights, int first_step, FindOperand find_operand, Take take)
{
  FOR (i, N_MATRICES) {
    float sums[2 * N_GROUPS][4];

    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    FOR (step, n_steps) {
      uint4 rows = find_operand (step, i);
      asm volatile("{ .reg .pred adds;"
                   "  setp.ne.u32 adds, %29, 0;"
                   "  wgmma.mma_async.sync.aligned.m64n48k16.f32.f16.f16"
                   "  {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,"
                   "%21,%22,%23}, {%24,%25,%26,%27}, %28, adds, 1, 1, 0; }"
                   : ALL_SUMS
                   : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w),
                     "l"(weights.describe (first_step + step)), "r"(step));
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : ALL_SUMS::"memory");
    FOR (group, N_GROUPS)
      take (group, i, sums[2 * group], sums[2 * group + 1]);
  }
}

#else

/* They come through the cache. */
struct Weights {
  METHOD void
  load ()
  {
  }

  METHOD uint32_t
  get_last (int group) const
  {
    return __ldg (&fragments.last[group][LANE]);
  }

  METHOD uint32_t
  get_bias (int layer, int group) const
  {
    return __ldg (&fragments.biases[layer][group][LANE]);
  }
};

template <int n_steps, typename FindOperand, typename Take>
GG_PIXEL void
multiply_layer (const Weights &, int first_step, FindOperand find_operand, Take take)
{
  constexpr int n_ahead = 3; /* weights are loaded that many steps before their use */
  uint4 coming[n_ahead];
  auto load = [&] (int turn) {
    if (turn < n_steps * N_GROUPS)
      coming[turn % n_ahead] =
          __ldg (&fragments.steps[first_step + turn % n_steps][turn / n_steps][LANE]);
  };

  FOR (turn, n_ahead)
    load (turn);
  FOR (group, N_GROUPS) {
    float values[N_MATRICES][4] = {}, gates[N_MATRICES][4] = {};

    FOR (step, n_steps) {
      uint4 words = coming[(group * n_steps + step) % n_ahead];

      load (group * n_steps + step + n_ahead);
      FOR (i, N_MATRICES) {
        multiply_16 (values[i], find_operand (step, i), words.x, words.y);
        multiply_16 (gates[i], find_operand (step, i), words.z, words.w);
      }
    }
    FOR (i, N_MATRICES)
      take (group, i, values[i], gates[i]);
  }
}

#endif
