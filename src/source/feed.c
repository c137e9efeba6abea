#include <gpugrab/feed.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "source/source.h"

/* The buffers of one start. A buffer that is lent out keeps them, and the pool, past a stop. */
typedef struct Shelf Shelf;

struct GgFeedBuffer {
  GList link;
  Shelf *shelf;
  GgRawFrame raw;
  gboolean is_lent, has_timestamp;
};

struct Shelf {
  GgPool *pool;
  GgLayout layout;
  GgFeedBuffer buffers[];
};

struct GgFeed {
  GgSource source;
  GMutex lock;
  GCond changed;
  GgLayout layout, described_layout;
  gsize payload_bytes;
  /* While started. */
  GgSink *sink;
  Shelf *shelf;
  GQueue free;
  guint64 last_id;
};

static void
clear_shelf (gpointer shelf)
{
  gg_pool_unref (((Shelf *) shelf)->pool);
}

static void
unref_shelf (Shelf *shelf)
{
  g_atomic_rc_box_release_full (shelf, clear_shelf);
}

static gboolean
feed_describe (GgSource *source, GgLayout *layout, gsize *payload_bytes, GError **error)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);

  *layout = feed->described_layout = feed->layout;
  *payload_bytes = MAX (feed->payload_bytes, (layout->height * layout->row_bits + 7) / 8);
  if (*payload_bytes == 0)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Format 0x%08X does not say how large a pixel is; set the feed's payload size",
                    layout->format);
  return TRUE;
}

static void
shelve (GgFeed *feed, guint buffer)
{
  g_queue_push_tail_link (&feed->free, &feed->shelf->buffers[buffer].link);
  g_cond_signal (&feed->changed);
}

static gboolean
feed_start (GgSource *source, GgPool *pool, GgSink *sink, GError **error G_GNUC_UNUSED)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);
  Shelf *shelf = g_atomic_rc_box_alloc0 (sizeof (Shelf) + pool->count * sizeof (GgFeedBuffer));

  shelf->pool = gg_pool_ref (pool);
  shelf->layout = feed->described_layout;
  feed->shelf = shelf;
  feed->sink = sink;
  feed->last_id = 0;
  for (guint i = 0; i < pool->count; i++) {
    shelf->buffers[i] =
        (GgFeedBuffer){.link.data = &shelf->buffers[i], .shelf = shelf, .raw.buffer = i};
    shelve (feed, i);
  }
  return TRUE;
}

static void
feed_requeue (GgSource *source, guint buffer)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);
  shelve (feed, buffer);
}

static void
feed_stop (GgSource *source)
{
  GgFeed *feed = (GgFeed *) source;
  GG_HOLD (&feed->lock);

  feed->sink = NULL;
  g_queue_init (&feed->free);
  g_clear_pointer (&feed->shelf, unref_shelf);
  g_cond_broadcast (&feed->changed);
}

static void
feed_finalize (GgSource *source)
{
  GgFeed *feed = (GgFeed *) source;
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
    g_set_error (error, GG_ERROR, GG_ERROR_TIMEOUT,
                 "All %u buffers of the feed are in use; take and release the stream's frames",
                 feed->shelf->pool->count);
    return NULL;
  }

  GgFeedBuffer *buffer = g_queue_pop_head_link (&feed->free)->data;
  buffer->shelf = g_atomic_rc_box_acquire (feed->shelf);
  buffer->raw.layout = buffer->shelf->layout;
  buffer->raw.size = buffer->shelf->pool->buffer_bytes;
  buffer->is_lent = TRUE;
  buffer->has_timestamp = FALSE;
  return buffer;
}

/* Ids are given under the lock, so frames from several threads reach the stream in id order. */
static gboolean
offer (GgFeed *feed, GgFeedBuffer *buffer, GError **error)
{
  if (!check_running (feed, error))
    return FALSE;
  if (buffer->shelf != feed->shelf)
    return gg_fail (error, GG_ERROR_NOT_RUNNING,
                    "The buffer was taken before the stream's latest start");

  buffer->raw.id = ++feed->last_id;
  buffer->raw.host_time_ns = gg_now_ns ();
  if (!buffer->has_timestamp)
    buffer->raw.timestamp_ns = (guint64) buffer->raw.host_time_ns;

  guint returned = feed->sink->offer (feed->sink, &buffer->raw);
  if (returned != GG_NO_BUFFER)
    shelve (feed, returned);
  return returned != buffer->raw.buffer || check_running (feed, error);
}

gboolean
gg_feed_submit (GgFeed *feed, GgFeedBuffer *buffer, GError **error)
{
  g_return_val_if_fail (feed != NULL && buffer != NULL && buffer->is_lent, FALSE);
  GG_HOLD (&feed->lock);

  buffer->is_lent = FALSE;
  gboolean ok = offer (feed, buffer, error);
  unref_shelf (buffer->shelf);
  return ok;
}

void
gg_feed_discard (GgFeed *feed, GgFeedBuffer *buffer)
{
  g_return_if_fail (feed != NULL && buffer != NULL && buffer->is_lent);
  GG_HOLD (&feed->lock);

  buffer->is_lent = FALSE;
  if (buffer->shelf == feed->shelf)
    shelve (feed, buffer->raw.buffer);
  unref_shelf (buffer->shelf);
}

gpointer
gg_feed_buffer_get_data (GgFeedBuffer *buffer)
{
  g_return_val_if_fail (buffer != NULL, NULL);
  return gg_pool_get_buffer (buffer->shelf->pool, buffer->raw.buffer);
}

gsize
gg_feed_buffer_get_size_bytes (GgFeedBuffer *buffer)
{
  g_return_val_if_fail (buffer != NULL, 0);
  return buffer->shelf->pool->buffer_bytes;
}

void
gg_feed_buffer_set_height (GgFeedBuffer *buffer, guint height)
{
  g_return_if_fail (buffer != NULL && height >= 1 && height <= buffer->shelf->layout.height);
  buffer->raw.layout.height = height;
  buffer->raw.size = (height * buffer->raw.layout.row_bits + 7) / 8;
}

void
gg_feed_buffer_set_timestamp_ns (GgFeedBuffer *buffer, guint64 timestamp_ns)
{
  g_return_if_fail (buffer != NULL);
  buffer->raw.timestamp_ns = timestamp_ns;
  buffer->has_timestamp = TRUE;
}
