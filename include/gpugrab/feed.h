/* GgFeed: a source that the application fills. Start a stream on the feed's source; then take a
 * page-locked buffer, write a frame into it and submit it. Frame ids count from 1 at each start. */
#pragma once

#include <gpugrab/format.h>

G_BEGIN_DECLS

/* `height` is the most rows that a frame will have. Rows follow each other without a gap, even
 * inside a byte, unless a stride is set. Returns: (transfer full). */
GG_API GgFeed *gg_feed_new (GgFormat format, guint width, guint height, GError **error);

GG_API GgFeed *gg_feed_ref (GgFeed *feed);
GG_API void gg_feed_unref (GgFeed *feed);

/* The feed as a source, for gg_stream_new(). The two share one reference count. */
GG_API GgSource *gg_feed_get_source (GgFeed *feed);

/* The distance between the starts of rows, for padded lines. Applies from the next start. */
GG_API gboolean gg_feed_set_stride_bytes (GgFeed *feed, gsize stride_bytes, GError **error);

/* Makes buffers this large, for payloads longer than the image. Applies from the next start. */
GG_API gboolean gg_feed_set_payload_bytes (GgFeed *feed, gsize payload_bytes, GError **error);

/* Waits up to `timeout_us` for a free buffer, whose old contents are left in it. Fails with
 * GG_ERROR_TIMEOUT, or with GG_ERROR_NOT_RUNNING as soon as no stream runs on the feed.
 * Returns: (transfer full): submit or discard it. It stays writable even if the stream stops. */
GG_API GgFeedBuffer *gg_feed_take_buffer (GgFeed *feed, gint64 timeout_us, GError **error);

/* Hands the buffer to the stream without blocking. Takes the buffer even when it fails, which it
 * does with GG_ERROR_NOT_RUNNING if the stream has stopped since the buffer was taken. */
GG_API gboolean gg_feed_submit (GgFeed *feed, GgFeedBuffer *buffer, GError **error);

/* Gives the buffer back without making a frame of it. */
GG_API void gg_feed_discard (GgFeed *feed, GgFeedBuffer *buffer);

/* The page-aligned memory to fill, and its size. */
GG_API gpointer gg_feed_buffer_get_data (GgFeedBuffer *buffer);
GG_API gsize gg_feed_buffer_get_size_bytes (GgFeedBuffer *buffer);

/* Says that this frame has only `height` rows, from 1 to the feed's height, and nothing after. */
GG_API void gg_feed_buffer_set_height (GgFeedBuffer *buffer, guint height);

/* What gg_frame_get_timestamp_ns() will return. The default is the frame's host time. */
GG_API void gg_feed_buffer_set_timestamp_ns (GgFeedBuffer *buffer, guint64 timestamp_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFeed, gg_feed_unref)

G_END_DECLS
