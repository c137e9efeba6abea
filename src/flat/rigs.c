/* Rigs of sessions. A wait makes each frame of a set the current frame of its session. */
#include "flat/handles.h"

#include "base/lock.h"
#include "base/names.h"
#include "base/text.h"

#include <math.h>

#define MAX_SESSIONS 64

gboolean
gg_flat_check_alone (GgFlatSession *session, GError **error)
{
  return !g_atomic_int_get (&session->is_in_rig) ||
         gg_fail (error, GG_ERROR_BUSY,
                  "The session is in a rig; start the rig and wait on it, or close it first");
}

static void
release_session (gpointer data)
{
  GgFlatSession *session = data;

  g_atomic_int_set (&session->is_in_rig, FALSE);
  gg_flat_unref (session);
}

/* The sessions go last, since the rig's last unref stops their streams. */
static void
clear_rig (gpointer data)
{
  GgFlatRig *rig = data;

  g_clear_pointer (&rig->set, gg_frame_set_unref);
  gg_flat_clear_recording (&rig->recording);
  gg_rig_unref (rig->rig);
  g_ptr_array_unref (rig->sessions);
  g_mutex_clear (&rig->set_lock);
}

static gboolean
claim_session (GPtrArray *sessions, int handle, GError **error)
{
  GgFlatSession *session = gg_flat_find (handle, GG_FLAT_SESSION, error);

  if (session == NULL)
    return FALSE;
  GgState state = gg_stream_get_state (session->stream);
  if (session->feed != NULL) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "Session %d is for arrays; a rig takes cameras and replays", handle);
  } else if (g_ptr_array_find (sessions, session, NULL)) {
    gg_set_error (error, GG_ERROR_INVALID, "Session %d is named twice", handle);
  } else if (state == GG_STATE_RUNNING || state == GG_STATE_RECONNECTING) {
    gg_set_error (error, GG_ERROR_BUSY, "Session %d is running; stop it first", handle);
  } else if (!g_atomic_int_compare_and_exchange (&session->is_in_rig, FALSE, TRUE)) {
    gg_set_error (error, GG_ERROR_BUSY, "Session %d is in a rig already", handle);
  } else {
    g_ptr_array_add (sessions, session);
    return TRUE;
  }
  gg_flat_unref (session);
  return FALSE;
}

static void
open_rig (const int *handles, int count, int *handle, GError **error)
{
  g_autoptr (GPtrArray) sessions = g_ptr_array_new_with_free_func (release_session);
  GgStream *streams[MAX_SESSIONS];

  for (int i = 0; i < count; i++) {
    if (!claim_session (sessions, handles[i], error))
      return;
    streams[i] = ((GgFlatSession *) sessions->pdata[i])->stream;
  }
  GgRig *inner = gg_rig_new (streams, (guint) count, error);
  if (inner == NULL)
    return;

  GgFlatRig *rig = g_atomic_rc_box_new0 (GgFlatRig);
  rig->object = (GgFlatObject){.kind = GG_FLAT_RIG, .clear = clear_rig};
  rig->sessions = g_steal_pointer (&sessions);
  rig->rig = inner;
  g_mutex_init (&rig->set_lock);
  g_mutex_init (&rig->recording.lock);
  gg_flat_publish (&rig->object, handle, error);
}

int
gg_flat_open_rig (const int *sessions, int count, int *rig)
{
  GgFlatCall call = {0};

  if (GIVEN (call, rig) && (*rig = 0, GIVEN (call, sessions)) &&
      WITHIN (call, count, 1, MAX_SESSIONS))
    open_rig (sessions, count, rig, &call.error);
  return gg_flat_end (&call);
}

/* Takes the set, which may be NULL. */
static void
make_current (GgFlatRig *rig, GgFrameSet *set)
{
  GG_HOLD (&rig->set_lock);

  g_clear_pointer (&rig->set, gg_frame_set_unref);
  rig->set = set;
  for (guint i = 0; i < rig->sessions->len; i++) {
    GgFlatSession *session = rig->sessions->pdata[i];
    GgFrame *frame = set != NULL ? gg_frame_set_get_frame (set, i) : NULL;

    g_mutex_lock (&session->frame_lock);
    g_clear_pointer (&session->frame, gg_frame_unref);
    session->frame = frame != NULL ? gg_frame_ref (frame) : NULL;
    session->is_missing_from_set = set != NULL && frame == NULL;
    g_mutex_unlock (&session->frame_lock);
  }
}

void
gg_flat_close_rig (GgFlatRig *rig, GError **error)
{
  gg_rig_stop (rig->rig);
  make_current (rig, NULL);
  gg_flat_finish_recorder (&rig->recording, error);
}

static void
set_batch_length (GgRig *rig, const char *text, GError **error)
{
  guint64 length = 0;

  if (g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT, &length, NULL))
    gg_rig_set_batch_length (rig, (guint) length);
  else
    gg_set_error (error, GG_ERROR_INVALID, "\"%s\" is not a number of frames", text);
}

void
gg_flat_set_rig_option (GgFlatRig *rig, const char *name, const char *text, GError **error)
{
  enum {
    MATCH,
    POLICY,
    COMPLETE_ONLY,
    BATCH,
    BATCH_LENGTH,
    TOLERANCE_MS,
    WAIT_MS
  };
  static const char *const names[] = {"match",        "policy",       "complete_only", "batch",
                                      "batch_length", "tolerance_ms", "wait_ms",       NULL};
  static const char *const matches[] = {"trigger", "host-time", "timestamp", NULL};
  int option = 0, value = 0;
  double ms = 0;

  if (!gg_flat_find_name (name, names, &option, error))
    return;
  if (option == MATCH && gg_flat_find_name (text, matches, &value, error))
    gg_rig_set_match (rig->rig, (GgMatch) value);
  if (option == POLICY && gg_flat_find_name (text, gg_policy_names, &value, error))
    gg_rig_set_policy (rig->rig, (GgPolicy) value);
  if (option == COMPLETE_ONLY && gg_flat_read_switch (text, &value, error))
    gg_rig_set_complete_only (rig->rig, value);
  if (option == BATCH && gg_flat_read_switch (text, &value, error))
    gg_rig_set_batched (rig->rig, value);
  if (option == BATCH_LENGTH)
    set_batch_length (rig->rig, text, error);
  if (option < TOLERANCE_MS)
    return;
  if (gg_text_to_double (text, &ms) && ms >= 0 && ms <= GG_FLAT_MAX_TIMEOUT_MS)
    (option == WAIT_MS ? gg_rig_set_wait_us : gg_rig_set_tolerance_us) (rig->rig,
                                                                        (gint64) ceil (1e3 * ms));
  else
    gg_set_error (error, GG_ERROR_INVALID,
                  "\"%s\" is not a number from 0 to %d, with a decimal point", text,
                  GG_FLAT_MAX_TIMEOUT_MS);
}

int
gg_flat_synchronise (int rig, int timeout_ms)
{
  GgFlatCall call = gg_flat_begin (rig, GG_FLAT_RIG);

  if (call.rig != NULL && WITHIN (call, timeout_ms, 0, GG_FLAT_MAX_TIMEOUT_MS))
    gg_rig_synchronise (call.rig->rig, timeout_ms * G_TIME_SPAN_MILLISECOND, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_use_actions (int rig, const char *ipv4, int lead_ms)
{
  GgFlatCall call = gg_flat_begin (rig, GG_FLAT_RIG);

  if (call.rig != NULL && GIVEN (call, ipv4) && WITHIN (call, lead_ms, 0, G_MAXINT))
    gg_rig_use_actions (call.rig->rig, ipv4[0] != '\0' ? ipv4 : NULL,
                        lead_ms * G_TIME_SPAN_MILLISECOND, &call.error);
  return gg_flat_end (&call);
}

void
gg_flat_start_rig (GgFlatRig *rig, GError **error)
{
  for (guint i = 0; i < rig->sessions->len; i++) {
    GgFlatSession *session = rig->sessions->pdata[i];
    GG_HOLD (&session->buffers_lock);

    if (session->is_closed) {
      gg_set_error (error, GG_FLAT_BAD_HANDLE, "The rig's session %d has been closed",
                    session->object.handle);
      return;
    }
  }
  gg_rig_start (rig->rig, error);
}

void
gg_flat_wait_for_set (GgFlatRig *rig, gint64 deadline_us, GError **error)
{
  make_current (rig, NULL);
  GgFrameSet *set =
      gg_rig_pop_set (rig->rig, MAX (deadline_us - g_get_monotonic_time (), 0), error);
  if (set != NULL)
    make_current (rig, set);
}

/* Needs the set's lock. */
static gboolean
check_set (const GgFlatRig *rig, GError **error)
{
  return rig->set != NULL ||
         gg_fail (error, GG_ERROR_NOT_RUNNING,
                  "There is no current set; call gg_flat_wait() on the rig first");
}

void
gg_flat_read_batch (GgFlatRig *rig, gpointer array, gsize length, GError **error)
{
  GG_HOLD (&rig->set_lock);

  if (!check_set (rig, error))
    return;
  if (gg_frame_set_get_batch_data (rig->set) != NULL)
    gg_frame_set_download_batch (rig->set, array, length, error);
  else
    gg_set_error (error, GG_ERROR_INVALID,
                  "The rig has no batches; set its option batch to on, or read each session");
}

int
gg_flat_read_mask (int rig, void *array, long long length)
{
  GgFlatCall call = gg_flat_begin (rig, GG_FLAT_RIG);

  if (call.rig != NULL && GIVEN (call, array)) {
    GG_HOLD (&call.rig->set_lock);
    if (check_set (call.rig, &call.error) &&
        WITHIN (call, length, gg_frame_set_get_count (call.rig->set), G_MAXINT64))
      gg_frame_set_get_mask (call.rig->set, array);
  }
  return gg_flat_end (&call);
}

static void
give_set_value (GgFlatRig *rig, int place, long long *value, GError **error)
{
  GG_HOLD (&rig->set_lock);
  guint64 present = 0;

  if (!check_set (rig, error))
    return;
  for (guint i = 0; i < MIN (gg_frame_set_get_count (rig->set), MAX_SESSIONS); i++)
    present |= (guint64) (gg_frame_set_get_frame (rig->set, i) != NULL) << i;
  const guint64 values[] = {gg_frame_set_is_complete (rig->set) != FALSE,
                            present,
                            (guint64) gg_frame_set_get_time_ns (rig->set),
                            gg_frame_set_get_trigger_number (rig->set),
                            gg_frame_set_get_count (rig->set),
                            gg_frame_set_get_batch_size_bytes (rig->set)};
  *value = (long long) values[place];
}

int
gg_flat_get_set_value (int rig, const char *name, long long *value)
{
  static const char *const names[] = {"complete", "present",    "time_ns", "trigger_number",
                                      "count",    "size_bytes", NULL};
  GgFlatCall call = gg_flat_begin (rig, GG_FLAT_RIG);
  int place = 0;

  if (call.rig != NULL && gg_flat_find_name (name, names, &place, &call.error) &&
      GIVEN (call, value))
    give_set_value (call.rig, place, value, &call.error);
  return gg_flat_end (&call);
}

void
gg_flat_get_rig_counter (GgFlatRig *rig, const char *name, long long *value, GError **error)
{
  static const char *const names[] = {"complete", "incomplete", "delivered", "late_frames", NULL};
  int counter = 0;

  if (gg_flat_find_name (name, names, &counter, error))
    *value = (long long) gg_rig_get_counter (rig->rig, (GgRigCounter) counter);
}

void
gg_flat_get_rig_status (GgFlatRig *rig, const char *name, char *text, int size, GError **error)
{
  if (gg_flat_find_name (name, (const char *const[]){"state", NULL}, &(int){0}, error))
    gg_flat_give_text (gg_state_get_name (gg_rig_get_state (rig->rig)), text, size, error);
}
