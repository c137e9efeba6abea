#include "rig/rig.h"

#include "base/clock.h"
#include "base/lock.h"
#include "engine/parking.h"

static void
place_waiting (GgBatcher *self)
{
  if (self->spare == NULL || self->waiting.length == 0)
    return;
  GgFrameSet *set = g_queue_pop_head_link (&self->waiting)->data;

  set->batch = g_steal_pointer (&self->spare);
  for (guint i = 0; i < set->count; i++)
    if (set->frames[i] != NULL)
      gg_frame_place (set->frames[i], set->batch, i);
  g_queue_push_tail_link (&self->placed, &set->link);
  g_cond_signal (&self->wants_batch);
  g_cond_signal (&self->has_set);
}

void
gg_batcher_end_gathering (GgBatcher *self)
{
  self->gathering = NULL;
  g_cond_signal (&self->has_set);
}

/* A frame's place goes by its id, so one that is lost leaves a gap and the rest stay evenly spaced.
 * Each is worked on as it comes, since the source may have fewer buffers than a batch has frames.
 */
static void
gather (GgBatcher *self, GgFrame *frame, const GgInstant *instant)
{
  guint64 place = frame->raw.id - self->first_id;

  if (self->gathering == NULL || place < self->next_place || place >= self->gathering->count) {
    gg_batcher_end_gathering (self);
    self->gathering = gg_set_stock_take (self->stock);
    self->gathering->instant = *instant;
    self->first_id = frame->raw.id;
    place = 0;
    g_queue_push_tail_link (&self->waiting, &self->gathering->link);
    place_waiting (self);
  }
  GgFrameSet *set = self->gathering;

  set->frames[place] = frame;
  if (set->batch != NULL)
    gg_frame_place (frame, set->batch, (guint) place);
  self->next_place = (guint) place + 1;
  self->gathered_us = g_get_monotonic_time ();
  if (self->next_place == set->count)
    gg_batcher_end_gathering (self);
  else
    g_cond_signal (&self->has_set);
}

void
gg_batcher_add (GgRig *rig, GgFrameSet *set)
{
  GgBatcher *self = &rig->batcher;

  if (self->stock == NULL) {
    g_queue_push_tail_link (&self->waiting, &set->link);
    place_waiting (self);
    return;
  }
  if (set->frames[0] != NULL)
    gather (self, g_steal_pointer (&set->frames[0]), &set->instant);
  gg_frame_set_unref (set);
}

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
      place_waiting (self);
    }
  }
  return NULL;
}

/* These two let go of the lock meanwhile. */

/* The last frame tends to finish last, so beginning with it saves sleeping on the others. */
static void
await_frames (GgRig *rig, GgFrameSet *set)
{
  g_mutex_unlock (&rig->lock);
  for (guint i = set->count; i-- > 0;) {
    GgCounter outcome =
        set->frames[i] != NULL ? gg_frame_await_place (set->frames[i]) : GG_COUNTER_DELIVERED;

    if (outcome == GG_COUNTER_DELIVERED)
      continue;
    GG_HOLD (&rig->lock);
    /* After a stop, the set's frames have been counted. */
    if (rig->batcher.pool == NULL)
      break;
    gg_rig_account (rig, i, outcome);
    g_clear_pointer (&set->frames[i], gg_frame_unref);
  }
  g_mutex_lock (&rig->lock);
}

static void
clear_gaps (GgRig *rig, GgFrameSet *set)
{
  g_autoptr (GError) error = NULL;

  g_mutex_unlock (&rig->lock);
  gg_batch_clear_gaps (set->batch, set->frames, &error);
  g_mutex_lock (&rig->lock);
  if (error != NULL && rig->batcher.pool != NULL)
    gg_rig_fail (rig, error);
}

static void
finish_first (GgRig *rig)
{
  GgBatcher *self = &rig->batcher;
  g_autoptr (GgFrameSet) set = gg_frame_set_ref (self->placed.head->data);

  await_frames (rig, set);
  if (self->pool != NULL && !gg_frame_set_is_complete (set))
    clear_gaps (rig, set);
  if (self->pool == NULL)
    return;
  /* Or the application's unref might not be the last, after which its CUDA streams may go. */
  g_clear_pointer (&set, gg_frame_set_unref);
  gg_rig_hand_over (rig, g_queue_pop_head_link (&self->placed)->data);
  gg_rig_deliver (rig);
}

static gpointer
finish_sets (gpointer data)
{
  GgRig *rig = data;
  GgBatcher *self = &rig->batcher;
  GG_HOLD (&rig->lock);

  while (self->pool != NULL) {
    const GgFrameSet *first = g_queue_peek_head (&self->placed);
    gint64 due_us = self->gathered_us + rig->settings.wait_us;

    if (first != NULL && first != self->gathering)
      finish_first (rig);
    else if (first == NULL || !rig->settings.is_wait_given)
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
  if (rig->settings.batch_length > 1)
    self->stock = gg_set_stock_new (rig->settings.batch_length);
  self->fetcher = g_thread_new ("gg-rig-batches", fetch_batches, rig);
  self->finisher = g_thread_new ("gg-rig-finish", finish_sets, rig);
}

GQueue
gg_batcher_stop (GgBatcher *self)
{
  GQueue sets = self->placed;

  g_queue_init (&self->placed);
  while (self->waiting.length > 0)
    g_queue_push_tail_link (&sets, g_queue_pop_head_link (&self->waiting));
  if (self->pool != NULL)
    gg_batch_pool_close (self->pool);
  g_clear_pointer (&self->spare, gg_batch_unref);
  g_clear_pointer (&self->pool, gg_batch_pool_unref);
  g_clear_pointer (&self->stock, gg_set_stock_unref);
  gg_batcher_end_gathering (self);
  g_cond_signal (&self->wants_batch);
  return sets;
}
