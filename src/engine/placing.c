/* The rig's side of parking: giving a frame its place, and asking whether its image is there. */
#include "engine/parking.h"

#include "base/lock.h"

gboolean
gg_frame_place (GgFrame *frame, GgBatch *batch, guint place, GgPlaceListener listener)
{
  GgScheduler *self = frame->context->owner;
  GgSlot *slot = (GgSlot *) gg_frame_ref (frame);

  g_mutex_lock (&self->lock);
  gboolean is_placed = slot->is_place_pending = !self->has_ended;
  if (is_placed) {
    slot->batch = gg_batch_ref (batch);
    slot->place = place;
    slot->listener = listener;
    gg_slot_move (&self->slots, slot, GG_SLOT_PARKED, GG_SLOT_PLACED);
    gg_scheduler_announce (self);
  }
  g_mutex_unlock (&self->lock);
  if (!is_placed)
    gg_frame_unref (frame);
  return is_placed;
}

gboolean
gg_frame_is_settled (GgFrame *frame, GgCounter *outcome)
{
  GgScheduler *self = frame->context->owner;
  const GgSlot *slot = (GgSlot *) frame;
  GG_HOLD (&self->lock);

  *outcome = slot->outcome;
  return !slot->is_place_pending || self->is_abandoned;
}
