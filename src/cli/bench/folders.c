#include "cli/bench/folders.h"

#include "cli/bench/bench.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

char *
make_folder (gsize bytes, GError **error)
{
  g_autofree char *folder = g_build_filename (bench_setup.folder, "gpugrab-bench-XXXXXX", NULL);
  gsize needed = bytes + bytes / 5;
  struct statvfs disk;

  if (statvfs (bench_setup.folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < needed)
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "%s has less than %zu MB free", bench_setup.folder,
                  needed / 1000000);
  else if (g_mkdtemp (folder) == NULL)
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "Cannot write in %s: %s", bench_setup.folder,
                  g_strerror (errno));
  return *error == NULL ? g_steal_pointer (&folder) : NULL;
}

void
remove_folder (const char *folder)
{
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  for (const char *name; files != NULL && (name = g_dir_read_name (files)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    (void) g_remove (path);
  }
  g_rmdir (folder);
}
