/* recording.ini, the index, the notes and the data, with a zero byte between each two. Without any,
 * the index alone. */
#include "fuzz/fuzz.h"

#include "record/format.h"

static void
write_files (const guint8 *data, gsize size)
{
  static const char *const names[] = {GG_RECORDING_INFO, "index.csv", "notes.csv", "frames.bin"};
  static const char usual_info[] = "[Recording]\nFormatVersion=1\n";
  static const guint8 zeros[256];
  gsize count = size > 0 && memchr (data, 0, size) != NULL ? 0 : 1;

  write_input (names[0], (const guint8 *) usual_info, strlen (usual_info));
  write_input (names[2], zeros, 0);
  write_input (names[3], zeros, sizeof zeros);
  for (const guint8 *zero = data; zero != NULL && count < G_N_ELEMENTS (names); count++) {
    zero = count + 1 < G_N_ELEMENTS (names) ? memchr (data, 0, size) : NULL;
    gsize length = zero != NULL ? (gsize) (zero - data) : size;
    g_autofree guint8 *text = memcpy (g_malloc (length + 1), data, length);

    /* In text, a 1 stands for the zero of a hole. */
    for (gsize i = 0; count + 1 < G_N_ELEMENTS (names) && i < length; i++)
      text[i] = text[i] == 1 ? 0 : text[i];
    write_input (names[count], text, length);
    data += length + (zero != NULL);
    size -= length + (zero != NULL);
  }
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static guint8 room[1 << 16];
  GError *error = NULL;

  write_files (data, size);
  g_autoptr (GgRecording) recording = gg_recording_open (".", &error);
  if (!is_accepted (recording != NULL, &error))
    return 0;
  for (guint64 i = gg_recording_get_total (recording, GG_RECORDING_FRAMES); i-- > 0;) {
    g_autoptr (GgRecordedFrame) frame = gg_recording_read_frame (recording, i, NULL);
    guint64 id = gg_recorded_frame_get_value (frame, GG_RECORDED_ID);

    if (!gg_recorded_frame_get_value (frame, GG_RECORDED_IS_DAMAGED))
      g_assert_cmpuint (gg_recording_find (recording, GG_RECORDED_ID, id, id, i), ==, i);
    for (guint k = 0; k < gg_recorded_frame_get_value (frame, GG_RECORDED_NOTE_COUNT); k++)
      g_assert_true (g_utf8_validate (gg_recorded_frame_get_note (frame, k), -1, NULL));
    if (is_accepted (gg_recording_read_payload (recording, i, room, sizeof room, &error), &error))
      is_accepted (gg_recording_read_samples (recording, i, room, sizeof room, &error), &error);
  }
  return 0;
}
