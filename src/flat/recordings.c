/* Recording the frames of a session or a rig. */
#include "flat/handles.h"

#include "base/lock.h"

#include <math.h>

#define MAX_SECONDS 4e6
#define MAX_MIB 1e10

enum {
  COMPRESS,
  SEGMENT_SECONDS,
  BEFORE,
  AFTER,
  SEGMENT_MIB,
  CAP_MIB,
  MEMORY_MIB,
};
G_STATIC_ASSERT (MEMORY_MIB + 1 == GG_FLAT_N_RECORDING_OPTIONS);

static GgFlatRecording *
get_recording (const GgFlatCall *call)
{
  return IS_RIG (*call) ? &call->rig->recording : &call->session->recording;
}

int
gg_flat_set_recording_option (int session, const char *name, double value)
{
  static const char *const names[] = {"compress",    "segment_seconds", "before",     "after",
                                      "segment_mib", "cap_mib",         "memory_mib", NULL};
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  int option = 0;

  if (call.object == NULL || !gg_flat_find_name (name, names, &option, &call.error))
    return gg_flat_end (&call);
  double most = option == COMPRESS ? 1 : option < SEGMENT_MIB ? MAX_SECONDS : MAX_MIB;
  if (value >= 0 && value <= most) {
    GG_HOLD (&get_recording (&call)->lock);
    get_recording (&call)->options[option] = value;
  } else {
    gg_set_error (&call.error, GG_ERROR_INVALID, "%s is from 0 to %.0f, not %g", names[option],
                  most, value);
  }
  return gg_flat_end (&call);
}

static GgRecorderOptions *
new_options (const double *values)
{
  GgRecorderOptions *options = gg_recorder_options_new ();
  gint64 units[GG_FLAT_N_RECORDING_OPTIONS];

  for (int i = 0; i < GG_FLAT_N_RECORDING_OPTIONS; i++)
    units[i] = (gint64) ceil (values[i] * (i < SEGMENT_MIB ? 1e6 : 0x1p20));
  gg_recorder_options_set_compression (options, values[COMPRESS] != 0);
  gg_recorder_options_set_segments (options, units[SEGMENT_SECONDS], (guint64) units[SEGMENT_MIB],
                                    (guint64) units[CAP_MIB]);
  gg_recorder_options_set_events (options, units[BEFORE], units[AFTER],
                                  (guint64) units[MEMORY_MIB]);
  return options;
}

static void
start_recording (GgFlatCall *call, const char *folder)
{
  GgFlatRecording *recording = get_recording (call);
  GG_HOLD (&recording->lock);

  /* The recorder would still be reading a registered array when its caller refills it. */
  if (!IS_RIG (*call) && call->session->feed != NULL) {
    gg_set_error (&call->error, GG_ERROR_UNSUPPORTED, "Only a session from gg_flat_open() records");
    return;
  }
  g_autoptr (GgRecorderOptions) options = new_options (recording->options);
  GgRecorder *recorder =
      IS_RIG (*call)
          ? gg_recorder_new_for_rig (call->rig->rig, folder, options, &call->error)
          : gg_recorder_new_with_options (call->session->source, folder, options, &call->error);
  if (recorder == NULL)
    return;
  g_clear_pointer (&recording->recorder, gg_recorder_free);
  recording->recorder = recorder;
  recording->is_recording = TRUE;
}

int
gg_flat_start_recording (int session, const char *folder)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (call.object != NULL && GIVEN (call, folder))
    start_recording (&call, folder);
  return gg_flat_end (&call);
}

int
gg_flat_save_event (int session)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (call.object != NULL) {
    GgFlatRecording *recording = get_recording (&call);
    GG_HOLD (&recording->lock);

    if (recording->is_recording)
      gg_recorder_save_event (recording->recorder);
    else
      gg_set_error (&call.error, GG_ERROR_NOT_RUNNING,
                    "Nothing is being recorded; call gg_flat_start_recording() first");
  }
  return gg_flat_end (&call);
}

void
gg_flat_finish_recorder (GgFlatRecording *recording, GError **error)
{
  GG_HOLD (&recording->lock);

  if (recording->is_recording)
    gg_recorder_finish (recording->recorder, error);
  recording->is_recording = FALSE;
}

void
gg_flat_clear_recording (GgFlatRecording *recording)
{
  g_clear_pointer (&recording->recorder, gg_recorder_free);
  g_mutex_clear (&recording->lock);
}

int
gg_flat_finish_recording (int session)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (call.object != NULL)
    gg_flat_finish_recorder (get_recording (&call), &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_get_recording_counter (int session, const char *name, long long *value)
{
  static const char *const names[] = {"written",      "lost",         "bytes",
                                      "stored_bytes", "stored_plain", NULL};
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  int counter = 0;

  if (call.object != NULL && gg_flat_find_name (name, names, &counter, &call.error) &&
      GIVEN (call, value)) {
    GG_HOLD (&get_recording (&call)->lock);
    GgRecorder *recorder = get_recording (&call)->recorder;
    *value = recorder != NULL
                 ? (long long) gg_recorder_get_counter (recorder, (GgRecorderCounter) counter)
                 : 0;
  }
  return gg_flat_end (&call);
}
