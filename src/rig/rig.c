/* The object itself: making it, its settings, and what can be asked of it. */
#include "rig/rig.h"

#include "base/error.h"
#include "base/lock.h"
#include "record/recorder.h"
#include "record/replay.h"
#include "stream/stream.h"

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
