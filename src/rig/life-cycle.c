/* Starting, stopping and ending a rig, with its streams and its threads. */
#include "rig/rig.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/replay.h"
#include "stream/stream.h"

#include <string.h>

static void
join (GThread **thread)
{
  if (*thread != NULL)
    g_thread_join (g_steal_pointer (thread));
}

static void
join_threads (GgRig *rig)
{
  join (&rig->timer);
  join (&rig->batcher.fetcher);
  join (&rig->batcher.finisher);
  for (guint i = 0; i < rig->count; i++) {
    join (&rig->lanes[i].taker);
    join (&rig->lanes[i].controller);
  }
}

static void
stop_streams (GgRig *rig)
{
  for (guint i = 0; i < rig->count; i++)
    gg_stream_stop (rig->lanes[i].stream);
}

static gboolean
begin_start (GgRig *rig, guint64 n_stops, GError **error)
{
  GG_HOLD (&rig->lock);

  if (rig->state == GG_STATE_RUNNING)
    return gg_fail (error, GG_ERROR_BUSY, "The rig has been started already");
  if (rig->n_stops != n_stops)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "The rig was stopped while it was starting");
  if (!gg_mailbox_check (&rig->mailbox, error))
    return FALSE;
  for (guint i = 0; i < rig->count; i++)
    if (gg_stream_has_frame_callback (rig->lanes[i].stream))
      return gg_fail (error, GG_ERROR_INVALID,
                      "Stream %u has a callback, which would take frames from the rig; attach to "
                      "the rig instead",
                      i);
  gg_rig_set_state (rig, GG_STATE_STARTING);
  return TRUE;
}

static void
reset (GgRig *rig)
{
  GG_HOLD (&rig->lock);
  guint turn = 0;

  rig->settings = rig->next_settings;
  rig->matcher = (GgMatcher){rig->count,
                             rig->stock,
                             rig->settings.match == GG_MATCH_TRIGGER,
                             rig->settings.tolerance_ns,
                             .wait_us = rig->settings.wait_us,
                             .last_fired = rig->n_triggers,
                             .last_opened = rig->n_triggers,
                             .by_recorded_set = rig->settings.match == GG_MATCH_TRIGGER &&
                                                rig->settings.tolerance_ns == 0,
                             .n_sets = rig->matcher.n_sets};
  rig->mailbox.capacity = rig->settings.policy == GG_POLICY_LATEST ? 1 : rig->count * GG_MAX_COUNT;
  rig->n_running = rig->count;
  memset (rig->counters, 0, sizeof rig->counters);
  g_clear_error (&rig->error);
  for (GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    lane->by_latch.n_points = lane->by_arrival.n_points = 0;
    lane->by_arrival.last_camera_ns = 0;
    lane->has_ended = FALSE;
    lane->taken_ns = 0;
    lane->ordered_trigger = lane->handled_trigger;
    turn += (guint) gg_stream_take_turn (lane->stream, turn);
  }
}

/* Returns the error, if any. The clock is read first, while nothing else keeps the host busy. */
static gpointer
start_lane (gpointer data)
{
  GgLane *lane = data;
  GError *error = NULL;

  if (lane->camera != NULL)
    gg_lane_latch (lane, 16);
  if (!gg_stream_start (lane->stream, &error))
    gg_prefix_error (&error, "%s: ", gg_source_get_address (lane->stream->source));
  return error;
}

static gboolean
start_streams (GgRig *rig, GError **error)
{
  GThread *starters[GG_MAX_RIG_STREAMS];
  GgReplay *replays[GG_MAX_RIG_STREAMS];
  gboolean ok = TRUE;

  for (guint i = 0; i < rig->count; i++) {
    if ((replays[i] = gg_source_get_replay (rig->lanes[i].stream->source)) != NULL)
      gg_replay_hold (replays[i]);
    starters[i] = g_thread_new ("gg-rig-start", start_lane, &rig->lanes[i]);
  }
  for (guint i = 0; i < rig->count; i++) {
    GError *failure = g_thread_join (starters[i]);
    if (failure != NULL)
      g_propagate_error (ok ? error : NULL, failure);
    ok = ok && failure == NULL;
  }
  gg_replays_release (replays, rig->count);
  return ok;
}

static gboolean
run (GgRig *rig, GError **error)
{
  g_autoptr (GgBatchPool) pool = NULL;

  if (rig->settings.batch_length > 0 && (pool = gg_rig_make_batch_pool (rig, error)) == NULL)
    return FALSE;
  GG_HOLD (&rig->lock);

  if (rig->state != GG_STATE_STARTING)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "The rig was stopped while it was starting");
  gg_rig_set_state (rig, GG_STATE_RUNNING);
  if (pool != NULL)
    gg_batcher_start (rig, pool);
  rig->timer = g_thread_new ("gg-rig-timer", gg_rig_keep_time, rig);
  for (GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    lane->taker = g_thread_new ("gg-rig-frames", gg_lane_take_frames, lane);
    if (lane->camera != NULL)
      lane->controller = g_thread_new ("gg-rig-control", gg_lane_control, lane);
  }
  return TRUE;
}

guint64
gg_rig_count_stops (GgRig *rig)
{
  GG_HOLD (&rig->lock);
  return rig->n_stops;
}

gboolean
gg_rig_start (GgRig *rig, GError **error)
{
  g_return_val_if_fail (rig != NULL, FALSE);
  return gg_rig_start_since (rig, gg_rig_count_stops (rig), error);
}

gboolean
gg_rig_start_since (GgRig *rig, guint64 n_stops, GError **error)
{
  GG_HOLD (&rig->start_lock);

  if (!begin_start (rig, n_stops, error))
    return FALSE;
  join_threads (rig);
  reset (rig);
  if (gg_rig_prepare_streams_for_batches (rig, error) && start_streams (rig, error) &&
      run (rig, error))
    return TRUE;
  gg_rig_stop (rig);
  return FALSE;
}

void
gg_rig_stop (GgRig *rig)
{
  g_return_if_fail (rig != NULL);
  GG_HOLD (&rig->lock);

  rig->n_stops++;
  stop_streams (rig);
  gg_rig_cancel_sets (rig);
  if (rig->state == GG_STATE_RUNNING || rig->state == GG_STATE_STARTING)
    gg_rig_set_state (rig, GG_STATE_IDLE);
}

static void
dismantle (gpointer data)
{
  GgRig *rig = data;

  join_threads (rig);
  for (guint i = 0; i < rig->count; i++)
    gg_stream_unref (rig->lanes[i].stream);
  gg_rig_release_struct (rig);
}

void
gg_rig_unref (GgRig *rig)
{
  g_return_if_fail (rig != NULL);
  if (!g_atomic_int_dec_and_test (&rig->refs))
    return;
  gg_rig_attach (rig, NULL, NULL, NULL, NULL);
  gg_rig_attach_state (rig, NULL, NULL, NULL, NULL);
  gg_rig_stop (rig);
  gg_cleanup_later (dismantle, rig);
}
