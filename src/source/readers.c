/* A buffer has up to two readers, the stream and a tap. It returns to its source after the last. */
#include "source/source.h"

#include "base/clock.h"
#include "base/lock.h"

GgRawFrame *
gg_source_offer (GgSource *source, GgSink *sink, GgRawFrame *raw)
{
  g_atomic_int_set (&raw->n_readers, 1);
  raw->offered_ns = gg_now_ns ();

  g_mutex_lock (&source->tap_lock);
  if (source->tap != NULL && !g_atomic_int_get (&sink->is_closed))
    source->tap->show (source->tap, raw, source->tap_quota);
  g_mutex_unlock (&source->tap_lock);

  GgRawFrame *returned = sink->offer (sink, raw);
  return returned != NULL && g_atomic_int_dec_and_test (&returned->n_readers) ? returned : NULL;
}

void
gg_source_release (GgSource *source, GgRawFrame *raw)
{
  if (g_atomic_int_dec_and_test (&raw->n_readers))
    source->ops->requeue (source, raw);
}

gboolean
gg_source_add_tap (GgSource *source, GgTap *tap)
{
  GG_HOLD (&source->tap_lock);

  if (source->tap == NULL)
    source->tap = tap;
  return source->tap == tap;
}

void
gg_source_remove_tap (GgSource *source, GgTap *tap)
{
  GG_HOLD (&source->tap_lock);

  if (source->tap == tap)
    source->tap = NULL;
}

guint
gg_source_add_tap_quota (GgSource *source, guint n_buffers, gsize payload_bytes)
{
  GG_HOLD (&source->tap_lock);

  if (source->tap == NULL) {
    /* A tap that comes later finds the pool made, and has to share it. */
    source->tap_quota = n_buffers / 2;
    return n_buffers;
  }
  source->tap_quota = source->tap->want_buffers (source->tap, payload_bytes);
  return n_buffers + source->tap_quota;
}

void
gg_raw_frame_hold (GgRawFrame *raw)
{
  g_atomic_int_inc (&raw->n_readers);
  if (raw->shelf != NULL)
    gg_shelf_ref (raw->shelf);
}

void
gg_source_release_held (GgSource *source, GgRawFrame *raw)
{
  GgShelf *shelf = raw->shelf;

  if (shelf == NULL) {
    gg_source_release (source, raw);
    return;
  }
  g_mutex_lock (&shelf->lock);
  if (!shelf->is_closed)
    gg_source_release (source, raw);
  g_mutex_unlock (&shelf->lock);
  gg_shelf_unref (shelf);
}
