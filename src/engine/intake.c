/* Steps 1 and 2 of a frame's way: what the source tells the scheduler, on the source's thread. */
#include "engine/steps.h"

#include "base/clock.h"
#include "base/lock.h"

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
  /* Before any frame has come, the slots may still be in the making. */
  if (self->has_ended || self->waiting.length == 0)
    return NULL;
  GgLoad load = measure_load (self);

  /* These hold their buffers too. */
  load.n_on_device += count_parked (self);
  if (!gg_policy_must_shed (load, self->n_buffers, n_reserved))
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

void
gg_scheduler_open_intake (GgScheduler *self)
{
  self->sink.progress = note_progress;
  self->sink.abort = abort_frame;
  self->sink.offer = offer;
  self->sink.shed = shed;
  self->sink.count_loss = count_loss;
}
