#include "stream/status.h"

#include "base/clock.h"
#include "base/error.h"
#include "engine/settings.h"
#include "frame/frame.h"

void
gg_status_init (GgStatus *status)
{
  g_mutex_init (&status->lock);
  gg_mailbox_init (&status->mailbox, &status->lock);
  status->state_changes.lock = &status->lock;
}

void
gg_status_clear (GgStatus *status)
{
  gg_state_changes_clear (&status->state_changes);
  g_clear_error (&status->error);
  g_free (status->plain_copy_reason);
  g_free (status->choices.device_description);
  gg_mailbox_clear (&status->mailbox);
  g_mutex_clear (&status->lock);
}

/* Frames wait for the start to finish, so that none comes before GG_STATE_RUNNING. */
static GgMailboxMode
find_mailbox_mode (GgState state)
{
  if (state == GG_STATE_RUNNING)
    return GG_MAILBOX_OPEN;
  return state == GG_STATE_STARTING || state == GG_STATE_RECONNECTING ? GG_MAILBOX_PAUSED
                                                                      : GG_MAILBOX_ENDED;
}

void
gg_status_set_state (GgStatus *status, GgState state, const GError *error)
{
  status->state = state;
  status->stopping_run = NULL;
  g_clear_error (&status->error);
  status->error = error != NULL ? g_error_copy (error) : NULL;
  gg_mailbox_set_mode (&status->mailbox, find_mailbox_mode (state), state != GG_STATE_IDLE);
  gg_state_changes_post (&status->state_changes, state, error);
}

void
gg_status_begin (GgStatus *status, GgRun *run, GgPolicy policy)
{
  status->run = run;
  status->counters = (GgCounters){0};
  status->mailbox.capacity = policy == GG_POLICY_LATEST ? 1 : GG_MAX_COUNT;
  g_clear_pointer (&status->plain_copy_reason, g_free);
  gg_status_set_state (status, GG_STATE_STARTING, NULL);
}

GQueue
gg_status_end_run (GgStatus *status, const GgEnding *ending)
{
  GQueue untaken = gg_mailbox_take_all (&status->mailbox);

  g_atomic_int_set (&ending->sink->is_closed, TRUE);
  gg_mailbox_set_spinning (&status->mailbox, FALSE);
  status->counters.frames[GG_COUNTER_CANCELLED] += ending->n_cancelled + untaken.length;
  status->run = ending->successor;
  status->is_run_launched = FALSE;

  if (ending->successor != NULL) {
    if (ending->cause != NULL && status->state != GG_STATE_RECONNECTING)
      gg_status_set_state (status, GG_STATE_RECONNECTING, ending->cause);
  } else if (g_error_matches (ending->cause, GG_ERROR, GG_ERROR_END_OF_STREAM)) {
    gg_status_set_state (status, GG_STATE_ENDED, NULL);
  } else if (ending->cause != NULL) {
    gg_status_set_state (status, GG_STATE_FAILED, ending->cause);
  } else {
    gg_status_set_state (status, GG_STATE_STOPPING, NULL);
    status->stopping_run = ending->run;
  }
  return untaken;
}

GgFrame *
gg_status_pop_frame (GgStatus *status, gint64 timeout_us, GError **error)
{
  GgFrame *frame = gg_mailbox_pop (&status->mailbox, timeout_us);

  if (frame != NULL)
    frame->delivered_ns = gg_now_ns ();
  else if (status->state == GG_STATE_FAILED)
    g_propagate_error (error, g_error_copy (status->error));
  else if (status->state == GG_STATE_ENDED)
    gg_set_error (error, GG_ERROR_END_OF_STREAM, "The stream has delivered its last frame");
  else if (status->mailbox.mode == GG_MAILBOX_ENDED)
    gg_set_error (error, GG_ERROR_NOT_RUNNING, "The stream is not running");
  else
    gg_set_error (error, GG_ERROR_TIMEOUT, "No frame came within %" G_GINT64_FORMAT " ms",
                  timeout_us / 1000);
  return frame;
}
