/* The steps of a frame's way through the scheduler, and what their files share.
 *
 *   1, 2  intake.c     the source reports a part of the frame, then offers all of it
 *   3     tasks.c      the policy says what is due, and which thread submits it
 *   4     submitter.c  the frame gets a slot, and its work is queued on the device
 *   5     completer.c  the device is awaited, and the frame delivered
 *   6     recycling.c  the application lets go, and the slot is free again
 *
 * In all of them, a function that does not take the lock needs it held, unless it says otherwise.
 */
#pragma once

#include "engine/scheduler.h"

/* intake.c: fills in the sink's calls that bring frames. Needs no lock. */
void gg_scheduler_open_intake (GgScheduler *self);

/* tasks.c */

typedef enum {
  GG_TASK_NONE,
  GG_TASK_FRAMES,
  GG_TASK_UPLOAD, /* of a parked frame */
  GG_TASK_SLICE,
  GG_TASK_LAST_SLICE,
  GG_TASK_DISCARD, /* of the slices of a frame that has been withdrawn */
} GgTask;

GgTask gg_scheduler_find_task (const GgScheduler *self);
gboolean gg_scheduler_is_task_for (const GgScheduler *self, GgThread thread);

/* submitter.c: does the task that is due, and lets go of the lock meanwhile. */
void gg_scheduler_submit (GgScheduler *self);

/* These take the lock: the sink's `push`, the two threads, and a frame's last unref. */
void gg_scheduler_push (GgSink *sink);
gpointer gg_scheduler_run_submitter (gpointer data);
gpointer gg_scheduler_run_completer (gpointer data);
void gg_scheduler_recycle (GgFrame *frame);

static inline GgSlot *
get_oldest (const GgScheduler *self, GgSlotState state)
{
  return self->slots.in[state].head != NULL ? self->slots.in[state].head->data : NULL;
}

static inline GgLoad
measure_load (const GgScheduler *self)
{
  const GQueue *in = self->slots.in;

  return (GgLoad){.n_slots = self->processor->n_slots,
                  .n_free = in[GG_SLOT_FREE].length,
                  .n_on_device = in[GG_SLOT_QUEUEING].length + in[GG_SLOT_RECEIVING].length +
                                 in[GG_SLOT_IN_FLIGHT].length + in[GG_SLOT_AWAITED].length,
                  .n_waiting = self->waiting.length};
}

static inline gboolean
is_batched (const GgScheduler *self)
{
  return self->settings->batch_length > 0;
}

static inline guint
count_parked (const GgScheduler *self)
{
  return self->slots.in[GG_SLOT_PARKED].length + self->slots.in[GG_SLOT_PLACED].length;
}

/* Placed frames have their slots already. */
static inline guint
count_due (const GgScheduler *self)
{
  GgLoad load = measure_load (self);

  if (is_batched (self))
    load.n_waiting = load.n_free = self->slots.in[GG_SLOT_PLACED].length;
  return gg_policy_count_due (load);
}

static inline guint
count_underway (const GgScheduler *self)
{
  if (self->workspace == NULL)
    return 0;
  return self->waiting.length + count_parked (self) + measure_load (self).n_on_device -
         (self->unoffered != NULL);
}

static inline void
count_lost (GgScheduler *self, GgCounter counter, guint64 n_frames, const char *reason)
{
  if (!self->has_ended)
    self->owner.ops->count_loss (self->owner.stream, counter, n_frames, reason, self->bottleneck);
}
