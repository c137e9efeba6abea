#include "sim/scene.h"

#include <math.h>
#include <string.h>

/* Bars, a ramp and a chequerboard, under a disc of all hues. */
static void
paint (int x, int y, guint8 *rgb)
{
  static const guint8 bars[8][3] = {{230, 230, 230}, {230, 210, 30}, {30, 200, 220}, {30, 190, 50},
                                    {210, 40, 200},  {220, 30, 30},  {30, 50, 220},  {20, 20, 20}};
  double dx = x - GG_SCENE_PERIOD / 2.0, dy = y - 300.0, radius = hypot (dx, dy) / 130;

  for (int c = 0; c < 3; c++) {
    double hue = 0.5 + 0.5 * cos (atan2 (dy, dx) - c * 2 * G_PI / 3);
    if (y < 90)
      rgb[c] = bars[x * 8 / GG_SCENE_PERIOD][c];
    else if (y < 130)
      rgb[c] = (guint8) (x * 255 / (GG_SCENE_PERIOD - 1));
    else if (radius < 1)
      rgb[c] = (guint8) (240 * (1 - radius * (1 - hue)));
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

static void
put_pixel (const GgFormatInfo *info, guint8 *bytes, guint64 at, guint64 place_in_run, guint site,
           const float *rgb)
{
  const GgEncoding *encoding = &info->encoding;
  float full_scale = (float) ((1 << encoding->depth) - 1);
  float luma = 0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2];

  if (info->colours == GG_COLOURS_RGB) {
    for (int c = 0; c < 3; c++)
      bytes[at / 8 + encoding->places[c]] = (guint8) quantise (rgb[c], 255);
  } else if (encoding->packing == GG_PACKING_YUV) {
    /* Each pixel of a pair brings one half of the chroma. */
    gsize second = place_in_run % 2;
    guint8 *pair = bytes + at / 8 - 2 * second;
    float chroma = second ? (rgb[0] - luma) / 1.402f : (rgb[2] - luma) / 1.772f;
    pair[encoding->places[2 + second]] = (guint8) quantise (luma, 255);
    pair[encoding->places[second]] = (guint8) quantise (128 + chroma, 255);
  } else {
    site ^= info->colours;
    put_sample (
        encoding, bytes, at,
        quantise (info->colours == GG_COLOURS_MONO ? luma : rgb[site % 2 + site / 2], full_scale));
  }
}

GBytes *
gg_scene_expose (const GgPicture *scene, const GgExposure *exposure)
{
  const GgLayout *layout = &exposure->layout;
  const GgEncoding *encoding = &layout->info->encoding;
  guint64 bits = (guint64) encoding->bits;
  gsize size = (exposure->n_rows * layout->row_bits + 7) / 8 + 4;
  guint8 *bytes = g_malloc0 (size);
  g_autofree gsize *columns = g_new (gsize, layout->width);
  float gains[3];

  for (int c = 0; c < 3; c++)
    gains[c] = (float) (exposure->gains[c] * ((1 << encoding->depth) - 1) / scene->full_scale);
  for (guint x = 0; x < layout->width; x++)
    columns[x] = (layout->x + (exposure->reverse_x ? layout->width - 1 - x : x)) *
                 exposure->binning_x % scene->width;

  for (guint y = 0; y < exposure->n_rows; y++) {
    gsize row = (layout->y + (exposure->reverse_y ? exposure->n_rows - 1 - y : y)) *
                exposure->binning_y % scene->height;
    guint64 first = layout->row_bits == layout->width * bits ? (guint64) y * layout->width : 0;

    for (guint x = 0; x < layout->width; x++) {
      gsize pixel = (row * scene->width + columns[x]) * scene->n_channels;
      float rgb[3];
      for (gsize c = 0; c < 3; c++)
        rgb[c] = gains[c] * gg_picture_get_sample (scene, pixel + (scene->n_channels < 3 ? 0 : c));
      put_pixel (layout->info, bytes, y * layout->row_bits + x * bits, first + x,
                 x % 2 + 2 * (y % 2), rgb);
    }
  }
  return g_bytes_new_take (bytes, size);
}
