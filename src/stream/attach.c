/* Callbacks on a GMainContext, built on the outlet's descriptor and its timed pull. */
#include "stream/stream.h"

typedef struct {
  GSource source;
  GgStream *stream; /* the struct only: a callback must not keep its stream running */
} Attachment;

/* One frame a turn, so that a fast stream cannot starve the context's other sources. */
static gboolean
dispatch_frame (GSource *source, GSourceFunc func, gpointer user_data)
{
  g_autoptr (GgStream) stream = gg_stream_try_ref (((Attachment *) source)->stream);
  g_autoptr (GgFrame) frame = stream != NULL ? gg_stream_pop_frame (stream, 0, NULL) : NULL;

  if (frame != NULL)
    ((GgFrameFunc) (GCallback) func) (stream, frame, user_data);
  return stream != NULL;
}

static gboolean
dispatch_state (GSource *source, GSourceFunc func, gpointer user_data)
{
  g_autoptr (GgStream) stream = gg_stream_try_ref (((Attachment *) source)->stream);
  if (stream == NULL)
    return G_SOURCE_REMOVE;

  GgOutlet *outlet = stream->outlet;
  g_mutex_lock (&outlet->lock);
  GgStateChange *change =
      outlet->state_source == source ? g_queue_pop_head (&outlet->state_changes) : NULL;
  if (outlet->state_changes.length == 0)
    g_source_set_ready_time (source, -1);
  g_mutex_unlock (&outlet->lock);

  if (change != NULL) {
    ((GgStateFunc) (GCallback) func) (stream, change->state, change->error, user_data);
    gg_state_change_free (change);
  }
  return G_SOURCE_CONTINUE;
}

static void
finalize (GSource *source)
{
  gg_stream_release_struct (((Attachment *) source)->stream);
}

static GSource *
new_attachment (GgStream *stream, GSourceFuncs *funcs, GCallback func, gpointer user_data,
                GDestroyNotify destroy)
{
  GSource *source = g_source_new (funcs, sizeof (Attachment));

  ((Attachment *) source)->stream = g_atomic_rc_box_acquire (stream);
  g_source_set_callback (source, (GSourceFunc) func, user_data, destroy);
  return source;
}

/* Puts `source`, which may be NULL, in `place`, and destroys what was there. */
static void
replace (GgStream *stream, GSource **place, GSource *source, GMainContext *context)
{
  GgOutlet *outlet = stream->outlet;

  g_mutex_lock (&outlet->lock);
  GSource *previous = *place;
  *place = source;
  if (place == &outlet->state_source)
    g_queue_clear_full (&outlet->state_changes, (GDestroyNotify) gg_state_change_free);
  if (source != NULL)
    g_source_attach (source, context);
  g_mutex_unlock (&outlet->lock);

  if (previous != NULL) {
    g_source_destroy (previous);
    g_source_unref (previous);
  }
}

void
gg_stream_attach (GgStream *stream, GMainContext *context, GgFrameFunc func, gpointer user_data,
                  GDestroyNotify destroy)
{
  g_return_if_fail (stream != NULL);
  static GSourceFuncs funcs = {.dispatch = dispatch_frame, .finalize = finalize};
  GSource *source = NULL;

  if (func != NULL) {
    source = new_attachment (stream, &funcs, G_CALLBACK (func), user_data, destroy);
    g_source_set_name (source, "gpugrab frames");
    g_source_add_unix_fd (source, gg_stream_get_fd (stream), G_IO_IN);
  }
  replace (stream, &stream->frame_source, source, context);
}

void
gg_stream_attach_state (GgStream *stream, GMainContext *context, GgStateFunc func,
                        gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (stream != NULL);
  static GSourceFuncs funcs = {.dispatch = dispatch_state, .finalize = finalize};
  GSource *source = NULL;

  if (func != NULL) {
    source = new_attachment (stream, &funcs, G_CALLBACK (func), user_data, destroy);
    g_source_set_name (source, "gpugrab state");
    /* Ahead of frames, so that "running" comes before the first of them. */
    g_source_set_priority (source, G_PRIORITY_DEFAULT - 1);
  }
  replace (stream, &stream->outlet->state_source, source, context);
}
