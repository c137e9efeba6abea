#include "source/feed.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"

#define MAX_LOANS 4096

static gboolean
feed_describe (GgSource *source, GgLayout *layout, gsize *payload_bytes, GError **error)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);

  *layout = feed->described_layout = feed->layout;
  *payload_bytes = MAX (feed->payload_bytes, gg_layout_get_padded_bytes (layout, layout->height));
  if (*payload_bytes == 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Format 0x%08X does not say how large a pixel is; set the feed's payload size",
                    layout->format);
  return TRUE;
}

static void
take_back (GgFeed *feed, GgRawFrame *raw)
{
  if (raw->table == NULL) {
    gg_feed_end_loan (feed, raw);
  } else if (raw->table == feed->table) {
    g_queue_push_tail_link (&feed->free, &raw->link);
    g_cond_signal (&feed->changed);
  }
}

static gboolean
feed_start (GgSource *source, GgPool *pool, GgSink *sink, GError **error G_GNUC_UNUSED)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);

  feed->table = gg_buffer_table_new (pool, sizeof (GgFeedBuffer), feed);
  feed->sink = sink;
  feed->last_id = 0;
  feed->n_starts++;
  for (guint i = 0; i < pool->count; i++)
    take_back (feed, gg_buffer_table_get (feed->table, i));
  return TRUE;
}

static void
feed_requeue (GgSource *source, GgRawFrame *raw)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);
  take_back (feed, raw);
}

static void
feed_stop (GgSource *source)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);

  feed->sink = NULL;
  g_queue_init (&feed->free);
  g_clear_pointer (&feed->table, gg_buffer_table_unref);
  g_cond_broadcast (&feed->changed);
}

static void
feed_finalize (GgSource *source)
{
  GgFeed *feed = (GgFeed *) source;

  gg_feed_clear_loans (feed);
  gg_flag_clear (&feed->has_released_flag);
  g_cond_clear (&feed->has_released);
  g_cond_clear (&feed->changed);
  g_mutex_clear (&feed->lock);
}

static const GgSourceOps feed_ops = {feed_describe, feed_start, feed_requeue, feed_stop,
                                     feed_finalize};

GgFeed *
gg_feed_new (GgFormat format, guint width, guint height, GError **error)
{
  GgLayout layout;
  if (!gg_layout_init (&layout, format, gg_format_find (format), width, height, error))
    return NULL;

  GgFeed *feed = gg_source_new (sizeof (GgFeed), &feed_ops, "feed");
  g_mutex_init (&feed->lock);
  g_cond_init (&feed->changed);
  g_cond_init (&feed->has_released);
  gg_flag_init (&feed->has_released_flag);
  feed->source.is_fed = TRUE;
  feed->layout = layout;
  return feed;
}

GgFeed *
gg_feed_ref (GgFeed *feed)
{
  return (GgFeed *) gg_source_ref ((GgSource *) feed);
}

void
gg_feed_unref (GgFeed *feed)
{
  gg_source_unref ((GgSource *) feed);
}

GgSource *
gg_feed_get_source (GgFeed *feed)
{
  return (GgSource *) feed;
}

gboolean
gg_feed_set_stride_bytes (GgFeed *feed, gsize stride_bytes, GError **error)
{
  g_return_val_if_fail (feed != NULL, FALSE);
  GG_HOLD (&feed->lock);
  return gg_layout_set_stride (&feed->layout, stride_bytes, error);
}

gboolean
gg_feed_set_payload_bytes (GgFeed *feed, gsize payload_bytes, GError **error)
{
  g_return_val_if_fail (feed != NULL, FALSE);
  GG_HOLD (&feed->lock);

  if (payload_bytes > GG_MAX_IMAGE_BYTES)
    return gg_fail (error, GG_ERROR_LIMIT, "A payload of %zu bytes is above the limit of 2 GiB",
                    payload_bytes);
  if (payload_bytes < gg_layout_get_bytes (&feed->layout))
    return gg_fail (error, GG_ERROR_INVALID, "A payload of %zu bytes cannot hold the image's %zu",
                    payload_bytes, gg_layout_get_bytes (&feed->layout));
  feed->payload_bytes = payload_bytes;
  return TRUE;
}

static gboolean
check_running (GgFeed *feed, GError **error)
{
  return (feed->sink != NULL && !g_atomic_int_get (&feed->sink->is_closed)) ||
         gg_fail (error, GG_ERROR_NOT_RUNNING, "No stream is running on the feed");
}

static GgFeedBuffer *
lend (GgFeed *feed, GgFeedBuffer *buffer, gsize capacity)
{
  buffer->raw.layout = feed->described_layout;
  buffer->raw.size = buffer->capacity = capacity;
  buffer->raw.trigger_number = 0;
  buffer->start = feed->n_starts;
  buffer->max_height = feed->described_layout.height;
  buffer->n_reported_rows = 0;
  buffer->is_lent = TRUE;
  buffer->has_timestamp = FALSE;
  return buffer;
}

GgFeedBuffer *
gg_feed_take_buffer (GgFeed *feed, gint64 timeout_us, GError **error)
{
  g_return_val_if_fail (feed != NULL, NULL);
  GG_HOLD (&feed->lock);
  gint64 deadline_us = gg_deadline_us (timeout_us);

  while (check_running (feed, NULL) && feed->free.length == 0 && timeout_us != 0 &&
         g_cond_wait_until (&feed->changed, &feed->lock, deadline_us))
    ;
  if (!check_running (feed, error))
    return NULL;
  if (feed->free.length == 0) {
    gg_set_error (error, GG_ERROR_TIMEOUT,
                  "All %u buffers of the feed are in use; take and release the stream's frames",
                  feed->table->pool->count);
    return NULL;
  }

  /* The buffer keeps its memory past a stop. */
  gg_buffer_table_ref (feed->table);
  return lend (feed, g_queue_pop_head_link (&feed->free)->data, feed->table->pool->buffer_bytes);
}

static gboolean
check_loan (GgFeed *feed, gsize size, GError **error)
{
  gsize row_bytes = MAX (gg_layout_get_row_bytes (&feed->described_layout), 1);

  if (!check_running (feed, error))
    return FALSE;
  if (size < row_bytes)
    return gg_fail (error, GG_ERROR_INVALID, "%zu bytes cannot hold even one row, of %zu", size,
                    row_bytes);
  if (feed->spare.length == 0 && feed->n_loans == MAX_LOANS)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "%d wrapped buffers are out, %u of them released; take those with "
                    "gg_feed_pop_released() or gg_feed_attach_released()",
                    MAX_LOANS, feed->released.length);
  return TRUE;
}

GgFeedBuffer *
gg_feed_wrap_memory (GgFeed *feed, gconstpointer data, gsize size, GError **error)
{
  g_return_val_if_fail (feed != NULL && data != NULL, NULL);
  GG_HOLD (&feed->lock);

  if (!check_loan (feed, size, error))
    return NULL;
  /* These are kept, so there are only ever as many as the application's ring is deep. */
  feed->n_loans += feed->spare.length == 0;
  GgFeedBuffer *buffer = feed->spare.length > 0 ? g_queue_pop_head_link (&feed->spare)->data
                                                : g_new0 (GgFeedBuffer, 1);
  buffer->raw.link.data = buffer;
  buffer->raw.data = data;
  buffer->raw.is_foreign = TRUE;
  return lend (feed, buffer, MIN (size, feed->table->pool->buffer_bytes));
}

static gboolean
check_current (GgFeed *feed, const GgFeedBuffer *buffer, GError **error)
{
  return check_running (feed, error) &&
         (buffer->start == feed->n_starts ||
          gg_fail (error, GG_ERROR_NOT_RUNNING,
                   "The buffer was taken before the stream's latest start"));
}

static gboolean
check_submission (GgFeed *feed, const GgFeedBuffer *buffer, GError **error)
{
  gsize image_bytes = gg_layout_get_bytes (&buffer->raw.layout);

  return check_current (feed, buffer, error) &&
         (buffer->raw.size >= image_bytes ||
          gg_fail (error, GG_ERROR_INVALID, "%zu bytes were wrapped, but the frame has %zu",
                   buffer->raw.size, image_bytes));
}

/* Lets go of the lock, and has the stream act on what it has just been told. */
static void
unlock_and_push (GgFeed *feed)
{
  GgSink *sink = feed->sink;

  if (sink != NULL)
    sink->ref (sink);
  g_mutex_unlock (&feed->lock);
  if (sink != NULL) {
    sink->push (sink);
    sink->unref (sink);
  }
}

gboolean
gg_feed_report_rows (GgFeed *feed, GgFeedBuffer *buffer, guint n_rows, GError **error)
{
  g_return_val_if_fail (feed != NULL && buffer != NULL && buffer->is_lent, FALSE);
  GgRawFrame *raw = &buffer->raw;

  if (n_rows > raw->layout.height)
    return gg_fail (error, GG_ERROR_INVALID, "%u rows were reported of a frame that has %u", n_rows,
                    raw->layout.height);
  if (n_rows < buffer->n_reported_rows)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%u rows were reported after %u; count them from the top of the frame", n_rows,
                    buffer->n_reported_rows);
  buffer->n_reported_rows = n_rows;

  /* Of separate planes, only the first begins at the top. */
  gboolean is_planar =
      raw->layout.info != NULL && raw->layout.info->encoding.packing == GG_PACKING_PLANAR;
  g_mutex_lock (&feed->lock);
  gboolean ok = check_current (feed, buffer, error);
  if (ok)
    gg_source_report (feed->sink, raw,
                      MIN (n_rows * raw->layout.row_bits / (is_planar ? 24 : 8), raw->size));
  unlock_and_push (feed);
  return ok;
}

static void
withdraw (GgFeed *feed, GgRawFrame *raw)
{
  if (gg_source_abort (feed->sink, raw))
    take_back (feed, raw);
}

/* Ids are given under the lock, so frames from several threads reach the stream in id order. */
static gboolean
offer (GgFeed *feed, GgFeedBuffer *buffer, GError **error)
{
  GgRawFrame *raw = &buffer->raw;

  if (!check_submission (feed, buffer, error)) {
    withdraw (feed, raw);
    return FALSE;
  }
  raw->id = ++feed->last_id;
  raw->host_time_ns = gg_now_ns ();
  if (!buffer->has_timestamp)
    raw->timestamp_ns = (guint64) raw->host_time_ns;

  gboolean is_taken = FALSE;
  GgRawFrame *returned = gg_source_offer (&feed->source, feed->sink, raw, &is_taken);
  if (returned != NULL)
    take_back (feed, returned);
  return is_taken || check_running (feed, error);
}

gboolean
gg_feed_submit (GgFeed *feed, GgFeedBuffer *buffer, GError **error)
{
  g_return_val_if_fail (feed != NULL && buffer != NULL && buffer->is_lent, FALSE);
  GgBufferTable *table = buffer->raw.table;

  g_mutex_lock (&feed->lock);
  buffer->is_lent = FALSE;
  gboolean ok = offer (feed, buffer, error);
  unlock_and_push (feed);
  g_clear_pointer (&table, gg_buffer_table_unref);
  return ok;
}

void
gg_feed_discard (GgFeed *feed, GgFeedBuffer *buffer)
{
  g_return_if_fail (feed != NULL && buffer != NULL && buffer->is_lent);
  GgBufferTable *table = buffer->raw.table;

  g_mutex_lock (&feed->lock);
  buffer->is_lent = FALSE;
  withdraw (feed, &buffer->raw);
  unlock_and_push (feed);
  g_clear_pointer (&table, gg_buffer_table_unref);
}

gpointer
gg_feed_buffer_get_data (GgFeedBuffer *buffer)
{
  g_return_val_if_fail (buffer != NULL, NULL);
  return (gpointer) buffer->raw.data;
}

gsize
gg_feed_buffer_get_size_bytes (GgFeedBuffer *buffer)
{
  g_return_val_if_fail (buffer != NULL, 0);
  return buffer->capacity;
}

void
gg_feed_buffer_set_height (GgFeedBuffer *buffer, guint height)
{
  g_return_if_fail (buffer != NULL && height >= 1 && height <= buffer->max_height);
  buffer->raw.layout.height = height;
  buffer->raw.size =
      MIN (gg_layout_get_padded_bytes (&buffer->raw.layout, height), buffer->capacity);
}

void
gg_feed_buffer_set_timestamp_ns (GgFeedBuffer *buffer, guint64 timestamp_ns)
{
  g_return_if_fail (buffer != NULL);
  buffer->raw.timestamp_ns = timestamp_ns;
  buffer->has_timestamp = TRUE;
}

void
gg_feed_buffer_set_trigger_number (GgFeedBuffer *buffer, guint64 number)
{
  g_return_if_fail (buffer != NULL);
  buffer->raw.trigger_number = number;
}
