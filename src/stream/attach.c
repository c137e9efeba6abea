/* Callbacks on a GMainContext, built on the outlet's descriptor and its timed pull. They hold the
 * stream's struct and no reference, so as not to keep it running. */
#include "stream/stream.h"

#include "base/attachment.h"
#include "base/lock.h"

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
  if (stream == NULL)
    return G_SOURCE_REMOVE;

  GSource *source = g_main_current_source ();
  GgOutlet *outlet = stream->outlet;
  g_mutex_lock (&outlet->lock);
  GgStateChange *change =
      outlet->state_source == source ? g_queue_pop_head (&outlet->state_changes) : NULL;
  if (outlet->state_changes.length == 0)
    g_source_set_ready_time (source, -1);
  g_mutex_unlock (&outlet->lock);

  if (change != NULL) {
    ((GgStateFunc) func) (stream, change->state, change->error, user_data);
    gg_state_change_free (change);
  }
  return G_SOURCE_CONTINUE;
}

void
gg_stream_attach (GgStream *stream, GMainContext *context, GgFrameFunc func, gpointer user_data,
                  GDestroyNotify destroy)
{
  g_return_if_fail (stream != NULL);
  static const GgAttachmentKind kind = {"gpugrab frames", dispatch_frame,
                                        (GDestroyNotify) gg_stream_release_struct};
  GSource *source = NULL;

  if (func != NULL)
    source = gg_attachment_new (&kind, g_atomic_rc_box_acquire (stream), gg_stream_get_fd (stream),
                                G_CALLBACK (func), user_data, destroy);
  gg_attachment_replace (&stream->outlet->lock, &stream->frame_source, source, context);
}

gboolean
gg_stream_has_frame_callback (GgStream *stream)
{
  GG_HOLD (&stream->outlet->lock);
  return stream->frame_source != NULL;
}

void
gg_stream_attach_state (GgStream *stream, GMainContext *context, GgStateFunc func,
                        gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (stream != NULL);
  static const GgAttachmentKind kind = {"gpugrab state", dispatch_state,
                                        (GDestroyNotify) gg_stream_release_struct};
  GgOutlet *outlet = stream->outlet;
  GSource *source = NULL;

  if (func != NULL) {
    source = gg_attachment_new (&kind, g_atomic_rc_box_acquire (stream), -1, G_CALLBACK (func),
                                user_data, destroy);
    /* Ahead of frames, so that "running" comes before the first of them. */
    g_source_set_priority (source, G_PRIORITY_DEFAULT - 1);
  }
  g_mutex_lock (&outlet->lock);
  g_queue_clear_full (&outlet->state_changes, (GDestroyNotify) gg_state_change_free);
  g_mutex_unlock (&outlet->lock);
  gg_attachment_replace (&outlet->lock, &outlet->state_source, source, context);
}
