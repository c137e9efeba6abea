/* Files of settings: GenApi's persistence format, and Vimba's XML. */
#pragma once

#include "camera/assignments.h"

#define GG_MAX_FEATURE_FILE_BYTES (16 << 20)

/* The file as assignments, or NULL with all its bad lines listed. */
GPtrArray *gg_feature_file_read (const char *path, GError **error);

/* In vimba-file.c: the same for text that is XML. `path` is for messages. */
GPtrArray *gg_vimba_file_parse (const char *text, const char *path, GError **error);

/* Steps through the selectors, and puts them back. */
gboolean gg_feature_file_write (const char *path, const GgTree *tree, const char *identity,
                                GError **error);
