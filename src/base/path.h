/* Paths, as text. */
#pragma once

#include <glib.h>

/* An absolute path as seen from `folder` if it lies in there, and otherwise as it is.
 * (transfer full) */
char *gg_path_shorten (const char *path, const char *folder);
