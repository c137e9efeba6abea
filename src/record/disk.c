#include "record/disk.h"

#include "base/error.h"
#include "platform/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

gboolean
gg_disk_blame (const char *path, GError **error)
{
  return gg_fail (error, GG_ERROR_IO, "Cannot write %s: %s", path, g_strerror (errno));
}

gboolean
gg_disk_write (int fd, const char *path, gconstpointer data, gsize size, GError **error)
{
  for (gsize done = 0; done < size;) {
    gssize part = write (fd, (const guint8 *) data + done, MIN (size - done, G_MAXINT));
    if (part < 0 && errno != EINTR)
      return gg_disk_blame (path, error);
    done += (gsize) MAX (part, 0);
  }
  return TRUE;
}

int
gg_disk_create (const char *path, const char *text, GError **error)
{
  int fd = gg_create_file (path);

  if (fd < 0) {
    gg_disk_blame (path, error);
  } else if (!gg_disk_write (fd, path, text, strlen (text), error)) {
    close (fd);
    (void) g_remove (path);
    return -1;
  }
  return fd;
}

gboolean
gg_disk_sync (const char *path, GError **error)
{
  return gg_sync_path (path) || gg_disk_blame (path, error);
}

/* Some file systems cannot, and a parent may be closed to reading. */
void
gg_disk_sync_folder (const char *path)
{
  gg_sync_path (path);
}

int
gg_disk_open (const char *path, GError **error)
{
  int fd = gg_open_to_read (path);
  struct stat status;

  if (fd >= 0 && fstat (fd, &status) == 0 && S_ISREG (status.st_mode))
    return fd;
  gg_set_error (error, GG_ERROR_INVALID, "Cannot read %s: %s", path,
                fd < 0 ? g_strerror (errno) : "It is not a file");
  if (fd >= 0)
    close (fd);
  return -1;
}

gint64
gg_disk_measure (const char *path)
{
  int fd = gg_disk_open (path, NULL);

  if (fd < 0)
    return -1;
  gint64 size = lseek (fd, 0, SEEK_END);
  close (fd);
  return size;
}
