/* From sets that are closed to the application. */
#include "rig/rig.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/replay.h"
#include "stream/stream.h"

#include <gpugrab/frame.h>

void
gg_rig_account (GgRig *rig, guint place, GgCounter counter)
{
  /* In a batch in time, all places are the one stream's. */
  gg_stream_account (rig->lanes[place % rig->count].stream, counter);
}

static void
account (GgRig *rig, const GgFrameSet *set, GgCounter counter)
{
  for (guint i = 0; i < set->count; i++)
    if (set->frames[i] != NULL)
      gg_rig_account (rig, i, counter);
}

static void
discard (GgRig *rig, GgFrameSet *set, GgCounter counter)
{
  account (rig, set, counter);
  gg_frame_set_unref (set);
}

void
gg_rig_set_state (GgRig *rig, GgState state)
{
  GgMailboxMode mode = state == GG_STATE_RUNNING    ? GG_MAILBOX_OPEN
                       : state == GG_STATE_STARTING ? GG_MAILBOX_PAUSED
                                                    : GG_MAILBOX_ENDED;

  gg_mailbox_set_mode (&rig->mailbox, mode, rig->state == GG_STATE_RUNNING);
  rig->state = state;
  gg_state_changes_post (&rig->state_changes, state, state == GG_STATE_FAILED ? rig->error : NULL);
  g_cond_signal (&rig->timer_has_work);
  g_cond_signal (&rig->has_triggered);
  for (guint i = 0; i < rig->count; i++)
    g_cond_signal (&rig->lanes[i].has_order);
}

void
gg_rig_cancel_sets (GgRig *rig)
{
  GQueue untaken = gg_mailbox_take_all (&rig->mailbox);
  GQueue unfinished = gg_batcher_stop (&rig->batcher);
  GQueue *queues[] = {&rig->matcher.open, &unfinished, &untaken};

  for (gsize i = 0; i < G_N_ELEMENTS (queues); i++)
    while (queues[i]->length > 0)
      discard (rig, g_queue_pop_head_link (queues[i])->data, GG_COUNTER_CANCELLED);
}

void
gg_rig_fail (GgRig *rig, const GError *error)
{
  if (rig->error == NULL)
    rig->error = g_error_copy (error);
  for (guint i = 0; i < rig->count; i++)
    gg_stream_stop (rig->lanes[i].stream);
  gg_rig_cancel_sets (rig);
  gg_rig_set_state (rig, GG_STATE_FAILED);
}

static void
end_if_done (GgRig *rig)
{
  if (rig->state != GG_STATE_RUNNING || rig->n_running > 0 || rig->mailbox.items.length > 0 ||
      !gg_batcher_is_empty (&rig->batcher))
    return;
  gg_batcher_stop (&rig->batcher);
  gg_rig_set_state (rig, rig->error != NULL ? GG_STATE_FAILED : GG_STATE_ENDED);
}

/* A recorded camera is silent only where it was silent then, and not because the disk is slow. */
static GgFrameSet *
close_next (GgRig *rig)
{
  const GgFrameSet *earliest = g_queue_peek_head (&rig->matcher.open);
  gint64 opened_ns = G_MAXINT64;

  for (guint i = 0; earliest != NULL && i < rig->count; i++)
    if (earliest->frames[i] != NULL)
      opened_ns = MIN (opened_ns, gg_frame_get_host_time_ns (earliest->frames[i]));
  for (const GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    guint64 bit = G_GUINT64_CONSTANT (1) << lane->index;

    if (lane->replay == NULL || lane->has_ended)
      continue;
    rig->matcher.absent &= ~bit;
    if (gg_replay_is_silent (lane->replay, lane->taken_ns, opened_ns, rig->settings.wait_us))
      rig->matcher.absent |= bit;
  }
  return gg_matcher_close_next (&rig->matcher);
}

static gboolean
is_unwanted (const GgRig *rig, GgFrameSet *set)
{
  return rig->settings.is_complete_only && !gg_frame_set_is_complete (set);
}

void
gg_rig_hand_over (GgRig *rig, GgFrameSet *set)
{
  rig->counters[gg_frame_set_is_complete (set) ? GG_RIG_COMPLETE_SETS : GG_RIG_INCOMPLETE_SETS]++;
  GgFrameSet *dropped = is_unwanted (rig, set) ? set : gg_mailbox_post (&rig->mailbox, &set->link);

  if (dropped != NULL)
    discard (rig, dropped, GG_COUNTER_DROPPED);
}

void
gg_rig_deliver (GgRig *rig)
{
  guint length = rig->settings.batch_length;

  for (GgFrameSet *set; (set = close_next (rig)) != NULL;)
    if (length == 0 || (length == 1 && is_unwanted (rig, set)))
      gg_rig_hand_over (rig, set);
    else
      gg_batcher_add (rig, set);
  if (rig->n_running == 0)
    gg_batcher_end_gathering (&rig->batcher);
  if (rig->matcher.open.length > 0 && rig->is_timer_asleep)
    g_cond_signal (&rig->timer_has_work);
  end_if_done (rig);
}

/* A stream whose slots are all in sets that wait for the application is not silent by its own
 * fault. Nor is one whose buffers may all be in sets that wait for a batch. */
gboolean
gg_rig_is_held_up (GgRig *rig, guint64 awaited)
{
  if (awaited != 0 && rig->batcher.waiting.length > 0)
    return TRUE;
  for (guint i = 0; i < rig->count; i++)
    if ((awaited >> i & 1) != 0 && gg_stream_get_spare_slot_count (rig->lanes[i].stream) == 0)
      return TRUE;
  return FALSE;
}

gboolean
gg_rig_needs_release (GgRig *rig)
{
  g_return_val_if_fail (rig != NULL, FALSE);
  GG_HOLD (&rig->lock);
  return rig->mailbox.items.length == 0 && gg_rig_is_held_up (rig, G_MAXUINT64);
}

/* Gives up on the streams that the earliest set awaits, once they have had the whole wait. */
gpointer
gg_rig_keep_time (gpointer data)
{
  GgRig *rig = data;
  GG_HOLD (&rig->lock);
  gint64 held_up_us = 0;

  while (rig->state == GG_STATE_RUNNING) {
    const GgFrameSet *earliest = g_queue_peek_head (&rig->matcher.open);
    guint64 awaited = gg_matcher_get_awaited (&rig->matcher);
    gint64 now_us = g_get_monotonic_time ();

    if (gg_rig_is_held_up (rig, awaited))
      held_up_us = now_us;
    if (earliest != NULL &&
        now_us - MAX (earliest->opened_us, held_up_us) >= rig->settings.wait_us) {
      rig->matcher.absent |= awaited;
      gg_rig_deliver (rig);
      if (gg_matcher_get_awaited (&rig->matcher) != awaited || awaited == 0)
        continue;
    }
    rig->is_timer_asleep = earliest == NULL;
    g_cond_wait_until (
        &rig->timer_has_work, &rig->lock,
        gg_deadline_us (earliest == NULL ? GG_WAIT_FOREVER : rig->settings.wait_us / 8));
  }
  return NULL;
}

static const char *
explain_hold_up (GgRig *rig)
{
  if (rig->batcher.waiting.length > 0)
    return "All batches are in use; release sets and their frames, or add slots. ";
  return gg_rig_is_held_up (rig, G_MAXUINT64)
             ? "A stream has all its slots in sets; release sets or add slots. "
             : "";
}

static void
explain_no_set (GgRig *rig, gint64 timeout_us, GError **error)
{
  if (rig->state == GG_STATE_FAILED)
    g_propagate_error (error, g_error_copy (rig->error));
  else if (rig->state == GG_STATE_ENDED)
    gg_set_error (error, GG_ERROR_END_OF_STREAM, "The rig has delivered its last set");
  else if (rig->state == GG_STATE_IDLE)
    gg_set_error (error, GG_ERROR_NOT_RUNNING, "The rig is not running");
  else
    gg_set_error (error, GG_ERROR_TIMEOUT,
                  "%sNo set came within %" G_GINT64_FORMAT " ms; %" G_GUINT64_FORMAT
                  " so far were incomplete",
                  explain_hold_up (rig), timeout_us / 1000, rig->counters[GG_RIG_INCOMPLETE_SETS]);
}

GgFrameSet *
gg_rig_pop_set (GgRig *rig, gint64 timeout_us, GError **error)
{
  g_return_val_if_fail (rig != NULL, NULL);
  GG_HOLD (&rig->lock);
  GgFrameSet *set = gg_mailbox_pop (&rig->mailbox, timeout_us);

  if (set != NULL) {
    account (rig, set, GG_COUNTER_DELIVERED);
    rig->counters[GG_RIG_DELIVERED_SETS]++;
    end_if_done (rig);
  } else {
    explain_no_set (rig, timeout_us, error);
  }
  return set;
}

int
gg_rig_get_fd (GgRig *rig)
{
  g_return_val_if_fail (rig != NULL, -1);
  GG_HOLD (&rig->lock);
  return gg_flag_get_fd (gg_mailbox_get_flag (&rig->mailbox));
}

gpointer
gg_rig_get_wait_handle (GgRig *rig)
{
  g_return_val_if_fail (rig != NULL, NULL);
  GG_HOLD (&rig->lock);
  return gg_flag_get_handle (gg_mailbox_get_flag (&rig->mailbox));
}

static gboolean
dispatch (gpointer owner, GCallback func, gpointer user_data)
{
  g_autoptr (GgRig) rig = gg_try_ref (&((GgRig *) owner)->refs) ? owner : NULL;
  g_autoptr (GgFrameSet) set = rig != NULL ? gg_rig_pop_set (rig, 0, NULL) : NULL;

  if (set != NULL)
    ((GgFrameSetFunc) func) (rig, set, user_data);
  return rig != NULL;
}

void
gg_rig_attach (GgRig *rig, GMainContext *context, GgFrameSetFunc func, gpointer user_data,
               GDestroyNotify destroy)
{
  g_return_if_fail (rig != NULL);
  static const GgAttachmentKind kind = {"gpugrab sets", dispatch,
                                        (GDestroyNotify) gg_rig_release_struct};

  gg_mailbox_attach (&rig->mailbox, &kind, rig, context, G_CALLBACK (func), user_data, destroy);
}

static gboolean
dispatch_state (gpointer owner, GCallback func, gpointer user_data)
{
  g_autoptr (GgRig) rig = gg_try_ref (&((GgRig *) owner)->refs) ? owner : NULL;
  g_autoptr (GgStateChange) change =
      rig != NULL ? gg_state_changes_pop (&rig->state_changes) : NULL;

  if (change != NULL)
    ((GgRigStateFunc) func) (rig, change->state, change->error, user_data);
  return rig != NULL;
}

void
gg_rig_attach_state (GgRig *rig, GMainContext *context, GgRigStateFunc func, gpointer user_data,
                     GDestroyNotify destroy)
{
  g_return_if_fail (rig != NULL);
  static const GgAttachmentKind kind = {"gpugrab rig state", dispatch_state,
                                        (GDestroyNotify) gg_rig_release_struct};

  gg_state_changes_attach (&rig->state_changes, &kind, rig, context, G_CALLBACK (func), user_data,
                           destroy);
}
