/* The network of demosaic=neural, as kernels/training/train.py defines it. */
#include "support/oracle.h"

#include <math.h>
#include <string.h>

#define CHANNELS 24
#define LAYERS 6
#define INPUTS 40
#define FLOOR (1.0 / 4096)

typedef struct {
  double first[2 * CHANNELS][INPUTS];
  double layers[LAYERS][2 * CHANNELS][4 * CHANNELS];
  double last[8][CHANNELS];
  double biases[1 + LAYERS][CHANNELS];
} Network;

static Network *
load_network (void)
{
  const gsize count = sizeof (Network) / sizeof (double);
  g_autofree char *bytes = NULL;
  double *weights = g_new (double, count);
  gsize size = 0;

  if (!g_file_get_contents (TESTS_DIR "/../kernels/network.bin", &bytes, &size, NULL) ||
      size != 2 * count)
    g_error ("network.bin is not the network that the oracle knows");
  for (gsize i = 0; i < count; i++) {
    int half = (guint8) bytes[2 * i] + 256 * (guint8) bytes[2 * i + 1], exponent = half / 1024 % 32;
    weights[i] = (half >= 32768 ? -1 : 1) * ((exponent > 0) + half % 1024 / 1024.0) *
                 pow (2, MAX (exponent, 1) - 15);
  }
  return (Network *) weights;
}

static double
dot (const double *a, const double *b, int n)
{
  double sum = 0;

  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

/* A layer's features have the cell's contrast as one more channel. */
static double
gate (double value, double sum, double contrast, double bias)
{
  return value * CLAMP (sum / (contrast + FLOOR) + bias, 0, 1);
}

/* For the cell whose red sample is at (x, y). */
static void
run_first_layer (const Network *network, const Raster *mosaic, double full_scale, int x, int y,
                 double *features)
{
  static const double grain[] = {0, 16, 64, 256};
  double own[4], inputs[INPUTS], light = 0, contrast = 0;
  int n = 0;

  for (int site = 0; site < 4; site++) {
    own[site] = oracle_mirrored (mosaic, x + site % 2, y + site / 2, 0) / full_scale;
    light += own[site];
  }
  for (int cell = 0; cell < 9; cell++)
    for (int site = 0; site < 4 && cell != 4; site++, n++) {
      int across = 2 * (cell % 3 - 1) + site % 2, down = 2 * (cell / 3 - 1) + site / 2;
      inputs[n] = oracle_mirrored (mosaic, x + across, y + down, 0) / full_scale - own[site];
      contrast += fabs (inputs[n]) / 32;
    }
  for (int site = 0; site < 4; site++) {
    inputs[n++] = contrast * 4 * own[site] / (light + 4 * contrast + FLOOR);
    inputs[n++] = contrast / (1 + contrast * grain[site]);
  }
  for (int c = 0; c < CHANNELS; c++)
    features[c] =
        gate (dot (network->first[c], inputs, INPUTS),
              dot (network->first[CHANNELS + c], inputs, INPUTS), contrast, network->biases[0][c]);
  features[CHANNELS] = contrast;
}

static Raster *
run_layer (const Network *network, int layer, const Raster *before)
{
  Raster *after = raster_new (before->width - 1, before->height - 1, CHANNELS + 1);

  for (int y = 0; y < after->height; y++)
    for (int x = 0; x < after->width; x++) {
      const double *own = layer % 2 ? &AT (before, x, y, 0) : &AT (before, x + 1, y + 1, 0);
      double inputs[4 * CHANNELS];

      for (int i = 0; i < 4; i++)
        memcpy (inputs + i * CHANNELS, &AT (before, x + i % 2, y + i / 2, 0), sizeof inputs / 4);
      for (int c = 0; c < CHANNELS; c++)
        AT (after, x, y, c) =
            own[c] + gate (dot (network->layers[layer][c], inputs, 4 * CHANNELS),
                           dot (network->layers[layer][CHANNELS + c], inputs, 4 * CHANNELS),
                           own[CHANNELS], network->biases[1 + layer][c]);
      AT (after, x, y, CHANNELS) = own[CHANNELS];
    }
  return after;
}

void
oracle_add_network (const Recipe *recipe, const Raster *mosaic, Raster *image)
{
  static const int missing[4][2] = {{1, 2}, {0, 2}, {2, 0}, {1, 0}};
  const char *pattern = oracle_pattern (recipe);
  const int red = (int) strcspn (pattern, "r"), left = -(red % 2), top = -(red / 2);
  const double full_scale = oracle_full_scale (recipe->format);
  g_autofree Network *network = load_network ();
  g_autoptr (Raster) features =
      raster_new (mosaic->width / 2 + 1 + LAYERS, mosaic->height / 2 + 1 + LAYERS, CHANNELS + 1);

  for (int y = 0; y < features->height; y++)
    for (int x = 0; x < features->width; x++)
      run_first_layer (network, mosaic, full_scale, left + 2 * x - LAYERS, top + 2 * y - LAYERS,
                       &AT (features, x, y, 0));
  for (int layer = 0; layer < LAYERS; layer++) {
    g_autoptr (Raster) before = features;
    features = run_layer (network, layer, before);
  }
  for (int y = 0; y < mosaic->height; y++)
    for (int x = 0; x < mosaic->width; x++)
      for (int i = 0, site = (x - left) % 2 + (y - top) % 2 * 2; i < 2; i++)
        AT (image, x, y, missing[site][i]) +=
            full_scale * dot (network->last[2 * site + i],
                              &AT (features, (x - left) / 2, (y - top) / 2, 0), CHANNELS);
}
