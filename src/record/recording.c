#include "record/recording.h"

#include "base/error.h"
#include "base/lock.h"

char **
gg_recording_list_cameras (const char *folder, GError **error)
{
  g_return_val_if_fail (folder != NULL, NULL);
  g_auto (GgRecordingInfo) info = {0};

  if (!gg_recording_info_read (&info, folder, error))
    return NULL;

  char **folders = g_new0 (char *, info.n_cameras + 2);
  for (guint i = 0; i < MAX (info.n_cameras, 1); i++)
    folders[i] = info.n_cameras > 0 ? gg_recording_make_camera_path (folder, i) : g_strdup (folder);
  return folders;
}

/* The folder of a rig of one stands for that camera's. */
static gboolean
read_info (GgRecording *recording, const char *folder, GError **error)
{
  GgRecordingInfo *info = &recording->info;

  if (!gg_recording_info_read (info, folder, error))
    return FALSE;
  recording->folder =
      info->n_cameras > 0 ? gg_recording_make_camera_path (folder, 0) : g_strdup (folder);
  if (info->n_cameras == 1) {
    gg_recording_info_clear (info);
    if (!gg_recording_info_read (info, recording->folder, error))
      return FALSE;
  }
  return info->n_cameras == 0 ||
         gg_fail (error, GG_ERROR_INVALID,
                  "%s is a recording of %u cameras; open each by its own folder, such as %s",
                  folder, info->n_cameras, recording->folder);
}

GgRecording *
gg_recording_open (const char *folder, GError **error)
{
  g_return_val_if_fail (folder != NULL, NULL);
  g_autoptr (GgRecording) recording = g_new0 (GgRecording, 1);

  recording->blocks = g_array_new (FALSE, FALSE, sizeof (GgIndexBlock));
  recording->runs = g_array_new (FALSE, FALSE, sizeof (GgFormatRun));
  recording->exposure_us = -1;
  gg_notes_init (&recording->notes);
  g_mutex_init (&recording->lock);
  if (!read_info (recording, folder, error))
    return NULL;
  recording->cursor = gg_cursor_new (recording->folder, &recording->info, &recording->notes);
  if (gg_recording_survey (recording, error))
    return g_steal_pointer (&recording);
  gg_prefix_error (error, "Cannot open the recording %s: ", folder);
  return NULL;
}

void
gg_recording_free (GgRecording *recording)
{
  g_return_if_fail (recording != NULL);
  g_clear_pointer (&recording->cursor, gg_cursor_free);
  g_mutex_clear (&recording->lock);
  gg_notes_clear (&recording->notes);
  gg_recording_info_clear (&recording->info);
  g_array_unref (recording->runs);
  g_array_unref (recording->blocks);
  g_free (recording->first_damage);
  g_free (recording->folder);
  g_free (recording);
}

const char *
gg_recording_get_source (GgRecording *recording)
{
  g_return_val_if_fail (recording != NULL, NULL);
  return recording->info.source;
}

guint64
gg_recording_get_total (GgRecording *recording, GgRecordingTotal total)
{
  g_return_val_if_fail (recording != NULL && total <= GG_RECORDING_VERSION, 0);
  return recording->totals[total];
}

/* The last of the blocks or runs that begins at or before `position`. */
static guint
find_last_before (GArray *array, guint64 position)
{
  gsize size = g_array_get_element_size (array);
  guint low = 0, high = array->len;

  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    if (*(const guint64 *) (array->data + middle * size) <= position)
      low = middle;
    else
      high = middle;
  }
  return low;
}

guint
gg_recording_find_run (const GgRecording *recording, guint64 position)
{
  return find_last_before (recording->runs, position);
}

static const GgIndexBlock *
get_block (const GgRecording *recording, guint index)
{
  return &g_array_index (recording->blocks, GgIndexBlock, index);
}

gboolean
gg_recording_move_to (GgRecording *recording, guint64 position, GError **error)
{
  GgCursor *cursor = recording->cursor;

  if (position >= recording->totals[GG_RECORDING_FRAMES])
    return gg_fail (error, GG_ERROR_NOT_FOUND,
                    "There is no frame %" G_GUINT64_FORMAT " among the %" G_GUINT64_FORMAT " of %s",
                    position, recording->totals[GG_RECORDING_FRAMES], recording->folder);

  const GgCursorPlace *start =
      &get_block (recording, find_last_before (recording->blocks, position))->start;
  gboolean ok = (cursor->has_frame && cursor->place.position > start->position &&
                 cursor->place.position <= position + 1) ||
                gg_cursor_seek (cursor, start, NULL);
  while (ok && cursor->place.position <= position)
    ok = gg_cursor_next (cursor, NULL);
  return ok || gg_fail (error, GG_ERROR_IO,
                        "The index of %s has changed, gone or failed since it was opened",
                        recording->folder);
}

guint64
gg_recording_find (GgRecording *recording, GgRecordedValue value, guint64 least, guint64 most,
                   guint64 start)
{
  g_return_val_if_fail (recording != NULL && value < GG_N_RECORDED_VALUES, 0);
  GG_HOLD (&recording->lock);
  const GgCursor *cursor = recording->cursor;
  guint64 n_frames = recording->totals[GG_RECORDING_FRAMES];

  for (guint i = find_last_before (recording->blocks, start); i < recording->blocks->len; i++) {
    const GgIndexBlock *block = get_block (recording, i);
    guint64 end = i + 1 < recording->blocks->len ? block[1].start.position : n_frames;

    if (block->least[value] > most || block->most[value] < least)
      continue;
    for (guint64 position = MAX (start, block->start.position);
         position < end && gg_recording_move_to (recording, position, NULL); position++)
      if (cursor->values[value] >= least && cursor->values[value] <= most &&
          (cursor->entry.flaw == NULL || value == GG_RECORDED_IS_DAMAGED))
        return position;
  }
  return n_frames;
}

gboolean
gg_recording_read_entry (GgRecording *recording, guint64 position, GgEntry *entry, guint8 *payload,
                         gsize capacity, GError **error)
{
  GG_HOLD (&recording->lock);
  GgCursor *cursor = recording->cursor;

  if (!gg_recording_move_to (recording, position, error)) {
    *entry = (GgEntry){.flaw = "it has no line"};
    return FALSE;
  }
  *entry = cursor->entry;
  if (cursor->damage == NULL && entry->raw.size > capacity)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Frame %" G_GUINT64_FORMAT " has %zu bytes, and there is room for %zu",
                    position, entry->raw.size, capacity);
  if (gg_cursor_read_payload (cursor, payload, error))
    return TRUE;
  if (entry->flaw != NULL)
    gg_prefix_error (error, "Frame %" G_GUINT64_FORMAT " of the recording is damaged: ", position);
  else
    gg_prefix_error (error,
                     "Frame %" G_GUINT64_FORMAT " of the recording (id %" G_GUINT64_FORMAT
                     ") is damaged: ",
                     position, entry->raw.id);
  return FALSE;
}

gboolean
gg_recording_read_payload (GgRecording *recording, guint64 position, gpointer data, gsize size,
                           GError **error)
{
  g_return_val_if_fail (recording != NULL && (data != NULL || size == 0), FALSE);
  GgEntry entry;

  return gg_recording_read_entry (recording, position, &entry, data, size, error);
}
