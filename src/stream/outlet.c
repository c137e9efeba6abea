#include "stream/outlet.h"

#include "base/clock.h"
#include "base/error.h"
#include "stream/frame.h"

#include <string.h>

#define MAX_STATE_CHANGES 16

GgOutlet *
gg_outlet_new (void)
{
  GgOutlet *outlet = g_atomic_rc_box_new0 (GgOutlet);

  g_mutex_init (&outlet->lock);
  g_cond_init (&outlet->changed);
  gg_flag_init (&outlet->readable);
  return outlet;
}

GgOutlet *
gg_outlet_ref (GgOutlet *outlet)
{
  return g_atomic_rc_box_acquire (outlet);
}

void
gg_state_change_free (GgStateChange *change)
{
  g_clear_error (&change->error);
  g_free (change);
}

static void
clear_outlet (gpointer data)
{
  GgOutlet *outlet = data;

  g_queue_clear_full (&outlet->state_changes, (GDestroyNotify) gg_state_change_free);
  g_clear_error (&outlet->error);
  g_free (outlet->plain_copy_reason);
  gg_flag_clear (&outlet->readable);
  g_cond_clear (&outlet->changed);
  g_mutex_clear (&outlet->lock);
}

void
gg_outlet_unref (GgOutlet *outlet)
{
  g_atomic_rc_box_release_full (outlet, clear_outlet);
}

/* Frames wait for the start to finish, so that none comes before GG_STATE_RUNNING. */
static gboolean
has_frame (const GgOutlet *outlet)
{
  return outlet->ready.length > 0 && outlet->state == GG_STATE_RUNNING;
}

static gboolean
has_ended (const GgOutlet *outlet)
{
  return outlet->state == GG_STATE_IDLE || outlet->state == GG_STATE_STOPPING ||
         outlet->state == GG_STATE_FAILED || outlet->state == GG_STATE_ENDED;
}

void
gg_outlet_signal (GgOutlet *outlet)
{
  if (outlet->is_polled)
    gg_flag_set (&outlet->readable, has_frame (outlet) || outlet->is_end_unreported);
  if (outlet->n_sleepers > 0)
    g_cond_broadcast (&outlet->changed);
  gg_outlet_nudge (outlet);
}

void
gg_outlet_nudge (GgOutlet *outlet)
{
  g_atomic_int_inc (&outlet->n_signals);
}

gboolean
gg_outlet_wait (GgOutlet *outlet, gint64 deadline_us)
{
  outlet->n_sleepers++;
  gboolean is_in_time = g_cond_wait_until (&outlet->changed, &outlet->lock,
                                           MIN (deadline_us, gg_deadline_us (GG_WAIT_FOREVER)));
  outlet->n_sleepers--;
  return is_in_time;
}

gboolean
gg_outlet_spin (GgOutlet *outlet, gint64 deadline_us)
{
  gint n_signals = g_atomic_int_get (&outlet->n_signals);
  gboolean is_in_time = TRUE;

  g_mutex_unlock (&outlet->lock);
  while (g_atomic_int_get (&outlet->n_signals) == n_signals &&
         (is_in_time = g_get_monotonic_time () < deadline_us))
    ;
  for (int i = 0; i < 10000; i++)
    if (g_mutex_trylock (&outlet->lock))
      return is_in_time;
  g_mutex_lock (&outlet->lock);
  return is_in_time;
}

void
gg_outlet_clear_counters (GgOutlet *outlet)
{
  memset (outlet->counters, 0, sizeof outlet->counters);
  memset (outlet->starved_by, 0, sizeof outlet->starved_by);
  outlet->n_reconnects = 0;
  outlet->incomplete_reason[0] = '\0';
  g_clear_pointer (&outlet->plain_copy_reason, g_free);
}

void
gg_outlet_set_state (GgOutlet *outlet, GgState state, const GError *error)
{
  outlet->state = state;
  outlet->n_state_changes++;
  g_clear_error (&outlet->error);
  outlet->error = error != NULL ? g_error_copy (error) : NULL;
  if (state != GG_STATE_IDLE)
    outlet->is_end_unreported = has_ended (outlet);
  gg_outlet_signal (outlet);

  if (outlet->state_source == NULL)
    return;
  if (outlet->state_changes.length == MAX_STATE_CHANGES)
    gg_state_change_free (g_queue_pop_head (&outlet->state_changes));
  GgStateChange *change = g_new (GgStateChange, 1);
  *change = (GgStateChange){state, error != NULL ? g_error_copy (error) : NULL};
  g_queue_push_tail (&outlet->state_changes, change);
  g_source_set_ready_time (outlet->state_source, 0);
}

void
gg_outlet_count_loss (GgOutlet *outlet, GgCounter counter, guint64 n_frames, const char *reason)
{
  outlet->counters[counter] += n_frames;
  if (counter == GG_COUNTER_STARVED)
    outlet->starved_by[outlet->bottleneck] += n_frames;
  if (reason != NULL)
    g_strlcpy (outlet->incomplete_reason, reason, sizeof outlet->incomplete_reason);
}

GgFrame *
gg_outlet_pop (GgOutlet *outlet, gint64 timeout_us, GError **error)
{
  gint64 deadline_us = gg_deadline_us (timeout_us);
  GgFrame *frame = NULL;

  while (!has_frame (outlet) && !has_ended (outlet) && timeout_us != 0 &&
         (outlet->is_worth_spinning ? gg_outlet_spin : gg_outlet_wait) (outlet, deadline_us))
    ;

  if (has_frame (outlet)) {
    frame = g_queue_pop_head_link (&outlet->ready)->data;
    frame->delivered_ns = gg_now_ns ();
  } else if (outlet->state == GG_STATE_FAILED) {
    g_propagate_error (error, g_error_copy (outlet->error));
  } else if (outlet->state == GG_STATE_ENDED) {
    gg_set_error (error, GG_ERROR_END_OF_STREAM, "The stream has delivered its last frame");
  } else if (has_ended (outlet)) {
    gg_set_error (error, GG_ERROR_NOT_RUNNING, "The stream is not running");
  } else {
    gg_set_error (error, GG_ERROR_TIMEOUT, "No frame came within %" G_GINT64_FORMAT " ms",
                  timeout_us / 1000);
  }
  outlet->is_end_unreported = FALSE;
  /* For the descriptor, and for a source that waits for its last frame to be taken. */
  if (!has_frame (outlet))
    gg_outlet_signal (outlet);
  return frame;
}
