/* Step 3 of a frame's way: the policy says what is due, and which thread submits it. */
#include "engine/steps.h"

#include "engine/parking.h"

GgTask
gg_scheduler_find_task (const GgScheduler *self)
{
  const GgPartialFrame *partial = &self->partial;

  if (self->has_ended || self->submitter.is_in_device)
    return GG_TASK_NONE;
  if (gg_scheduler_find_due_upload (self) != NULL)
    return GG_TASK_UPLOAD;
  if (partial->slot != NULL && partial->state != GG_PARTIAL_ARRIVING)
    return partial->state == GG_PARTIAL_OFFERED ? GG_TASK_LAST_SLICE : GG_TASK_DISCARD;

  GgLoad load = measure_load (self);
  if (partial->slot == NULL && count_due (self) > 0)
    return GG_TASK_FRAMES;
  gboolean has_place = partial->slot != NULL || (load.n_on_device == 0 && load.n_free > 0);
  return partial->origin != NULL && has_place &&
                 gg_policy_is_slice_due (partial->progress,
                                         gg_device_is_host (self->processor->frames.device))
             ? GG_TASK_SLICE
             : GG_TASK_NONE;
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

gboolean
gg_scheduler_is_task_for (const GgScheduler *self, GgThread thread)
{
  const GgPartialFrame *partial = &self->partial;
  GgTask task = gg_scheduler_find_task (self);

  if (task == GG_TASK_NONE)
    return FALSE;
  if (is_batched (self))
    return thread ==
           (task == GG_TASK_UPLOAD && (self->source->is_fed || self->settings->is_busy_waiting)
                ? GG_THREAD_SOURCE
                : GG_THREAD_SUBMITTER);
  GgLoad load = measure_load (self);
  const GgSlot *slot = partial->slot != NULL ? partial->slot : get_oldest (self, GG_SLOT_FREE);
  const GgRawFrame *raw = task == GG_TASK_FRAMES ? self->waiting.head->data : &partial->announced;
  return thread == gg_policy_choose_thread ((GgSubmission){
                       .is_slice = task != GG_TASK_FRAMES,
                       .n_frames = task == GG_TASK_FRAMES ? gg_policy_count_due (load) : 1,
                       .may_block = may_block (self, slot, raw),
                       .is_gpu_idle = task != GG_TASK_FRAMES || load.n_on_device == 0,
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
  gboolean is_due = gg_scheduler_find_task (self) != GG_TASK_NONE;
  gboolean is_expected =
      self->settings->is_busy_waiting && (is_due || measure_load (self).n_on_device > 0);

  if (is_due)
    gg_condition_signal (gg_scheduler_is_task_for (self, GG_THREAD_COMPLETER)
                             ? &self->completer.has_work
                             : &self->submitter.has_work);
  if (is_expected != self->is_application_spinning)
    self->owner.ops->set_spinning (self->owner.stream, is_expected);
  self->is_application_spinning = is_expected;
  if (count_underway (self) == 0)
    gg_condition_signal (&self->settled);
}
