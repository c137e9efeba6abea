/* Files of settings: GenApi's persistence format, and Vimba's XML. */
#pragma once

#include "camera/assignments.h"

/* The file as assignments, or NULL with all its bad lines listed. */
GPtrArray *gg_feature_file_read (const char *path, GError **error);

/* The inside of "{A=x B=y}" as assignments, or NULL if it is malformed. */
GPtrArray *gg_selection_parse (const char *text, gsize length);

/* In vimba-file.c: the same for text that is XML. `path` is for messages. */
GPtrArray *gg_vimba_file_parse (const char *text, const char *path, GError **error);

/* The camera's settings, each once and under its whole selection, with the selectors last. Steps
 * through the selectors, and puts them back. */
GPtrArray *gg_settings_collect_with_selections (const GgTree *tree, GError **error);

gboolean gg_feature_file_write (const char *path, const GgTree *tree, const char *identity,
                                GError **error);
