/* Opening, setting up, running and closing sessions. */
#include "flat/handles.h"

#include "base/lock.h"
#include "base/names.h"
#include "base/text.h"

static void
clear_session (gpointer data)
{
  GgFlatSession *session = data;

  g_clear_pointer (&session->frame, gg_frame_unref);
  gg_flat_clear_recording (&session->recording);
  gg_stream_unref (session->stream);
  gg_source_unref (session->source);
  g_mutex_clear (&session->frame_lock);
  g_mutex_clear (&session->buffers_lock);
}

/* Takes the stream. */
static void
open_session (GgStream *stream, GgFeed *feed, int *handle, GError **error)
{
  GgFlatSession *session = g_atomic_rc_box_new0 (GgFlatSession);

  session->object = (GgFlatObject){.kind = GG_FLAT_SESSION, .clear = clear_session};
  session->source = gg_source_ref (gg_stream_get_source (stream));
  session->feed = feed;
  session->stream = stream;
  g_mutex_init (&session->frame_lock);
  g_mutex_init (&session->buffers_lock);
  g_mutex_init (&session->recording.lock);
  if (feed != NULL) {
    /* One array at a time, and a caller who has nothing to do but wait for it. */
    gg_stream_set_buffer_count (session->stream, 2);
    gg_stream_set_slot_count (session->stream, 2);
    gg_stream_set_busy_wait (session->stream, TRUE);
  }
  gg_stream_set_timing (session->stream, FALSE);
  gg_flat_publish (&session->object, handle, error);
}

int
gg_flat_open (const char *address, int *session)
{
  GgFlatCall call = {0};

  if (GIVEN (call, session) && (*session = 0, GIVEN (call, address))) {
    g_autoptr (GgSource) source = gg_source_open (address, &call.error);
    if (source != NULL)
      open_session (gg_stream_new (source, NULL), NULL, session, &call.error);
  }
  return gg_flat_end (&call);
}

int
gg_flat_open_setup (const char *path, const char *camera, int *session)
{
  GgFlatCall call = {0};

  if (GIVEN (call, session) && (*session = 0, GIVEN (call, path)) && GIVEN (call, camera)) {
    GgStream *stream =
        gg_stream_new_from_setup (path, camera[0] != '\0' ? camera : NULL, &call.error);
    if (stream != NULL)
      open_session (stream, NULL, session, &call.error);
  }
  return gg_flat_end (&call);
}

int
gg_flat_open_arrays (const char *format, int width, int height, int stride_bytes, int *session)
{
  GgFlatCall call = {0};
  GgFormat code = 0;

  if (GIVEN (call, session) && (*session = 0, GIVEN (call, format)) &&
      WITHIN (call, width, 1, G_MAXINT) && WITHIN (call, height, 1, G_MAXINT) &&
      WITHIN (call, stride_bytes, 0, G_MAXINT) &&
      (code = gg_format_parse (format, &call.error)) != 0) {
    g_autoptr (GgFeed) feed = gg_feed_new (code, (guint) width, (guint) height, &call.error);
    if (feed != NULL &&
        (stride_bytes == 0 || gg_feed_set_stride_bytes (feed, (gsize) stride_bytes, &call.error)))
      open_session (gg_stream_new (gg_feed_get_source (feed), NULL), feed, session, &call.error);
  }
  return gg_flat_end (&call);
}

static void
close_session (GgFlatSession *session, GError **error)
{
  g_mutex_lock (&session->buffers_lock);
  session->is_closed = TRUE;
  GSList *buffers = g_steal_pointer (&session->buffers);
  g_mutex_unlock (&session->buffers_lock);

  gg_stream_stop (session->stream);
  for (GSList *at = buffers; at != NULL; at = at->next)
    gg_flat_close_buffer (at->data);
  g_slist_free_full (buffers, gg_flat_unref);
  gg_flat_finish_recorder (&session->recording, error);
}

int
gg_flat_close (int handle)
{
  GgFlatCall call = gg_flat_begin (handle, GG_FLAT_SESSION_OR_RIG | GG_FLAT_BUFFER);
  /* A closed session can keep no text, so handle 0 gets that of its recording's failure. */
  GgFlatCall orphan = {0};

  if (call.object != NULL && call.object->kind == GG_FLAT_BUFFER)
    gg_flat_close_buffer (call.buffer);
  else if (call.object != NULL && gg_flat_withdraw (call.object))
    IS_RIG (call) ? gg_flat_close_rig (call.rig, &orphan.error)
                  : close_session (call.session, &orphan.error);
  return gg_flat_end (&call) + gg_flat_end (&orphan);
}

int
gg_flat_set_pipeline (int session, const char *text)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, text)) {
    g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &call.error);
    if (pipeline != NULL)
      gg_stream_set_pipeline (call.session->stream, NULL, pipeline, &call.error);
  }
  return gg_flat_end (&call);
}

int
gg_flat_set_stage_enabled (int session, const char *stage, int enabled)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, stage))
    gg_stream_set_stage_enabled (call.session->stream, stage, enabled != 0, &call.error);
  return gg_flat_end (&call);
}

enum {
  BACKEND,
  POLICY,
  UPLOAD,
  PRIORITY,
  RECEIVER,
  BUSY_WAIT,
  PACED,
  LOOP,
  GPU,
  BUFFER_COUNT,
  SLOT_COUNT,
  STAGE_LIMIT_MS,
  AUTO_EXPOSURE
};

static gboolean
read_option (int option, const char *text, int *value, GError **error)
{
  const char *const *const choices[] = {gg_backend_names, gg_policy_names, gg_upload_names,
                                        gg_priority_names, gg_receiver_names};
  gint64 number = 0;

  if (option <= RECEIVER)
    return gg_flat_find_name (text, choices[option], value, error);
  if (option <= LOOP)
    return gg_flat_read_switch (text, value, error);
  if (!gg_text_to_integer (text, &number) || number < 0 || number > G_MAXINT)
    return gg_fail (error, GG_ERROR_INVALID, "\"%s\" is not a whole number from 0 to %d", text,
                    G_MAXINT);
  *value = (int) number;
  return TRUE;
}

static void
apply_option (GgFlatSession *session, int option, int value, GError **error)
{
  GgStream *stream = session->stream;
  GgReplay *replay = gg_source_get_replay (session->source);

  switch (option) {
  case PACED:
  case LOOP:
    if (replay == NULL)
      gg_set_error (error, GG_ERROR_UNSUPPORTED, "The session is no replay");
    else
      (option == PACED ? gg_replay_set_paced : gg_replay_set_loop) (replay, value);
    break;
  case RECEIVER:
    if (gg_source_get_camera (session->source) == NULL)
      gg_set_error (error, GG_ERROR_UNSUPPORTED, "The session has no camera");
    else
      gg_camera_set_receiver (gg_source_get_camera (session->source), (GgReceiver) value, error);
    break;
  case BACKEND:
    gg_stream_set_backend (stream, (GgBackend) value);
    break;
  case POLICY:
    gg_stream_set_policy (stream, (GgPolicy) value);
    break;
  case UPLOAD:
    gg_stream_set_upload (stream, (GgUpload) value);
    break;
  case PRIORITY:
    gg_stream_set_priority (stream, (GgPriority) value);
    break;
  case BUSY_WAIT:
    gg_stream_set_busy_wait (stream, value);
    break;
  case GPU:
    gg_stream_set_gpu (stream, (guint) value);
    break;
  case BUFFER_COUNT:
    gg_stream_set_buffer_count (stream, (guint) value);
    break;
  case SLOT_COUNT:
    gg_stream_set_slot_count (stream, (guint) value);
    break;
  default:
    gg_stream_set_stage_limit_us (stream,
                                  value > 0 ? value * G_TIME_SPAN_MILLISECOND : GG_WAIT_FOREVER);
  }
}

int
gg_flat_set_option (int session, const char *name, const char *value)
{
  static const char *const names[] = {
      "backend", "policy", "upload",       "priority",   "receiver",       "busy_wait",     "paced",
      "loop",    "gpu",    "buffer_count", "slot_count", "stage_limit_ms", "auto_exposure", NULL};
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  int option = 0, number = 0;

  if (IS_RIG (call) && GIVEN (call, value))
    gg_flat_set_rig_option (call.rig, name, value, &call.error);
  if (call.object == NULL || IS_RIG (call) ||
      !gg_flat_find_name (name, names, &option, &call.error) || !GIVEN (call, value))
    return gg_flat_end (&call);
  if (option == AUTO_EXPOSURE)
    gg_stream_set_auto_exposure (call.session->stream, value, &call.error);
  else if (read_option (option, value, &number, &call.error))
    apply_option (call.session, option, number, &call.error);
  return gg_flat_end (&call);
}

gboolean
gg_flat_start_session (GgFlatSession *session, GError **error)
{
  if (!gg_stream_start (session->stream, error))
    return FALSE;
  session->n_processed = 0;
  return TRUE;
}

int
gg_flat_start (int session)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (IS_RIG (call)) {
    gg_flat_start_rig (call.rig, &call.error);
  } else if (call.session != NULL && gg_flat_check_alone (call.session, &call.error)) {
    GG_HOLD (&call.session->frame_lock);
    gg_flat_start_session (call.session, &call.error);
  }
  return gg_flat_end (&call);
}

int
gg_flat_stop (int session)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (IS_RIG (call))
    gg_rig_stop (call.rig->rig);
  else if (call.session != NULL)
    gg_stream_stop (call.session->stream);
  return gg_flat_end (&call);
}

int
gg_flat_get_counter (int session, const char *name, long long *value)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  int counter = 0;

  if (call.session == NULL || !GIVEN (call, name) || !GIVEN (call, value))
    return gg_flat_end (&call);
  if (IS_RIG (call))
    gg_flat_get_rig_counter (call.rig, name, value, &call.error);
  else if (g_ascii_strcasecmp (name, "reconnects") == 0)
    *value = gg_stream_get_reconnect_count (call.session->stream);
  else if (gg_flat_find_name (name, gg_counter_names, &counter, &call.error))
    *value = (long long) gg_stream_get_counter (call.session->stream, (GgCounter) counter);
  return gg_flat_end (&call);
}

int
gg_flat_get_status (int session, const char *name, char *text, int size)
{
  static const char *const names[] = {"state",
                                      "backend",
                                      "memory",
                                      "upload",
                                      "exposure",
                                      "device",
                                      "incomplete_reason",
                                      "plain_copy_reason",
                                      "diagnosis",
                                      NULL};
  static char *(*const dups[]) (GgStream *) = {gg_stream_dup_device_description,
                                               gg_stream_dup_incomplete_reason,
                                               gg_stream_dup_plain_copy_reason, gg_stream_diagnose};
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  int place = 0;

  if (IS_RIG (call)) {
    gg_flat_get_rig_status (call.rig, name, text, size, &call.error);
  } else if (call.session != NULL && gg_flat_find_name (name, names, &place, &call.error)) {
    GgStream *stream = call.session->stream;
    const char *words[] = {gg_state_names[gg_stream_get_state (stream)],
                           gg_backend_names[gg_stream_get_backend (stream)],
                           gg_memory_names[gg_stream_get_memory (stream)],
                           gg_upload_names[gg_stream_get_upload (stream)],
                           gg_exposure_state_names[gg_stream_get_exposure_state (stream)]};
    int n_words = G_N_ELEMENTS (words);
    g_autofree char *status =
        place < n_words ? g_strdup (words[place]) : dups[place - n_words](stream);
    gg_flat_give_text (status, text, size, &call.error);
  }
  return gg_flat_end (&call);
}
