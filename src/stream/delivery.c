/* Taking frames and states from a stream: by a timed pull, or in callbacks that are built on it.
 * Callbacks hold the stream's struct and no reference, so as not to keep it running. */
#include "stream/stream.h"

#include "base/error.h"
#include "base/lock.h"

/* Returns G_MAXUINT if no run is launched. */
static guint
count_spare_slots (GgStream *stream, guint *n_slots)
{
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  guint count = G_MAXUINT;

  if (run == NULL)
    return count;
  GG_HOLD (&run->scheduler.lock);
  g_mutex_lock (&stream->status.lock);
  if (stream->status.run == run && stream->status.is_run_launched) {
    count = gg_scheduler_count_undelivered_slots (&run->scheduler) +
            stream->status.mailbox.items.length;
    *n_slots = run->processor.n_slots;
  }
  g_mutex_unlock (&stream->status.lock);
  return count;
}

guint
gg_stream_get_spare_slot_count (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, 0);
  guint n_slots = 0;
  return count_spare_slots (stream, &n_slots);
}

GgFrame *
gg_stream_pop_frame (GgStream *stream, gint64 timeout_us, GError **error)
{
  g_return_val_if_fail (stream != NULL, NULL);
  guint n_slots = 0;

  g_mutex_lock (&stream->status.lock);
  GgFrame *frame = gg_status_pop_frame (&stream->status, timeout_us, error);
  stream->status.counters.frames[GG_COUNTER_DELIVERED] += frame != NULL;
  g_mutex_unlock (&stream->status.lock);

  if (frame == NULL && error != NULL && count_spare_slots (stream, &n_slots) == 0)
    gg_prefix_error (error, "The application holds all %u slots; release frames or add slots. ",
                     n_slots);
  return frame;
}

GgFrame *
gg_stream_borrow_frame (GgStream *stream, GError **error)
{
  GG_HOLD (&stream->status.lock);
  GgFrame *frame = gg_status_pop_frame (&stream->status, GG_WAIT_FOREVER, error);

  stream->status.n_borrowed += frame != NULL;
  return frame;
}

void
gg_stream_account (GgStream *stream, GgCounter counter)
{
  GG_HOLD (&stream->status.lock);
  stream->status.n_borrowed--;
  stream->status.counters.frames[counter]++;
}

int
gg_stream_get_fd (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, -1);
  GG_HOLD (&stream->status.lock);
  return gg_flag_get_fd (gg_mailbox_get_flag (&stream->status.mailbox));
}

gpointer
gg_stream_get_wait_handle (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->status.lock);
  return gg_flag_get_handle (gg_mailbox_get_flag (&stream->status.mailbox));
}

static gboolean
dispatch_frame (gpointer owner, GCallback func, gpointer user_data)
{
  g_autoptr (GgStream) stream = gg_try_ref (&((GgStream *) owner)->refs) ? owner : NULL;
  g_autoptr (GgFrame) frame = stream != NULL ? gg_stream_pop_frame (stream, 0, NULL) : NULL;

  if (frame != NULL)
    ((GgFrameFunc) func) (stream, frame, user_data);
  return stream != NULL;
}

static gboolean
dispatch_state (gpointer owner, GCallback func, gpointer user_data)
{
  g_autoptr (GgStream) stream = gg_try_ref (&((GgStream *) owner)->refs) ? owner : NULL;
  g_autoptr (GgStateChange) change =
      stream != NULL ? gg_state_changes_pop (&stream->status.state_changes) : NULL;

  if (change != NULL)
    ((GgStateFunc) func) (stream, change->state, change->error, user_data);
  return stream != NULL;
}

void
gg_stream_attach (GgStream *stream, GMainContext *context, GgFrameFunc func, gpointer user_data,
                  GDestroyNotify destroy)
{
  g_return_if_fail (stream != NULL);
  static const GgAttachmentKind kind = {"gpugrab frames", dispatch_frame,
                                        (GDestroyNotify) gg_stream_release_struct};

  gg_mailbox_attach (&stream->status.mailbox, &kind, stream, context, G_CALLBACK (func), user_data,
                     destroy);
}

gboolean
gg_stream_has_frame_callback (GgStream *stream)
{
  GG_HOLD (&stream->status.lock);
  return stream->status.mailbox.callback != NULL;
}

void
gg_stream_attach_state (GgStream *stream, GMainContext *context, GgStateFunc func,
                        gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (stream != NULL);
  static const GgAttachmentKind kind = {"gpugrab state", dispatch_state,
                                        (GDestroyNotify) gg_stream_release_struct};

  gg_state_changes_attach (&stream->status.state_changes, &kind, stream, context, G_CALLBACK (func),
                           user_data, destroy);
}
