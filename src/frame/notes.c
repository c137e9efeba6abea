/* Marks and notes on a frame that is being recorded. */
#include "frame/frame.h"

#include "record/recorder.h"

gboolean
gg_recorder_mark_frame (GgRecorder *recorder, GgFrame *frame, GError **error)
{
  g_return_val_if_fail (recorder != NULL && frame != NULL, FALSE);
  return gg_recorder_add_raw_note (recorder, &frame->raw, NULL, error);
}

gboolean
gg_recorder_add_note (GgRecorder *recorder, GgFrame *frame, const char *text, GError **error)
{
  g_return_val_if_fail (recorder != NULL && frame != NULL && text != NULL, FALSE);
  return gg_recorder_add_raw_note (recorder, &frame->raw, text, error);
}
