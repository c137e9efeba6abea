#include "fuzz/fuzz.h"

#include <glib/gstdio.h>

static char *folder;

static void
remove_folder (void)
{
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (files)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_unlink (path);
  }
  g_rmdir (folder);
}

void
write_input (const char *name, gconstpointer data, gsize size)
{
  if (folder == NULL) {
    folder = g_dir_make_tmp ("gpugrab-fuzz-XXXXXX", NULL);
    g_assert_true (g_chdir (folder) == 0 && atexit (remove_folder) == 0);
    g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  }
  g_assert_true (
      g_file_set_contents_full (name, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void
require_fit_error (const GError *error)
{
  const char *message = error->message;

  if (error->domain != GG_ERROR || message[0] == '\0' || !g_utf8_validate (message, -1, NULL) ||
      strchr (message, '\033') != NULL)
    g_assertion_message (NULL, __FILE__, __LINE__, G_STRFUNC, g_strescape (message, NULL));
}
