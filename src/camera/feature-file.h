/* GenApi persistence files. */
#pragma once

#include "camera/script.h"

#define GG_MAX_FEATURE_FILE_BYTES (16 << 20)

/* The file as a script, or NULL with all its bad lines listed. */
GPtrArray *gg_feature_file_read (const char *path, GError **error);

/* Steps through the selectors, and puts them back. */
gboolean gg_feature_file_write (const char *path, const GgTree *tree, const char *identity,
                                GError **error);
