/* recording.ini, a zero byte, and the index. Without that byte, the index alone. */
#include "fuzz/fuzz.h"

#include "record/recording.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const char usual_info[] = "[Recording]\nFormatVersion=1\n";
  const guint8 *zero = size > 0 ? memchr (data, 0, size) : NULL;
  const guint8 *index = zero != NULL ? zero + 1 : data;
  guint8 frames[256] = {0};
  GError *error = NULL;
  GgEntry entry;

  write_input (GG_RECORDING_INFO, zero != NULL ? data : (const guint8 *) usual_info,
               zero != NULL ? (gsize) (zero - data) : strlen (usual_info));
  write_input (GG_RECORDING_INDEX, index, size - (gsize) (index - data));
  write_input (GG_RECORDING_FRAMES, frames, sizeof frames);

  g_autoptr (GgRecording) recording = gg_recording_open (".", &error);
  if (!is_accepted (recording != NULL, &error))
    return 0;
  gg_recording_seek (recording, 0);
  for (guint64 i = 0; i < recording->n_frames; i++) {
    g_assert_true (gg_recording_read_entry (recording, &entry, NULL));
    g_assert_cmpuint (entry.offset + entry.raw.size, <=, sizeof frames);
    is_accepted (gg_recording_read_data (recording, &entry, frames, sizeof frames, &error), &error);
  }
  return 0;
}
