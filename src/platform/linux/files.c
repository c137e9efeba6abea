#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

int
gg_open_to_read (const char *path)
{
  return open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int
gg_create_file (const char *path)
{
  return open (path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

gssize
gg_read_at (int fd, gpointer bytes, gsize size, guint64 offset)
{
  return pread (fd, bytes, size, (off_t) offset);
}

gssize
gg_write_at (int fd, gconstpointer bytes, gsize size, guint64 offset)
{
  return pwrite (fd, bytes, size, (off_t) offset);
}

gboolean
gg_truncate (int fd, guint64 size)
{
  return ftruncate (fd, (off_t) size) == 0;
}

gboolean
gg_sync_data (int fd)
{
  return fdatasync (fd) == 0;
}

gboolean
gg_sync_path (const char *path)
{
  int fd = gg_open_to_read (path);
  gboolean ok = fd >= 0 && fsync (fd) == 0;
  int cause = errno;

  if (fd >= 0)
    close (fd);
  errno = cause;
  return ok;
}

void
gg_expect_sequential_reads (int fd)
{
  posix_fadvise (fd, 0, 0, POSIX_FADV_SEQUENTIAL);
}

void
gg_begin_writeback (int fd, guint64 offset, guint64 size)
{
  sync_file_range (fd, (off_t) offset, (off_t) size, SYNC_FILE_RANGE_WRITE);
}

void
gg_drop_cached (int fd, guint64 offset, guint64 size)
{
  posix_fadvise (fd, (off_t) offset, (off_t) size, POSIX_FADV_DONTNEED);
}

/* GLib allocates with malloc(). */
char *
gg_resolve_path (const char *path)
{
  return realpath (path, NULL);
}
