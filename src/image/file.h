/* Reading and writing image files, whose kind the name's ending gives. */
#pragma once

#include "image/picture.h"

typedef enum {
  GG_FILE_UNKNOWN,
  GG_FILE_PNG,
  GG_FILE_TIFF,
  GG_FILE_PGM,
  GG_FILE_PPM,
  GG_FILE_NPY,
  GG_FILE_RAW,
} GgFileKind;

GgFileKind gg_file_get_kind (const char *path);

/* Any kind but .raw. An alpha channel is kept. */
GgPicture *gg_file_read (const char *path, GError **error);

/* Whether the ending is known and a file can be made there. Writes nothing. */
gboolean gg_file_check_writable (const char *path, GError **error);

/* Whether that kind of file can hold the picture. The ending must be known. */
gboolean gg_file_check_fit (const char *path, const GgPicture *picture, GError **error);

/* Replaces the file in one step, so a failure leaves an existing one as it was. */
gboolean gg_file_write (const char *path, const GgPicture *picture, GError **error);
