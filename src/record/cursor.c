#include "record/cursor.h"

#include "base/error.h"
#include "platform/files.h"
#include "record/disk.h"

#include <errno.h>
#include <string.h>

#define CUT_SHORT "the file has been cut short"

GgCursor *
gg_cursor_new (const char *folder, const GgRecordingInfo *info, const GgNotes *notes)
{
  GgCursor *cursor = g_new0 (GgCursor, 1);

  cursor->folder = folder;
  cursor->info = info;
  cursor->notes = notes;
  cursor->first_ns = cursor->index_fd = cursor->frames_fd = -1;
  cursor->codec = gg_codec_new ();
  return cursor;
}

static void
close_files (GgCursor *cursor)
{
  if (cursor->index_fd >= 0)
    close (cursor->index_fd);
  if (cursor->frames_fd >= 0)
    close (cursor->frames_fd);
  cursor->index_fd = cursor->frames_fd = -1;
  cursor->data_bytes = 0;
}

void
gg_cursor_free (GgCursor *cursor)
{
  close_files (cursor);
  gg_codec_free (cursor->codec);
  g_free (cursor);
}

/* A power cut can take a new segment's data file, which costs its frames alone. */
static gboolean
open_files (GgCursor *cursor, guint segment, GError **error)
{
  g_autofree char *index = gg_part_make_path (cursor->folder, GG_PART_INDEX, segment),
                  *frames = gg_part_make_path (cursor->folder, GG_PART_FRAMES, segment);

  if ((cursor->frames_fd = gg_disk_open (frames, segment == 0 ? error : NULL)) >= 0)
    gg_expect_sequential_reads (cursor->frames_fd);
  else if (segment == 0)
    return FALSE;
  if ((cursor->index_fd = gg_disk_open (index, error)) < 0)
    return FALSE;
  if (!gg_index_open (&cursor->reader, cursor->index_fd, cursor->info->version, error)) {
    gg_prefix_error (error, "%s ", index);
    return FALSE;
  }
  cursor->after_header = cursor->reader.csv.place;
  return TRUE;
}

gboolean
gg_cursor_seek (GgCursor *cursor, const GgCursorPlace *place, GError **error)
{
  cursor->has_frame = FALSE;
  if (cursor->index_fd < 0 || place->segment != cursor->place.segment) {
    close_files (cursor);
    if (!open_files (cursor, place->segment, error)) {
      close_files (cursor);
      return FALSE;
    }
  }
  cursor->place = *place;
  cursor->reader.csv.place = place->in_index.offset != 0 ? place->in_index : cursor->after_header;
  return TRUE;
}

static gboolean
is_inside (const GgCursor *cursor)
{
  return cursor->entry.offset <= cursor->data_bytes &&
         cursor->entry.stored_bytes <= cursor->data_bytes - cursor->entry.offset;
}

static const char *
find_damage (GgCursor *cursor)
{
  const GgEntry *entry = &cursor->entry;

  if (entry->flaw != NULL)
    return entry->flaw;
  if (entry->stored_bytes > entry->raw.size ||
      (entry->stored_bytes < entry->raw.size &&
       !gg_is_compressible (&entry->raw.layout, entry->raw.size)))
    return "it claims a size that its geometry does not have";
  /* The recording may still be growing, and its data grows first. */
  if (!is_inside (cursor))
    cursor->data_bytes = (guint64) MAX (lseek (cursor->frames_fd, 0, SEEK_END), 0);
  return is_inside (cursor) ? NULL : CUT_SHORT;
}

static void
count_notes (GgCursor *cursor)
{
  guint count = 0;
  const GgNote *notes =
      gg_notes_find (cursor->notes, cursor->entry.raw.id, cursor->entry.raw.host_time_ns, &count);

  for (guint i = 0; i < count; i++)
    if (notes[i].text != NULL)
      cursor->values[GG_RECORDED_NOTE_COUNT]++;
    else
      cursor->values[GG_RECORDED_IS_MARKED] = TRUE;
}

static void
find_values (GgCursor *cursor)
{
  const GgEntry *entry = &cursor->entry;
  const GgRawFrame *raw = &entry->raw;
  const GgFormatInfo *format = raw->layout.info;
  gboolean follows = cursor->place.has_previous && !entry->follows_pause;
  guint64 *values = cursor->values;

  cursor->is_restart = follows && raw->id <= cursor->place.previous_id;
  values[GG_RECORDED_ID] = raw->id;
  values[GG_RECORDED_TIMESTAMP_NS] = raw->timestamp_ns;
  values[GG_RECORDED_HOST_TIME_NS] = (guint64) raw->host_time_ns;
  values[GG_RECORDED_UTC_NS] = (guint64) raw->utc_ns;
  values[GG_RECORDED_TRIGGER_NUMBER] = raw->trigger_number;
  values[GG_RECORDED_FORMAT] = raw->layout.format;
  values[GG_RECORDED_X] = raw->layout.x;
  values[GG_RECORDED_Y] = raw->layout.y;
  values[GG_RECORDED_WIDTH] = raw->layout.width;
  values[GG_RECORDED_HEIGHT] = raw->layout.height;
  values[GG_RECORDED_PAYLOAD_BYTES] = raw->size;
  values[GG_RECORDED_STORED_BYTES] = entry->stored_bytes;
  values[GG_RECORDED_ELAPSED_NS] = (guint64) MAX (raw->host_time_ns - cursor->first_ns, 0);
  values[GG_RECORDED_SET_NUMBER] = raw->set_number;
  values[GG_RECORDED_FOLLOWS_PAUSE] = (guint64) entry->follows_pause;
  if (follows && !cursor->is_restart)
    values[GG_RECORDED_MISSING_BEFORE] = raw->id - cursor->place.previous_id - 1;
  if (format != NULL) {
    values[GG_RECORDED_CHANNEL_COUNT] = format->colours >= GG_COLOURS_RGB ? 3 : 1;
    values[GG_RECORDED_SAMPLE_BYTES] = (guint64) (format->encoding.depth + 7) / 8;
  }
  count_notes (cursor);
}

gboolean
gg_cursor_next (GgCursor *cursor, GError **error)
{
  GgRawFrame *raw = &cursor->entry.raw;
  const GgRecordingInfo *info = cursor->info;

  if (!(cursor->has_frame = gg_index_read (&cursor->reader, &cursor->entry, error)))
    return FALSE;
  memset (cursor->values, 0, sizeof cursor->values);
  cursor->is_restart = FALSE;
  cursor->damage = find_damage (cursor);
  cursor->values[GG_RECORDED_IS_DAMAGED] = cursor->damage != NULL;
  if (cursor->entry.flaw == NULL) {
    if (cursor->first_ns < 0)
      cursor->first_ns = raw->host_time_ns;
    if (info->version == 1 && info->utc_ns != 0)
      raw->utc_ns = info->utc_ns +
                    CLAMP (raw->host_time_ns - info->host_time_ns, -info->utc_ns, G_MAXINT64 / 2);
    find_values (cursor);
  }
  cursor->place = (GgCursorPlace){cursor->place.position + 1, cursor->place.segment,
                                  cursor->reader.csv.place, cursor->entry.flaw == NULL, raw->id};
  return TRUE;
}

gboolean
gg_cursor_read_payload (GgCursor *cursor, guint8 *payload, GError **error)
{
  const GgEntry *entry = &cursor->entry;
  gboolean is_compressed = entry->stored_bytes < entry->raw.size;

  if (cursor->damage != NULL)
    return gg_fail (error, GG_ERROR_IO, "%s", cursor->damage);

  guint8 *stored =
      is_compressed ? gg_codec_reserve_input (cursor->codec, entry->stored_bytes) : payload;
  if (is_compressed && stored == NULL)
    return gg_fail (error, GG_ERROR_NO_MEMORY, "there is no memory for it");
  for (gsize done = 0; done < entry->stored_bytes;) {
    gssize part = gg_read_at (cursor->frames_fd, stored + done, entry->stored_bytes - done,
                              entry->offset + done);
    if (part == 0 || (part < 0 && errno != EINTR))
      return gg_fail (error, GG_ERROR_IO, "%s", part == 0 ? CUT_SHORT : g_strerror (errno));
    done += (gsize) MAX (part, 0);
  }
  if (is_compressed &&
      !gg_decompress (cursor->codec, entry->stored_bytes, payload, entry->raw.size))
    return gg_fail (error, GG_ERROR_IO, "it does not decompress to its size");
  return gg_recording_checksum (payload, entry->raw.size) == entry->checksum ||
         gg_fail (error, GG_ERROR_IO, "its checksum is wrong");
}
