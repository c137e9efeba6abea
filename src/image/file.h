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
  GG_FILE_JPEG,
  GG_FILE_BMP,
} GgFileKind;

GgFileKind gg_file_get_kind (const char *path);

/* Any kind but .raw. An alpha channel is kept. */
GgPicture *gg_file_read (const char *path, GError **error);

/* Whether a file can be made there, whatever its ending. Writes nothing. */
gboolean gg_file_check_place (const char *path, GError **error);

/* A new file beside `path`, to take its place once it is whole. Returns -1 with errno set, or the
 * descriptor; `draft` gets the name either way. */
int gg_file_open_draft (const char *path, char **draft);

gboolean gg_file_check_ending (const char *path, GError **error);

/* Whether that kind of file can hold the picture. The ending must be known. */
gboolean gg_file_check_fit (const char *path, const GgPicture *picture, GError **error);

/* Replaces the file in one step, so a failure leaves an existing one as it was. */
gboolean gg_file_write (const char *path, const GgPicture *picture, GError **error);
