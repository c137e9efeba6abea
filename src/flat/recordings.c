/* Recording a session's frames. */
#include "flat/handles.h"

#include "base/lock.h"

static void
start_recording (GgFlatSession *session, const char *folder, GError **error)
{
  GG_HOLD (&session->recorder_lock);

  /* The recorder would still be reading a registered array when its caller refills it. */
  if (session->feed != NULL) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "Only a session from gg_flat_open() records");
    return;
  }
  GgRecorder *recorder = gg_recorder_new (session->source, folder, error);
  if (recorder == NULL)
    return;
  g_clear_pointer (&session->recorder, gg_recorder_free);
  session->recorder = recorder;
  session->is_recording = TRUE;
}

int
gg_flat_start_recording (int session, const char *folder)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, folder))
    start_recording (call.session, folder, &call.error);
  return gg_flat_end (&call);
}

void
gg_flat_finish_recorder (GgFlatSession *session, GError **error)
{
  GG_HOLD (&session->recorder_lock);

  if (session->is_recording)
    gg_recorder_finish (session->recorder, error);
  session->is_recording = FALSE;
}

int
gg_flat_finish_recording (int session)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL)
    gg_flat_finish_recorder (call.session, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_get_recording_counter (int session, const char *name, long long *value)
{
  static const char *const names[] = {"written", "lost", "bytes", NULL};
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);
  int counter = 0;

  if (call.session != NULL && gg_flat_find_name (name, names, &counter, &call.error) &&
      GIVEN (call, value)) {
    GG_HOLD (&call.session->recorder_lock);
    GgRecorder *recorder = call.session->recorder;
    *value = recorder != NULL
                 ? (long long) gg_recorder_get_counter (recorder, (GgRecorderCounter) counter)
                 : 0;
  }
  return gg_flat_end (&call);
}
