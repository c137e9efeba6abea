/* A buffer has up to two readers, the stream and a tap. It returns to its source after the last. */
#include "source/source.h"

#include "base/clock.h"
#include "base/lock.h"

/* A camera does not wait, so a stream that nobody empties must not take the tap's buffers. Needs
 * the tap's lock. */
static guint
count_reserved (const GgSource *source)
{
  return source->tap != NULL && source->camera != NULL ? source->tap_quota : 0;
}

/* The source counts as a reader from its first report, and an offer hands that on to the stream. */
gboolean
gg_source_report (GgSink *sink, GgRawFrame *raw, gsize n_bytes)
{
  if (!raw->is_reported)
    g_atomic_int_set (&raw->n_readers, 1);
  raw->is_reported = TRUE;
  return sink->progress (sink, raw, n_bytes);
}

gboolean
gg_source_abort (GgSink *sink, GgRawFrame *raw)
{
  if (!raw->is_reported)
    return TRUE;
  raw->is_reported = FALSE;
  if (sink != NULL)
    sink->abort (sink, raw);
  return g_atomic_int_dec_and_test (&raw->n_readers);
}

GgRawFrame *
gg_source_offer (GgSource *source, GgSink *sink, GgRawFrame *raw, gboolean *is_taken)
{
  if (!raw->is_reported)
    g_atomic_int_set (&raw->n_readers, 1);
  raw->is_reported = FALSE;
  raw->offered_ns = gg_now_ns ();
  raw->source = source;
  if (source->replay == NULL)
    raw->utc_ns = raw->host_time_ns + gg_now_utc_ns () - raw->offered_ns;

  g_mutex_lock (&source->tap_lock);
  if (source->tap != NULL && !g_atomic_int_get (&sink->is_closed))
    source->tap->show (source->tap, raw, source->tap_quota);
  guint n_reserved = count_reserved (source);
  g_mutex_unlock (&source->tap_lock);

  GgRawFrame *returned = sink->offer (sink, raw, n_reserved);
  if (is_taken != NULL)
    *is_taken = returned != raw;
  return returned != NULL && g_atomic_int_dec_and_test (&returned->n_readers) ? returned : NULL;
}

void
gg_source_release (GgSource *source, GgRawFrame *raw)
{
  if (g_atomic_int_dec_and_test (&raw->n_readers))
    source->ops->requeue (source, raw);
}

void
gg_source_count_starved (GgSource *source, GgSink *sink, guint64 n_frames)
{
  sink->count_loss (sink, GG_COUNTER_STARVED, n_frames, NULL);
  GG_HOLD (&source->tap_lock);
  if (source->tap != NULL)
    source->tap->count_lost (source->tap, n_frames);
}

void
gg_source_note_set (GgSource *source, const GgRawFrame *raw, guint64 set_number, gint64 time_ns)
{
  GG_HOLD (&source->tap_lock);
  if (source->tap != NULL)
    source->tap->note_set (source->tap, raw, set_number, time_ns);
}

gboolean
gg_source_is_tap_full (GgSource *source)
{
  GG_HOLD (&source->tap_lock);
  return source->tap != NULL && source->tap_quota > 0 &&
         source->tap->is_full (source->tap, source->tap_quota);
}

static void
take_back_reserved (GgSource *source, guint n_reserved)
{
  GgSink *sink = gg_source_dup_sink (source);

  if (sink == NULL)
    return;
  for (GgRawFrame *raw; (raw = sink->shed (sink, n_reserved)) != NULL;)
    gg_source_release_held (source, raw);
  sink->unref (sink);
}

gboolean
gg_source_add_tap (GgSource *source, GgTap *tap)
{
  g_mutex_lock (&source->tap_lock);
  gboolean is_added = source->tap == NULL;
  if (is_added)
    source->tap = tap;
  guint n_reserved = count_reserved (source);
  g_mutex_unlock (&source->tap_lock);

  if (is_added && n_reserved > 0)
    take_back_reserved (source, n_reserved);
  return is_added;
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
  if (raw->table != NULL)
    gg_buffer_table_ref (raw->table);
}

void
gg_source_release_held (GgSource *source, GgRawFrame *raw)
{
  GgBufferTable *table = raw->table;

  if (table == NULL) {
    gg_source_release (source, raw);
    return;
  }
  g_mutex_lock (&table->lock);
  if (!table->is_closed)
    gg_source_release (source, raw);
  g_mutex_unlock (&table->lock);
  gg_buffer_table_unref (table);
}
