/* Starting and stopping, and the pauses in which a camera is reconfigured or reconnected. */
#include "stream/stream.h"

#include "base/error.h"
#include "base/lock.h"

typedef struct {
  GgPause base;
  GgRun *run; /* not launched yet */
} Pause;

static gboolean
report_launch (GgStream *stream, GgRun *run, GError **error)
{
  GgOutlet *outlet = stream->outlet;
  GG_HOLD (&outlet->lock);

  if (run->has_ended && outlet->error != NULL)
    g_propagate_error (error, g_error_copy (outlet->error));
  else if (run->has_ended)
    gg_set_error (error, GG_ERROR_NOT_RUNNING, "The stream ended while it was starting");
  if (run->has_ended)
    return FALSE;

  run->is_launched = TRUE;
  stream->backend = run->device->backend;
  stream->memory = run->device->memory;
  stream->upload = run->upload;
  g_free (stream->device_description);
  stream->device_description = g_strdup (run->device->description);
  outlet->n_reconnects += outlet->state == GG_STATE_RECONNECTING;
  if (outlet->state != GG_STATE_RUNNING)
    gg_outlet_set_state (outlet, GG_STATE_RUNNING, NULL);
  gg_outlet_signal (outlet);
  return TRUE;
}

/* With `successor`, a camera that fails leaves a new run there instead of a failed stream. */
static gboolean
launch (GgRun *run, GgRun **successor, GError **error)
{
  GgStream *stream = run->owner.box;
  GG_HOLD (&stream->pipelines_lock);
  GError *failure = NULL;

  if (gg_run_launch (run, &stream->pipelines, &failure))
    return report_launch (stream, run, error);
  if (successor != NULL && failure->code == GG_ERROR_CAMERA)
    *successor = gg_run_replace (run, failure);
  else
    gg_run_end (run, failure);
  g_propagate_error (error, failure);
  return FALSE;
}

static gboolean
resume (GgPause **place, GError **error)
{
  Pause *pause = (Pause *) *place;
  g_autoptr (GgRun) run = g_steal_pointer (&pause->run);
  gboolean is_reconnecting = gg_stream_get_state (run->owner.box) == GG_STATE_RECONNECTING;
  GError *failure = NULL;

  /* That the application has stopped the stream meanwhile is no failure. */
  gboolean ok = launch (run, is_reconnecting ? &pause->run : NULL, &failure) ||
                failure->code == GG_ERROR_NOT_RUNNING;
  if (pause->run == NULL)
    g_clear_pointer (place, g_free);
  if (ok)
    g_clear_error (&failure);
  else
    g_propagate_error (error, failure);
  return ok;
}

static void
abandon (GgPause *pause, const GError *error)
{
  gg_run_end (((Pause *) pause)->run, error);
  gg_run_unref (((Pause *) pause)->run);
  g_free (pause);
}

static GgPause *
pause_run (GgSink *sink, const GError *loss)
{
  GgRun *run = (GgRun *) sink;
  GgStream *stream = run->owner.box;

  /* A launch that is under way finishes first. */
  g_mutex_lock (&stream->pipelines_lock);
  GgRun *successor = gg_run_replace (run, loss);
  g_mutex_unlock (&stream->pipelines_lock);
  if (successor == NULL)
    return NULL;

  Pause *pause = g_new (Pause, 1);
  *pause = (Pause){{resume, abandon}, successor};
  return &pause->base;
}

/* The quick half of a start, after which a stop finds a run to end. */
static GgRun *
begin_start (GgStream *stream, GError **error)
{
  GgOutlet *outlet = stream->outlet;
  GG_HOLD (&outlet->lock);
  GgRunOwner owner = {stream, (GDestroyNotify) gg_stream_release_struct, pause_run};

  if (outlet->run != NULL) {
    gg_set_error (error, GG_ERROR_BUSY, "The stream has been started already");
    return NULL;
  }
  gg_outlet_clear_counters (outlet);
  gg_outlet_set_state (outlet, GG_STATE_STARTING, NULL);
  return gg_run_ref (gg_run_new (outlet, stream->source, &stream->settings, &owner));
}

gboolean
gg_stream_start (GgStream *stream, GError **error)
{
  g_return_val_if_fail (stream != NULL, FALSE);
  g_autoptr (GgRun) run = begin_start (stream, error);
  return run != NULL && launch (run, NULL, error);
}

static void
launch_in_thread (GTask *task, gpointer object G_GNUC_UNUSED, gpointer run,
                  GCancellable *cancellable)
{
  GError *error = NULL;
  gboolean is_cancelled = g_cancellable_set_error_if_cancelled (cancellable, &error);
  gboolean ok = !is_cancelled && launch (run, NULL, &error);

  if (is_cancelled)
    gg_run_end (run, NULL);

  gg_run_unref (run);
  if (ok)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
gg_stream_start_async (GgStream *stream, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_return_if_fail (stream != NULL);
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  GError *error = NULL;
  GgRun *run = begin_start (stream, &error);

  g_task_set_check_cancellable (task, FALSE);
  if (run == NULL) {
    g_task_return_error (task, error);
    return;
  }
  g_task_set_task_data (task, run, NULL);
  g_task_run_in_thread (task, launch_in_thread);
}

gboolean
gg_stream_start_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
gg_stream_stop (GgStream *stream)
{
  g_return_if_fail (stream != NULL);
  gboolean is_replaced = TRUE;

  /* A camera may replace the run between looking it up and ending it. */
  while (is_replaced) {
    g_autoptr (GgRun) run = gg_stream_dup_run (stream);
    is_replaced = run != NULL && !gg_run_end (run, NULL);
  }
}
