/* A GenICam description as cameras and files hold it: packed or not, with other text around it.
 * The bytes that these take and give are followed by a zero. They fail with GG_ERROR_IO,
 * GG_ERROR_LIMIT or GG_ERROR_INVALID, and a message that calls it "it". */
#pragma once

#include <glib.h>

#define GG_MAX_DESCRIPTION_BYTES (64 << 20)

GBytes *gg_description_read_file (const char *path, GError **error);

/* Takes gzip, and the first member of a zip file. Anything else stays as it is. */
GBytes *gg_description_unpack (GBytes *file, GError **error);

/* The root element alone, if that is well formed. (transfer full) */
char *gg_description_cut (const char *text, gsize size, GError **error);
