#include "cli/input.h"

#include "base/text.h"
#include "cli/options.h"
#include "image/file.h"
#include "image/layout.h"

#include <math.h>

/* Processing overshoots 1, but not this far. */
#define LEAST_COUNTS 2

static gboolean
check_length (const char *path, const GgLayout *layout, guint64 length, GError **error)
{
  guint64 expected = gg_layout_get_padded_bytes (layout, layout->height);
  g_autofree char *image = gg_layout_describe (layout);
  g_autofree char *hint = NULL;

  /* The last row's padding is optional, and an unknown format may have any length. */
  if (length == expected || length == gg_layout_get_bytes (layout) ||
      (layout->info == NULL && length >= expected))
    return TRUE;
  if (length > expected && length % layout->height == 0)
    hint = g_strdup_printf (", or give --stride %" G_GUINT64_FORMAT " if its rows are padded",
                            length / layout->height);
  return gg_fail (error, GG_ERROR_INVALID,
                  "%s has %" G_GUINT64_FORMAT " bytes, but %s takes %" G_GUINT64_FORMAT
                  "; check --format and --size%s",
                  path, length, image, expected, hint != NULL ? hint : "");
}

static GBytes *
read_dump (const char *path, GgLayout *layout, gint64 stride, GgFeed **feed, GError **error)
{
  if (stride > 0 && !gg_layout_set_stride (layout, (guint64) stride, error))
    return NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    gg_set_error (error, GG_ERROR_IO,
                  "Cannot read %s: there is no such file, or it is a folder, pipe or device", path);
    return NULL;
  }

  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, error);
  gsize length = file != NULL ? g_mapped_file_get_length (file) : 0;
  if (file == NULL || !check_length (path, layout, length, error))
    return NULL;

  *feed = gg_feed_new (layout->format, layout->width, layout->height, error);
  if (*feed == NULL || (stride > 0 && !gg_feed_set_stride_bytes (*feed, (gsize) stride, error)) ||
      !gg_feed_set_payload_bytes (*feed, length, error))
    return NULL;
  return g_mapped_file_get_bytes (file);
}

/* Signed 16-bit integers are held as floats, but have a depth. */
static gboolean
is_float (const GgPicture *picture)
{
  return picture->type >= GG_SAMPLE_F16 && picture->full_scale == 1;
}

/* Without a depth, full scale is 1. Counts would all be white. */
static gboolean
check_scale (const GgPicture *picture, GgPipeline *pipeline, GError **error)
{
  g_autofree char *text = g_ascii_strdown (gg_pipeline_get_text (pipeline), -1);
  double largest = 0;

  if (!is_float (picture) || gg_pipeline_has_key (pipeline, "window") ||
      g_regex_match_simple ("output\\W*raw", text, G_REGEX_RAW, 0))
    return TRUE;
  for (gsize i = 0; i < gg_picture_count_samples (picture); i++)
    if (isfinite (gg_picture_get_sample (picture, i)))
      largest = MAX (largest, gg_picture_get_sample (picture, i));
  return (!picture->has_counts && largest < LEAST_COUNTS) ||
         gg_fail (error, GG_ERROR_INVALID,
                  "its values, up to %g, look like counts, but it does not say of how many bits; "
                  "give that as in "
                  "--format %s12%s",
                  largest, picture->n_channels == 1 ? "Mono" : "RGB",
                  picture->n_channels == 1 ? ", or --format Mono32f if 1 is white" : "");
}

/* The format that holds the file's samples as they are, if there is one. */
static const GgFormatInfo *
find_own_format (const GgPicture *picture)
{
  GgColours colours = picture->n_channels == 1 ? GG_COLOURS_MONO : GG_COLOURS_RGB;
  gboolean is_whole_bits = (picture->full_scale & (picture->full_scale + 1)) == 0;

  if (is_float (picture))
    return gg_format_find_unpacked (colours, 32);
  return is_whole_bits
             ? gg_format_find_unpacked (colours, (int) g_bit_storage (picture->full_scale))
             : NULL;
}

static const GgFormatInfo *
choose_format (const GgPicture *picture, GgFormat asked, GError **error)
{
  const GgFormatInfo *info = gg_format_find (asked);

  if (picture->n_channels == 2 || (is_float (picture) && picture->n_channels > 1 && asked == 0)) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "it has %u channels, but input is mono, integer RGB or float mono",
                  picture->n_channels);
    return NULL;
  }
  if (asked == 0) {
    info = find_own_format (picture);
    return info != NULL ? info
                        : gg_format_find_unpacked (picture->n_channels == 1 ? GG_COLOURS_MONO
                                                                            : GG_COLOURS_RGB,
                                                   picture->type == GG_SAMPLE_U8 ? 8 : 16);
  }
  if (info == NULL || info->colours > GG_COLOURS_RGB ||
      (info->colours == GG_COLOURS_RGB) != (picture->n_channels > 1)) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "it has %u channel%s, which is not what --format %s describes; leave that out",
                  picture->n_channels, picture->n_channels > 1 ? "s" : "",
                  info != NULL ? info->name : "with an unknown code");
    return NULL;
  }
  /* A file holds samples, whatever packing the camera had. */
  return gg_format_find_unpacked (info->colours, info->encoding.depth);
}

static GBytes *
encode (const GgPicture *picture, const GgFormatInfo *info, double scale, GError **error)
{
  int depth = info->encoding.depth;
  gsize n = MIN (picture->n_channels, 3), count = n * picture->width * picture->height;
  gsize size = count * (gsize) ((depth + 7) / 8);
  g_autofree gpointer samples = g_malloc (size);

  for (gsize i = 0; i < count; i++) {
    double value = scale * gg_picture_get_sample (picture, i / n * picture->n_channels + i % n);
    if (depth == 32) {
      ((float *) samples)[i] = (float) value;
    } else if (!(value >= 0 && value < (1 << depth) - 0.5)) {
      gg_set_error (error, GG_ERROR_INVALID, "it holds %g at (%zu, %zu), outside the %d bits of %s",
                    value, i / n % picture->width, i / n / picture->width, depth, info->name);
      return NULL;
    } else if (depth == 8) {
      ((guint8 *) samples)[i] = (guint8) (value + 0.5);
    } else {
      ((guint16 *) samples)[i] = (guint16) (value + 0.5);
    }
  }
  return g_bytes_new_take (g_steal_pointer (&samples), size);
}

static GBytes *
read_picture (const char *path, GgPipeline *pipeline, GgFormat format, guint width, guint height,
              GgFeed **feed, GError **error)
{
  g_autoptr (GgPicture) picture = gg_file_read (path, error);
  if (picture == NULL)
    return NULL;
  if (width != 0 && (width != picture->width || height != picture->height)) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "%s is %ux%u, not %ux%u; leave --size out, or scale with the pipeline's resize=",
                  path, picture->width, picture->height, width, height);
    return NULL;
  }

  const GgFormatInfo *info = format != 0 || check_scale (picture, pipeline, error)
                                 ? choose_format (picture, format, error)
                                 : NULL;
  if (info != NULL && picture->was_turned &&
      (gg_colours_are_mosaic (info->colours) || gg_pipeline_has_key (pipeline, "pattern"))) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "its orientation tag would change the mosaic's pattern; save it without, and use "
                  "rotate= or flip=");
    info = NULL;
  }
  /* A PGM maximum that is no camera's is stretched to full scale. */
  double scale = info != NULL && format == 0 && find_own_format (picture) == NULL
                     ? ((1 << info->encoding.depth) - 1.0) / picture->full_scale
                     : 1;
  g_autoptr (GBytes) bytes = info != NULL ? encode (picture, info, scale, error) : NULL;
  if (bytes == NULL) {
    gg_prefix_error (error, "Cannot use %s: ", path);
    return NULL;
  }
  *feed = gg_feed_new (info->code, picture->width, picture->height, error);
  return *feed != NULL ? g_steal_pointer (&bytes) : NULL;
}

GBytes *
read_input (const char *path, const InputOptions *options, GgPipeline *pipeline, GgFeed **feed,
            GError **error)
{
  GgFileKind kind = gg_file_get_kind (path);
  GgFormat format = 0;
  guint width = 0, height = 0;
  gint64 stride = 0;
  GgLayout layout;

  if ((options->format != NULL && (format = gg_format_parse (options->format, error)) == 0) ||
      !read_integer_option ("--stride", options->stride, 1, G_MAXINT, &stride, error))
    return NULL;
  if (options->size != NULL && !gg_text_to_size (options->size, &width, &height)) {
    gg_set_error (error, GG_ERROR_INVALID, "--size takes WxH, such as 640x480, not \"%s\"",
                  options->size);
    return NULL;
  }
  if (kind != GG_FILE_UNKNOWN && kind != GG_FILE_RAW)
    return read_picture (path, pipeline, format, width, height, feed, error);

  if (format == 0 || width == 0) {
    gg_set_error (
        error, GG_ERROR_INVALID,
        "%s is not named like a PNG, TIFF, JPEG, BMP, PGM, PPM or .npy file; a raw dump needs "
        "--format and --size",
        path);
    return NULL;
  }
  if (!gg_layout_init (&layout, format, gg_format_find (format), width, height, error))
    return NULL;
  return read_dump (path, &layout, stride, feed, error);
}
