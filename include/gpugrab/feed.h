/* GgFeed: a source that the application fills. Start a stream on the feed's source; then take a
 * page-locked buffer and write a frame into it, or wrap a frame in memory of your own; and submit
 * it. Frame ids count from 1 at each start. */
#pragma once

#include <gpugrab/format.h>

G_BEGIN_DECLS

/* `height` is the most rows that a frame will have. Rows follow each other without a gap, even
 * inside a byte, unless a stride is set. Fails with GG_ERROR_INVALID or GG_ERROR_LIMIT. Returns:
 * (transfer full). */
GG_API GgFeed *gg_feed_new (GgFormat format, guint width, guint height, GError **error);

GG_API GgFeed *gg_feed_ref (GgFeed *feed);
GG_API void gg_feed_unref (GgFeed *feed);

/* The feed as a source, for gg_stream_new(). The two share one reference count. */
GG_API GgSource *gg_feed_get_source (GgFeed *feed);

/* The distance between the starts of rows, for padded lines. Applies from the next start. Fails
 * with GG_ERROR_INVALID below a row's bytes, and with GG_ERROR_LIMIT. */
GG_API gboolean gg_feed_set_stride_bytes (GgFeed *feed, gsize stride_bytes, GError **error);

/* Makes buffers this large, for payloads longer than the image. Applies from the next start. Fails
 * with GG_ERROR_LIMIT above 2 GiB. */
GG_API gboolean gg_feed_set_payload_bytes (GgFeed *feed, gsize payload_bytes, GError **error);

/* Waits up to `timeout_us` for a free buffer, whose old contents are left in it. Fails with
 * GG_ERROR_TIMEOUT, or with GG_ERROR_NOT_RUNNING as soon as no stream runs on the feed.
 * Returns: (transfer full): submit or discard it. It stays writable even if the stream stops. */
GG_API GgFeedBuffer *gg_feed_take_buffer (GgFeed *feed, gint64 timeout_us, GError **error);

/* Makes a buffer of `size` bytes of the application's memory, without copying or blocking. Register
 * that memory with the feed's source first, or it goes by a plain copy. Leave it unchanged until it
 * is released, as each wrapped buffer is exactly once: also if it is dropped, discarded, refused by
 * gg_feed_submit() or overtaken by a stop. Fails with GG_ERROR_NOT_RUNNING; with GG_ERROR_INVALID
 * if `size` cannot hold a row; and with GG_ERROR_LIMIT at 4096 buffers whose release has not been
 * taken. Returns: (transfer full): submit or discard it. */
GG_API GgFeedBuffer *gg_feed_wrap_memory (GgFeed *feed, gconstpointer data, gsize size,
                                          GError **error);

/* Waits up to `timeout_us` for the release of wrapped memory, and returns the address that was
 * wrapped. Works after a stop too. Fails with GG_ERROR_TIMEOUT. */
GG_API gpointer gg_feed_pop_released (GgFeed *feed, gint64 timeout_us, GError **error);

typedef void (*GgReleaseFunc) (gpointer data, gpointer user_data);

/* The same by callback, on `context` or on the default context if that is NULL. Replaces the
 * previous callback; a NULL `func` only detaches, which must be done for the feed to be freed.
 * `destroy` may be NULL. */
GG_API void gg_feed_attach_released (GgFeed *feed, GMainContext *context, GgReleaseFunc func,
                                     gpointer user_data, GDestroyNotify destroy);

/* Optional, for frame grabbers that signal by line: says that the buffer's first `n_rows` are
 * complete and will not change. The stream uploads and processes them while the rest arrives, with
 * the same result. Call it as often as you like, from one thread at a time, and submit or discard
 * the buffer as usual. Fails with GG_ERROR_INVALID if `n_rows` is above the frame's height or below
 * an earlier report, and with GG_ERROR_NOT_RUNNING; the buffer stays the caller's. */
GG_API gboolean gg_feed_report_rows (GgFeed *feed, GgFeedBuffer *buffer, guint n_rows,
                                     GError **error);

/* Hands the buffer to the stream without waiting. Takes the buffer even when it fails, which it
 * does with GG_ERROR_NOT_RUNNING if the stream has stopped since the buffer was taken, and with
 * GG_ERROR_INVALID if wrapped memory is shorter than the frame. */
GG_API gboolean gg_feed_submit (GgFeed *feed, GgFeedBuffer *buffer, GError **error);

/* Gives the buffer back without making a frame of it. */
GG_API void gg_feed_discard (GgFeed *feed, GgFeedBuffer *buffer);

/* The memory to fill, which is page-aligned unless it was wrapped, and its size. */
GG_API gpointer gg_feed_buffer_get_data (GgFeedBuffer *buffer);
GG_API gsize gg_feed_buffer_get_size_bytes (GgFeedBuffer *buffer);

/* Says that this frame has only `height` rows, from 1 to the feed's height, and nothing after. */
GG_API void gg_feed_buffer_set_height (GgFeedBuffer *buffer, guint height);

/* What gg_frame_get_timestamp_ns() will return. The default is the frame's host time. */
GG_API void gg_feed_buffer_set_timestamp_ns (GgFeedBuffer *buffer, guint64 timestamp_ns);

/* What gg_frame_get_trigger_number() will return, by which a rig can match. The default is 0. */
GG_API void gg_feed_buffer_set_trigger_number (GgFeedBuffer *buffer, guint64 number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFeed, gg_feed_unref)

G_END_DECLS
