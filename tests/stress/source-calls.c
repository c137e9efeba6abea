/* Feeds, recorders and replays. */
#include "stress/world.h"

static void
on_released (gpointer data, gpointer user_data G_GNUC_UNUSED)
{
  gint *is_lent = &world.is_lent[((guint8 *) data - world.ring[0]) / LINE_BYTES];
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

static void
use_replay (GgReplay *replay)
{
  gg_replay_set_paced (replay, below (4) > 0);
  gg_replay_set_loop (replay, (gboolean) below (2));
  g_assert_cmpuint (gg_replay_get_frame_count (replay), >, 0);
  for (guint i = 0; i < gg_replay_get_damaged_count (replay); i++)
    g_error ("Frame %d is damaged", (int) gg_replay_get_damaged_position (replay, i));
}

/* A recorder has one owner, so it is taken out while it is used. */
void
use_recorder (void)
{
  g_autoptr (GgRecorder) recorder = swap (&world.recorder, NULL);
  GgSource *source = world.sources[below (N_SOURCES)];
  guint choice = below (10);
  GError *error = NULL;

  if (gg_source_get_replay (source) != NULL)
    use_replay (gg_source_get_replay (source));
  if (recorder == NULL) {
    if (!TRY (recorder = gg_recorder_new (source, new_path (), &error)))
      return;
    gg_recorder_set_frame_limit (recorder, 50);
    gg_recorder_set_buffer_count (recorder, 1 + below (4));
  } else if (choice == 0) {
    TRY (gg_recorder_finish (recorder, &error));
  }
  g_assert_null (gg_recorder_dup_error (recorder));
  g_assert_nonnull (gg_source_get_address (source));
  gg_recorder_get_counter (recorder, below (GG_RECORDER_BYTES + 1));
  if (choice > 1)
    PUT (&world.recorder, g_steal_pointer (&recorder), gg_recorder_free);
}
