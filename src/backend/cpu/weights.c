#include "backend/cpu/weights.h"

#include <glib.h>

/* Weights are finite. */
static float
widen (uint16_t half)
{
  int exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
  float size =
      ldexpf ((float) (exponent > 0 ? 0x400 + fraction : fraction), MAX (exponent, 1) - 25);

  return half & 0x8000 ? -size : size;
}

static gpointer
convert (gpointer data)
{
  const int n = GG_NETWORK_CHANNELS;
  GgWeights *weights = data;

  for (int sum = 0; sum < GG_NETWORK_SUMS; sum++) {
    for (int i = 0; i < GG_NETWORK_INPUTS; i++)
      weights->first[i][sum] = widen (embedded_network.first[sum][i]);
    for (int layer = 0; layer < GG_NETWORK_LAYERS; layer++)
      for (int row = 0; row < 2; row++)
        for (int i = 0; i < 2 * n; i++)
          weights->layers[layer][row][i][sum] =
              widen (embedded_network.layers[layer][sum][row][i / n][i % n]);
  }
  for (int channel = 0; channel < n; channel++) {
    for (int output = 0; output < GG_NETWORK_OUTPUTS; output++)
      weights->last[channel][output] = widen (embedded_network.last[output][channel]);
    for (int layer = 0; layer <= GG_NETWORK_LAYERS; layer++)
      weights->biases[layer][channel] = widen (embedded_network.biases[layer][channel]);
  }
  return weights;
}

const GgWeights *
gg_cpu_get_weights (void)
{
  static GgWeights weights;
  static const GgWeights *converted;
  static GMutex lock;

  g_mutex_lock (&lock);
  if (converted == NULL)
    converted = convert (&weights);
  g_mutex_unlock (&lock);
  return &weights;
}
