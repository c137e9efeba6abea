#include "address/paths.h"

#include "base/text.h"

#include <string.h>

gboolean
gg_simulator_name_is_path (const char *name)
{
  return strpbrk (name, "./" G_DIR_SEPARATOR_S) != NULL;
}

char *
gg_address_move_path (const char *address, GgPathFunc move, const char *folder)
{
  static const char *const kinds[] = {"replay", "gentl", "sim", NULL};
  g_auto (GStrv) parts = g_strsplit (address, ":", 2);
  int kind =
      g_strv_length (parts) == 2 && parts[1][0] != '\0' ? gg_text_find (parts[0], kinds) : -1;

  if (kind < 0 || (kind == 2 && !gg_simulator_name_is_path (parts[1])))
    return g_strdup (address);
  /* A device's id, which may have slashes of its own, is no part of the path. */
  const char *id = kind == 1 ? strchr (parts[1], '#') : NULL;
  g_autofree char *path =
      g_strndup (parts[1], id != NULL ? (gsize) (id - parts[1]) : strlen (parts[1]));
  g_autofree char *moved = move (path, folder);
  return g_strconcat (parts[0], ":", moved, id, NULL);
}
