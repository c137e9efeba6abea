#include "stream/flow.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "stream/slots.h"

static guint
offer (GgSink *sink, const GgRawFrame *raw)
{
  GgRun *run = (GgRun *) sink;
  GG_HOLD (&run->outlet->lock);
  GgArrival *arrival = &run->arrivals[raw->buffer];
  guint displaced = GG_NO_BUFFER;

  if (run->has_ended)
    return raw->buffer;
  if (run->settings.policy == GG_POLICY_LATEST && run->arrived.length > 0) {
    displaced = ((GgArrival *) g_queue_pop_head_link (&run->arrived)->data)->raw.buffer;
    gg_outlet_count_loss (run->outlet, GG_COUNTER_DROPPED, 1, NULL);
    run->n_underway--;
  }
  *arrival = (GgArrival){.link.data = arrival, .raw = *raw};
  g_queue_push_tail_link (&run->arrived, &arrival->link);
  run->n_underway++;
  if (run->free.length > 0)
    g_cond_signal (&run->submitter_has_work);
  return displaced;
}

static void
count_loss (GgSink *sink, GgCounter counter, guint64 n_frames, const char *reason)
{
  GgRun *run = (GgRun *) sink;
  GG_HOLD (&run->outlet->lock);

  if (!run->has_ended)
    gg_outlet_count_loss (run->outlet, counter, n_frames, reason);
}

static void
ref (GgSink *sink)
{
  gg_run_ref ((GgRun *) sink);
}

static void
unref (GgSink *sink)
{
  gg_run_unref ((GgRun *) sink);
}

void
gg_flow_init_sink (GgSink *sink)
{
  *sink = (GgSink){.offer = offer, .count_loss = count_loss, .ref = ref, .unref = unref};
}

/* Waits for a frame and a slot, and pairs them with the pipelines of that moment. */
static GgFrame *
take_arrival (GgRun *run, GgWorkspace **workspace)
{
  GG_HOLD (&run->outlet->lock);

  while (!run->has_ended && (run->arrived.length == 0 || run->free.length == 0))
    g_cond_wait (&run->submitter_has_work, &run->outlet->lock);
  if (run->has_ended)
    return NULL;

  GgFrame *frame = g_queue_pop_head_link (&run->free)->data;
  frame->raw = ((GgArrival *) g_queue_pop_head_link (&run->arrived)->data)->raw;
  *workspace = gg_workspace_ref (run->workspace);
  return frame;
}

static void
reject (GgRun *run, GgFrame *frame, const GError *why)
{
  run->source->ops->requeue (run->source, frame->raw.buffer);

  GG_HOLD (&run->outlet->lock);
  g_queue_push_head_link (&run->free, &frame->link);
  if (!run->has_ended) {
    gg_outlet_count_loss (run->outlet, GG_COUNTER_INCOMPLETE, 1, why->message);
    run->n_underway--;
  }
}

static gboolean
submit (GgRun *run, GgFrame *frame, GgWorkspace *workspace, GError **error)
{
  g_autoptr (GError) unusable = NULL;

  if (!gg_slot_reclaim (frame, workspace, error)) {
    gg_workspace_unref (workspace);
    return FALSE;
  }
  if (!gg_slot_prepare (frame, workspace, &unusable)) {
    reject (run, frame, unusable);
    return TRUE;
  }
  if (!gg_slot_submit (frame, error))
    return FALSE;

  GG_HOLD (&run->outlet->lock);
  g_queue_push_tail_link (&run->in_flight, &frame->link);
  g_cond_signal (&run->completer_has_work);
  return TRUE;
}

static gpointer
run_submitter (gpointer data)
{
  GgRun *run = data;
  g_autoptr (GError) error = NULL;
  GgWorkspace *workspace = NULL;

  for (GgFrame *frame; (frame = take_arrival (run, &workspace)) != NULL;)
    if (!submit (run, frame, workspace, &error))
      gg_run_end (run, error);
  return NULL;
}

static GgFrame *
take_in_flight (GgRun *run)
{
  GG_HOLD (&run->outlet->lock);

  while (!run->has_ended && run->in_flight.length == 0)
    g_cond_wait (&run->completer_has_work, &run->outlet->lock);
  return run->has_ended ? NULL : g_queue_pop_head_link (&run->in_flight)->data;
}

static void
make_ready (GgRun *run, GgFrame *frame)
{
  GgOutlet *outlet = run->outlet;
  GgFrame *stale = NULL;

  g_mutex_lock (&outlet->lock);
  if (!run->has_ended) {
    if (run->settings.policy == GG_POLICY_LATEST && outlet->ready.length > 0) {
      stale = g_queue_pop_head_link (&outlet->ready)->data;
      gg_outlet_count_loss (outlet, GG_COUNTER_DROPPED, 1, NULL);
    }
    gg_run_ref (run);
    g_atomic_int_set (&frame->refs, 1);
    frame->ready_ns = gg_now_ns ();
    g_queue_push_tail_link (&outlet->ready, &frame->link);
    run->n_underway--;
    gg_outlet_signal (outlet);
  }
  g_mutex_unlock (&outlet->lock);
  if (stale != NULL)
    gg_frame_unref (stale);
}

static gpointer
run_completer (gpointer data)
{
  GgRun *run = data;
  g_autoptr (GError) error = NULL;

  for (GgFrame *frame; (frame = take_in_flight (run)) != NULL;) {
    guint buffer = frame->raw.buffer;

    if (gg_slot_await (frame, &error)) {
      make_ready (run, frame);
      run->source->ops->requeue (run->source, buffer);
    } else {
      gg_run_end (run, error);
    }
  }
  return NULL;
}

gboolean
gg_flow_start (GgRun *run, GError **error)
{
  g_autoptr (GError) cause = NULL;

  run->submitter = g_thread_try_new ("gg-submit", run_submitter, run, &cause);
  if (run->submitter != NULL)
    run->completer = g_thread_try_new ("gg-complete", run_completer, run, &cause);
  return cause == NULL || gg_fail (error, GG_ERROR_NO_MEMORY, "%s", cause->message);
}

void
gg_flow_join (GgRun *run)
{
  if (run->submitter != NULL)
    g_thread_join (run->submitter);
  if (run->completer != NULL)
    g_thread_join (run->completer);
}

void
gg_flow_recycle (GgFrame *frame)
{
  g_autoptr (GgRun) run = frame->run;
  g_autoptr (GError) error = NULL;

  if (!gg_slot_release (frame, &error))
    gg_run_end (run, error);

  g_mutex_lock (&run->outlet->lock);
  g_queue_push_tail_link (&run->free, &frame->link);
  if (run->arrived.length > 0)
    g_cond_signal (&run->submitter_has_work);
  g_mutex_unlock (&run->outlet->lock);
}
