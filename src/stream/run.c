#include "stream/run.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "stream/flow.h"
#include "stream/slots.h"

/* Every run that has a device and has not been torn down, for telling them of a lost GPU. */
static GMutex live_lock;
static GSList *live_runs;

GgRun *
gg_run_new (GgOutlet *outlet, GgSource *source, const GgSettings *settings, const GgRunOwner *owner)
{
  GgRun *run = g_new0 (GgRun, 1);

  g_atomic_ref_count_init (&run->refs);
  g_mutex_init (&run->launch_lock);
  g_cond_init (&run->submitter_has_work);
  g_cond_init (&run->completer_has_work);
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
  g_clear_pointer (&run->workspace, gg_workspace_unref);
  g_clear_pointer (&run->depot, gg_depot_free);
  g_clear_pointer (&run->device, gg_device_unref);
  run->owner.release (run->owner.box);
  gg_outlet_unref (run->outlet);
  g_cond_clear (&run->completer_has_work);
  g_cond_clear (&run->submitter_has_work);
  g_mutex_clear (&run->launch_lock);
  g_free (run->arrivals);
  g_free (run);
}

void
gg_run_unref (GgRun *run)
{
  if (g_atomic_ref_count_dec (&run->refs))
    gg_cleanup_later (destroy, run);
}

static gboolean
make_pool (GgRun *run, gsize payload_bytes, GError **error)
{
  /* A damaged GigE frame holds back its successors for 100 ms, so the pool must cover that. */
  guint count = run->settings.n_buffers != 0 ? run->settings.n_buffers
                                             : (guint) CLAMP ((256u << 20) / payload_bytes, 4, 64);
  /* The CPU backend reads whole words, also of an image that starts in the middle of one. */
  GgBlock *block = gg_block_new (run->device, GG_BLOCK_PINNED,
                                 gg_pool_measure (count, payload_bytes) + sizeof (guint32), error);

  if (block == NULL)
    return FALSE;
  run->pool =
      gg_pool_new (block->data, count, payload_bytes, (GDestroyNotify) gg_block_free_later, block);
  run->arrivals = g_new0 (GgArrival, count);
  return TRUE;
}

static gboolean
make_queues (GgRun *run, GError **error)
{
  for (int i = 0; i < GG_N_QUEUES; i++)
    if ((run->queues[i] = run->device->ops->queue_new (run->device, error)) == NULL)
      return FALSE;
  return TRUE;
}

static gboolean
open_device (GgRun *run, GError **error)
{
  run->device = run->settings.open_device (run->settings.gpu, error);
  if (run->device == NULL)
    return FALSE;
  run->depot = gg_depot_new (run->device);

  GG_HOLD (&live_lock);
  live_runs = g_slist_prepend (live_runs, run);
  return TRUE;
}

static gboolean
check_settings (const GgRun *run, GError **error)
{
  if (run->settings.n_buffers > GG_MAX_COUNT || run->settings.n_slots > GG_MAX_COUNT)
    return gg_fail (error, GG_ERROR_LIMIT, "A stream has at most %d buffers and slots, not %u",
                    GG_MAX_COUNT, MAX (run->settings.n_buffers, run->settings.n_slots));
  if (run->outlet->readable.fd < 0)
    return gg_fail (error, GG_ERROR_IO, "The process is out of file descriptors; raise ulimit -n");
  return TRUE;
}

static gboolean
check_not_ended (GgRun *run, GError **error)
{
  return !g_atomic_int_get (&run->sink.is_closed) ||
         gg_fail (error, GG_ERROR_NOT_RUNNING, "The stream ended while it was starting");
}

gboolean
gg_run_launch (GgRun *run, const GgPipelineSet *set, GError **error)
{
  GG_HOLD (&run->launch_lock);
  gsize payload_bytes = 0;

  if (!check_not_ended (run, error) || !check_settings (run, error) ||
      !gg_source_claim (run->source, &run->sink, error))
    return FALSE;
  run->has_claimed_source = TRUE;
  if (!run->source->ops->describe (run->source, &run->layout, &payload_bytes, error))
    return FALSE;

  /* Plans come first, so that a bad pipeline is refused before any memory is taken. */
  run->workspace =
      gg_workspace_new (set, &run->layout, payload_bytes, run->settings.has_host_copy, error);
  if (run->workspace == NULL || !open_device (run, error) || !make_queues (run, error) ||
      !make_pool (run, payload_bytes, error) || !gg_slots_make (run, error) ||
      !gg_workspace_allocate (run->workspace, run->depot, run->n_slots, error) ||
      !gg_flow_start (run, error) || !check_not_ended (run, error))
    return FALSE;

  run->has_started_source = TRUE;
  return run->source->ops->start (run->source, run->pool, &run->sink, error);
}

gboolean
gg_run_change_pipelines (GgRun *run, const GgPipelineSet *set, GError **error)
{
  GG_HOLD (&run->launch_lock);

  /* A launch that is still to come will use the new pipelines itself. */
  if (!check_not_ended (run, NULL) || !run->has_started_source)
    return TRUE;

  g_autoptr (GgWorkspace) workspace = gg_workspace_new (set, &run->layout, run->pool->buffer_bytes,
                                                        run->settings.has_host_copy, error);
  if (workspace == NULL || !gg_workspace_allocate (workspace, run->depot, run->n_slots, error))
    return FALSE;

  g_mutex_lock (&run->outlet->lock);
  GgWorkspace *previous = run->workspace;
  run->workspace = g_steal_pointer (&workspace);
  g_mutex_unlock (&run->outlet->lock);
  gg_workspace_unref (previous);
  return TRUE;
}

/* Frees all that held frames do not need. Copes with a launch that got only part of the way. */
static void
tear_down (gpointer data)
{
  g_autoptr (GgRun) run = data;
  GgDevice *device = NULL;

  g_mutex_lock (&run->launch_lock);
  device = run->device;
  g_mutex_lock (&live_lock);
  live_runs = g_slist_remove (live_runs, run);
  g_mutex_unlock (&live_lock);

  gg_flow_join (run);
  if (run->has_started_source)
    run->source->ops->stop (run->source);
  if (run->has_claimed_source)
    gg_source_unclaim (run->source);
  g_clear_pointer (&run->source, gg_source_unref);

  g_mutex_lock (&run->outlet->lock);
  if (run->outlet->state == GG_STATE_STOPPING && run->outlet->n_state_changes == run->end_mark)
    gg_outlet_set_state (run->outlet, GG_STATE_IDLE, NULL);
  g_mutex_unlock (&run->outlet->lock);

  for (int i = 0; i < GG_N_QUEUES && run->queues[i] != NULL; i++) {
    device->ops->drain (device, run->queues[i], NULL);
    device->ops->queue_free (device, run->queues[i]);
  }
  g_clear_pointer (&run->pool, gg_pool_unref);
  g_clear_pointer (&run->inputs, gg_block_free);
  g_mutex_unlock (&run->launch_lock);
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
  g_cond_signal (&run->submitter_has_work);
  g_cond_signal (&run->completer_has_work);

  GQueue undelivered = outlet->ready;
  g_queue_init (&outlet->ready);
  gg_outlet_count_loss (outlet, GG_COUNTER_CANCELLED, run->n_underway + undelivered.length, NULL);
  outlet->run = NULL;
  if (successor == NULL)
    gg_outlet_set_state (outlet, cause != NULL ? GG_STATE_FAILED : GG_STATE_STOPPING, cause);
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

/* A stream that waits for a trigger makes no CUDA call, and would not notice by itself. */
static void
end_others_on_backend (GgRun *lost, const GError *error)
{
  g_autoslist (GgRun) runs = NULL;

  g_mutex_lock (&live_lock);
  for (GSList *at = live_runs; at != NULL; at = at->next)
    if (((GgRun *) at->data)->device->ops == lost->device->ops)
      runs = g_slist_prepend (runs, gg_run_ref (at->data));
  g_mutex_unlock (&live_lock);

  for (GSList *at = runs; at != NULL; at = at->next)
    end_one (at->data, NULL, error);
}

gboolean
gg_run_end (GgRun *run, const GError *error)
{
  gboolean was_running = end_one (run, NULL, error);

  if (g_error_matches (error, GG_ERROR, GG_ERROR_GPU_LOST) && run->device != NULL)
    end_others_on_backend (run, error);
  return was_running;
}
