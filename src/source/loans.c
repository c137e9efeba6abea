/* The notice to the application that memory which it has lent to a feed may be reused. */
#include "source/feed.h"

#include "base/attachment.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"

static void
update_flag (GgFeed *feed)
{
  if (feed->release_source != NULL)
    gg_flag_set (&feed->has_released_flag, feed->released.length > 0);
}

void
gg_feed_end_loan (GgFeed *feed, GgRawFrame *raw)
{
  g_queue_push_tail_link (&feed->released, &raw->link);
  g_cond_signal (&feed->has_released);
  update_flag (feed);
}

gpointer
gg_feed_pop_released (GgFeed *feed, gint64 timeout_us, GError **error)
{
  g_return_val_if_fail (feed != NULL, NULL);
  GG_HOLD (&feed->lock);
  gint64 deadline_us = gg_deadline_us (timeout_us);

  while (feed->released.length == 0 && timeout_us != 0 &&
         g_cond_wait_until (&feed->has_released, &feed->lock, deadline_us))
    ;
  if (feed->released.length == 0) {
    gg_set_error (
        error, GG_ERROR_TIMEOUT,
        "None of the %u wrapped buffers was released; take and release the stream's frames",
        feed->n_loans - feed->spare.length);
    return NULL;
  }

  GgRawFrame *raw = g_queue_pop_head_link (&feed->released)->data;
  g_queue_push_head_link (&feed->spare, &raw->link);
  update_flag (feed);
  return (gpointer) raw->data;
}

static gboolean
dispatch (gpointer feed, GCallback func, gpointer user_data)
{
  gpointer data = gg_feed_pop_released (feed, 0, NULL);

  if (data != NULL)
    ((GgReleaseFunc) func) (data, user_data);
  return G_SOURCE_CONTINUE;
}

void
gg_feed_attach_released (GgFeed *feed, GMainContext *context, GgReleaseFunc func,
                         gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (feed != NULL);
  static const GgAttachmentKind kind = {"gpugrab releases", dispatch,
                                        (GDestroyNotify) gg_source_unref};
  GSource *source = NULL;

  if (func != NULL)
    source = gg_attachment_new (&kind, gg_source_ref (&feed->source), &feed->has_released_flag,
                                G_CALLBACK (func), user_data, destroy);
  gg_attachment_replace (&feed->lock, &feed->release_source, source, context);
  GG_HOLD (&feed->lock);
  update_flag (feed);
}

void
gg_feed_clear_loans (GgFeed *feed)
{
  while (feed->released.length > 0)
    gg_feed_pop_released (feed, 0, NULL);
  while (feed->spare.length > 0)
    g_free (g_queue_pop_head_link (&feed->spare)->data);
  g_clear_pointer (&feed->release_source, g_source_unref);
}
