/* In a batched stream, a frame cannot be worked on before its rig has said where the image goes.
 * So it is delivered as soon as it has a slot, parked, with no images and its source's buffer
 * still held. The rig then places it, or lets go of it. Only the upload need not wait. */
#pragma once

#include "engine/scheduler.h"

/* Has a parked frame's first image written to that place. Does not block. */
void gg_frame_place (GgFrame *frame, GgBatch *batch, guint place);

/* Blocks until no work on a placed frame is left. Returns GG_COUNTER_DELIVERED if its image is in
 * its place, and otherwise what to count it as. */
GgCounter gg_frame_await_place (GgFrame *frame);

/* For the scheduler, and with its lock. */
void gg_scheduler_park_frames (GgScheduler *self);

/* Needs the lock. The parked frame to upload next, or NULL. */
GgSlot *gg_scheduler_find_due_upload (const GgScheduler *self);

/* Needs the lock. The caller must then drop the reference that gg_frame_place() took. */
void gg_scheduler_settle_place (GgScheduler *self, GgSlot *slot, GgCounter outcome);

/* For a frame that has lost its last reference without having been worked on. */
void gg_scheduler_unpark (GgScheduler *self, GgSlot *slot);

/* After the end, once the device is done: settles the frames that never got to their places. */
void gg_scheduler_cancel_places (GgScheduler *self);
