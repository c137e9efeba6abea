/* The network of demosaic=neural, layer by layer over a block. */
#pragma once

#include "backend/cpu/rows/mosaic.h"
#include "backend/cpu/weights.h"

#define NEURAL_HALO (2 * GG_NETWORK_REACH + 1)
#define CHANNELS GG_NETWORK_CHANNELS
#define CELLS_ACROSS (BLOCK_WIDTH / 2 + GG_NETWORK_LAYERS + 4)
#define CELLS_DOWN (BLOCK_HEIGHT / 2 + GG_NETWORK_LAYERS + 2)

/* The sums of that many cells fill twelve registers. */
#ifdef __AVX2__
#define LANES 8
#else
#define LANES 4
#endif
#define CELLS_AT_ONCE (LANES / 4)
#define N_VECTORS (GG_NETWORK_SUMS / LANES)

typedef float Vector __attribute__ ((vector_size (4 * LANES), may_alias));

typedef struct {
  /* A layer writes over its input, one cell up and to the left of the last that it reads. */
  alignas (64) float features[CELLS_DOWN][CELLS_ACROSS][CHANNELS];
  float scales[CELLS_DOWN][CELLS_ACROSS];
  alignas (64) float inputs[CELLS_ACROSS][GG_NETWORK_INPUTS];
  alignas (64) float sums[CELLS_ACROSS][GG_NETWORK_SUMS];
} Neural;

/* Fills a row of sums. A cell's inputs are `n_runs` runs of `n_inputs` floats, and lie `cell_step`
 * after those of the cell before. */
TEMPLATE void
multiply (const float *inputs, int cell_step, int n_runs, int n_inputs, const float *weights,
          int n_cells, Neural *neural)
{
  for (int x = 0; x < n_cells; x += CELLS_AT_ONCE) {
    /* The last cells are made twice, rather than one from beyond the row. */
    const int first = gg_px_min (x, n_cells - CELLS_AT_ONCE);
    const Vector *weight = (const Vector *) weights;
    Vector sums[CELLS_AT_ONCE * N_VECTORS];

    _Pragma ("GCC unroll 12") for (int k = 0; k < CELLS_AT_ONCE * N_VECTORS; k++) sums[k] =
        (Vector){0};
    for (int run = 0; run < n_runs; run++) {
      const float *input = inputs + first * cell_step + run * CELLS_ACROSS * CHANNELS;
      for (int i = 0; i < n_inputs; i++, weight += N_VECTORS) {
        _Pragma ("GCC unroll 12") for (int k = 0; k < CELLS_AT_ONCE * N_VECTORS; k++) sums[k] +=
            input[k % CELLS_AT_ONCE * cell_step + i] * weight[k / CELLS_AT_ONCE];
      }
    }
    _Pragma ("GCC unroll 12") for (int k = 0; k < CELLS_AT_ONCE * N_VECTORS; k++) (
        (Vector *) neural->sums[first + k % CELLS_AT_ONCE])[k / CELLS_AT_ONCE] = sums[k];
  }
}

/* Returns the scale of the gates. */
TEMPLATE float
describe_cell (const float *cell, float to_fraction, float *restrict inputs)
{
  const float own[] = {cell[0], cell[1], cell[STRIDE], cell[STRIDE + 1]};
  float sizes[4] = {0};

  GG_UNROLL
  for (int number = 0; number < 8; number++) {
    const int place = number + (number >= 4);
    const float *around = cell + 2 * (place / 3 - 1) * STRIDE + 2 * (place % 3 - 1);
    GG_UNROLL
    for (int site = 0; site < 4; site++) {
      inputs[4 * number + site] = (around[site / 2 * STRIDE + site % 2] - own[site]) * to_fraction;
      sizes[site] += fabsf (inputs[4 * number + site]);
    }
  }

  float contrast = (sizes[0] + sizes[1] + sizes[2] + sizes[3]) / GG_NETWORK_DIFFERENCES;
  float sum = (own[0] + own[1] + own[2] + own[3]) * to_fraction;
  GG_UNROLL
  for (int site = 0; site < 4; site++) {
    float *context = inputs + GG_NETWORK_DIFFERENCES + 2 * site;
    context[0] = gg_px_describe_colour (own[site] * to_fraction, sum, contrast);
    context[1] = gg_px_describe_level (site, contrast);
  }
  return gg_px_find_gate_scale (contrast);
}

/* Adds the gated sums to a row of features, which is null for the first layer. */
TEMPLATE void
apply_gates (const Neural *neural, const float *scales, const float *biases, const float *before,
             int n_cells, float *out)
{
  for (int x = 0; x < n_cells; x++) {
    const float *sums = neural->sums[x], scale = scales[x];
    GG_INDEPENDENT
    _Pragma ("GCC unroll 1") for (int c = 0; c < CHANNELS; c++) out[x * CHANNELS + c] =
        (before != NULL ? before[x * CHANNELS + c] : 0) +
        gg_px_gate (sums[c], sums[CHANNELS + c], scale, biases[c]);
  }
}

STEP void
run_first_layer (const GgWeights *weights, const float *cells, float to_fraction, int y,
                 int n_cells, Neural *neural)
{
  for (int x = 0; x < n_cells; x++)
    neural->scales[y][x] = describe_cell (cells + 2 * x, to_fraction, neural->inputs[x]);
  multiply ((const float *) neural->inputs, GG_NETWORK_INPUTS, 1, GG_NETWORK_INPUTS,
            (const float *) weights->first, n_cells, neural);
  apply_gates (neural, neural->scales[y], weights->biases[0], NULL, n_cells,
               (float *) neural->features[y]);
}

STEP void
run_layer (const GgWeights *weights, int layer, int y, int n_cells, Neural *neural)
{
  const int own = 1 - layer % 2, moved = layer / 2 + 1;
  float *features = (float *) neural->features + y * CELLS_ACROSS * CHANNELS;

  /* The last layer's row may be one cell long. The one before has left a second there. */
  multiply (features, CHANNELS, 2, 2 * CHANNELS, (const float *) weights->layers[layer],
            gg_px_max (n_cells, CELLS_AT_ONCE), neural);
  apply_gates (neural, &neural->scales[y + moved][moved], weights->biases[1 + layer],
               features + own * (CELLS_ACROSS + 1) * CHANNELS, n_cells, features);
}

STEP void
run_last_layer (const GgWeights *weights, const float *features, float full_scale, int n_cells,
                float *restrict out)
{
  for (int x = 0; x < n_cells; x++, features += CHANNELS) {
    Vector sums[GG_NETWORK_OUTPUTS / LANES] = {0};

    for (int c = 0; c < CHANNELS; c++)
      for (int k = 0; k < GG_NETWORK_OUTPUTS / LANES; k++)
        sums[k] += features[c] * ((const Vector *) weights->last[c])[k];
    GG_UNROLL
    for (int i = 0; i < GG_NETWORK_OUTPUTS; i++)
      out[i % 2 * PLANE_FLOATS + i / 4 * STRIDE + 2 * x + i / 2 % 2] =
          full_scale * sums[i / LANES][i % LANES];
  }
}

/* What is to be added to Malvar's `a` and `b` in an area of the input, as two planes. */
static void
find_corrections (const GgInput *in, GgRect area, Plane *mosaic, Neural *neural, Plane *corrections)
{
  const GgWeights *weights = gg_cpu_get_weights ();
  const Site site = find_site (in, area.x, area.y);
  const int n_across = divide_up (area.width + site.x, 2);
  const int n_down = divide_up (area.height + site.y, 2), n_layers = GG_NETWORK_LAYERS;

  for (int y = 0; y < n_down + n_layers; y++)
    run_first_layer (weights, plane_row (mosaic, 2 * y - n_layers - site.y) - n_layers - site.x,
                     1 / in->full_scale, y, n_across + n_layers, neural);
  for (int layer = 0; layer < n_layers; layer++)
    for (int y = 0; y < n_down + n_layers - 1 - layer; y++)
      run_layer (weights, layer, y, n_across + n_layers - 1 - layer, neural);
  for (int y = 0; y < n_down; y++)
    run_last_layer (weights, (const float *) neural->features[y], in->full_scale, n_across,
                    plane_row (corrections, 2 * y - site.y) - site.x);
}
