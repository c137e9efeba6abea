#include "rig/rig.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/recorder.h"
#include "record/replay.h"
#include "stream/stream.h"

#include <string.h>

static gboolean
check_streams (GgStream *const *streams, guint count, GError **error)
{
  if (count < 1 || count > GG_MAX_RIG_STREAMS)
    return gg_fail (error, count < 1 ? GG_ERROR_INVALID : GG_ERROR_LIMIT,
                    "A rig has 1 to %d streams, not %u", GG_MAX_RIG_STREAMS, count);
  for (guint i = 0; i < count; i++)
    for (guint k = 0; k < i; k++)
      if (streams[i]->source == streams[k]->source)
        return gg_fail (error, GG_ERROR_INVALID,
                        "Streams %u and %u of the rig have the same source, %s", k, i,
                        gg_source_get_address (streams[i]->source));
  return TRUE;
}

GgRig *
gg_rig_new (GgStream *const *streams, guint count, GError **error)
{
  g_return_val_if_fail (streams != NULL || count == 0, NULL);
  if (!check_streams (streams, count, error))
    return NULL;

  GgRig *rig = g_atomic_rc_box_new0 (GgRig);
  rig->refs = 1;
  rig->count = count;
  rig->lanes = g_new0 (GgLane, count);
  rig->stock = gg_set_stock_new (count);
  rig->next_settings.wait_us = 250 * G_TIME_SPAN_MILLISECOND;
  g_mutex_init (&rig->start_lock);
  g_mutex_init (&rig->trigger_lock);
  g_mutex_init (&rig->lock);
  g_cond_init (&rig->timer_has_work);
  g_cond_init (&rig->has_triggered);
  g_cond_init (&rig->batcher.wants_batch);
  g_cond_init (&rig->batcher.has_set);
  gg_mailbox_init (&rig->mailbox, &rig->lock);
  rig->state_changes.lock = &rig->lock;
  for (guint i = 0; i < count; i++) {
    GgReplay *replay = gg_source_get_replay (streams[i]->source);
    rig->lanes[i] =
        (GgLane){rig, i, gg_stream_ref (streams[i]), gg_source_get_camera (streams[i]->source),
                 .replay = replay != NULL && gg_replay_is_of_rig (replay) ? replay : NULL};
    g_cond_init (&rig->lanes[i].has_order);
  }
  return rig;
}

GgRig *
gg_rig_ref (GgRig *rig)
{
  g_return_val_if_fail (rig != NULL, NULL);
  g_atomic_int_inc (&rig->refs);
  return rig;
}

static void
clear_rig (gpointer data)
{
  GgRig *rig = data;

  for (guint i = 0; i < rig->count; i++) {
    g_clear_error (&rig->lanes[i].trigger_error);
    g_cond_clear (&rig->lanes[i].has_order);
  }
  g_clear_pointer (&rig->actions, gg_rig_actions_free);
  g_free (rig->lanes);
  gg_set_stock_unref (rig->stock);
  g_clear_error (&rig->error);
  gg_state_changes_clear (&rig->state_changes);
  gg_mailbox_clear (&rig->mailbox);
  g_cond_clear (&rig->batcher.has_set);
  g_cond_clear (&rig->batcher.wants_batch);
  g_cond_clear (&rig->has_triggered);
  g_cond_clear (&rig->timer_has_work);
  g_mutex_clear (&rig->lock);
  g_mutex_clear (&rig->trigger_lock);
  g_mutex_clear (&rig->start_lock);
}

void
gg_rig_release_struct (GgRig *rig)
{
  g_atomic_rc_box_release_full (rig, clear_rig);
}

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

void
gg_rig_set_match (GgRig *rig, GgMatch match)
{
  g_return_if_fail (rig != NULL && match <= GG_MATCH_TIMESTAMP);
  GG_HOLD (&rig->lock);
  rig->next_settings.match = match;
}

void
gg_rig_set_tolerance_us (GgRig *rig, gint64 tolerance_us)
{
  g_return_if_fail (rig != NULL);
  GG_HOLD (&rig->lock);
  rig->next_settings.tolerance_ns = 1000 * CLAMP (tolerance_us, 0, G_TIME_SPAN_DAY);
}

void
gg_rig_set_wait_us (GgRig *rig, gint64 wait_us)
{
  g_return_if_fail (rig != NULL);
  GG_HOLD (&rig->lock);
  rig->next_settings.is_wait_given = wait_us >= 0;
  rig->next_settings.wait_us =
      wait_us < 0 ? G_TIME_SPAN_DAY : CLAMP (wait_us, 1000, G_TIME_SPAN_DAY);
}

void
gg_rig_set_complete_only (GgRig *rig, gboolean complete_only)
{
  g_return_if_fail (rig != NULL);
  GG_HOLD (&rig->lock);
  rig->next_settings.is_complete_only = complete_only;
}

void
gg_rig_set_policy (GgRig *rig, GgPolicy policy)
{
  g_return_if_fail (rig != NULL && policy <= GG_POLICY_LATEST);
  GG_HOLD (&rig->lock);
  rig->next_settings.policy = policy;
}

void
gg_rig_set_batched (GgRig *rig, gboolean batched)
{
  gg_rig_set_batch_length (rig, batched ? 1 : 0);
}

void
gg_rig_set_batch_length (GgRig *rig, guint n_frames)
{
  g_return_if_fail (rig != NULL);
  GG_HOLD (&rig->lock);
  rig->next_settings.batch_length = n_frames;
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

GgRecorder *
gg_recorder_new_for_rig (GgRig *rig, const char *folder, const GgRecorderOptions *options,
                         GError **error)
{
  g_return_val_if_fail (rig != NULL && folder != NULL, NULL);
  GgSource *sources[GG_MAX_RIG_STREAMS];

  for (guint i = 0; i < rig->count; i++)
    sources[i] = rig->lanes[i].stream->source;
  g_mutex_lock (&rig->lock);
  guint64 n_sets = rig->matcher.n_sets;
  g_mutex_unlock (&rig->lock);
  return gg_recorder_new_for_sets (sources, rig->count, n_sets, folder, options, error);
}

GgState
gg_rig_get_state (GgRig *rig)
{
  g_return_val_if_fail (rig != NULL, GG_STATE_IDLE);
  GG_HOLD (&rig->lock);
  return rig->state;
}

guint64
gg_rig_get_counter (GgRig *rig, GgRigCounter counter)
{
  g_return_val_if_fail (rig != NULL && counter <= GG_RIG_LATE_FRAMES, 0);
  GG_HOLD (&rig->lock);
  return rig->counters[counter];
}

gboolean
gg_rig_get_clock (GgRig *rig, guint index, gint64 *offset_ns, double *drift_ppm)
{
  g_return_val_if_fail (rig != NULL && index < rig->count && offset_ns != NULL && drift_ppm != NULL,
                        FALSE);
  GG_HOLD (&rig->lock);
  const GgLane *lane = &rig->lanes[index];
  const GgClock *clock = lane->by_latch.n_points > 0 ? &lane->by_latch : &lane->by_arrival;

  if (clock->n_points == 0)
    return FALSE;
  *offset_ns = (gint64) (clock->last_camera_ns -
                         (guint64) gg_clock_to_host_ns (clock, clock->last_camera_ns));
  *drift_ppm = 1e6 * (1 / (1 + clock->slope) - 1);
  return TRUE;
}
