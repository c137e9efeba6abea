/* In a batched stream, a frame cannot be worked on before its rig has said where the image goes.
 * So it is delivered as soon as it has a slot, parked, with no images and its source's buffer
 * still held. The rig then places it, or lets go of it. Only the upload need not wait. */
#pragma once

#include "engine/scheduler.h"

/* For the rig, in placing.c. */

/* Has a parked frame's first image written to that place. Does not block. FALSE if the run has
 * ended: the frame is then settled already, and the listener is never called. */
gboolean gg_frame_place (GgFrame *frame, GgBatch *batch, guint place, GgPlaceListener listener);

/* Whether no work on a placed frame is left. The outcome is then GG_COUNTER_DELIVERED if its image
 * is in its place, and otherwise what to count it as. */
gboolean gg_frame_is_settled (GgFrame *frame, GgCounter *outcome);

/* For the scheduler. */

/* Needs the lock. */
void gg_scheduler_park_frames (GgScheduler *self);

/* Needs the lock. The parked frame to upload next, or NULL. */
GgSlot *gg_scheduler_find_due_upload (const GgScheduler *self);

/* Needs the lock. The caller must then drop the reference that gg_frame_place() took, and call the
 * listener. */
GgPlaceListener gg_slot_settle_place (GgSlot *slot, GgCounter outcome);

static inline void
gg_place_listener_call (GgPlaceListener listener)
{
  if (listener.func != NULL)
    listener.func (listener.data);
}

/* After the end, once the device is done or abandoned: settles the frames that never got to their
 * places. */
void gg_scheduler_cancel_places (GgScheduler *self);
