/* Splitting pipeline text into its key=value words. */
#pragma once

#include <glib.h>

#define GG_MAX_PIPELINE_BYTES 65536

/* Returns: (transfer full): the words, unquoted as by a shell. */
GStrv gg_pipeline_split (const char *text, GError **error);
