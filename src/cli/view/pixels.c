#include "cli/view/pixels.h"

#include "frame/picture.h"
#include "pipeline/words.h"

#include <math.h>
#include <string.h>

static float
find_number (GStrv words, const char *key, guint channel, float otherwise)
{
  const char *text = gg_words_find (words, key);
  float number = otherwise;

  /* One number stands for all three. */
  for (guint i = 0; text != NULL && i <= channel && *(text += strspn (text, ", \t\r\n")) != '\0';
       i++)
    number = (float) g_ascii_strtod (text, (char **) &text);
  return number;
}

static void
find_display_scale (GgImage *image, Band *band)
{
  g_auto (GStrv) words =
      gg_pipeline_split (gg_pipeline_get_text (gg_image_get_pipeline (image)), NULL);
  GgSampleType type = band->picture.type;
  double black = 0, white = type == GG_SAMPLE_U8 ? 255 : type == GG_SAMPLE_U16 ? 65535 : 1;

  if (gg_image_get_output (image) == GG_OUTPUT_SAMPLES)
    gg_image_get_window (image, &black, &white);
  for (guint c = 0; c < 3; c++) {
    band->gains[c] =
        (float) (255 / white) * (type >= GG_SAMPLE_F16 ? find_number (words, "std", c, 1) : 1);
    band->offsets[c] = type >= GG_SAMPLE_F16 ? 255 * find_number (words, "mean", c, 0) : 0;
  }
}

static gboolean
fetch_nv12 (GgImage *image, Band *band, GError **error)
{
  const GgPicture *picture = &band->picture;
  gsize stride = gg_image_get_stride_bytes (image), first_pair = band->first_row / 2;
  gsize n_pairs = (band->first_row + picture->height + 1) / 2 - first_pair;
  g_autofree guint8 *luma = g_malloc (stride * picture->height),
                    *chroma = g_malloc (stride * n_pairs);
  guint8 *yuv = picture->data;

  if (!gg_image_download_part (image, stride * band->first_row, luma, stride * picture->height,
                               error) ||
      !gg_image_download_part (image, stride * (gg_image_get_height (image) + first_pair), chroma,
                               stride * n_pairs, error))
    return FALSE;
  for (gsize y = 0; y < picture->height; y++)
    for (gsize x = 0; x < picture->width; x++, yuv += 3) {
      yuv[0] = luma[y * stride + x];
      memcpy (yuv + 1, chroma + ((band->first_row + y) / 2 - first_pair) * stride + x / 2 * 2, 2);
    }
  return TRUE;
}

gboolean
fetch_band (GgFrame *frame, GgImage *image, guint first_row, guint n_rows, Band *band,
            GError **error)
{
  GgPicture *picture = &band->picture;
  GgOutput output = gg_image_get_output (image);
  gsize stride = gg_image_get_stride_bytes (image), plane_bytes = stride * n_rows;

  *band = (Band){gg_image_view (frame, image), first_row, output == GG_OUTPUT_NV12, {0}, {0}};
  /* Of a stack, only the first image is shown. */
  picture->n_channels = gg_image_get_channel_count (image);
  picture->is_planar = output == GG_OUTPUT_CHW16F || output == GG_OUTPUT_CHW32F;
  picture->is_bgr = gg_image_is_bgr (image);
  if (band->is_yuv)
    *picture = (GgPicture){.width = gg_image_get_width (image), .n_channels = 3};
  picture->height = n_rows;
  picture->data = g_malloc (gg_picture_get_bytes (picture));
  find_display_scale (image, band);
  if (band->is_yuv)
    return fetch_nv12 (image, band, error);
  for (gsize plane = 0; plane < (picture->is_planar ? picture->n_channels : 1); plane++)
    if (!gg_image_download_part (image, stride * (plane * gg_image_get_height (image) + first_row),
                                 (guint8 *) picture->data + plane * plane_bytes, plane_bytes,
                                 error))
      return FALSE;
  return TRUE;
}

void
clear_band (Band *band)
{
  g_clear_pointer (&band->picture.data, g_free);
}

float
get_true_value (const Band *band, guint x, guint y, guint channel)
{
  const GgPicture *picture = &band->picture;
  gsize pixel = (gsize) (y - band->first_row) * picture->width + x;

  return gg_picture_get_sample (
      picture, picture->is_planar ? (gsize) channel * picture->width * picture->height + pixel
                                  : pixel * picture->n_channels + channel);
}

const char *
get_channel_letters (const Band *band)
{
  if (band->picture.n_channels == 4)
    return band->picture.is_bgr ? "BGRA" : "RGBA";
  return band->picture.n_channels == 1 ? "Y"
         : band->is_yuv                ? "YUV"
         : band->picture.is_bgr        ? "BGR"
                                       : "RGB";
}

/* `slack` is the rounding error that still counts as an end of the range. */
static guint8
to_byte (float value, float slack)
{
  return !(value > slack) ? 0 : value >= 255 - slack ? 255 : (guint8) CLAMP (value + 0.5f, 1, 254);
}

static void
paint_pixel (const Band *band, guint x, guint y, guint8 *rgb)
{
  float slack = band->is_yuv ? 0.5f : band->picture.type == GG_SAMPLE_F16 ? 0.1f : 1e-3f;
  float values[3] = {0};

  for (guint c = 0; c < 3; c++)
    values[c] = c < band->picture.n_channels
                    ? get_true_value (band, x, y, c) * band->gains[c] + band->offsets[c]
                    : values[0];
  if (band->is_yuv) {
    float luma = (values[0] - 16) * (255.0f / 219), u = values[1] - 128, v = values[2] - 128;

    values[0] = luma + 1.7927f * v;
    values[1] = luma - 0.2132f * u - 0.5329f * v;
    values[2] = luma + 2.1124f * u;
  }
  for (guint c = 0; c < 3; c++)
    rgb[band->picture.is_bgr ? 2 - c : c] = to_byte (values[c], slack);
}

void
paint_band (const Band *band, guint x, guint y, guint step, GgPicture *rgb)
{
  const GgPicture *picture = &band->picture;
  gsize n = picture->n_channels, green = n > 1, red = picture->is_bgr ? 2 : 0,
        blue = 2 * green - red;
  guint8 *to = rgb->data;

  for (guint row = y; row < y + step * rgb->height; row += step) {
    const guint8 *from =
        (const guint8 *) picture->data + ((gsize) (row - band->first_row) * picture->width + x) * n;

    if (picture->type == GG_SAMPLE_U8 && n == 3 && step == 1 && !picture->is_bgr && !band->is_yuv) {
      to = mempcpy (to, from, n * rgb->width);
      continue;
    }
    for (guint column = 0; column < rgb->width; column++, to += 3) {
      if (picture->type != GG_SAMPLE_U8 || band->is_yuv) {
        paint_pixel (band, x + step * column, row, to);
        continue;
      }
      const guint8 *pixel = from + n * step * column;
      to[0] = pixel[red];
      to[1] = pixel[green];
      to[2] = pixel[blue];
    }
  }
}

void
mark_clipping (GgPicture *rgb)
{
  static const guint8 red[] = {255, 0, 0}, blue[] = {0, 80, 255};
  guint8 *end = (guint8 *) rgb->data + gg_picture_get_bytes (rgb);

  for (guint8 *pixel = rgb->data; pixel < end; pixel += 3)
    if (pixel[0] == 255 || pixel[1] == 255 || pixel[2] == 255)
      memcpy (pixel, red, sizeof red);
    else if ((pixel[0] | pixel[1] | pixel[2]) == 0)
      memcpy (pixel, blue, sizeof blue);
}
