/* Paths, as text. */
#pragma once

#include <glib.h>
#include <string.h>

static inline gboolean
gg_path_has_folder (const char *path)
{
  return strpbrk (path, "/" G_DIR_SEPARATOR_S) != NULL;
}

/* An absolute path as seen from `folder` if it lies in there, and otherwise as it is.
 * (transfer full) */
char *gg_path_shorten (const char *path, const char *folder);
