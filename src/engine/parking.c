#include "engine/parking.h"

#include "base/clock.h"
#include "base/lock.h"

/* A batch in time places each frame as it comes, and a plain copy would block. */
static gboolean
may_upload_ahead (const GgScheduler *self, const GgRawFrame *raw)
{
  GgDevice *device = self->processor->frames.device;

  return self->settings->batch_length == 1 && !gg_device_is_host (device) &&
         self->workspace->upload == GG_UPLOAD_DMA &&
         (!raw->is_foreign || gg_pin_exists (device, raw->data, raw->size));
}

GgSlot *
gg_scheduler_find_due_upload (const GgScheduler *self)
{
  GgSlot *oldest = NULL;

  for (const GList *at = self->slots.in[GG_SLOT_PARKED].tail;
       at != NULL && ((GgSlot *) at->data)->is_upload_due; at = at->prev)
    oldest = at->data;
  return oldest;
}

void
gg_scheduler_park_frames (GgScheduler *self)
{
  const GQueue *free_slots = &self->slots.in[GG_SLOT_FREE];

  while (self->waiting.length > 0 && free_slots->length > 0) {
    GgSlot *slot = free_slots->head->data;

    slot->origin = g_queue_pop_head_link (&self->waiting)->data;
    gg_slot_describe_frame (slot, slot->origin);
    slot->frame.n_images = 0;
    slot->is_unworked = TRUE;
    slot->is_uploaded_ahead = FALSE;
    slot->is_upload_due = may_upload_ahead (self, slot->origin);
    slot->outcome = GG_COUNTER_CANCELLED;
    gg_slot_move (&self->slots, slot, GG_SLOT_FREE, GG_SLOT_PARKED);
    self->sink.ref (&self->sink);
    g_atomic_int_set (&slot->frame.refs, 1);
    /* A batched stream's mailbox has room for all its slots, and so drops nothing. */
    self->owner.ops->deliver (self->owner.stream, &slot->frame);
  }
}

void
gg_frame_place (GgFrame *frame, GgBatch *batch, guint place)
{
  GgScheduler *self = frame->context->owner;
  GgSlot *slot = (GgSlot *) gg_frame_ref (frame);

  g_mutex_lock (&self->lock);
  gboolean is_placed = slot->is_place_pending = !self->has_ended;
  if (is_placed) {
    slot->batch = gg_batch_ref (batch);
    slot->place = place;
    gg_slot_move (&self->slots, slot, GG_SLOT_PARKED, GG_SLOT_PLACED);
    gg_scheduler_announce (self);
  }
  g_mutex_unlock (&self->lock);
  if (!is_placed)
    gg_frame_unref (frame);
}

void
gg_scheduler_settle_place (GgScheduler *self, GgSlot *slot, GgCounter outcome)
{
  slot->outcome = outcome;
  slot->is_place_pending = FALSE;
  gg_condition_signal (&self->settled);
}

GgCounter
gg_frame_await_place (GgFrame *frame)
{
  GgScheduler *self = frame->context->owner;
  const GgSlot *slot = (GgSlot *) frame;
  GG_HOLD (&self->lock);

  while (slot->is_place_pending && !self->is_abandoned)
    gg_condition_sleep (&self->settled, &self->lock, G_MAXINT64);
  frame->delivered_ns = gg_now_ns ();
  return slot->outcome;
}

void
gg_scheduler_unpark (GgScheduler *self, GgSlot *slot)
{
  g_mutex_lock (&self->lock);
  g_clear_pointer (&slot->batch, gg_batch_unref);
  /* Only the submitter can return the buffer: no other thread knows that the source still runs. */
  if (slot->state == GG_SLOT_PARKED)
    gg_slot_move (&self->slots, slot, GG_SLOT_PARKED, GG_SLOT_PLACED);
  else if (slot->state == GG_SLOT_REFUSED)
    gg_slot_move (&self->slots, slot, GG_SLOT_REFUSED, GG_SLOT_FREE);
  gg_scheduler_announce (self);
  g_mutex_unlock (&self->lock);
  self->sink.unref (&self->sink);
}

void
gg_scheduler_cancel_places (GgScheduler *self)
{
  for (guint i = 0; i < self->processor->n_slots; i++) {
    GgSlot *slot = &self->processor->slots[i];

    g_mutex_lock (&self->lock);
    gboolean is_pending = slot->is_place_pending;
    if (is_pending)
      gg_scheduler_settle_place (self, slot, GG_COUNTER_CANCELLED);
    g_mutex_unlock (&self->lock);
    if (is_pending)
      gg_frame_unref (&slot->frame);
  }
}
