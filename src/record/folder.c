#include "record/folder.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <gpugrab/camera.h>
#include <string.h>
#include <unistd.h>

#define FLUSH_BYTES (8u << 20)

/* How far behind the writer the page cache is emptied. */
#define CACHED_BYTES (256u << 20)

static gboolean
blame_disk (const GgFolder *folder, const char *name, GError **error)
{
  return gg_fail (error, GG_ERROR_IO, "Cannot write %s/%s: %s", folder->path, name,
                  g_strerror (errno));
}

static gboolean
write_all (int fd, gconstpointer data, gsize size)
{
  for (gsize done = 0; done < size;) {
    gssize part = write (fd, (const guint8 *) data + done, size - done);
    if (part < 0 && errno != EINTR)
      return FALSE;
    done += (gsize) MAX (part, 0);
  }
  return TRUE;
}

static int
create (const GgFolder *folder, const char *name, const char *text, GError **error)
{
  g_autofree char *path = g_build_filename (folder->path, name, NULL);
  int fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  if (fd >= 0 && write_all (fd, text, strlen (text)))
    return fd;
  blame_disk (folder, name, error);
  if (fd >= 0) {
    close (fd);
    (void) g_remove (path);
  }
  return -1;
}

static gboolean
make_empty_folder (GgFolder *folder, GError **error)
{
  g_autoptr (GDir) existing = g_dir_open (folder->path, 0, NULL);

  if (existing != NULL && g_dir_read_name (existing) != NULL)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%s is not empty, and a recording overwrites nothing; name a new folder",
                    folder->path);
  folder->has_made_folder = existing == NULL;
  return g_mkdir_with_parents (folder->path, 0777) == 0 ||
         gg_fail (error, GG_ERROR_IO, "Cannot make the folder \"%s\": %s", folder->path,
                  g_strerror (errno));
}

static gboolean
describe_source (const GgFolder *folder, GgSource *source, GError **error)
{
  g_autofree char *features = g_build_filename (folder->path, GG_RECORDING_FEATURES, NULL);
  g_autofree char *info = gg_recording_describe (gg_source_get_address (source));
  GgCamera *camera = gg_source_get_camera (source);

  if (camera != NULL && !gg_camera_save_features (camera, features, error))
    return FALSE;
  int fd = create (folder, GG_RECORDING_INFO, info, error);
  gboolean ok = fd >= 0 && (fsync (fd) == 0 || blame_disk (folder, GG_RECORDING_INFO, error));
  if (fd >= 0)
    close (fd);
  return ok;
}

gboolean
gg_folder_open (GgFolder *folder, const char *path, GgSource *source, GError **error)
{
  g_autofree char *header = gg_index_make_header ();

  *folder = (GgFolder){.path = g_strdup (path),
                       .frames_fd = -1,
                       .index_fd = -1,
                       .index_bytes = strlen (header),
                       .line = g_string_sized_new (GG_MAX_INDEX_LINE)};
  /* Whoever creates the index has the folder, should two recorders want it. */
  if (make_empty_folder (folder, error) &&
      (folder->index_fd = create (folder, GG_RECORDING_INDEX, header, error)) >= 0 &&
      (folder->frames_fd = create (folder, GG_RECORDING_FRAMES, "", error)) >= 0 &&
      describe_source (folder, source, error))
    return TRUE;
  gg_folder_close (folder, NULL);
  return FALSE;
}

gboolean
gg_folder_write_data (GgFolder *folder, const GgRawFrame *raw, GError **error)
{
  return write_all (folder->frames_fd, raw->data, raw->size) ||
         blame_disk (folder, GG_RECORDING_FRAMES, error);
}

/* Left to itself, the kernel would let gigabytes pile up and then stall the writer for seconds. */
static void
keep_disk_busy (const GgFolder *folder, guint64 listed_before)
{
  off_t from = (off_t) (listed_before / FLUSH_BYTES * FLUSH_BYTES);
  off_t to = (off_t) (folder->listed_bytes / FLUSH_BYTES * FLUSH_BYTES);

  if (to == from)
    return;
  sync_file_range (folder->frames_fd, from, to - from, SYNC_FILE_RANGE_WRITE);
  if (from >= CACHED_BYTES)
    posix_fadvise (folder->frames_fd, from - CACHED_BYTES, to - from, POSIX_FADV_DONTNEED);
}

gboolean
gg_folder_list (GgFolder *folder, const GgRawFrame *raw, GError **error)
{
  guint64 offset = folder->listed_bytes;

  gg_index_make_line (raw, offset, gg_recording_checksum (raw->data, raw->size), folder->line);
  if (!write_all (folder->index_fd, folder->line->str, folder->line->len))
    return blame_disk (folder, GG_RECORDING_INDEX, error);
  folder->listed_bytes += raw->size;
  folder->index_bytes += folder->line->len;
  folder->n_listed++;
  keep_disk_busy (folder, offset);
  return TRUE;
}

static gboolean
close_file (const GgFolder *folder, const char *name, int fd, guint64 size, GError **error)
{
  if (fd < 0)
    return TRUE;
  gboolean ok =
      (ftruncate (fd, (off_t) size) == 0 && fsync (fd) == 0) || blame_disk (folder, name, error);
  close (fd);
  return ok;
}

static void
remove_files (const GgFolder *folder)
{
  static const char *const names[] = {GG_RECORDING_INFO, GG_RECORDING_FEATURES, GG_RECORDING_FRAMES,
                                      GG_RECORDING_INDEX};

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *path = g_build_filename (folder->path, names[i], NULL);
    (void) g_remove (path);
  }
  if (folder->has_made_folder)
    g_rmdir (folder->path);
}

gboolean
gg_folder_close (GgFolder *folder, GError **error)
{
  gboolean ok =
      close_file (folder, GG_RECORDING_FRAMES, folder->frames_fd, folder->listed_bytes, error);

  ok = close_file (folder, GG_RECORDING_INDEX, folder->index_fd, folder->index_bytes,
                   ok ? error : NULL) &&
       ok;
  if (folder->index_fd >= 0 && folder->n_listed == 0)
    remove_files (folder);
  g_string_free (folder->line, TRUE);
  g_free (folder->path);
  return ok;
}
