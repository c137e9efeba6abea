#include "image/file.h"

#include "base/error.h"
#include "base/text.h"
#include "image/codecs.h"
#include "platform/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define HOLDS(n) (1u << (n))
#define INTEGERS (HOLDS (GG_SAMPLE_U8) | HOLDS (GG_SAMPLE_U16))

typedef struct {
  GgPicture *(*read) (FILE *file, GError **error);
  gboolean (*write) (FILE *file, const GgPicture *picture, GError **error);
  guint types, channel_counts;
  const char *holds;
} Codec;

static const Codec codecs[] = {
    [GG_FILE_PNG] = {gg_png_read, gg_png_write, INTEGERS, HOLDS (1) | HOLDS (3) | HOLDS (4),
                     "PNG holds 8-bit and 16-bit images"},
    [GG_FILE_TIFF] = {gg_tiff_read, gg_tiff_write, INTEGERS | HOLDS (GG_SAMPLE_F32),
                      HOLDS (1) | HOLDS (3) | HOLDS (4),
                      "TIFF holds 8-bit, 16-bit and mono32f images"},
    [GG_FILE_PGM] = {gg_pnm_read, gg_pnm_write, INTEGERS, HOLDS (1),
                     "PGM holds 8-bit and 16-bit mono images"},
    [GG_FILE_PPM] = {gg_pnm_read, gg_pnm_write, INTEGERS, HOLDS (3),
                     "PPM holds 8-bit and 16-bit RGB images"},
    [GG_FILE_NPY] = {gg_npy_read, gg_npy_write, ~0u, ~0u, NULL},
    [GG_FILE_RAW] = {NULL, gg_samples_write, ~0u, ~0u, NULL},
    [GG_FILE_JPEG] = {gg_jpeg_read, gg_jpeg_write, HOLDS (GG_SAMPLE_U8),
                      HOLDS (1) | HOLDS (3) | HOLDS (4), "JPEG holds 8-bit images"},
    [GG_FILE_BMP] = {gg_bmp_read, gg_bmp_write, HOLDS (GG_SAMPLE_U8),
                     HOLDS (1) | HOLDS (3) | HOLDS (4), "BMP holds 8-bit images"},
};

GgFileKind
gg_file_get_kind (const char *path)
{
  static const char *const endings[] = {".png", ".tif", ".tiff", ".pgm", ".ppm", ".npy",
                                        ".raw", ".jpg", ".jpeg", ".bmp", NULL};
  static const GgFileKind kinds[] = {GG_FILE_PNG,  GG_FILE_TIFF, GG_FILE_TIFF, GG_FILE_PGM,
                                     GG_FILE_PPM,  GG_FILE_NPY,  GG_FILE_RAW,  GG_FILE_JPEG,
                                     GG_FILE_JPEG, GG_FILE_BMP};
  const char *ending = strrchr (path, '.');
  int place = ending != NULL ? gg_text_find (ending, endings) : -1;

  return place < 0 ? GG_FILE_UNKNOWN : kinds[place];
}

GgPicture *
gg_file_read (const char *path, GError **error)
{
  const Codec *codec = &codecs[gg_file_get_kind (path)];
  /* Opening a pipe would block for good. */
  gboolean is_special =
      g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR);
  int fd = codec->read != NULL && !is_special ? gg_open_to_read (path) : -1;
  FILE *file = fd >= 0 ? fdopen (fd, "rb") : NULL;
  GgPicture *picture = NULL;

  if (codec->read == NULL) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "The name must end in .png, .tif, .tiff, .jpg, .bmp, .pgm, .ppm or .npy");
  } else if (file == NULL) {
    gg_set_error (error, GG_ERROR_IO, "%s", is_special ? "It is not a file" : g_strerror (errno));
  } else {
    picture = codec->read (file, error);
    (void) fclose (file);
  }
  if (picture == NULL)
    gg_prefix_error (error, "Cannot read %s: ", path);
  return picture;
}

gboolean
gg_file_check_place (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *inside = g_build_filename (folder, ".", NULL);

  if (g_access (inside, W_OK) != 0)
    return gg_fail (error, GG_ERROR_IO,
                    "Cannot write %s: %s; choose a folder that exists and that you may write to",
                    path, g_strerror (errno));
  if (g_file_test (path, G_FILE_TEST_EXISTS) &&
      (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || g_access (path, W_OK) != 0))
    return gg_fail (error, GG_ERROR_IO,
                    "Cannot write %s: it is read-only or not a file; choose another name", path);
  return TRUE;
}

gboolean
gg_file_check_ending (const char *path, GError **error)
{
  if (gg_file_get_kind (path) == GG_FILE_UNKNOWN)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Cannot write %s: the name must end in .png, .tif, .tiff, .jpg, .bmp, .pgm, "
                    ".ppm, .npy or .raw",
                    path);
  return TRUE;
}

gboolean
gg_file_check_fit (const char *path, const GgPicture *picture, GError **error)
{
  const Codec *codec = &codecs[gg_file_get_kind (path)];
  static const char *const type_names[] = {"8-bit", "16-bit", "16-bit float", "32-bit float"};

  if (codec->holds != NULL && picture->is_bytes)
    return gg_fail (
        error, GG_ERROR_INVALID,
        "Cannot write %s: %s, not packed bytes; choose another output=, or .raw or .npy", path,
        codec->holds);
  if (codec->holds == NULL || (!picture->is_planar && (codec->types & HOLDS (picture->type)) &&
                               (codec->channel_counts & HOLDS (picture->n_channels))))
    return TRUE;
  return gg_fail (error, GG_ERROR_INVALID,
                  "Cannot write %s: %s, but this one has %u %s %s; choose another output=, or an "
                  "ending such as .npy",
                  path, codec->holds, picture->n_channels, type_names[picture->type],
                  picture->is_planar        ? "planes"
                  : picture->n_channels > 1 ? "channels"
                                            : "channel");
}

int
gg_file_open_draft (const char *path, char **draft)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *unique = g_uuid_string_random (),
                  *name = g_strconcat (".gpugrab-", unique, NULL);

  *draft = g_build_filename (folder, name, NULL);
  return gg_create_file (*draft);
}

static gboolean
write_then_rename (const Codec *codec, const char *path, const GgPicture *picture, GError **error)
{
  g_autofree char *draft = NULL;
  int fd = gg_file_open_draft (path, &draft);
  FILE *file = fd >= 0 ? fdopen (fd, "w+b") : NULL;

  if (file == NULL)
    return gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));

  gboolean ok = codec->write (file, picture, error);
  gboolean is_whole = !ferror (file);
  is_whole = fclose (file) == 0 && is_whole;
  if (ok && (!is_whole || g_rename (draft, path) != 0))
    ok = gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));
  if (!ok)
    g_unlink (draft);
  return ok;
}

gboolean
gg_file_write (const char *path, const GgPicture *picture, GError **error)
{
  const Codec *codec = &codecs[gg_file_get_kind (path)];

  if (!gg_file_check_ending (path, error) || !gg_file_check_place (path, error) ||
      !gg_file_check_fit (path, picture, error))
    return FALSE;
  if (write_then_rename (codec, path, picture, error))
    return TRUE;
  gg_prefix_error (error, "Cannot write %s: ", path);
  return FALSE;
}
