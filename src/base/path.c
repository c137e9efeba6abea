#include "base/path.h"

#include <gio/gio.h>

char *
gg_path_shorten (const char *path, const char *folder)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) parent = g_file_new_for_path (folder);
  char *relative = g_file_get_relative_path (parent, file);

  /* Slashes, so that the other system can read it too. */
  return relative != NULL ? g_strdelimit (relative, G_DIR_SEPARATOR_S, '/')
                          : g_strdup (g_file_equal (file, parent) ? "." : path);
}
