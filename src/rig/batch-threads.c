/* What fetches a batcher's batches, and what takes its finished sets on to the application. */
#include "rig/rig.h"

#include "base/clock.h"
#include "base/lock.h"
#include "engine/parking.h"

static gpointer
fetch_batches (gpointer data)
{
  GgRig *rig = data;
  GgBatcher *self = &rig->batcher;
  GG_HOLD (&rig->lock);
  g_autoptr (GgBatchPool) pool = self->pool != NULL ? gg_batch_pool_ref (self->pool) : NULL;

  while (self->pool != NULL) {
    if (self->spare != NULL) {
      g_cond_wait (&self->wants_batch, &rig->lock);
      continue;
    }
    g_autoptr (GError) error = NULL;
    g_mutex_unlock (&rig->lock);
    g_autoptr (GgBatch) batch = gg_batch_pool_take (pool, &error);
    g_mutex_lock (&rig->lock);

    if (self->pool != NULL && error != NULL) {
      gg_rig_fail (rig, error);
    } else if (self->pool != NULL) {
      self->spare = g_steal_pointer (&batch);
      gg_batcher_place_waiting (rig);
    }
  }
  return NULL;
}

typedef enum {
  SET_UNSETTLED,
  SET_WHOLE,
  SET_WITH_GAPS,
} Progress;

static Progress
examine_first (const GgBatcher *self)
{
  const GgFrameSet *set = self->placed.head != NULL ? self->placed.head->data : NULL;
  Progress progress = SET_WHOLE;

  if (set == NULL || set == self->gathering)
    return SET_UNSETTLED;
  /* The last frame tends to finish last. */
  for (guint i = set->count; i-- > 0;) {
    GgCounter outcome = GG_COUNTER_CANCELLED;

    if (set->frames[i] != NULL && !gg_frame_is_settled (set->frames[i], &outcome))
      return SET_UNSETTLED;
    if (outcome != GG_COUNTER_DELIVERED)
      progress = SET_WITH_GAPS;
  }
  return progress;
}

static void
hand_over_first (GgRig *rig)
{
  GgFrameSet *set = g_queue_pop_head_link (&rig->batcher.placed)->data;
  gint64 now_ns = gg_now_ns ();

  for (guint i = 0; i < set->count; i++)
    if (set->frames[i] != NULL)
      set->frames[i]->delivered_ns = now_ns;
  gg_rig_hand_over (rig, set);
  gg_rig_deliver (rig);
}

/* The thread that finishes a whole set's last frame hands it over too, which saves waking another.
 */
static void
note_settled (gpointer data)
{
  GgRig *rig = data;
  Progress progress;

  g_mutex_lock (&rig->lock);
  gboolean has_moved_on = FALSE;
  for (; (progress = examine_first (&rig->batcher)) == SET_WHOLE; has_moved_on = TRUE)
    hand_over_first (rig);
  if (progress == SET_WITH_GAPS || (has_moved_on && rig->batcher.gathering != NULL))
    g_cond_signal (&rig->batcher.has_set);
  g_mutex_unlock (&rig->lock);
  gg_rig_release_struct (rig);
}

/* Lets go of the lock meanwhile. */
static void
clear_gaps_of_first (GgRig *rig)
{
  g_autoptr (GgFrameSet) set = gg_frame_set_ref (rig->batcher.placed.head->data);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < set->count; i++) {
    GgCounter outcome;

    if (set->frames[i] != NULL && gg_frame_is_settled (set->frames[i], &outcome) &&
        outcome != GG_COUNTER_DELIVERED) {
      gg_rig_account (rig, i, outcome);
      g_clear_pointer (&set->frames[i], gg_frame_unref);
    }
  }
  g_mutex_unlock (&rig->lock);
  gg_batch_clear_gaps (set->batch, set->frames, &error);
  g_mutex_lock (&rig->lock);
  if (error != NULL && rig->batcher.pool != NULL)
    gg_rig_fail (rig, error);
}

static gpointer
finish_sets (gpointer data)
{
  GgRig *rig = data;
  GgBatcher *self = &rig->batcher;
  GG_HOLD (&rig->lock);

  while (self->pool != NULL) {
    Progress progress = examine_first (self);
    gint64 due_us = self->gathered_us + rig->settings.wait_us;

    if (progress == SET_WITH_GAPS)
      clear_gaps_of_first (rig);
    if (self->pool == NULL)
      break;
    if (progress != SET_UNSETTLED)
      hand_over_first (rig);
    else if (self->gathering == NULL || g_queue_peek_head (&self->placed) != self->gathering ||
             !rig->settings.is_wait_given)
      g_cond_wait (&self->has_set, &rig->lock);
    else if (g_get_monotonic_time () < due_us)
      g_cond_wait_until (&self->has_set, &rig->lock, due_us);
    else if (gg_rig_is_held_up (rig, 1))
      self->gathered_us = g_get_monotonic_time ();
    else
      gg_batcher_end_gathering (self);
  }
  return NULL;
}

void
gg_batcher_start (GgRig *rig, GgBatchPool *pool)
{
  GgBatcher *self = &rig->batcher;

  self->pool = gg_batch_pool_ref (pool);
  self->note_settled = note_settled;
  if (rig->settings.batch_length > 1)
    self->stock = gg_set_stock_new (rig->settings.batch_length);
  self->fetcher = g_thread_new ("gg-rig-batches", fetch_batches, rig);
  self->finisher = g_thread_new ("gg-rig-finish", finish_sets, rig);
}
