/* A session's current frame: waiting for it, making it of an array, and reading it. */
#include "flat/handles.h"

#include "base/lock.h"

#include <string.h>

#define POLL_US 200
#define LOCK_PATIENCE_US 20000

/* How long an array whose call has timed out may go on being read before the caller is told. */
#define RELEASE_PATIENCE_US (2 * G_TIME_SPAN_SECOND)

GgImage *
gg_flat_get_image (GgFlatSession *session, GError **error)
{
  if (session->frame != NULL)
    return gg_frame_get_image (session->frame, NULL);
  if (session->is_missing_from_set)
    gg_set_error (error, GG_ERROR_NOT_FOUND, "The rig's current set lacks this camera's frame");
  else
    gg_set_error (error, GG_ERROR_NOT_RUNNING,
                  "There is no current frame; call gg_flat_wait() or gg_flat_process() first");
  return NULL;
}

static gboolean
advance (GgFlatSession *session, gint64 deadline_us, GError **error)
{
  g_clear_pointer (&session->frame, gg_frame_unref);
  session->frame =
      gg_stream_pop_frame (session->stream, MAX (deadline_us - g_get_monotonic_time (), 0), error);
  return session->frame != NULL;
}

static gint64
find_deadline_us (int timeout_ms)
{
  /* Rounded up, so that a message names the time that was asked for. */
  return g_get_monotonic_time () + timeout_ms * G_TIME_SPAN_MILLISECOND +
         (timeout_ms > 0 ? 500 : 0);
}

/* GMutex has no time limit. Only a process on another thread keeps it for long. */
static gboolean
lock_frame (GgFlatSession *session, gint64 deadline_us, GError **error)
{
  deadline_us = MAX (deadline_us, g_get_monotonic_time () + LOCK_PATIENCE_US);
  while (!g_mutex_trylock (&session->frame_lock)) {
    if (g_get_monotonic_time () >= deadline_us)
      return gg_fail (error, GG_ERROR_TIMEOUT,
                      "The time ran out while another thread was using the session");
    g_usleep (POLL_US);
  }
  return TRUE;
}

/* The lock is free meanwhile, so that other threads' calls return in their own time. */
static void
wait_for_frame (GgFlatSession *session, gint64 deadline_us, GError **error)
{
  if (!lock_frame (session, deadline_us, error))
    return;
  g_clear_pointer (&session->frame, gg_frame_unref);
  g_mutex_unlock (&session->frame_lock);

  GgFrame *frame =
      gg_stream_pop_frame (session->stream, MAX (deadline_us - g_get_monotonic_time (), 0), error);
  GG_HOLD (&session->frame_lock);
  if (frame != NULL) {
    g_clear_pointer (&session->frame, gg_frame_unref);
    session->frame = frame;
  }
}

/* Of arrays, it must not take the frame that a process on another thread is waiting for. */
static void
wait_for_array (GgFlatSession *session, gint64 deadline_us, GError **error)
{
  for (gboolean is_first = TRUE; lock_frame (session, deadline_us, error); is_first = FALSE) {
    g_autoptr (GError) failure = NULL;
    GgFrame *frame = gg_stream_pop_frame (session->stream, 0, &failure);

    if (is_first || frame != NULL) {
      g_clear_pointer (&session->frame, gg_frame_unref);
      session->frame = frame;
    }
    g_mutex_unlock (&session->frame_lock);
    if (frame != NULL)
      return;
    if (failure->code != GG_ERROR_TIMEOUT || g_get_monotonic_time () >= deadline_us) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return;
    }
    g_usleep (POLL_US);
  }
}

int
gg_flat_wait (int session, int timeout_ms)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (call.object == NULL || !WITHIN (call, timeout_ms, 0, GG_FLAT_MAX_TIMEOUT_MS))
    return gg_flat_end (&call);
  if (IS_RIG (call))
    gg_flat_wait_for_set (call.rig, find_deadline_us (timeout_ms), &call.error);
  else if (gg_flat_check_alone (call.session, &call.error))
    (call.session->feed != NULL ? wait_for_array : wait_for_frame) (
        call.session, find_deadline_us (timeout_ms), &call.error);
  return gg_flat_end (&call);
}

static void
read_image (GgFlatSession *session, gpointer array, gsize length, int stride_bytes, GError **error)
{
  GgImage *image = gg_flat_get_image (session, error);

  if (image != NULL)
    gg_image_download (image, array, length, (gsize) stride_bytes, error);
}

int
gg_flat_read (int session, void *array, long long length, int stride_bytes)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);

  if (call.object == NULL || !GIVEN (call, array) || !WITHIN (call, length, 0, G_MAXINT64) ||
      !WITHIN (call, stride_bytes, 0, IS_RIG (call) ? 0 : G_MAXINT))
    return gg_flat_end (&call);
  if (IS_RIG (call)) {
    gg_flat_read_batch (call.rig, array, (gsize) length, &call.error);
  } else {
    GG_HOLD (&call.session->frame_lock);
    read_image (call.session, array, (gsize) length, stride_bytes, &call.error);
  }
  return gg_flat_end (&call);
}

/* An array that is not registered may move as soon as the call returns, so it is copied. */
static GgFeedBuffer *
copy_input (GgFeed *feed, gconstpointer input, gsize length, gint64 deadline_us, GError **error)
{
  GgFeedBuffer *buffer =
      gg_feed_take_buffer (feed, MAX (deadline_us - g_get_monotonic_time (), 0), error);
  if (buffer == NULL)
    return NULL;

  gsize size = gg_feed_buffer_get_size_bytes (buffer);
  if (length < size) {
    gg_feed_discard (feed, buffer);
    gg_set_error (error, GG_ERROR_INVALID, "The input needs %zu bytes, but there are %zu", size,
                  length);
    return NULL;
  }
  memcpy (gg_feed_buffer_get_data (buffer), input, size);
  return buffer;
}

/* Makes the input's frame current. Those of earlier calls that timed out may come first. */
static gboolean
make_frame (GgFlatSession *session, gconstpointer input, gsize length, gint64 deadline_us,
            GError **error)
{
  gboolean is_wrapped = gg_flat_is_registered (session, input, length);
  GgFeedBuffer *buffer = is_wrapped ? gg_feed_wrap_memory (session->feed, input, length, error)
                                    : copy_input (session->feed, input, length, deadline_us, error);
  if (buffer == NULL)
    return FALSE;

  gboolean ok = gg_feed_submit (session->feed, buffer, error);
  session->n_processed += (guint64) ok;
  while (ok && (session->frame == NULL || gg_frame_get_id (session->frame) != session->n_processed))
    ok = advance (session, deadline_us, error);
  if (is_wrapped && !ok && gg_feed_pop_released (session->feed, RELEASE_PATIENCE_US, NULL) == NULL)
    gg_prefix_error (error, "The GPU may still be reading the input. ");
  return ok;
}

static void
process (GgFlatSession *session, gconstpointer input, gsize input_length, gpointer output,
         gsize output_length, int stride_bytes, gint64 deadline_us, GError **error)
{
  GgState state = gg_stream_get_state (session->stream);

  g_clear_pointer (&session->frame, gg_frame_unref);
  if (session->feed == NULL) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "Only a session from gg_flat_open_arrays() processes arrays");
    return;
  }
  while (gg_feed_pop_released (session->feed, 0, NULL) != NULL)
    ;
  /* The start is not part of the time that the caller allows. */
  gint64 left_us = deadline_us - g_get_monotonic_time ();
  if ((state == GG_STATE_RUNNING || gg_flat_start_session (session, error)) &&
      make_frame (session, input, input_length, g_get_monotonic_time () + left_us, error))
    read_image (session, output, output_length, stride_bytes, error);
}

int
gg_flat_process (int session, const void *input, long long input_length, void *output,
                 long long output_length, int output_stride_bytes, int timeout_ms)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);
  gint64 deadline_us = find_deadline_us (timeout_ms);

  if (call.session != NULL && GIVEN (call, input) && WITHIN (call, input_length, 0, G_MAXINT64) &&
      GIVEN (call, output) && WITHIN (call, output_length, 0, G_MAXINT64) &&
      WITHIN (call, output_stride_bytes, 0, G_MAXINT) &&
      WITHIN (call, timeout_ms, 0, GG_FLAT_MAX_TIMEOUT_MS) &&
      lock_frame (call.session, deadline_us, &call.error)) {
    process (call.session, input, (gsize) input_length, output, (gsize) output_length,
             output_stride_bytes, deadline_us, &call.error);
    g_mutex_unlock (&call.session->frame_lock);
  }
  return gg_flat_end (&call);
}

/* The reference keeps lent memory through the call. */
static GgFlatBuffer *
find_buffer (GgFlatCall *call, int handle)
{
  return call->error == NULL ? gg_flat_find (handle, GG_FLAT_BUFFER, &call->error) : NULL;
}

int
gg_flat_read_buffer (int session, int buffer, int stride_bytes)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  GgFlatBuffer *to = find_buffer (&call, buffer);
  int status =
      to != NULL ? gg_flat_read (session, to->data, (long long) to->size, stride_bytes) : 0;

  g_clear_pointer (&to, gg_flat_unref);
  return gg_flat_end (&call) + status;
}

int
gg_flat_process_buffers (int session, int input, int output, int output_stride_bytes,
                         int timeout_ms)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);
  GgFlatBuffer *from = find_buffer (&call, input), *to = find_buffer (&call, output);
  int status = from != NULL && to != NULL
                   ? gg_flat_process (session, from->data, (long long) from->size, to->data,
                                      (long long) to->size, output_stride_bytes, timeout_ms)
                   : 0;

  g_clear_pointer (&from, gg_flat_unref);
  g_clear_pointer (&to, gg_flat_unref);
  return gg_flat_end (&call) + status;
}
