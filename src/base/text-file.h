/* Reading the small text files that people write. */
#pragma once

#include <glib.h>

#define GG_MAX_TEXT_FILE_BYTES (16 << 20)

/* The text, without a byte order mark. `kind` is such as "a feature file". (transfer full) */
char *gg_text_file_read (const char *path, const char *kind, GError **error);

/* The same with another limit. */
char *gg_text_file_read_up_to (const char *path, const char *kind, guint max_mib, GError **error);
