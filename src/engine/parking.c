#include "engine/parking.h"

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

static GgPlaceListener
take_listener (GgSlot *slot)
{
  GgPlaceListener listener = slot->listener;

  slot->listener = (GgPlaceListener){0};
  return listener;
}

GgPlaceListener
gg_slot_settle_place (GgSlot *slot, GgCounter outcome)
{
  slot->outcome = outcome;
  slot->is_place_pending = FALSE;
  return take_listener (slot);
}

void
gg_scheduler_cancel_places (GgScheduler *self)
{
  for (guint i = 0; i < self->processor->n_slots; i++) {
    GgSlot *slot = &self->processor->slots[i];

    g_mutex_lock (&self->lock);
    /* Abandoned work may still write to its place, and so keeps its reference. */
    gboolean is_cancelled = slot->is_place_pending && !self->is_abandoned;
    GgPlaceListener listener =
        is_cancelled ? gg_slot_settle_place (slot, GG_COUNTER_CANCELLED) : take_listener (slot);
    g_mutex_unlock (&self->lock);
    if (is_cancelled)
      gg_frame_unref (&slot->frame);
    gg_place_listener_call (listener);
  }
}
