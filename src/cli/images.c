#include "cli/images.h"

#include <string.h>

GgFrame *
process_once (GgStream *stream, GgFeed *feed, gconstpointer bytes, gsize size, GError **error)
{
  gg_stream_set_buffer_count (stream, 1);
  gg_stream_set_slot_count (stream, 1);
  /* One frame is not worth a trial. */
  if (gg_stream_get_upload (stream) == GG_UPLOAD_AUTO)
    gg_stream_set_upload (stream, GG_UPLOAD_DMA);
  gg_stream_set_host_copy (stream, TRUE);

  GgFeedBuffer *buffer =
      gg_stream_start (stream, error) ? gg_feed_take_buffer (feed, 0, error) : NULL;
  if (buffer == NULL)
    return NULL;
  memcpy (gg_feed_buffer_get_data (buffer), bytes,
          MIN (size, gg_feed_buffer_get_size_bytes (buffer)));
  return gg_feed_submit (feed, buffer, error) ? gg_stream_pop_frame (stream, GG_WAIT_FOREVER, error)
                                              : NULL;
}
