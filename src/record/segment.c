#include "record/segment.h"

#include "platform/files.h"
#include "record/disk.h"

#include <string.h>

#define FLUSH_BYTES (8u << 20)

/* How far behind the writer the page cache is emptied. */
#define CACHED_BYTES (256u << 20)

static const GgPart sync_order[] = {GG_PART_FRAMES, GG_PART_INDEX, GG_PART_NOTES};

static gboolean
create (GgSegment *segment, GgPart part, const char *header, GError **error)
{
  gg_folder_add_text (segment->folder, segment->number, strlen (header));
  segment->sizes[part] = strlen (header);
  g_atomic_int_set (&segment->fds[part], gg_disk_create (segment->paths[part], header, error));
  return g_atomic_int_get (&segment->fds[part]) >= 0;
}

GgSegment *
gg_segment_open (GgFolder *folder, guint camera, guint number, GError **error)
{
  g_autofree char *header = gg_index_make_header (folder->version);
  GgSegment *segment = g_new (GgSegment, 1);

  *segment = (GgSegment){folder, folder->camera_paths->pdata[camera], number, .fds = {-1, -1, -1},
                         .line = g_string_new (NULL)};
  for (GgPart part = 0; part < GG_N_PARTS; part++)
    segment->paths[part] = gg_part_make_path (segment->place, part, number);
  if (create (segment, GG_PART_FRAMES, "", error) && create (segment, GG_PART_INDEX, header, error))
    return segment;
  gg_segment_close (segment, NULL);
  return NULL;
}

gboolean
gg_segment_write_data (GgSegment *segment, GgEntry *entry, const guint8 *stored, GError **error)
{
  entry->offset = segment->written_bytes;
  segment->written_bytes += entry->stored_bytes;
  return gg_disk_write (segment->fds[GG_PART_FRAMES], segment->paths[GG_PART_FRAMES], stored,
                        entry->stored_bytes, error);
}

/* Left to itself, the kernel would let gigabytes pile up and then stall the writer for seconds. */
static void
keep_disk_busy (const GgSegment *segment, guint64 listed_before)
{
  guint64 from = listed_before / FLUSH_BYTES * FLUSH_BYTES;
  guint64 to = segment->sizes[GG_PART_FRAMES] / FLUSH_BYTES * FLUSH_BYTES;
  int fd = segment->fds[GG_PART_FRAMES];

  if (to == from)
    return;
  gg_begin_writeback (fd, from, to - from);
  if (from >= CACHED_BYTES)
    gg_drop_cached (fd, from - CACHED_BYTES, to - from);
}

static gboolean
append_line (GgSegment *segment, GgPart part, GError **error)
{
  const GString *line = segment->line;

  gg_folder_add_text (segment->folder, segment->number, line->len);
  if (!gg_disk_write (segment->fds[part], segment->paths[part], line->str, line->len, error))
    return FALSE;
  segment->sizes[part] += line->len;
  return TRUE;
}

gboolean
gg_segment_list (GgSegment *segment, const GgEntry *entry, GError **error)
{
  guint64 listed_before = segment->sizes[GG_PART_FRAMES];

  gg_index_make_line (segment->folder->version, entry, segment->line);
  if (!append_line (segment, GG_PART_INDEX, error))
    return FALSE;
  segment->sizes[GG_PART_FRAMES] = entry->offset + entry->stored_bytes;
  keep_disk_busy (segment, listed_before);
  return TRUE;
}

gboolean
gg_segment_add_note (GgSegment *segment, const GgNote *note, GError **error)
{
  g_autofree char *header = segment->fds[GG_PART_NOTES] < 0 ? gg_notes_make_header () : NULL;

  gg_note_make_row (note, segment->line);
  return (header == NULL || create (segment, GG_PART_NOTES, header, error)) &&
         append_line (segment, GG_PART_NOTES, error);
}

gboolean
gg_segment_sync (GgSegment *segment, GError **error)
{
  guint n_files = 0;

  for (guint i = 0; i < GG_N_PARTS; i++) {
    int fd = g_atomic_int_get (&segment->fds[sync_order[i]]);
    if (fd >= 0 && !gg_sync_data (fd))
      return gg_disk_blame (segment->paths[sync_order[i]], error);
    n_files += fd >= 0;
  }
  if (n_files > segment->n_synced_files)
    gg_disk_sync_folder (segment->place);
  segment->n_synced_files = n_files;
  return TRUE;
}

gboolean
gg_segment_close (GgSegment *segment, GError **error)
{
  gboolean ok = TRUE;

  for (GgPart part = 0; part < GG_N_PARTS; part++)
    if (segment->fds[part] >= 0 && !gg_truncate (segment->fds[part], segment->sizes[part]))
      ok = gg_disk_blame (segment->paths[part], ok ? error : NULL);
  ok = gg_segment_sync (segment, ok ? error : NULL) && ok;
  /* Days of segments would push all else out of the page cache. */
  if (segment->number > 0 && segment->fds[GG_PART_FRAMES] >= 0)
    gg_drop_cached (segment->fds[GG_PART_FRAMES], 0, 0);
  for (GgPart part = 0; part < GG_N_PARTS; part++) {
    if (segment->fds[part] >= 0)
      close (segment->fds[part]);
    g_free (segment->paths[part]);
  }
  gg_folder_tidy (segment->folder, segment->number);
  g_string_free (segment->line, TRUE);
  g_free (segment);
  return ok;
}
