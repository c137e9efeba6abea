#include "engine/run.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "engine/parking.h"
#include "engine/shutdown.h"

/* Guards both lists: the runs that have a device and are not torn down, and those that are kept for
 * good, with all their memory. */
static GMutex runs_lock;
static GSList *live_runs, *abandoned_runs;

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
  GgOwner owner = run->scheduler.owner;

  gg_processor_clear (&run->processor);
  gg_scheduler_clear (&run->scheduler);
  g_clear_pointer (&run->workspace, gg_workspace_unref);
  g_clear_pointer (&run->cache, gg_block_cache_free);
  g_clear_pointer (&run->device, gg_device_unref);
  owner.ops->release (owner.stream);
  g_mutex_clear (&run->launch_lock);
  g_free (run);
}

void
gg_run_unref (GgRun *run)
{
  if (g_atomic_ref_count_dec (&run->refs))
    gg_cleanup_later (destroy, run);
}

void
gg_run_set_device (GgRun *run, GgDevice *device)
{
  GG_HOLD (&runs_lock);
  run->device = run->processor.frames.device = device;
  live_runs = g_slist_prepend (live_runs, run);
}

/* Frees all that held frames do not need. Copes with a launch that got only part of the way. */
static void
tear_down (gpointer data)
{
  g_autoptr (GgRun) run = data;
  GG_HOLD (&run->launch_lock);
  GgOwner owner = run->scheduler.owner;
  gboolean has_finished = gg_scheduler_join (&run->scheduler);

  gg_time_limit_close (&run->processor.stage_limit);
  g_mutex_lock (&runs_lock);
  live_runs = g_slist_remove (live_runs, run);
  if (!has_finished)
    abandoned_runs = g_slist_prepend (abandoned_runs, gg_run_ref (run));
  g_mutex_unlock (&runs_lock);

  if (has_finished)
    gg_processor_drain (&run->processor);
  gg_scheduler_cancel_places (&run->scheduler);
  gg_scheduler_return_buffers (&run->scheduler);
  if (run->has_started_source)
    run->source->ops->stop (run->source);
  if (run->has_claimed_source)
    gg_source_unclaim (run->source);
  g_clear_pointer (&run->source, gg_source_unref);
  owner.ops->note_torn_down (owner.stream, run);

  if (has_finished) {
    g_clear_pointer (&run->pool, gg_pool_unref);
    gg_processor_free_inputs (&run->processor);
  }
}

/* CUDA does not say whose kernel faulted, but a stream's own stages are the first suspects. */
static GError *
name_suspects (const GgScheduler *scheduler, const GError *cause)
{
  if (!g_error_matches (cause, GG_ERROR, GG_ERROR_GPU_LOST) || scheduler->is_abandoned ||
      scheduler->workspace == NULL || !scheduler->workspace->has_stages)
    return NULL;
  g_autofree char *stages = gg_workspace_list_stages (scheduler->workspace);
  return g_error_new (GG_ERROR, GG_ERROR_GPU_LOST, "%s. The stream's own stages are %s",
                      cause->message, stages);
}

/* With `successor`, the stream goes on. `cause` is NULL for a stop or a change of settings. */
static gboolean
end_one (GgRun *run, GgRun **successor, const GError *cause)
{
  GgScheduler *scheduler = &run->scheduler;
  GgOwner owner = scheduler->owner;

  g_mutex_lock (&scheduler->lock);
  if (scheduler->has_ended) {
    g_mutex_unlock (&scheduler->lock);
    return FALSE;
  }
  g_autoptr (GError) named = name_suspects (scheduler, cause);
  GgEnding ending = {.run = run,
                     .sink = &scheduler->sink,
                     .cause = named != NULL ? named : cause,
                     .n_cancelled = gg_scheduler_end (scheduler)};
  if (successor != NULL) {
    *successor = ending.successor = gg_run_ref (gg_run_new (owner, run->source, &run->settings));
    ending.successor->scheduler.n_rows = scheduler->n_rows;
  }
  /* First, so that gg_wait_for_cleanup() covers it for whoever sees the end. */
  gg_cleanup_later (tear_down, run);
  GQueue untaken = owner.ops->end (owner.stream, &ending);
  g_mutex_unlock (&scheduler->lock);

  while (untaken.length > 0)
    gg_frame_unref (g_queue_pop_head_link (&untaken)->data);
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
  GG_HOLD (&runs_lock);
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
    gg_scheduler_abandon (&((GgRun *) at->data)->scheduler);
    end_one (at->data, NULL, error);
  }
}

static GgPause *
sink_pause (GgSink *sink, const GError *loss)
{
  GgRun *run = (GgRun *) sink;
  return run->scheduler.owner.ops->pause (run->scheduler.owner.stream, run, loss);
}

static gboolean
sink_drain (GgSink *sink)
{
  GgRun *run = (GgRun *) sink;
  return gg_scheduler_drain (&run->scheduler) &&
         run->scheduler.owner.ops->wait_until_taken (run->scheduler.owner.stream, run);
}

static void
sink_finish (GgSink *sink, const GError *failure)
{
  g_autoptr (GError) end = g_error_new_literal (GG_ERROR, GG_ERROR_END_OF_STREAM, "");
  gg_run_end ((GgRun *) sink, failure != NULL ? failure : end);
}

static void
sink_ref (GgSink *sink)
{
  gg_run_ref ((GgRun *) sink);
}

static void
sink_unref (GgSink *sink)
{
  gg_run_unref ((GgRun *) sink);
}

GgRun *
gg_run_new (GgOwner owner, GgSource *source, const GgSettings *settings)
{
  GgRun *run = g_new0 (GgRun, 1);
  GgSink *sink = &run->scheduler.sink;

  g_atomic_ref_count_init (&run->refs);
  g_mutex_init (&run->launch_lock);
  owner.stream = g_atomic_rc_box_acquire (owner.stream);
  run->source = gg_source_ref (source);
  run->settings = *settings;
  gg_processor_init (&run->processor, settings, on_overrun, run);
  gg_scheduler_init (&run->scheduler, owner, &run->settings, &run->processor, source);
  sink->pause = sink_pause;
  sink->drain = sink_drain;
  sink->finish = sink_finish;
  sink->ref = sink_ref;
  sink->unref = sink_unref;
  return run;
}
