/* The work that takes a frame through a slot, step by step. There is no lock here: the scheduler
 * lets one thread at a time queue work, and one wait for it. */
#pragma once

#include "engine/processor.h"

/* Takes over a reference to `workspace`. Blocks if the slot has had another one. */
gboolean gg_slot_bind (GgSlot *slot, GgWorkspace *workspace, GError **error);

/* Makes the jobs for the raw frame in the slot. Fails if that cannot be used. The functions that
 * prepare are in preparing.c. */
gboolean gg_slot_prepare (GgSlot *slot, GError **error);

/* In place of that, for a frame that is worked on while it arrives. Such a frame is on one queue.
 * Each slice takes it up to `n_bytes`. For the last, `raw` is the frame as it has turned out. */
void gg_slot_prepare_first_slice (GgSlot *slot);
gboolean gg_slot_queue_slice (GgSlot *slot, gsize n_bytes, GError **error);
gboolean gg_slot_prepare_last_slice (GgSlot *slot, const GgRawFrame *raw, GError **error);

/* For such a frame that comes to nothing. Its slices must still be awaited. */
gboolean gg_slot_end_slices (GgSlot *slot, GError **error);

/* Queue the uploads, and then kernels and downloads, for a slot and the rest of its batch. */
gboolean gg_slots_upload (GgSlot *first, GError **error);
gboolean gg_slots_process (GgSlot *first, GError **error);

/* Spins until all of that is done, which saves nothing but time: gg_slot_await() must follow. */
gboolean gg_slot_poll (GgSlot *slot, gint64 timeout_ns);

/* Blocks until all of that is done, and so the source buffer has been read. */
gboolean gg_slot_await (GgSlot *slot, GError **error);

/* Whether the application is capturing a graph on one of the frame's consumers' queues. The event
 * that gg_slot_release() records would then be part of that graph. */
gboolean gg_slot_is_captured (const GgSlot *slot);

/* Notes how far the consumers' queues have got, as the frame's last reference goes. */
gboolean gg_slot_release (GgSlot *slot, GError **error);

/* Queues a parked frame's upload, if its memory is page-locked. Frames that are then processed
 * together must all have had this, or none. */
gboolean gg_slot_upload_ahead (GgSlot *slot, GError **error);

/* For a frame that gets no other work. Blocks until its buffer is no longer read. */
gboolean gg_slot_await_upload_ahead (GgSlot *slot, GError **error);
