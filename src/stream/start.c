/* A stream and its runs: starting, stopping and the last unref, what a run reports, and the pauses
 * in which a camera is reconfigured or reconnected. */
#include "stream/stream.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "engine/launch.h"

typedef struct {
  GgPause base;
  GgRun *run; /* not launched yet */
} Pause;

static gboolean
report_launch (GgStream *stream, GgRun *run, GError **error)
{
  GgStatus *status = &stream->status;
  GG_HOLD (&status->lock);

  if (status->run != run && status->error != NULL) {
    g_propagate_error (error, g_error_copy (status->error));
    return FALSE;
  }
  if (status->run != run)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "The stream ended while it was starting");

  status->is_run_launched = TRUE;
  g_free (status->choices.device_description);
  status->choices = (GgChoices){g_strdup (run->device->description), run->device->backend,
                                run->device->memory, run->workspace->upload};
  status->counters.n_reconnects += status->state == GG_STATE_RECONNECTING;
  if (status->state != GG_STATE_RUNNING)
    gg_status_set_state (status, GG_STATE_RUNNING, NULL);
  else /* After a change of settings, for a source that waits for the launch. */
    gg_condition_signal (&status->mailbox.changed);
  return TRUE;
}

/* With `successor`, a camera that fails leaves a new run there instead of a failed stream. */
static gboolean
launch (GgRun *run, GgRun **successor, GError **error)
{
  GgStream *stream = run->scheduler.owner.stream;
  GG_HOLD (&stream->pipelines_lock);
  GError *failure = NULL;

  if (gg_mailbox_check (&stream->status.mailbox, &failure) &&
      gg_run_launch (run, &stream->pipelines, &failure))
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
  GError *failure = NULL;

  /* That the application has stopped the stream meanwhile is no failure. */
  gboolean ok = launch (run, &pause->run, &failure) || failure->code == GG_ERROR_NOT_RUNNING;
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
pause_run (gpointer data, GgRun *run, const GError *loss)
{
  GgStream *stream = data;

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

static void
note_finished (gpointer stream, GgFrame *frame)
{
  GG_HOLD (&((GgStream *) stream)->status.lock);
  GgMeter *meter = ((GgStream *) stream)->meter;

  if (meter != NULL)
    meter->read (meter, &frame->images[0]);
}

static GgFrame *
deliver (gpointer stream, GgFrame *frame)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);
  GgFrame *dropped = gg_mailbox_post (&status->mailbox, &frame->link);
  status->counters.frames[GG_COUNTER_DROPPED] += dropped != NULL;
  return dropped;
}

static void
count_loss (gpointer stream, GgCounter counter, guint64 n_frames, const char *reason,
            GgBottleneck bottleneck)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);
  GgCounters *counters = &status->counters;

  counters->frames[counter] += n_frames;
  if (counter == GG_COUNTER_STARVED)
    counters->starved_by[bottleneck] += n_frames;
  if (reason != NULL)
    g_strlcpy (counters->incomplete_reason, reason, sizeof counters->incomplete_reason);
}

static void
set_spinning (gpointer stream, gboolean spinning)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);
  gg_mailbox_set_spinning (&status->mailbox, spinning);
}

static GQueue
end_run (gpointer stream, const GgEnding *ending)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);
  return gg_status_end_run (status, ending);
}

static void
note_plain_copy (gpointer stream, char *reason)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);
  g_free (status->plain_copy_reason);
  status->plain_copy_reason = reason;
}

static void
note_torn_down (gpointer stream, GgRun *run)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);

  if (status->stopping_run == run)
    gg_status_set_state (status, GG_STATE_IDLE, NULL);
}

static gboolean
wait_until_taken (gpointer stream, GgRun *run)
{
  GgStatus *status = &((GgStream *) stream)->status;
  GG_HOLD (&status->lock);

  while (status->run == run && (!status->is_run_launched || status->mailbox.items.length > 0))
    gg_mailbox_wait (&status->mailbox);
  return status->run == run;
}

static const GgOwnerOps owner_ops = {.deliver = deliver,
                                     .note_finished = note_finished,
                                     .count_loss = count_loss,
                                     .set_spinning = set_spinning,
                                     .end = end_run,
                                     .note_plain_copy = note_plain_copy,
                                     .note_torn_down = note_torn_down,
                                     .wait_until_taken = wait_until_taken,
                                     .pause = pause_run,
                                     .release = (GDestroyNotify) gg_stream_release_struct};

/* The quick half of a start, after which a stop finds a run to end. */
static GgRun *
begin_start (GgStream *stream, GError **error)
{
  g_mutex_lock (&stream->settings_lock);
  GgSettings settings = stream->settings;
  stream->settings.batch_length = 0;
  g_mutex_unlock (&stream->settings_lock);

  GG_HOLD (&stream->status.lock);
  if (stream->status.run != NULL) {
    gg_set_error (error, GG_ERROR_BUSY, "The stream has been started already");
    return NULL;
  }
  GgRun *run = gg_run_new ((GgOwner){&owner_ops, stream}, stream->source, &settings);
  gg_status_begin (&stream->status, run,
                   settings.batch_length > 0 ? GG_POLICY_ORDERED : settings.policy);
  return gg_run_ref (run);
}

static gboolean
launch_first (GgRun *run, GError **error)
{
  gg_stream_forget_balances (run->scheduler.owner.stream);
  return launch (run, NULL, error);
}

gboolean
gg_stream_start (GgStream *stream, GError **error)
{
  g_return_val_if_fail (stream != NULL, FALSE);
  g_autoptr (GgRun) run = begin_start (stream, error);
  return run != NULL && launch_first (run, error);
}

static void
launch_in_thread (GTask *task, gpointer object G_GNUC_UNUSED, gpointer run,
                  GCancellable *cancellable)
{
  GError *error = NULL;
  gboolean is_cancelled = g_cancellable_set_error_if_cancelled (cancellable, &error);
  gboolean ok = !is_cancelled && launch_first (run, &error);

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

gboolean
gg_stream_outline_run (GgStream *stream, GgRunOutline *outline, GError **error)
{
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  GError *failure = run == NULL ? gg_stream_dup_error (stream) : NULL;

  if (run != NULL)
    return gg_run_outline (run, outline, error);
  if (failure == NULL)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "The stream ended while it was starting");
  g_propagate_error (error, failure);
  return FALSE;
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

void
gg_stream_unref (GgStream *stream)
{
  g_return_if_fail (stream != NULL);
  if (!g_atomic_int_dec_and_test (&stream->refs))
    return;

  gg_stream_attach (stream, NULL, NULL, NULL, NULL);
  gg_stream_attach_state (stream, NULL, NULL, NULL, NULL);
  gg_stream_stop (stream);

  g_mutex_lock (&stream->status.lock);
  GgMeter *meter = g_steal_pointer (&stream->meter);
  g_mutex_unlock (&stream->status.lock);
  if (meter != NULL)
    gg_cleanup_later (meter->free, meter);
  gg_source_unref (stream->source);
  gg_stream_release_struct (stream);
}
