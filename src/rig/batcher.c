#include "rig/rig.h"

#include "engine/parking.h"

static void
place_frame (GgRig *rig, GgFrameSet *set, guint place)
{
  if (!gg_frame_place (set->frames[place], set->batch, place,
                       (GgPlaceListener){rig->batcher.note_settled, g_atomic_rc_box_acquire (rig)}))
    gg_rig_release_struct (rig);
}

void
gg_batcher_place_waiting (GgRig *rig)
{
  GgBatcher *self = &rig->batcher;

  if (self->spare == NULL || self->waiting.length == 0)
    return;
  GgFrameSet *set = g_queue_pop_head_link (&self->waiting)->data;

  set->batch = g_steal_pointer (&self->spare);
  for (guint i = 0; i < set->count; i++)
    if (set->frames[i] != NULL)
      place_frame (rig, set, i);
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
gather (GgRig *rig, GgFrame *frame, const GgInstant *instant)
{
  GgBatcher *self = &rig->batcher;
  guint64 place = frame->raw.id - self->first_id;

  if (self->gathering == NULL || place < self->next_place || place >= self->gathering->count) {
    gg_batcher_end_gathering (self);
    self->gathering = gg_set_stock_take (self->stock);
    self->gathering->instant = *instant;
    self->first_id = frame->raw.id;
    place = 0;
    g_queue_push_tail_link (&self->waiting, &self->gathering->link);
    gg_batcher_place_waiting (rig);
  }
  GgFrameSet *set = self->gathering;

  set->frames[place] = frame;
  if (set->batch != NULL)
    place_frame (rig, set, (guint) place);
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
    gg_batcher_place_waiting (rig);
    return;
  }
  if (set->frames[0] != NULL)
    gather (rig, g_steal_pointer (&set->frames[0]), &set->instant);
  gg_frame_set_unref (set);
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
