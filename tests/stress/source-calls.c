/* Feeds. */
#include "stress/world.h"

static void
on_released (gpointer data, gpointer user_data G_GNUC_UNUSED)
{
  gint *is_lent = &world.is_lent[((gsize) data - (gsize) world.ring) / LINE_BYTES];
  g_assert_true (g_atomic_int_compare_and_exchange (is_lent, TRUE, FALSE));
}

static void
fill_and_submit (GgFeedBuffer *buffer)
{
  guint number = 1 + below (1000);
  GError *error = NULL;

  g_assert_cmpuint (gg_feed_buffer_get_size_bytes (buffer), >=, LINE_BYTES);
  fill_counter (gg_feed_buffer_get_data (buffer), LINE_BYTES, number);
  gg_feed_buffer_set_trigger_number (buffer, number);
  gg_feed_buffer_set_timestamp_ns (buffer, number);
  for (guint row = below (2 * LINE_HEIGHT); row <= LINE_HEIGHT; row += 1 + below (LINE_HEIGHT))
    TRY (gg_feed_report_rows (world.feed, buffer, row, &error));
  if (below (4) == 0)
    gg_feed_buffer_set_height (buffer, 1 + below (LINE_HEIGHT));
  if (below (8) == 0)
    gg_feed_discard (world.feed, buffer);
  else
    TRY (gg_feed_submit (world.feed, buffer, &error));
}

static void
submit_from_ring (GgFeed *feed)
{
  guint index = below (RING_DEPTH);
  GgFeedBuffer *buffer = NULL;
  GError *error = NULL;

  if (!g_atomic_int_compare_and_exchange (&world.is_lent[index], FALSE, TRUE))
    return;
  if (TRY (buffer = gg_feed_wrap_memory (feed, world.ring[index], LINE_BYTES, &error)))
    fill_and_submit (buffer);
  else
    on_released (world.ring[index], NULL);
}

void
use_feed (void)
{
  g_autoptr (GgFeed) feed = gg_feed_ref (world.feed);
  gpointer taken = NULL;
  guint choice = below (20);
  GError *error = NULL;

  if (choice < 8) {
    if (TRY (taken = gg_feed_take_buffer (feed, below (2) * 2000, &error)))
      fill_and_submit (taken);
  } else if (choice < 13) {
    submit_from_ring (feed);
  } else if (choice < 16) {
    if (TRY (taken = gg_feed_pop_released (feed, below (2) * 1000, &error)))
      on_released (taken, NULL);
  } else if (choice < 17) {
    gg_feed_attach_released (feed, NULL, below (2) ? on_released : NULL, NULL, NULL);
  } else if (choice < 18) {
    TRY (gg_source_register_memory (world.sources[FEED], world.ring, sizeof world.ring, &error));
  } else if (choice < 19) {
    TRY (gg_source_unregister_memory (world.sources[FEED], world.ring, &error));
  } else {
    TRY (gg_feed_set_stride_bytes (feed, below (2) ? LINE_WIDTH : 1, &error));
    TRY (gg_feed_set_payload_bytes (feed, LINE_BYTES + below (64), &error));
  }
}
