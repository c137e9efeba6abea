/* demosaic=neural: a small gated network that corrects what Malvar's filters give, before that is
 * clipped. training/train.py is the same in PyTorch.
 *
 * It works on RGGB cells of the mirrored mosaic, in fractions of full scale. Its inputs at a cell
 * are the differences of the 8 cells around from it, site by site, and then two of context for each
 * site. The first layer takes those. Each later one takes 2x2 cells of features, and adds its
 * result to the features of one of them: the lower right in even layers, the upper left in odd
 * ones. A layer has two sums for each channel, a value and then a gate. The last is linear, and
 * gives `a` and `b` of GgMissing for each site.
 *
 * Values have no bias, so flat colours stay exact. Gates see their sums relative to the cell's
 * contrast, so a dim scene is treated as a bright one is. Sums are floats; a GPU rounds inputs and
 * features to halves. */
#pragma once

#include "pixel.h"

#define GG_NETWORK_CHANNELS 24
#define GG_NETWORK_LAYERS 6
#define GG_NETWORK_DIFFERENCES 32
#define GG_NETWORK_INPUTS 40
#define GG_NETWORK_OUTPUTS 8

/* In cells, each way. */
#define GG_NETWORK_REACH (1 + GG_NETWORK_LAYERS / 2)

/* The contrast below which there is nothing to see. */
#define GG_NETWORK_FLOOR (1.0f / 4096)

/* The file network.bin, in IEEE halves. */
typedef struct {
  uint16_t first[2 * GG_NETWORK_CHANNELS][GG_NETWORK_INPUTS];
  uint16_t layers[GG_NETWORK_LAYERS][2 * GG_NETWORK_CHANNELS][2][2]
                 [GG_NETWORK_CHANNELS]; /* row, column */
  uint16_t last[GG_NETWORK_OUTPUTS][GG_NETWORK_CHANNELS];
  uint16_t biases[1 + GG_NETWORK_LAYERS][GG_NETWORK_CHANNELS];
} GgNetwork;

extern const GgNetwork embedded_network;

/* The contrast is the mean size of the differences. */
GG_PIXEL float
gg_px_find_gate_scale (float contrast)
{
  return gg_px_reciprocal (contrast + GG_NETWORK_FLOOR);
}

/* A site's first input of context: its share of the cell's light. */
GG_PIXEL float
gg_px_describe_colour (float sample, float cell_sum, float contrast)
{
  return contrast * 4 * sample * gg_px_reciprocal (cell_sum + 4 * contrast + GG_NETWORK_FLOOR);
}

/* Its second, which tells grain from detail. */
GG_PIXEL float
gg_px_describe_level (int site, float contrast)
{
  return contrast * gg_px_reciprocal (1 + contrast * (site == 0 ? 0 : (float) (4 << 2 * site)));
}

GG_PIXEL float
gg_px_gate (float value, float gate, float scale, float bias)
{
  return value * gg_px_clip (gate * scale + bias, 0, 1);
}
