/* The scheduler's own beginning and end. steps.h has the way of a frame. */
#include "engine/scheduler.h"

#include "base/error.h"
#include "base/lock.h"
#include "engine/steps.h"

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
  *self = (GgScheduler){
      .sink = {.push = gg_scheduler_push, .is_busy_waiting = settings->is_busy_waiting},
      .owner = owner,
      .settings = settings,
      .processor = processor,
      .source = source};
  gg_scheduler_open_intake (self);
  g_mutex_init (&self->lock);
  gg_condition_init (&self->submitter.has_work);
  gg_condition_init (&self->completer.has_work);
  gg_condition_init (&self->settled);
  processor->frames.owner = self;
  processor->frames.recycle = gg_scheduler_recycle;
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
  self->submitter.thread = g_thread_try_new ("gg-submit", gg_scheduler_run_submitter, self, &cause);
  if (cause == NULL)
    self->completer.thread =
        g_thread_try_new ("gg-complete", gg_scheduler_run_completer, self, &cause);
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
