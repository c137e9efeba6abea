#include "stream/flow.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "stream/sink.h"
#include "stream/slots.h"

#define MAX_BATCH 16

/* How long after a frame a completer that busy-waits goes on spinning for the next. */
#define LINGER_US 50000

/* Waking from a sleep takes as long as a frame of 5 MB does. So after a pause, which keeps the cost
 * to a few percent of a core, the completer is woken early and polls for a moment. */
#define POLL_NS G_GINT64_CONSTANT (200000)
#define PAUSE_NS (16 * POLL_NS)

/* The small functions up to reject() need the outlet's lock. */

/* How many frames to submit now. With a backlog on the device, nothing is lost by waiting for a
 * batch. */
static guint
count_due (const GgRun *run)
{
  guint n_possible = run->has_ended || run->submitter.is_in_device
                         ? 0
                         : MIN (run->arrived.length, run->free.length);
  guint batch = CLAMP (run->n_slots / 4, 1, MAX_BATCH);

  if (run->n_on_device == 0)
    return MIN (n_possible, 1);
  return n_possible >= batch ? batch : run->n_on_device < 2 * batch ? n_possible : 0;
}

static gboolean
can_submit (const GgRun *run)
{
  return count_due (run) > 0;
}

/* Stages and the CPU backend belong on the worker, and plain copies and old workspaces block. A
 * camera's thread is spared unless latency is all, and so is a feed's that is ahead of the device:
 * its frames can then form batches. */
static gboolean
can_stand_in (const GgRun *run)
{
  const GgFrame *frame = run->free.head->data;
  const GgRawFrame *raw = run->arrived.head->data;

  if (count_due (run) != 1 ||
      !((run->source->is_fed && run->n_on_device == 0) || run->settings.is_busy_waiting) ||
      gg_device_is_host (run->device) || run->workspace->has_stages ||
      (frame->workspace != NULL && frame->workspace != run->workspace))
    return FALSE;
  return raw->shelf != NULL || gg_pin_exists (run->device, raw->data, raw->size);
}

static void
count_on_device (GgRun *run, int change)
{
  run->n_on_device += (guint) change;
  if (!run->has_ended)
    run->outlet->is_worth_spinning = run->settings.is_busy_waiting && run->n_on_device > 0;
}

/* Frames in slots, with a reference for each to the pipelines of that moment. */
typedef struct {
  GgFrame *frames[MAX_BATCH];
  guint count;
  GgWorkspace *workspace;
} Batch;

static Batch
pair (GgRun *run)
{
  Batch batch = {.count = count_due (run), .workspace = run->workspace};

  for (guint i = 0; i < batch.count; i++) {
    GgFrame *frame = batch.frames[i] = g_queue_pop_head_link (&run->free)->data;
    frame->origin = g_queue_pop_head_link (&run->arrived)->data;
    frame->is_alone = run->n_on_device == 0 && frame->n_consumers == 0;
    frame->is_polled = frame->is_alone && !run->settings.is_busy_waiting &&
                       !gg_device_is_host (run->device) && !run->workspace->has_stages &&
                       frame->origin->offered_ns - run->last_offered_ns >= PAUSE_NS;
    run->last_offered_ns = frame->origin->offered_ns;
    gg_workspace_ref (run->workspace);
    count_on_device (run, 1);
  }
  run->submitter.is_in_device = TRUE;
  return batch;
}

static void
leave_device (GgRun *run, GgWorker *worker)
{
  worker->is_in_device = FALSE;
  if (run->has_ended) {
    g_cond_signal (&run->completer.has_work);
    g_cond_signal (&run->workers_have_settled);
  } else if (can_submit (run)) {
    g_cond_signal (&run->submitter.has_work);
  }
}

static void
reject (GgRun *run, GgFrame *frame, const GError *why)
{
  GgRawFrame *origin = NULL;
  GgSource *source = NULL;

  g_mutex_lock (&run->outlet->lock);
  g_queue_push_head_link (&run->free, &frame->link);
  count_on_device (run, -1);
  if (!run->has_ended) {
    origin = g_steal_pointer (&frame->origin);
    source = run->source;
    gg_outlet_count_loss (run->outlet, GG_COUNTER_INCOMPLETE, 1, why->message);
    run->n_underway--;
    gg_outlet_signal (run->outlet);
  }
  g_mutex_unlock (&run->outlet->lock);
  if (origin != NULL)
    gg_source_release (source, origin);
}

/* Returns the first of the frames that can be used, which are linked as a batch. */
static GgFrame *
prepare (GgRun *run, const Batch *batch, GError **error)
{
  GgFrame *first = NULL, **end = &first;

  for (guint i = 0; i < batch->count; i++) {
    GgFrame *frame = batch->frames[i];
    g_autoptr (GError) unusable = NULL;

    gg_raw_frame_copy (&frame->raw, frame->origin);
    if (*error != NULL || !gg_slot_reclaim (frame, batch->workspace, error)) {
      gg_workspace_unref (batch->workspace);
    } else if (!gg_slot_prepare (frame, batch->workspace, &unusable)) {
      reject (run, frame, unusable);
    } else {
      *end = frame;
      end = &frame->next_in_batch;
    }
  }
  return *error == NULL ? first : NULL;
}

static void
submit (GgRun *run, const Batch *batch)
{
  g_autoptr (GError) error = NULL;
  GgFrame *first = prepare (run, batch, &error);

  if (first != NULL && gg_slots_upload (first, &error)) {
    if (first->is_polled)
      g_cond_signal (&run->completer.has_work);
    gg_slots_process (first, &error);
  }
  if (error != NULL)
    gg_run_end (run, error);

  GG_HOLD (&run->outlet->lock);
  for (GgFrame *frame = first; frame != NULL && error == NULL; frame = frame->next_in_batch)
    g_queue_push_tail_link (&run->in_flight, &frame->link);
  if (run->is_completer_spinning)
    gg_outlet_nudge (run->outlet);
  else if (!run->completer.is_in_device)
    g_cond_signal (&run->completer.has_work);
  if (run->outlet->is_worth_spinning)
    gg_outlet_signal (run->outlet);
  leave_device (run, &run->submitter);
}

/* A thread that has been spinning has the driver's code in its caches, and queues a frame several
 * times faster than one that has just woken. */
static gboolean
suits_completer (const GgRun *run)
{
  return run->settings.is_busy_waiting && run->n_on_device == 0 && can_submit (run) &&
         can_stand_in (run);
}

static void
push (GgSink *sink)
{
  GgRun *run = (GgRun *) sink;
  Batch batch = {0};

  g_mutex_lock (&run->outlet->lock);
  if (run->is_completer_spinning && suits_completer (run))
    gg_outlet_nudge (run->outlet);
  else if (can_submit (run) && can_stand_in (run))
    batch = pair (run);
  else if (can_submit (run))
    g_cond_signal (&run->submitter.has_work);
  g_mutex_unlock (&run->outlet->lock);
  if (batch.count > 0)
    submit (run, &batch);
}

static void
retire (GgRun *run, GgWorker *worker)
{
  worker->is_done = TRUE;
  g_cond_signal (&run->workers_have_settled);
}

static gboolean
take_arrivals (GgRun *run, Batch *batch)
{
  GG_HOLD (&run->outlet->lock);

  while (!run->has_ended && !can_submit (run))
    g_cond_wait (&run->submitter.has_work, &run->outlet->lock);
  if (run->has_ended)
    retire (run, &run->submitter);
  else
    *batch = pair (run);
  return !run->has_ended;
}

static gpointer
run_submitter (gpointer run)
{
  for (Batch batch = {0}; take_arrivals (run, &batch);)
    submit (run, &batch);
  return NULL;
}

/* Needs the outlet's lock. */
static void
spin_for_work (GgRun *run, gint64 deadline_us)
{
  run->is_completer_spinning = TRUE;
  gg_outlet_spin (run->outlet, deadline_us);
  run->is_completer_spinning = FALSE;

  if (suits_completer (run)) {
    Batch batch = pair (run);
    run->completer.is_in_device = TRUE;
    g_mutex_unlock (&run->outlet->lock);
    submit (run, &batch);
    g_mutex_lock (&run->outlet->lock);
    leave_device (run, &run->completer);
  } else if (can_submit (run)) {
    g_cond_signal (&run->submitter.has_work);
  }
}

/* Frames are awaited after the end too, so that a stage that hangs then is still noticed. */
static GgFrame *
take_in_flight (GgRun *run)
{
  gint64 sleep_us = run->settings.is_busy_waiting ? gg_deadline_us (LINGER_US) : 0;
  GG_HOLD (&run->outlet->lock);

  while (!run->is_abandoned && run->in_flight.length == 0 &&
         (!run->has_ended || run->submitter.is_in_device)) {
    if (!run->has_ended && sleep_us > 0 && g_get_monotonic_time () < sleep_us) {
      spin_for_work (run, sleep_us);
    } else {
      g_cond_wait (&run->completer.has_work, &run->outlet->lock);
      sleep_us = run->submitter.is_in_device ? gg_deadline_us (POLL_NS / 1000) : 0;
    }
  }
  if (run->is_abandoned || run->in_flight.length == 0) {
    retire (run, &run->completer);
    return NULL;
  }
  run->completer.is_in_device = TRUE;
  return g_queue_pop_head_link (&run->in_flight)->data;
}

static void
make_ready (GgRun *run, GgFrame *frame)
{
  GgOutlet *outlet = run->outlet;
  GgRawFrame *origin = NULL;
  GgFrame *stale = NULL;

  g_mutex_lock (&outlet->lock);
  count_on_device (run, -1);
  if (!run->has_ended) {
    if (run->settings.policy == GG_POLICY_LATEST && outlet->ready.length > 0) {
      stale = g_queue_pop_head_link (&outlet->ready)->data;
      gg_outlet_count_loss (outlet, GG_COUNTER_DROPPED, 1, NULL);
    }
    origin = g_steal_pointer (&frame->origin);
    gg_run_ref (run);
    g_atomic_int_set (&frame->refs, 1);
    frame->ready_ns = gg_now_ns ();
    g_queue_push_tail_link (&outlet->ready, &frame->link);
    run->n_underway--;
    gg_outlet_signal (outlet);
  }
  leave_device (run, &run->completer);
  g_mutex_unlock (&outlet->lock);

  if (origin != NULL)
    gg_source_release (run->source, origin);
  if (stale != NULL)
    gg_frame_unref (stale);
}

static gpointer
run_completer (gpointer data)
{
  /* Polling is given a rest when it has been in vain. */
  guint n_to_skip = 0;

  for (GgFrame *frame; (frame = take_in_flight (data)) != NULL;) {
    g_autoptr (GError) error = NULL;

    if (frame->is_polled)
      n_to_skip = n_to_skip > 0 ? n_to_skip - 1 : gg_slot_poll (frame, POLL_NS) ? 0 : 15;
    if (!gg_slot_await (frame, &error))
      gg_run_end (data, error);
    make_ready (data, frame);
  }
  return NULL;
}

gboolean
gg_flow_start (GgRun *run, GError **error)
{
  g_autoptr (GError) cause = NULL;

  run->submitter.thread = g_thread_try_new ("gg-submit", run_submitter, run, &cause);
  if (cause == NULL)
    run->completer.thread = g_thread_try_new ("gg-complete", run_completer, run, &cause);
  return cause == NULL || gg_fail (error, GG_ERROR_NO_MEMORY, "%s", cause->message);
}

static gboolean
has_settled (const GgRun *run, const GgWorker *worker)
{
  return worker->is_in_device ? run->is_abandoned : worker->thread == NULL || worker->is_done;
}

gboolean
gg_flow_join (GgRun *run)
{
  GgWorker *workers[] = {&run->submitter, &run->completer};

  g_mutex_lock (&run->outlet->lock);
  while (!has_settled (run, workers[0]) || !has_settled (run, workers[1]))
    g_cond_wait (&run->workers_have_settled, &run->outlet->lock);
  gboolean is_abandoned = run->is_abandoned;
  g_mutex_unlock (&run->outlet->lock);

  for (gsize i = 0; i < G_N_ELEMENTS (workers); i++)
    if (workers[i]->thread != NULL && is_abandoned)
      g_thread_unref (workers[i]->thread);
    else if (workers[i]->thread != NULL)
      g_thread_join (workers[i]->thread);
  return !is_abandoned;
}

void
gg_flow_return_buffers (GgRun *run)
{
  g_mutex_lock (&run->outlet->lock);
  GQueue left = run->arrived;
  g_queue_init (&run->arrived);
  /* What an abandoned run had begun to read, it may still be reading. */
  for (guint slot = 0; slot < run->n_slots && !run->is_abandoned; slot++)
    if (run->frames[slot].origin != NULL)
      g_queue_push_head_link (&left, &g_steal_pointer (&run->frames[slot].origin)->link);
  g_mutex_unlock (&run->outlet->lock);

  while (left.length > 0)
    gg_source_release (run->source, g_queue_pop_head_link (&left)->data);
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
  if (can_submit (run))
    g_cond_signal (&run->submitter.has_work);
  g_mutex_unlock (&run->outlet->lock);
}

void
gg_flow_init_sink (GgSink *sink)
{
  gg_sink_init (sink);
  sink->push = push;
}
