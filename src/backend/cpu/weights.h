/* The weights of demosaic=neural as floats, input by input. */
#pragma once

#include "network.h"

#include <stdalign.h>

#define GG_NETWORK_SUMS (2 * GG_NETWORK_CHANNELS)

typedef struct {
  alignas (64) float first[GG_NETWORK_INPUTS][GG_NETWORK_SUMS];
  float layers[GG_NETWORK_LAYERS][2][2 * GG_NETWORK_CHANNELS][GG_NETWORK_SUMS]; /* by row */
  float last[GG_NETWORK_CHANNELS][GG_NETWORK_OUTPUTS];
  float biases[1 + GG_NETWORK_LAYERS][GG_NETWORK_CHANNELS];
} GgWeights;

const GgWeights *gg_cpu_get_weights (void);
