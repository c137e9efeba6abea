#include "stream/run.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "stream/flow.h"
#include "stream/slots.h"

/* Every run that has a device and has not been torn down, for telling them of a lost GPU. */
static GMutex live_lock;
static GSList *live_runs;

/* Kept for good, with all their memory. */
static GSList *abandoned_runs;

static void on_overrun (gpointer data, const char *stage);

GgRun *
gg_run_new (GgOutlet *outlet, GgSource *source, const GgSettings *settings, const GgRunOwner *owner)
{
  GgRun *run = g_new0 (GgRun, 1);

  g_atomic_ref_count_init (&run->refs);
  g_mutex_init (&run->launch_lock);
  g_cond_init (&run->submitter.has_work);
  g_cond_init (&run->completer.has_work);
  g_cond_init (&run->workers_have_settled);
  g_mutex_init (&run->fetch_lock);
  gg_watch_init (&run->watch, settings->stage_limit_us, on_overrun, run);
  gg_flow_init_sink (&run->sink);
  run->sink.pause = owner->pause;
  run->owner = *owner;
  run->owner.box = g_atomic_rc_box_acquire (owner->box);
  run->outlet = gg_outlet_ref (outlet);
  run->source = gg_source_ref (source);
  run->settings = *settings;
  outlet->run = run;
  return run;
}

GgRun *
gg_run_ref (GgRun *run)
{
  g_atomic_ref_count_inc (&run->refs);
  return run;
}

static void
destroy (gpointer data)
{
  GgRun *run = data;

  gg_slots_free (run);
  gg_ferry_clear (&run->fetch_ferry);
  if (run->fetch_queue != NULL)
    run->device->ops->queue_free (run->device, run->fetch_queue);
  g_clear_pointer (&run->workspace, gg_workspace_unref);
  g_clear_pointer (&run->depot, gg_depot_free);
  g_clear_pointer (&run->device, gg_device_unref);
  run->owner.release (run->owner.box);
  gg_outlet_unref (run->outlet);
  g_cond_clear (&run->completer.has_work);
  g_cond_clear (&run->submitter.has_work);
  g_mutex_clear (&run->launch_lock);
  g_mutex_clear (&run->fetch_lock);
  g_cond_clear (&run->workers_have_settled);
  gg_watch_clear (&run->watch);
  g_free (run);
}

void
gg_run_unref (GgRun *run)
{
  if (g_atomic_ref_count_dec (&run->refs))
    gg_cleanup_later (destroy, run);
}

void
gg_run_enlist (GgRun *run)
{
  GG_HOLD (&live_lock);
  live_runs = g_slist_prepend (live_runs, run);
}

GgPin *
gg_run_find_pin (GgRun *run, gconstpointer data, gsize size)
{
  char *why_not = NULL;
  GgPin *pin = gg_pin_find (run->device, data, size, &why_not);

  if (pin == NULL) {
    GG_HOLD (&run->outlet->lock);
    g_free (run->outlet->plain_copy_reason);
    run->outlet->plain_copy_reason = why_not;
  }
  return pin;
}

GgEventFlags
gg_run_get_wait_flags (const GgRun *run)
{
  return run->settings.is_busy_waiting ? 0 : GG_EVENT_SLEEPS;
}

static void
free_device_side (GgRun *run)
{
  GgDevice *device = run->device;

  for (int i = 0; i < GG_N_QUEUES && run->queues[i] != NULL; i++) {
    device->ops->drain (device, run->queues[i], NULL);
    device->ops->queue_free (device, run->queues[i]);
  }
  for (guint slot = 0; slot < run->n_slots; slot++)
    g_clear_pointer (&run->frames[slot].pin, gg_pin_unref);
}

/* Frees all that held frames do not need. Copes with a launch that got only part of the way. */
static void
tear_down (gpointer data)
{
  g_autoptr (GgRun) run = data;
  GG_HOLD (&run->launch_lock);
  gboolean has_finished = gg_flow_join (run);

  gg_watch_close (&run->watch);
  g_mutex_lock (&live_lock);
  live_runs = g_slist_remove (live_runs, run);
  if (!has_finished)
    abandoned_runs = g_slist_prepend (abandoned_runs, gg_run_ref (run));
  g_mutex_unlock (&live_lock);

  if (has_finished)
    free_device_side (run);
  gg_flow_return_buffers (run);
  if (run->has_started_source)
    run->source->ops->stop (run->source);
  if (run->has_claimed_source)
    gg_source_unclaim (run->source);
  g_clear_pointer (&run->source, gg_source_unref);

  g_mutex_lock (&run->outlet->lock);
  if (run->outlet->state == GG_STATE_STOPPING && run->outlet->n_state_changes == run->end_mark)
    gg_outlet_set_state (run->outlet, GG_STATE_IDLE, NULL);
  g_mutex_unlock (&run->outlet->lock);

  if (has_finished) {
    gg_ferry_clear (&run->upload_ferry);
    g_clear_pointer (&run->pool, gg_pool_unref);
    g_clear_pointer (&run->inputs, gg_block_free);
  }
}

/* CUDA does not say whose kernel faulted, but a stream's own stages are the first suspects. */
static void
report_end (GgRun *run, const GError *cause)
{
  g_autoptr (GError) named = NULL;

  if (g_error_matches (cause, GG_ERROR, GG_ERROR_GPU_LOST) && !run->is_abandoned &&
      run->is_launched && run->workspace->has_stages) {
    g_autofree char *stages = gg_workspace_list_stages (run->workspace);
    named = g_error_new (GG_ERROR, GG_ERROR_GPU_LOST, "%s. The stream's own stages are %s",
                         cause->message, stages);
    cause = named;
  }
  if (g_error_matches (cause, GG_ERROR, GG_ERROR_END_OF_STREAM))
    gg_outlet_set_state (run->outlet, GG_STATE_ENDED, NULL);
  else
    gg_outlet_set_state (run->outlet, cause != NULL ? GG_STATE_FAILED : GG_STATE_STOPPING, cause);
}

/* With `successor`, the stream goes on. `cause` is NULL for a stop or a change of settings. */
static gboolean
end_one (GgRun *run, GgRun **successor, const GError *cause)
{
  GgOutlet *outlet = run->outlet;

  g_mutex_lock (&outlet->lock);
  if (run->has_ended) {
    g_mutex_unlock (&outlet->lock);
    return FALSE;
  }
  run->has_ended = TRUE;
  g_atomic_int_set (&run->sink.is_closed, TRUE);
  g_cond_signal (&run->submitter.has_work);
  g_cond_signal (&run->completer.has_work);

  GQueue undelivered = outlet->ready;
  g_queue_init (&outlet->ready);
  gg_outlet_count_loss (outlet, GG_COUNTER_CANCELLED, run->n_underway + undelivered.length, NULL);
  outlet->run = NULL;
  outlet->is_worth_spinning = FALSE;
  if (successor == NULL)
    report_end (run, cause);
  else if (cause != NULL && outlet->state != GG_STATE_RECONNECTING)
    gg_outlet_set_state (outlet, GG_STATE_RECONNECTING, cause);
  if (successor != NULL)
    *successor = gg_run_ref (gg_run_new (outlet, run->source, &run->settings, &run->owner));
  gg_outlet_signal (outlet);
  run->end_mark = outlet->n_state_changes;
  /* Before the unlock, so that gg_wait_for_cleanup() covers it for whoever sees the end. */
  gg_cleanup_later (tear_down, run);
  g_mutex_unlock (&outlet->lock);

  while (undelivered.length > 0)
    gg_frame_unref (g_queue_pop_head_link (&undelivered)->data);
  return TRUE;
}

GgRun *
gg_run_replace (GgRun *run, const GError *loss)
{
  GgRun *successor = NULL;
  end_one (run, &successor, loss);
  return successor;
}

/* A stream that waits for a trigger makes no CUDA call, and would not notice a loss by itself. */
static GSList *
list_runs_on_backend (const GgDevice *device)
{
  GG_HOLD (&live_lock);
  GSList *runs = NULL;

  for (GSList *at = live_runs; at != NULL; at = at->next)
    if (((GgRun *) at->data)->device->ops == device->ops)
      runs = g_slist_prepend (runs, gg_run_ref (at->data));
  return runs;
}

gboolean
gg_run_end (GgRun *run, const GError *error)
{
  gboolean was_running = end_one (run, NULL, error);

  if (g_error_matches (error, GG_ERROR, GG_ERROR_GPU_LOST) && run->device != NULL) {
    g_autoslist (GgRun) runs = list_runs_on_backend (run->device);
    for (GSList *at = runs; at != NULL; at = at->next)
      end_one (at->data, NULL, error);
  }
  return was_running;
}

static void
abandon (GgRun *run)
{
  GG_HOLD (&run->outlet->lock);
  run->is_abandoned = TRUE;
  g_cond_signal (&run->completer.has_work);
  g_cond_signal (&run->workers_have_settled);
}

static void
on_overrun (gpointer data, const char *stage)
{
  GgRun *run = data;
  gboolean is_host = gg_device_is_host (run->device);
  g_autoslist (GgRun) runs =
      is_host ? g_slist_prepend (NULL, gg_run_ref (run)) : list_runs_on_backend (run->device);
  g_autoptr (GError) error = g_error_new (
      GG_ERROR, is_host ? GG_ERROR_STAGE : GG_ERROR_GPU_LOST,
      "The stage \"%s\" overran its time limit of %g s. It cannot be stopped, so %s", stage,
      (double) run->settings.stage_limit_us / 1e6,
      is_host ? "the stream's memory is abandoned" : "the GPU is abandoned: restart the process");

  if (!is_host) {
    run->device->ops->abandon (run->device, error->message);
    gg_cleanup_expect_hangs ();
  }
  for (GSList *at = runs; at != NULL; at = at->next) {
    abandon (at->data);
    end_one (at->data, NULL, error);
  }
}
