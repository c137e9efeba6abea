/* A frame's way runs from the top of this file to the bottom. */
#include "engine/scheduler.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "engine/gpu-work.h"
#include "engine/parking.h"

/* How long after a frame a completer that busy-waits goes on spinning for the next. */
#define LINGER_US 50000

/* Frames that go without polling after it has been in vain. */
#define N_UNPOLLED 15

/* Functions that do not take the lock need it held, unless they say otherwise. */

static GgSlot *
get_oldest (const GgScheduler *self, GgSlotState state)
{
  return self->slots.in[state].head != NULL ? self->slots.in[state].head->data : NULL;
}

static GgLoad
measure_load (const GgScheduler *self)
{
  const GQueue *in = self->slots.in;

  return (GgLoad){.n_slots = self->processor->n_slots,
                  .n_free = in[GG_SLOT_FREE].length,
                  .n_on_device = in[GG_SLOT_QUEUEING].length + in[GG_SLOT_RECEIVING].length +
                                 in[GG_SLOT_IN_FLIGHT].length + in[GG_SLOT_AWAITED].length,
                  .n_waiting = self->waiting.length};
}

static gboolean
is_batched (const GgScheduler *self)
{
  return self->settings->batch_length > 0;
}

static guint
count_parked (const GgScheduler *self)
{
  return self->slots.in[GG_SLOT_PARKED].length + self->slots.in[GG_SLOT_PLACED].length;
}

/* Placed frames have their slots already. */
static guint
count_due (const GgScheduler *self)
{
  GgLoad load = measure_load (self);

  if (is_batched (self))
    load.n_waiting = load.n_free = self->slots.in[GG_SLOT_PLACED].length;
  return gg_policy_count_due (load);
}

static guint
count_underway (const GgScheduler *self)
{
  if (self->workspace == NULL)
    return 0;
  return self->waiting.length + count_parked (self) + measure_load (self).n_on_device -
         (self->unoffered != NULL);
}

static void
count_lost (GgScheduler *self, GgCounter counter, guint64 n_frames, const char *reason)
{
  if (!self->has_ended)
    self->owner.ops->count_loss (self->owner.stream, counter, n_frames, reason, self->bottleneck);
}

/* 1. The source may report how much of the next frame it has. */

static gboolean
note_progress (GgSink *sink, GgRawFrame *raw, gsize n_bytes)
{
  GgScheduler *self = (GgScheduler *) sink;
  GgPartialFrame *partial = &self->partial;
  GgArrival *progress = &partial->progress;
  GG_HOLD (&self->lock);

  if (self->has_ended || is_batched (self) ||
      (partial->slot != NULL && (partial->origin != raw || partial->state != GG_PARTIAL_ARRIVING)))
    return FALSE;
  if (partial->origin != raw) {
    *partial =
        (GgPartialFrame){.origin = raw, .progress.size = raw->size, .begun_ns = gg_now_ns ()};
    gg_raw_frame_copy (&partial->announced, raw);
  }
  n_bytes = CLAMP (n_bytes, progress->n_arrived, progress->size);
  progress->step = n_bytes - progress->n_arrived;
  progress->n_arrived = n_bytes;

  if (partial->slot != NULL && !progress->is_end_near &&
      (partial->slot->is_polled || self->settings->is_busy_waiting) &&
      gg_policy_is_end_near (*progress, gg_now_ns () - partial->begun_ns)) {
    progress->is_end_near = TRUE;
    gg_condition_signal (&self->completer.has_work);
  }
  return progress->is_end_near;
}

static void
withdraw_partial (GgPartialFrame *partial)
{
  if (partial->slot == NULL)
    partial->origin = NULL;
  else if (partial->state == GG_PARTIAL_ARRIVING)
    partial->state = GG_PARTIAL_WITHDRAWN;
}

static void
abort_frame (GgSink *sink, GgRawFrame *raw)
{
  GgScheduler *self = (GgScheduler *) sink;
  GG_HOLD (&self->lock);

  if (self->partial.origin == raw)
    withdraw_partial (&self->partial);
}

/* 2. It offers the filled buffer, which waits for a slot unless its slices have one. */

/* Slices are given up if the frame or the pipelines have changed since, or another frame is first.
 */
static gboolean
complete_partial (GgScheduler *self, GgRawFrame *raw)
{
  GgPartialFrame *partial = &self->partial;

  if (partial->origin == raw && partial->slot != NULL && partial->state == GG_PARTIAL_ARRIVING &&
      partial->workspace == self->workspace && raw->data == partial->announced.data &&
      raw->size <= partial->announced.size) {
    partial->state = GG_PARTIAL_OFFERED;
    self->unoffered = NULL;
    /* The slot has been a reader since the first slice. */
    g_atomic_int_add (&raw->n_readers, -1);
    return TRUE;
  }
  if (partial->origin == raw || partial->slot != NULL)
    withdraw_partial (partial);
  return FALSE;
}

static GgRawFrame *
shed_newest (GgScheduler *self, guint n_reserved)
{
  GgLoad load = measure_load (self);

  /* These hold their buffers too. */
  load.n_on_device += count_parked (self);
  if (self->has_ended || self->waiting.length == 0 ||
      !gg_policy_must_shed (load, self->n_buffers, n_reserved))
    return NULL;
  count_lost (self, GG_COUNTER_STARVED, 1, NULL);
  return g_queue_pop_tail_link (&self->waiting)->data;
}

static GgRawFrame *
offer (GgSink *sink, GgRawFrame *raw, guint n_reserved)
{
  GgScheduler *self = (GgScheduler *) sink;
  GG_HOLD (&self->lock);
  GgRawFrame *displaced = NULL;

  if (self->has_ended)
    return raw;
  raw->first_row = self->n_rows;
  self->n_rows += raw->layout.height;
  self->bottleneck = gg_policy_find_bottleneck (measure_load (self));
  if (complete_partial (self, raw))
    return NULL;
  if (self->settings->policy == GG_POLICY_LATEST && self->waiting.length > 0) {
    displaced = g_queue_pop_head_link (&self->waiting)->data;
    count_lost (self, GG_COUNTER_DROPPED, 1, NULL);
  }
  g_queue_push_tail_link (&self->waiting, &raw->link);
  return displaced != NULL ? displaced : shed_newest (self, n_reserved);
}

static GgRawFrame *
shed (GgSink *sink, guint n_reserved)
{
  GgScheduler *self = (GgScheduler *) sink;
  GG_HOLD (&self->lock);
  GgRawFrame *raw = shed_newest (self, n_reserved);

  if (raw != NULL)
    gg_buffer_table_ref (raw->table);
  return raw;
}

static void
count_loss (GgSink *sink, GgCounter counter, guint64 n_frames, const char *reason)
{
  GgScheduler *self = (GgScheduler *) sink;
  GG_HOLD (&self->lock);

  self->n_rows += n_frames * self->workspace->branches[0].plan->layout.height;
  count_lost (self, counter, n_frames, reason);
}

/* 3. The policy says what is due, and which thread submits it. */

typedef enum {
  TASK_NONE,
  TASK_FRAMES,
  TASK_UPLOAD, /* of a parked frame */
  TASK_SLICE,
  TASK_LAST_SLICE,
  TASK_DISCARD, /* of the slices of a frame that has been withdrawn */
} Task;

static Task
find_task (const GgScheduler *self)
{
  const GgPartialFrame *partial = &self->partial;

  if (self->has_ended || self->submitter.is_in_device)
    return TASK_NONE;
  if (gg_scheduler_find_due_upload (self) != NULL)
    return TASK_UPLOAD;
  if (partial->slot != NULL && partial->state != GG_PARTIAL_ARRIVING)
    return partial->state == GG_PARTIAL_OFFERED ? TASK_LAST_SLICE : TASK_DISCARD;

  GgLoad load = measure_load (self);
  if (partial->slot == NULL && count_due (self) > 0)
    return TASK_FRAMES;
  gboolean has_place = partial->slot != NULL || (load.n_on_device == 0 && load.n_free > 0);
  return partial->origin != NULL && has_place &&
                 gg_policy_is_slice_due (partial->progress,
                                         gg_device_is_host (self->processor->frames.device))
             ? TASK_SLICE
             : TASK_NONE;
}

/* The CPU backend works as it queues, and a plain copy or a change of workspace waits. */
static gboolean
may_block (const GgScheduler *self, const GgSlot *slot, const GgRawFrame *raw)
{
  GgDevice *device = self->processor->frames.device;

  return gg_device_is_host (device) || self->workspace->has_stages ||
         (slot->workspace != NULL && slot->workspace != self->workspace) ||
         (raw->is_foreign && !gg_pin_exists (device, raw->data, raw->size));
}

static gboolean
is_task_for (const GgScheduler *self, GgThread thread)
{
  const GgPartialFrame *partial = &self->partial;
  Task task = find_task (self);

  if (task == TASK_NONE)
    return FALSE;
  if (is_batched (self))
    return thread ==
           (task == TASK_UPLOAD && (self->source->is_fed || self->settings->is_busy_waiting)
                ? GG_THREAD_SOURCE
                : GG_THREAD_SUBMITTER);
  GgLoad load = measure_load (self);
  const GgSlot *slot = partial->slot != NULL ? partial->slot : get_oldest (self, GG_SLOT_FREE);
  const GgRawFrame *raw = task == TASK_FRAMES ? self->waiting.head->data : &partial->announced;
  return thread == gg_policy_choose_thread ((GgSubmission){
                       .is_slice = task != TASK_FRAMES,
                       .n_frames = task == TASK_FRAMES ? gg_policy_count_due (load) : 1,
                       .may_block = may_block (self, slot, raw),
                       .is_gpu_idle = task != TASK_FRAMES || load.n_on_device == 0,
                       .is_fed = self->source->is_fed,
                       .is_busy_waiting = self->settings->is_busy_waiting,
                       .is_completer_spinning = self->is_completer_spinning});
}

void
gg_scheduler_announce (GgScheduler *self)
{
  if (self->has_ended) {
    gg_condition_signal (&self->completer.has_work);
    gg_condition_signal (&self->settled);
    return;
  }
  if (is_batched (self))
    gg_scheduler_park_frames (self);
  gboolean is_due = find_task (self) != TASK_NONE;
  gboolean is_expected =
      self->settings->is_busy_waiting && (is_due || measure_load (self).n_on_device > 0);

  if (is_due)
    gg_condition_signal (is_task_for (self, GG_THREAD_COMPLETER) ? &self->completer.has_work
                                                                 : &self->submitter.has_work);
  if (is_expected != self->is_application_spinning)
    self->owner.ops->set_spinning (self->owner.stream, is_expected);
  self->is_application_spinning = is_expected;
  if (count_underway (self) == 0)
    gg_condition_signal (&self->settled);
}

/* 4. The frame gets a slot, and its work is queued on the device. */

/* Frames in slots, with a reference for each to the pipelines of that moment. */
typedef struct {
  GgSlot *slots[GG_MAX_BATCH];
  guint count;
  GgWorkspace *workspace;
} Batch;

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
    GgSlot *slot = batch.slots[i] = get_oldest (self, from);
    GgFrame *frame = &slot->frame;

    if (slot->is_uploaded_ahead != batch.slots[0]->is_uploaded_ahead) {
      batch.count = i;
      break;
    }
    if (from == GG_SLOT_FREE) {
      slot->origin = g_queue_pop_head_link (&self->waiting)->data;
      gg_slot_describe_frame (slot, slot->origin);
    }
    frame->is_on_one_queue = measure_load (self).n_on_device == 0 && frame->consumers.count == 0 &&
                             !slot->is_uploaded_ahead;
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
  if (is_placed)
    gg_scheduler_settle_place (self, slot, GG_COUNTER_INCOMPLETE);
  g_mutex_unlock (&self->lock);
  if (origin != NULL)
    gg_source_release (self->source, origin);
  if (is_placed)
    gg_frame_unref (&slot->frame);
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
    partial->slot = self->unoffered = get_oldest (self, GG_SLOT_FREE);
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

/* Does the task that is due, and lets go of the lock meanwhile. */
static void
submit (GgScheduler *self)
{
  g_autoptr (GError) error = NULL;
  Task task = find_task (self);

  self->submitter.is_in_device = TRUE;
  if (task == TASK_FRAMES)
    submit_frames (self, &error);
  else if (task == TASK_UPLOAD)
    submit_upload (self, &error);
  else if (task == TASK_SLICE)
    submit_slice (self, &error);
  else
    submit_end_of_slices (self, task == TASK_LAST_SLICE, &error);
  if (error != NULL) {
    g_mutex_unlock (&self->lock);
    self->sink.finish (&self->sink, error);
    g_mutex_lock (&self->lock);
  }
  self->submitter.is_in_device = FALSE;
  if (task == TASK_UPLOAD)
    return;

  GgSlotState next = error != NULL        ? GG_SLOT_CANCELLED
                     : task == TASK_SLICE ? GG_SLOT_RECEIVING
                                          : GG_SLOT_IN_FLIGHT;
  for (GgSlot *slot; (slot = get_oldest (self, GG_SLOT_QUEUEING)) != NULL;)
    gg_slot_move (&self->slots, slot, GG_SLOT_QUEUEING, next);
  if (next != GG_SLOT_RECEIVING || self->settings->is_busy_waiting)
    gg_condition_signal (&self->completer.has_work);
}

static void
push (GgSink *sink)
{
  GgScheduler *self = (GgScheduler *) sink;
  GG_HOLD (&self->lock);

  if (is_batched (self) && !self->has_ended)
    gg_scheduler_park_frames (self);
  if (is_task_for (self, GG_THREAD_SOURCE))
    submit (self);
  gg_scheduler_announce (self);
}

static gpointer
run_submitter (gpointer data)
{
  GgScheduler *self = data;
  GG_HOLD (&self->lock);

  while (!self->has_ended)
    if (find_task (self) != TASK_NONE) {
      submit (self);
      gg_scheduler_announce (self);
    } else {
      gg_condition_sleep (&self->submitter.has_work, &self->lock, G_MAXINT64);
    }
  self->submitter.is_done = TRUE;
  gg_scheduler_announce (self);
  return NULL;
}

/* 5. The completer waits for the device, and delivers the frame. */

/* For a completer that has been woken or has queued a slice, and has nothing in flight yet. */
static gint64
find_spin_us (const GgScheduler *self)
{
  if (self->settings->is_busy_waiting && self->partial.slot != NULL)
    return LINGER_US;
  if (self->partial.progress.is_end_near)
    return (GG_NEAR_END_NS + GG_POLL_NS) / 1000;
  return self->submitter.is_in_device ? GG_POLL_NS / 1000 : 0;
}

static void
wait_for_work (GgScheduler *self)
{
  gint64 spin_until_us = gg_deadline_us (self->settings->is_busy_waiting ? LINGER_US : 0);

  /* Frames are awaited after the end too, so that a stage that hangs then is still noticed. */
  while (!self->is_abandoned && get_oldest (self, GG_SLOT_IN_FLIGHT) == NULL &&
         (!self->has_ended || self->submitter.is_in_device)) {
    self->is_completer_spinning = !self->has_ended && g_get_monotonic_time () < spin_until_us;
    if (is_task_for (self, GG_THREAD_COMPLETER)) {
      self->is_completer_spinning = FALSE;
      self->completer.is_in_device = TRUE;
      submit (self);
      self->completer.is_in_device = FALSE;
      gg_scheduler_announce (self);
      spin_until_us = gg_deadline_us (find_spin_us (self));
      continue;
    }
    /* What it was left may no longer be for it. */
    gg_scheduler_announce (self);
    if (self->is_completer_spinning) {
      gg_condition_spin (&self->completer.has_work, &self->lock, spin_until_us);
    } else {
      gg_condition_sleep (&self->completer.has_work, &self->lock, G_MAXINT64);
      spin_until_us = gg_deadline_us (find_spin_us (self));
    }
  }
  self->is_completer_spinning = FALSE;
}

static GgSlot *
take_in_flight (GgScheduler *self)
{
  GG_HOLD (&self->lock);

  wait_for_work (self);
  GgSlot *slot = self->is_abandoned ? NULL : get_oldest (self, GG_SLOT_IN_FLIGHT);
  self->completer.is_in_device = slot != NULL;
  self->completer.is_done = slot == NULL;
  if (slot != NULL)
    gg_slot_move (&self->slots, slot, GG_SLOT_IN_FLIGHT, GG_SLOT_AWAITED);
  else
    gg_scheduler_announce (self);
  return slot;
}

static gboolean
unref_unless_last (GgFrame *frame)
{
  for (gint refs; (refs = g_atomic_int_get (&frame->refs)) > 1;)
    if (g_atomic_int_compare_and_exchange (&frame->refs, refs, refs - 1))
      return TRUE;
  return FALSE;
}

/* Returns a frame to let go of, or NULL. */
static GgFrame *
hand_on (GgScheduler *self, GgSlot *slot)
{
  slot->frame.ready_ns = gg_now_ns ();
  self->owner.ops->note_finished (self->owner.stream, &slot->frame);
  if (!is_batched (self)) {
    self->sink.ref (&self->sink);
    g_atomic_int_set (&slot->frame.refs, 1);
    return self->owner.ops->deliver (self->owner.stream, &slot->frame);
  }

  slot->is_unworked = FALSE;
  g_atomic_int_set (&self->has_misfits, !slot->fits_place);
  if (!slot->fits_place)
    count_lost (self, GG_COUNTER_INCOMPLETE, 0,
                "The frame's image is not of the size that its batch has; resize= makes all alike");
  gg_scheduler_settle_place (self, slot,
                             slot->fits_place ? GG_COUNTER_DELIVERED : GG_COUNTER_INCOMPLETE);
  /* The rig has a reference too, unless it has been stopped. Dropping this one under the lock
   * leaves the application's as the last, after which its CUDA streams may go. */
  return unref_unless_last (&slot->frame) ? NULL : &slot->frame;
}

static void
deliver (GgScheduler *self, GgSlot *slot)
{
  GgRawFrame *origin = NULL;
  GgFrame *dropped = NULL;

  g_mutex_lock (&self->lock);
  if (self->has_ended) {
    gg_slot_move (&self->slots, slot, GG_SLOT_AWAITED, GG_SLOT_CANCELLED);
  } else if (slot == self->unoffered) {
    gg_slot_move (&self->slots, slot, GG_SLOT_AWAITED, GG_SLOT_FREE);
    origin = g_steal_pointer (&slot->origin);
    self->unoffered = NULL;
  } else {
    gg_slot_move (&self->slots, slot, GG_SLOT_AWAITED, GG_SLOT_DELIVERED);
    origin = g_steal_pointer (&slot->origin);
    if (slot->is_plain_copy)
      g_atomic_int_set (&self->source->buffer_kind, GG_BUFFERS_COPIED);
    dropped = hand_on (self, slot);
  }
  self->completer.is_in_device = FALSE;
  gg_scheduler_announce (self);
  g_mutex_unlock (&self->lock);

  if (origin != NULL)
    gg_source_release (self->source, origin);
  if (dropped != NULL)
    gg_frame_unref (dropped);
}

static gpointer
run_completer (gpointer data)
{
  GgScheduler *self = data;
  guint n_unpolled = 0;

  for (GgSlot *slot; (slot = take_in_flight (self)) != NULL;) {
    g_autoptr (GError) error = NULL;

    if (slot->is_polled && n_unpolled > 0)
      n_unpolled--;
    else if (slot->is_polled && !gg_slot_poll (slot, GG_POLL_NS))
      n_unpolled = N_UNPOLLED;
    if (!gg_slot_await (slot, &error))
      self->sink.finish (&self->sink, error);
    deliver (self, slot);
  }
  return NULL;
}

/* 6. The application lets go of the frame, and the slot is free again. */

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

static void
recycle (GgFrame *frame)
{
  GgSlot *slot = (GgSlot *) frame;

  if (slot->is_unworked)
    gg_scheduler_unpark (frame->context->owner, slot);
  else if (gg_slot_is_captured (slot))
    gg_cleanup_later (free_slot_after_capture, slot);
  else
    free_slot (slot);
}

/* The scheduler's own beginning and end. */

static void
note_plain_copy (gpointer data, char *reason)
{
  GgScheduler *self = data;
  self->owner.ops->note_plain_copy (self->owner.stream, reason);
}

void
gg_scheduler_init (GgScheduler *self, GgOwner owner, const GgSettings *settings,
                   GgProcessor *processor, GgSource *source)
{
  *self = (GgScheduler){.sink = {.progress = note_progress,
                                 .abort = abort_frame,
                                 .offer = offer,
                                 .shed = shed,
                                 .push = push,
                                 .count_loss = count_loss,
                                 .is_busy_waiting = settings->is_busy_waiting},
                        .owner = owner,
                        .settings = settings,
                        .processor = processor,
                        .source = source};
  g_mutex_init (&self->lock);
  gg_condition_init (&self->submitter.has_work);
  gg_condition_init (&self->completer.has_work);
  gg_condition_init (&self->settled);
  processor->frames.owner = self;
  processor->frames.recycle = recycle;
  processor->frames.note_plain_copy = note_plain_copy;
}

void
gg_scheduler_clear (GgScheduler *self)
{
  g_clear_pointer (&self->workspace, gg_workspace_unref);
  gg_condition_clear (&self->settled);
  gg_condition_clear (&self->completer.has_work);
  gg_condition_clear (&self->submitter.has_work);
  g_mutex_clear (&self->lock);
}

gboolean
gg_scheduler_start (GgScheduler *self, GgWorkspace *workspace, guint n_buffers, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GG_HOLD (&self->lock);

  self->n_buffers = n_buffers;
  self->workspace = gg_workspace_ref (workspace);
  gg_slot_states_init (&self->slots, self->processor->slots, self->processor->n_slots);
  self->submitter.thread = g_thread_try_new ("gg-submit", run_submitter, self, &cause);
  if (cause == NULL)
    self->completer.thread = g_thread_try_new ("gg-complete", run_completer, self, &cause);
  return cause == NULL || gg_fail (error, GG_ERROR_NO_MEMORY, "%s", cause->message);
}

void
gg_scheduler_set_workspace (GgScheduler *self, GgWorkspace *workspace)
{
  g_mutex_lock (&self->lock);
  GgWorkspace *previous = self->workspace;
  self->workspace = gg_workspace_ref (workspace);
  g_mutex_unlock (&self->lock);
  gg_workspace_unref (previous);
}

guint
gg_scheduler_count_undelivered_slots (const GgScheduler *self)
{
  return is_batched (self) ? self->slots.in[GG_SLOT_FREE].length
                           : self->processor->n_slots - self->slots.in[GG_SLOT_DELIVERED].length;
}

gboolean
gg_scheduler_drain (GgScheduler *self)
{
  GG_HOLD (&self->lock);

  while (!self->has_ended && count_underway (self) > 0)
    gg_condition_sleep (&self->settled, &self->lock, G_MAXINT64);
  return !self->has_ended;
}

guint
gg_scheduler_end (GgScheduler *self)
{
  self->has_ended = TRUE;
  gg_condition_signal (&self->submitter.has_work);
  gg_scheduler_announce (self);
  /* A batched stream has delivered all that have a slot. */
  return is_batched (self) ? self->waiting.length : count_underway (self);
}
