/* Step 4 of a frame's way: the frame gets a slot, and its work is queued on the device. */
#include "engine/steps.h"

#include "base/lock.h"
#include "engine/gpu-work.h"
#include "engine/parking.h"

/* Frames in slots, with a reference for each to the pipelines of that moment. */
typedef struct {
  GgSlot *slots[GG_MAX_BATCH];
  guint count;
  GgWorkspace *workspace;
} Batch;

/* The oldest slot in that state, where the task is due only because there is one. */
static GgSlot *
get_counted (const GgScheduler *self, GgSlotState state)
{
  return self->slots.in[state].head->data;
}

static gboolean
may_poll (const GgScheduler *self)
{
  return !self->settings->is_busy_waiting && !self->workspace->has_stages &&
         !gg_device_is_host (self->processor->frames.device);
}

static Batch
assign_slots (GgScheduler *self)
{
  Batch batch = {.count = count_due (self), .workspace = self->workspace};
  GgSlotState from = is_batched (self) ? GG_SLOT_PLACED : GG_SLOT_FREE;

  for (guint i = 0; i < batch.count; i++) {
    GgSlot *slot = batch.slots[i] = get_counted (self, from);
    GgFrame *frame = &slot->frame;

    if (slot->is_uploaded_ahead != batch.slots[0]->is_uploaded_ahead) {
      batch.count = i;
      break;
    }
    if (from == GG_SLOT_FREE) {
      slot->origin = g_queue_pop_head_link (&self->waiting)->data;
      gg_slot_describe_frame (slot, slot->origin);
    }
    if (!slot->is_uploaded_ahead)
      frame->is_on_one_queue = measure_load (self).n_on_device == 0 && frame->consumers.count == 0;
    slot->is_polled = frame->is_on_one_queue && may_poll (self) &&
                      gg_policy_is_worth_polling (frame->raw.offered_ns - self->last_offered_ns);
    self->last_offered_ns = frame->raw.offered_ns;
    gg_workspace_ref (self->workspace);
    gg_slot_move (&self->slots, slot, from, GG_SLOT_QUEUEING);
  }
  return batch;
}

/* `why` is NULL for a frame that its rig has given up. A rig counts its frames itself. */
static void
reject (GgScheduler *self, GgSlot *slot, const GError *why)
{
  g_mutex_lock (&self->lock);
  GgRawFrame *origin = self->has_ended ? NULL : g_steal_pointer (&slot->origin);
  gboolean is_placed = slot->is_place_pending;
  gg_slot_move (&self->slots, slot, GG_SLOT_QUEUEING, is_placed ? GG_SLOT_REFUSED : GG_SLOT_FREE);
  if (why != NULL)
    count_lost (self, GG_COUNTER_INCOMPLETE, is_placed ? 0 : 1, why->message);
  GgPlaceListener listener = gg_slot_settle_place (slot, GG_COUNTER_INCOMPLETE);
  g_mutex_unlock (&self->lock);
  if (origin != NULL)
    gg_source_release (self->source, origin);
  if (is_placed)
    gg_frame_unref (&slot->frame);
  gg_place_listener_call (listener);
}

/* Needs the lock free. */
static gboolean
queue_work (GgScheduler *self, GgSlot *first, GError **error)
{
  if (!gg_slots_upload (first, error))
    return FALSE;
  if (first->is_polled)
    gg_condition_signal (&self->completer.has_work);
  return gg_slots_process (first, error);
}

/* Needs the lock free. */
static gboolean
queue_batch (GgScheduler *self, const Batch *batch, GError **error)
{
  GgSlot *first = NULL, **end = &first;
  gboolean ok = TRUE;

  for (guint i = 0; i < batch->count; i++) {
    GgSlot *slot = batch->slots[i];
    g_autoptr (GError) unusable = NULL;

    ok = gg_slot_bind (slot, batch->workspace, ok ? error : NULL) && ok;
    if (ok && (slot->batch != NULL || !is_batched (self)) && gg_slot_prepare (slot, &unusable)) {
      *end = slot;
      end = &slot->next_in_batch;
    } else if (ok) {
      ok = gg_slot_await_upload_ahead (slot, error);
      if (ok)
        reject (self, slot, unusable);
    }
  }
  return ok && (first == NULL || queue_work (self, first, error));
}

/* The next four let go of the lock while they call the device. */

/* The rig may place the frame meanwhile, or give it up, but only a submitter takes it further. */
static void
submit_upload (GgScheduler *self, GError **error)
{
  GgSlot *slot = gg_scheduler_find_due_upload (self);

  slot->is_upload_due = FALSE;
  /* Among other frames, its upload would stand before their kernels. */
  slot->frame.is_on_one_queue = measure_load (self).n_on_device == 0 && count_parked (self) == 1;
  g_mutex_unlock (&self->lock);
  gg_slot_upload_ahead (slot, error);
  g_mutex_lock (&self->lock);
}

static void
submit_frames (GgScheduler *self, GError **error)
{
  Batch batch = assign_slots (self);

  g_mutex_unlock (&self->lock);
  queue_batch (self, &batch, error);
  g_mutex_lock (&self->lock);
}

static void
submit_slice (GgScheduler *self, GError **error)
{
  GgPartialFrame *partial = &self->partial;
  GgWorkspace *workspace = partial->slot == NULL ? gg_workspace_ref (self->workspace) : NULL;
  gsize n_bytes = partial->progress.n_queued = partial->progress.n_arrived;

  if (workspace != NULL) {
    partial->slot = self->unoffered = get_counted (self, GG_SLOT_FREE);
    partial->workspace = workspace;
    partial->slot->origin = partial->origin;
    g_atomic_int_inc (&partial->origin->n_readers);
    gg_raw_frame_copy (&partial->slot->frame.raw, &partial->announced);
    partial->slot->frame.is_on_one_queue = TRUE;
    /* The last slice takes less time than falling asleep does. */
    partial->slot->is_polled = may_poll (self);
  }
  GgSlot *slot = partial->slot;
  gg_slot_move (&self->slots, slot, workspace ? GG_SLOT_FREE : GG_SLOT_RECEIVING, GG_SLOT_QUEUEING);

  g_mutex_unlock (&self->lock);
  if (workspace != NULL && gg_slot_bind (slot, workspace, error))
    gg_slot_prepare_first_slice (slot);
  if (*error == NULL)
    gg_slot_queue_slice (slot, n_bytes, error);
  g_mutex_lock (&self->lock);
}

static void
submit_end_of_slices (GgScheduler *self, gboolean is_offered, GError **error)
{
  GgSlot *slot = g_steal_pointer (&self->partial.slot);
  const GgRawFrame *raw = g_steal_pointer (&self->partial.origin);
  g_autoptr (GError) unusable = NULL;

  self->partial.progress.is_end_near = FALSE;
  if (is_offered)
    self->last_offered_ns = raw->offered_ns;
  gg_slot_move (&self->slots, slot, GG_SLOT_RECEIVING, GG_SLOT_QUEUEING);

  g_mutex_unlock (&self->lock);
  if (is_offered && gg_slot_prepare_last_slice (slot, raw, &unusable))
    queue_work (self, slot, error);
  else
    gg_slot_end_slices (slot, error);
  g_mutex_lock (&self->lock);

  if (unusable != NULL) {
    self->unoffered = slot;
    count_lost (self, GG_COUNTER_INCOMPLETE, 1, unusable->message);
  }
}

void
gg_scheduler_submit (GgScheduler *self)
{
  g_autoptr (GError) error = NULL;
  GgTask task = gg_scheduler_find_task (self);

  self->submitter.is_in_device = TRUE;
  if (task == GG_TASK_FRAMES)
    submit_frames (self, &error);
  else if (task == GG_TASK_UPLOAD)
    submit_upload (self, &error);
  else if (task == GG_TASK_SLICE)
    submit_slice (self, &error);
  else
    submit_end_of_slices (self, task == GG_TASK_LAST_SLICE, &error);
  if (error != NULL) {
    g_mutex_unlock (&self->lock);
    self->sink.finish (&self->sink, error);
    g_mutex_lock (&self->lock);
  }
  self->submitter.is_in_device = FALSE;
  if (task == GG_TASK_UPLOAD)
    return;

  GgSlotState next = error != NULL           ? GG_SLOT_CANCELLED
                     : task == GG_TASK_SLICE ? GG_SLOT_RECEIVING
                                             : GG_SLOT_IN_FLIGHT;
  for (GgSlot *slot; (slot = get_oldest (self, GG_SLOT_QUEUEING)) != NULL;)
    gg_slot_move (&self->slots, slot, GG_SLOT_QUEUEING, next);
  if (next != GG_SLOT_RECEIVING || self->settings->is_busy_waiting)
    gg_condition_signal (&self->completer.has_work);
}

void
gg_scheduler_push (GgSink *sink)
{
  GgScheduler *self = (GgScheduler *) sink;
  GG_HOLD (&self->lock);

  if (is_batched (self) && !self->has_ended)
    gg_scheduler_park_frames (self);
  if (gg_scheduler_is_task_for (self, GG_THREAD_SOURCE))
    gg_scheduler_submit (self);
  gg_scheduler_announce (self);
}

gpointer
gg_scheduler_run_submitter (gpointer data)
{
  GgScheduler *self = data;
  GG_HOLD (&self->lock);

  while (!self->has_ended)
    if (gg_scheduler_find_task (self) != GG_TASK_NONE) {
      gg_scheduler_submit (self);
      gg_scheduler_announce (self);
    } else {
      gg_condition_sleep (&self->submitter.has_work, &self->lock, G_MAXINT64);
    }
  self->submitter.is_done = TRUE;
  gg_scheduler_announce (self);
  return NULL;
}
