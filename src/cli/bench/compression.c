/* The recorder's codec on one core, with real pictures from the test data. */
#include "record/compression.h"

#include "base/clock.h"
#include "cli/bench/bench.h"
#include "image/file.h"

#include <png.h>
#include <string.h>
#include <zstd.h>

#define N_TURNS 9

typedef struct {
  GgCodec *codec;
  ZSTD_CCtx *zstd;
  guint8 *room; /* twice a mosaic */
} Tools;

/* Each returns the stored size, or 0. */
typedef gsize Compressor (Tools *tools, const GgLayout *layout, const guint8 *mosaic);

static gsize
compress_by_gpugrab (Tools *tools, const GgLayout *layout, const guint8 *mosaic)
{
  gsize size = gg_layout_get_bytes (layout);

  gg_compress (tools->codec, layout, mosaic, size, &size);
  return size;
}

static gsize
compress_by_zstd (Tools *tools, const GgLayout *layout, const guint8 *mosaic)
{
  gsize size = gg_layout_get_bytes (layout);

  size = ZSTD_compressCCtx (tools->zstd, tools->room, 2 * size, mosaic, size, ZSTD_CLEVEL_DEFAULT);
  return ZSTD_isError (size) ? 0 : size;
}

static gsize
compress_by_png (Tools *tools, const GgLayout *layout, const guint8 *mosaic)
{
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = layout->width,
                     .height = layout->height,
                     .format = PNG_FORMAT_GRAY};
  png_alloc_size_t size = 2 * gg_layout_get_bytes (layout);

  return png_image_write_to_memory (&image, tools->room, &size, FALSE, mosaic, 0, NULL) ? size : 0;
}

static gboolean
comes_back (Tools *tools, const GgLayout *layout, const guint8 *mosaic)
{
  g_autoptr (GgCodec) reader = gg_codec_new ();
  gsize size = gg_layout_get_bytes (layout), stored_bytes = 0;
  const guint8 *stored = gg_compress (tools->codec, layout, mosaic, size, &stored_bytes);
  guint8 *input = stored != NULL ? gg_codec_reserve_input (reader, stored_bytes) : NULL;

  if (input == NULL)
    return FALSE;
  memcpy (input, stored, stored_bytes);
  return gg_decompress (reader, stored_bytes, tools->room, size) &&
         memcmp (tools->room, mosaic, size) == 0;
}

/* For gpugrab and the baseline. */
typedef struct {
  double bytes, stored_bytes[2], seconds[2];
} Sums;

static gboolean
add_picture (Sums *sums, const char *path, Compressor *baseline, GError **error)
{
  g_autoptr (GgPicture) picture = gg_file_read (path, error);
  GgLayout layout;

  if (picture == NULL ||
      !gg_layout_init (&layout, 0, gg_format_find (gg_format_parse ("BayerRG8", NULL)),
                       picture->width, picture->height, error))
    return FALSE;

  gsize size = gg_layout_get_bytes (&layout);
  g_autofree guint8 *mosaic = g_malloc (size), *room = g_malloc (2 * size);
  g_autoptr (GgCodec) codec = gg_codec_new ();
  Tools tools = {codec, ZSTD_createCCtx (), room};
  double seconds[2][N_TURNS], stored_bytes[2] = {0};

  for (gsize i = 0; i < size; i++) {
    gsize channel = picture->n_channels >= 3 ? i % layout.width % 2 + i / layout.width % 2 : 0;
    mosaic[i] = (guint8) gg_picture_get_sample (picture, i * picture->n_channels + channel);
  }
  for (int turn = 0; turn < 2 * N_TURNS; turn++) {
    gint64 start_ns = gg_now_ns ();
    stored_bytes[turn % 2] =
        (double) (turn % 2 == 0 ? compress_by_gpugrab : baseline) (&tools, &layout, mosaic);
    seconds[turn % 2][turn / 2] = (double) (gg_now_ns () - start_ns) / 1e9;
  }
  ZSTD_freeCCtx (tools.zstd);
  sums->bytes += (double) size;
  for (int i = 0; i < 2; i++) {
    sums->stored_bytes[i] += stored_bytes[i];
    sums->seconds[i] += find_quantile (seconds[i], N_TURNS, 0.5);
  }
  return (stored_bytes[1] > 0 && comes_back (&tools, &layout, mosaic)) ||
         gg_fail (error, GG_ERROR_IO, "%s did not come back as it was", path);
}

static gboolean
add_pictures (Sums *sums, const char *name, gboolean is_against_png, GError **error)
{
  const char *data = g_getenv ("GPUGRAB_TEST_DATA");
  g_autofree char *folder = data != NULL ? g_build_filename (data, name, NULL) : NULL;
  g_autoptr (GDir) files = folder != NULL ? g_dir_open (folder, 0, NULL) : NULL;

  for (const char *file; files != NULL && (file = g_dir_read_name (files)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, file, NULL);
    if (gg_file_get_kind (path) != GG_FILE_UNKNOWN &&
        !add_picture (sums, path, is_against_png ? compress_by_png : compress_by_zstd, error))
      return FALSE;
  }
  return sums->bytes > 0 ||
         gg_fail (error, GG_ERROR_UNSUPPORTED, "It needs pictures in $GPUGRAB_TEST_DATA/%s", name);
}

static gboolean
measure_ratio (const char *name, const Work *work, Figures *figures, GError **error)
{
  Sums sums = {0};

  if (!add_pictures (&sums, name, work->variant, error))
    return FALSE;
  *figures =
      (Figures){.value = sums.bytes / sums.stored_bytes[0], sums.bytes / sums.stored_bytes[1]};
  return TRUE;
}

gboolean
measure_kodak_ratio (const Work *work, Figures *figures, GError **error)
{
  return measure_ratio ("kodak", work, figures, error);
}

gboolean
measure_calendar_ratio (const Work *work, Figures *figures, GError **error)
{
  return measure_ratio ("captures", work, figures, error);
}

gboolean
measure_compression_rate (const Work *work, Figures *figures, GError **error)
{
  Sums sums = {0};

  if (!add_pictures (&sums, "kodak", work->variant, error) ||
      !add_pictures (&sums, "captures", work->variant, error))
    return FALSE;
  *figures =
      (Figures){.value = sums.bytes / 1e6 / sums.seconds[0], sums.bytes / 1e6 / sums.seconds[1]};
  return TRUE;
}
