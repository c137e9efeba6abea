#include "record/recording.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SEGMENTS 65536

/* Only a plain file: a pipe of that name would block for good. */
static int
open_file (const char *folder, const char *name, guint64 *size, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fd >= 0 && fstat (fd, &status) == 0 && S_ISREG (status.st_mode)) {
    *size = (guint64) status.st_size;
    return fd;
  }
  gg_set_error (error, GG_ERROR_INVALID, "Cannot read %s: %s", path,
                fd < 0 ? g_strerror (errno) : "It is not a file");
  if (fd >= 0)
    close (fd);
  return -1;
}

/* The recording may still be growing, and its data grows first. */
static gboolean
check_inside (GgRecording *recording, const GgEntry *entry, GError **error)
{
  if (entry->offset > recording->data_bytes ||
      entry->raw.size > recording->data_bytes - entry->offset)
    recording->data_bytes = (guint64) MAX (lseek (recording->frames_fd, 0, SEEK_END), 0);
  if (entry->offset <= recording->data_bytes &&
      entry->raw.size <= recording->data_bytes - entry->offset)
    return TRUE;
  return gg_fail (error, GG_ERROR_INVALID,
                  "Line %" G_GUINT64_FORMAT " of " GG_RECORDING_INDEX
                  " points outside the %" G_GUINT64_FORMAT " bytes of " GG_RECORDING_FRAMES
                  "; copy that file again, or delete the lines from there on",
                  recording->reader.line_number, recording->data_bytes);
}

/* `begun` says where the entry's line was. */
static gboolean
add_to_segments (GArray *segments, GgSegment *begun, const GgRawFrame *raw, GError **error)
{
  GgSegment *last =
      segments->len > 0 ? &g_array_index (segments, GgSegment, segments->len - 1) : NULL;

  if (last != NULL && last->layout.format == raw->layout.format &&
      last->layout.info == raw->layout.info && last->layout.width == raw->layout.width) {
    if (raw->layout.height > last->layout.height)
      last->layout = raw->layout;
    last->payload_bytes = MAX (last->payload_bytes, raw->size);
    return TRUE;
  }
  if (segments->len == MAX_SEGMENTS)
    return gg_fail (error, GG_ERROR_LIMIT, "The format or width changes more than %d times",
                    MAX_SEGMENTS);
  begun->layout = raw->layout;
  begun->payload_bytes = MAX (raw->size, 1);
  g_array_append_val (segments, *begun);
  return TRUE;
}

static gboolean
survey (GgRecording *recording, GError **error)
{
  GgSegment begun = {.reader = recording->reader};
  gint64 first_ns = 0;
  GgEntry entry;

  while (gg_index_read (&recording->reader, &entry, error)) {
    if (!check_inside (recording, &entry, error) ||
        !add_to_segments (recording->segments, &begun, &entry.raw, error))
      return FALSE;
    if (recording->n_frames == 0)
      first_ns = entry.raw.host_time_ns;
    else
      recording->mean_period_ns =
          (entry.raw.host_time_ns - first_ns) / (gint64) recording->n_frames;
    begun = (GgSegment){.first = ++recording->n_frames,
                        .reader = recording->reader,
                        .position = ftello (recording->reader.file)};
  }
  return *error == NULL &&
         (recording->n_frames > 0 || gg_fail (error, GG_ERROR_INVALID, "It has no frame"));
}

GgRecording *
gg_recording_open (const char *folder, GError **error)
{
  if (!gg_recording_check (folder, error))
    return NULL;

  g_autoptr (GgRecording) recording = g_new0 (GgRecording, 1);
  GError *flaw = NULL;
  guint64 index_bytes = 0;
  recording->folder = g_strdup (folder);
  recording->segments = g_array_new (FALSE, FALSE, sizeof (GgSegment));
  recording->frames_fd = open_file (folder, GG_RECORDING_FRAMES, &recording->data_bytes, error);
  int index_fd =
      recording->frames_fd >= 0 ? open_file (folder, GG_RECORDING_INDEX, &index_bytes, error) : -1;
  if (index_fd < 0)
    return NULL;

  recording->reader.file = fdopen (index_fd, "r");
  posix_fadvise (recording->frames_fd, 0, 0, POSIX_FADV_SEQUENTIAL);
  if (survey (recording, &flaw))
    return g_steal_pointer (&recording);
  g_propagate_error (error, flaw);
  gg_prefix_error (error, "Cannot replay %s: ", folder);
  return NULL;
}

void
gg_recording_free (GgRecording *recording)
{
  if (recording->reader.file != NULL)
    (void) fclose (recording->reader.file);
  if (recording->frames_fd >= 0)
    close (recording->frames_fd);
  g_array_unref (recording->segments);
  g_free (recording->folder);
  g_free (recording);
}

void
gg_recording_seek (GgRecording *recording, guint segment)
{
  const GgSegment *target = &g_array_index (recording->segments, GgSegment, segment);

  recording->reader = target->reader;
  recording->next = target->first;
  (void) fseeko (recording->reader.file, target->position, SEEK_SET);
}

gboolean
gg_recording_read_entry (GgRecording *recording, GgEntry *entry, GError **error)
{
  recording->next++;
  return gg_index_read (&recording->reader, entry, NULL) ||
         gg_fail (error, GG_ERROR_IO, "The index of %s has changed or failed since it was opened",
                  recording->folder);
}

gboolean
gg_recording_read_data (const GgRecording *recording, const GgEntry *entry, guint8 *to,
                        gsize capacity, GError **error)
{
  gsize size = entry->raw.size;

  if (size > capacity)
    return gg_fail (error, GG_ERROR_IO, "its line has changed");
  for (gsize done = 0; done < size;) {
    gssize part =
        pread (recording->frames_fd, to + done, size - done, (off_t) (entry->offset + done));
    if (part == 0 || (part < 0 && errno != EINTR))
      return gg_fail (error, GG_ERROR_IO, "%s",
                      part == 0 ? "the file has been cut short" : g_strerror (errno));
    done += (gsize) MAX (part, 0);
  }
  return gg_recording_checksum (to, size) == entry->checksum ||
         gg_fail (error, GG_ERROR_IO, "its checksum is wrong");
}
