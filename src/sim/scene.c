#include "sim/scene.h"

#include <math.h>
#include <string.h>

/* The polarization chart has this many squares across and down a period of the scene. */
#define N_SQUARES 6

static double
find_hue (double angle, int channel)
{
  return 0.5 + 0.5 * cos (angle - channel * 2 * G_PI / 3);
}

/* Bars, a ramp and a chequerboard, under a disc of all hues. */
static void
paint (int x, int y, guint8 *rgb)
{
  static const guint8 bars[8][3] = {{230, 230, 230}, {230, 210, 30}, {30, 200, 220}, {30, 190, 50},
                                    {210, 40, 200},  {220, 30, 30},  {30, 50, 220},  {20, 20, 20}};
  double dx = x - GG_SCENE_PERIOD / 2.0, dy = y - 300.0, radius = hypot (dx, dy) / 130;
  double angle = radius < 1 ? atan2 (dy, dx) : 0;

  for (int c = 0; c < 3; c++) {
    if (y < 90)
      rgb[c] = bars[x * 8 / GG_SCENE_PERIOD][c];
    else if (y < 130)
      rgb[c] = (guint8) (x * 255 / (GG_SCENE_PERIOD - 1));
    else if (radius < 1)
      rgb[c] = (guint8) (240 * (1 - radius * (1 - find_hue (angle, c))));
    else
      rgb[c] = (x / 40 + (y - 130) / 35) % 2 ? 70 : 110;
  }
}

GgPicture *
gg_scene_new (void)
{
  GgPicture *scene = gg_picture_new (GG_SCENE_PERIOD, GG_SCENE_PERIOD, 3, GG_SAMPLE_U8, NULL);

  for (int i = 0; i < GG_SCENE_PERIOD * GG_SCENE_PERIOD; i++)
    paint (i % GG_SCENE_PERIOD, i / GG_SCENE_PERIOD, (guint8 *) scene->data + 3 * (gsize) i);
  return scene;
}

/* `at` counts bits. The bytes are zero before, and reach past the last sample. */
static void
put_sample (const GgEncoding *encoding, guint8 *bytes, guint64 at, guint32 value)
{
  if (encoding->packing == GG_PACKING_LEGACY) {
    int n_low = encoding->depth - 8;
    guint32 high = value >> n_low, low = value & ((1u << n_low) - 1);
    value = at % 8 == 0 ? high | low << 8 : low | high << 4;
  }
  value <<= at % 8;
  for (guint8 *byte = bytes + at / 8; value != 0; value >>= 8)
    *byte++ |= (guint8) value;
}

static guint32
quantise (float value, float full_scale)
{
  return (guint32) (CLAMP (value, 0, full_scale) + 0.5f);
}

/* Each pixel of a group brings its own luma; the first brings U, and the last V. */
static void
put_yuv (const GgEncoding *encoding, guint8 *bytes, guint64 at, guint64 place_in_run,
         const float *rgb, float luma)
{
  guint64 place = place_in_run % (guint64) encoding->group;
  guint8 *group = bytes + (at - place * (guint64) encoding->bits) / 8;

  group[encoding->places[2 + place]] = (guint8) quantise (luma, 255);
  if (place == 0)
    group[encoding->places[0]] = (guint8) quantise (128 + (rgb[2] - luma) / 1.772f, 255);
  if (place + 1 == (guint64) encoding->group)
    group[encoding->places[1]] = (guint8) quantise (128 + (rgb[0] - luma) / 1.402f, 255);
}

/* The part of the light that passes each polarizer of a cell, in each square of the chart. Squares
 * go from 0 to 150 degrees across, and from unpolarized to fully polarized down. */
typedef struct {
  float parts[N_SQUARES][N_SQUARES][4];
} Chart;

static void
fill_chart (Chart *chart)
{
  static const double polarizers[4] = {G_PI / 2, G_PI / 4, 3 * G_PI / 4, 0};

  for (int row = 0; row < N_SQUARES; row++)
    for (int column = 0; column < N_SQUARES; column++)
      for (int site = 0; site < 4; site++) {
        double degree = row / (N_SQUARES - 1.0), angle = column * G_PI / N_SQUARES;
        chart->parts[row][column][site] =
            (float) (0.5 + 0.5 * degree * cos (2 * (polarizers[site] - angle)));
      }
}

static gsize
find_square (gsize place_in_scene)
{
  return place_in_scene % GG_SCENE_PERIOD * N_SQUARES / GG_SCENE_PERIOD;
}

static void
put_pixel (const GgLayout *layout, guint8 *bytes, guint x, guint y, const float *rgb)
{
  const GgFormatInfo *info = layout->info;
  const GgEncoding *encoding = &info->encoding;
  guint64 bits = (guint64) encoding->bits, at = y * layout->row_bits + x * bits;
  float full_scale = gg_format_get_full_scale (info);
  float luma = 0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2];
  gboolean has_coloured_cells = info->polarizers == GG_POLARIZERS_RGGB;
  gboolean is_mono = info->colours == GG_COLOURS_MONO && !has_coloured_cells;
  guint site =
      has_coloured_cells ? x / 2 % 2 + 2 * (y / 2 % 2) : (x % 2 + 2 * (y % 2)) ^ info->colours;

  if (encoding->packing == GG_PACKING_FLOAT) {
    memcpy (bytes + at / 8, &luma, sizeof luma);
  } else if (info->colours == GG_COLOURS_RGB) {
    for (int c = 0; c < 3; c++)
      put_sample (encoding, bytes,
                  gg_find_colour_sample (encoding, layout->row_bits, (int) layout->height, (int) x,
                                         (int) y, c),
                  quantise (rgb[c], full_scale));
  } else if (encoding->packing == GG_PACKING_YUV) {
    put_yuv (encoding, bytes, at, layout->row_bits == layout->width * bits ? at / bits : x, rgb,
             luma);
  } else {
    put_sample (encoding, bytes, at,
                quantise (is_mono ? luma : rgb[site % 2 + site / 2], full_scale));
  }
}

/* The region is cut after the scene has been reversed. */
static guint
place (guint offset, guint length, guint index, gboolean is_reversed, guint extent)
{
  return is_reversed ? MAX (extent, offset + length) - 1 - (offset + index) : offset + index;
}

GBytes *
gg_scene_expose (const GgPicture *scene, const GgExposure *exposure)
{
  const GgLayout *layout = &exposure->layout;
  gsize size = (exposure->n_rows * layout->row_bits + 7) / 8 + 8;
  guint8 *bytes = g_malloc0 (size);
  g_autofree gsize *columns = g_new (gsize, layout->width);
  gboolean is_polarized = layout->info->polarizers != GG_POLARIZERS_NONE;
  /* A cell's four polarizers see one point, so that no edge looks polarized. */
  guint cell = is_polarized ? 2 : 1;
  float gains[3];
  Chart chart;

  fill_chart (&chart);
  for (int c = 0; c < 3; c++)
    gains[c] =
        (float) (exposure->gains[c] * gg_format_get_full_scale (layout->info) / scene->full_scale);
  for (guint x = 0; x < layout->width; x++)
    columns[x] = place (layout->x, layout->width, x - x % cell, exposure->reverse_x,
                        scene->width / exposure->binning_x) *
                 exposure->binning_x % scene->width;

  for (guint y = 0; y < exposure->n_rows; y++) {
    gsize row = place (layout->y, exposure->n_rows, y - y % cell, exposure->reverse_y,
                       scene->height / exposure->binning_y) *
                exposure->binning_y % scene->height;

    for (guint x = 0; x < layout->width; x++) {
      gsize pixel = (row * scene->width + columns[x]) * scene->n_channels;
      float part =
          is_polarized
              ? chart.parts[find_square (row)][find_square (columns[x])][x % 2 + 2 * (y % 2)]
              : 1;
      float rgb[3];
      for (gsize c = 0; c < 3; c++)
        rgb[c] = part * gains[c] *
                 gg_picture_get_sample (scene, pixel + (scene->n_channels < 3 ? 0 : c));
      put_pixel (layout, bytes, x, y, rgb);
    }
  }
  return g_bytes_new_take (bytes, size);
}
