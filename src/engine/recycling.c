/* Step 6 of a frame's way: the application lets go of the frame, and the slot is free again. */
#include "engine/steps.h"

#include "base/cleanup.h"
#include "engine/gpu-work.h"

static void
free_slot (GgSlot *slot)
{
  GgScheduler *self = slot->frame.context->owner;
  g_autoptr (GError) error = NULL;

  if (!gg_slot_release (slot, &error))
    self->sink.finish (&self->sink, error);

  g_mutex_lock (&self->lock);
  gg_slot_move (&self->slots, slot, GG_SLOT_DELIVERED, GG_SLOT_FREE);
  gg_scheduler_announce (self);
  g_mutex_unlock (&self->lock);
  self->sink.unref (&self->sink);
}

/* CUDA gives no notice of a capture's end. */
static void
free_slot_after_capture (gpointer slot)
{
  while (gg_slot_is_captured (slot))
    g_usleep (G_TIME_SPAN_MILLISECOND);
  free_slot (slot);
}

/* For a frame that has lost its last reference without having been worked on. */
static void
unpark (GgScheduler *self, GgSlot *slot)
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
gg_scheduler_recycle (GgFrame *frame)
{
  GgSlot *slot = (GgSlot *) frame;

  if (slot->is_unworked)
    unpark (frame->context->owner, slot);
  else if (gg_slot_is_captured (slot))
    gg_cleanup_later (free_slot_after_capture, slot);
  else
    free_slot (slot);
}
