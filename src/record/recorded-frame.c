/* What a recording knows of one frame. */
#include "record/recording.h"

#include "base/lock.h"
#include "base/text.h"
#include "camera/feature-file.h"

#include <string.h>

struct GgRecordedFrame {
  GgRawFrame raw;
  guint64 values[GG_N_RECORDED_VALUES];
  GPtrArray *notes;
  double exposure_us;
};

static double
read_exposure_us (const char *folder)
{
  static const char *const names[] = {"ExposureTime", "ExposureTimeAbs", NULL};
  g_autofree char *path = g_build_filename (folder, GG_RECORDING_FEATURES, NULL);
  g_autoptr (GPtrArray) lines =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? gg_feature_file_read (path, NULL) : NULL;
  double exposure_us = 0, value = 0;

  for (guint i = 0; lines != NULL && i < lines->len; i++) {
    const GgAssignment *line = lines->pdata[i];

    if (line->value == NULL)
      continue;
    if (g_ascii_strcasecmp (line->name, "ExposureAuto") == 0 &&
        g_ascii_strcasecmp (line->value, "Off") != 0)
      return 0;
    if (exposure_us == 0 && gg_text_find (line->name, names) >= 0 &&
        gg_text_to_double (line->value, &value))
      exposure_us = MAX (value, 0);
  }
  return exposure_us;
}

GgRecordedFrame *
gg_recording_read_frame (GgRecording *recording, guint64 position, GError **error)
{
  g_return_val_if_fail (recording != NULL, NULL);
  GG_HOLD (&recording->lock);

  if (!gg_recording_move_to (recording, position, error))
    return NULL;

  GgRecordedFrame *frame = g_new (GgRecordedFrame, 1);
  guint count = 0;
  frame->raw = recording->cursor->entry.raw;
  memcpy (frame->values, recording->cursor->values, sizeof frame->values);

  const GgNote *notes =
      gg_notes_find (&recording->notes, frame->raw.id, frame->raw.host_time_ns, &count);
  frame->notes = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < count && frame->notes->len < frame->values[GG_RECORDED_NOTE_COUNT]; i++)
    if (notes[i].text != NULL)
      g_ptr_array_add (frame->notes, g_strdup (notes[i].text));

  if (recording->exposure_us < 0)
    recording->exposure_us = read_exposure_us (recording->folder);
  if (!gg_raw_frame_get_chunk_float (&frame->raw, "ChunkExposureTime", &frame->exposure_us))
    frame->exposure_us = recording->exposure_us;
  return frame;
}

void
gg_recorded_frame_free (GgRecordedFrame *frame)
{
  g_return_if_fail (frame != NULL);
  g_ptr_array_unref (frame->notes);
  g_free (frame);
}

guint64
gg_recorded_frame_get_value (GgRecordedFrame *frame, GgRecordedValue value)
{
  g_return_val_if_fail (frame != NULL && value < GG_N_RECORDED_VALUES, 0);
  return frame->values[value];
}

const char *
gg_recorded_frame_get_note (GgRecordedFrame *frame, guint index)
{
  g_return_val_if_fail (frame != NULL, NULL);
  return index < frame->notes->len ? frame->notes->pdata[index] : NULL;
}

const char *
gg_recorded_frame_get_chunk_name (GgRecordedFrame *frame, guint index)
{
  g_return_val_if_fail (frame != NULL, NULL);
  return index < frame->raw.n_chunks ? frame->raw.chunks[index].name : NULL;
}

gboolean
gg_recorded_frame_get_chunk_integer (GgRecordedFrame *frame, const char *name, gint64 *value)
{
  g_return_val_if_fail (frame != NULL && name != NULL && value != NULL, FALSE);
  return gg_raw_frame_get_chunk_integer (&frame->raw, name, value);
}

gboolean
gg_recorded_frame_get_chunk_float (GgRecordedFrame *frame, const char *name, double *value)
{
  g_return_val_if_fail (frame != NULL && name != NULL && value != NULL, FALSE);
  return gg_raw_frame_get_chunk_float (&frame->raw, name, value);
}

double
gg_recorded_frame_get_exposure_us (GgRecordedFrame *frame)
{
  g_return_val_if_fail (frame != NULL, 0);
  return frame->exposure_us;
}
