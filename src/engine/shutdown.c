#include "engine/shutdown.h"

#include "base/lock.h"

void
gg_scheduler_abandon (GgScheduler *self)
{
  GG_HOLD (&self->lock);
  self->is_abandoned = TRUE;
  gg_condition_signal (&self->completer.has_work);
  gg_condition_signal (&self->settled);
}

static gboolean
has_settled (const GgScheduler *self, const GgWorker *worker)
{
  return worker->is_in_device ? self->is_abandoned : worker->thread == NULL || worker->is_done;
}

gboolean
gg_scheduler_join (GgScheduler *self)
{
  GgWorker *workers[] = {&self->submitter, &self->completer};

  g_mutex_lock (&self->lock);
  while (!has_settled (self, workers[0]) || !has_settled (self, workers[1]))
    gg_condition_sleep (&self->settled, &self->lock, G_MAXINT64);
  gboolean is_abandoned = self->is_abandoned;
  g_mutex_unlock (&self->lock);

  for (gsize i = 0; i < G_N_ELEMENTS (workers); i++)
    if (workers[i]->thread != NULL && is_abandoned)
      g_thread_unref (workers[i]->thread);
    else if (workers[i]->thread != NULL)
      g_thread_join (workers[i]->thread);
  return !is_abandoned;
}

/* What an abandoned run had begun to read, it may still be reading. */
static GgRawFrame *
take_left_buffer (GgScheduler *self, guint *slot)
{
  GG_HOLD (&self->lock);

  for (; *slot < self->processor->n_slots && !self->is_abandoned; ++*slot)
    if (self->processor->slots[*slot].origin != NULL)
      return g_steal_pointer (&self->processor->slots[*slot].origin);
  return self->waiting.length > 0 ? g_queue_pop_head_link (&self->waiting)->data : NULL;
}

void
gg_scheduler_return_buffers (GgScheduler *self)
{
  guint slot = 0;

  for (GgRawFrame *raw; (raw = take_left_buffer (self, &slot)) != NULL;)
    gg_source_release (self->source, raw);
}
