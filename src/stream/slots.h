/* A run's slots, and the GPU work that takes a frame through one. Every wait on the frame's path
 * is here. */
#pragma once

#include "stream/run.h"

gboolean gg_slots_make (GgRun *run, GError **error);

/* Waits for the consumers' work on them first. */
void gg_slots_free (GgRun *run);

/* Takes over a reference to `workspace`, and makes the frame's jobs with it. Fails if the frame
 * cannot be used. */
gboolean gg_slot_prepare (GgFrame *frame, GgWorkspace *workspace, GError **error);

/* Orders the slot's next use after its last consumers' work. Comes before gg_slot_prepare(). */
gboolean gg_slot_reclaim (GgFrame *frame, const GgWorkspace *next_workspace, GError **error);

/* Queue the uploads, and then kernels and downloads, for a frame and the rest of its batch. */
gboolean gg_slots_upload (GgFrame *first, GError **error);
gboolean gg_slots_process (GgFrame *first, GError **error);

/* Spins until all of that is done, which saves nothing but time: gg_slot_await() must follow. */
gboolean gg_slot_poll (GgFrame *frame, gint64 timeout_ns);

/* Blocks until all of that is done, and so the source buffer has been read. */
gboolean gg_slot_await (GgFrame *frame, GError **error);

/* Notes how far the consumers' queues have got, as the last reference goes. */
gboolean gg_slot_release (GgFrame *frame, GError **error);
