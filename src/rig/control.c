/* What a rig asks of its cameras: triggers, readings of their clocks, and PTP. */
#include "rig/rig.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "camera/timing.h"
#include "stream/stream.h"

#define LATCH_PERIOD_US 500000
#define QUICK_LATCH_NS 300000

/* While triggers come, the clock is read just after one, so as not to delay one. */
#define TRIGGER_QUIET_US 2000000

/* A camera that is busy for longer skips the trigger: a late exposure would be of another instant.
 */
#define ORDER_LIFE_US 5000

/* The part of the rig's wait for which a trigger is held while a clock is being read. */
#define WAITS_PER_HOLD 5

static gboolean
is_trigger_held (GgRig *rig)
{
  GG_HOLD (&rig->lock);
  return rig->is_trigger_held;
}

/* A refusal is not remembered, as a camera that has a latch also refuses after a power cycle. */
void
gg_lane_latch (GgLane *lane, guint n_tries)
{
  GgClockReading best = {0}, reading;

  for (guint i = 0; i < n_tries && gg_camera_read_clock (lane->camera, &reading, NULL); i++) {
    if (i == 0 || reading.latest_ns - reading.earliest_ns < best.latest_ns - best.earliest_ns)
      best = reading;
    if (best.latest_ns - best.earliest_ns < QUICK_LATCH_NS || is_trigger_held (lane->rig))
      break;
  }

  GG_HOLD (&lane->rig->lock);
  lane->latched_us = g_get_monotonic_time ();
  /* The lane's two threads can finish in the wrong order, which is no reset of the clock. */
  if (best.latest_ns > lane->last_reading_ns) {
    lane->last_reading_ns = best.latest_ns;
    gg_clock_add (&lane->by_latch, best.camera_ns, best.earliest_ns, best.latest_ns);
  }
}

/* Both let go of the lock while they talk to the camera. */

static void
latch_if_due (GgLane *lane, guint n_tries)
{
  if (g_get_monotonic_time () < lane->latched_us + LATCH_PERIOD_US)
    return;
  g_mutex_unlock (&lane->rig->lock);
  gg_lane_latch (lane, n_tries);
  g_mutex_lock (&lane->rig->lock);
}

static void
fire (GgLane *lane)
{
  GgRig *rig = lane->rig;
  guint64 number = lane->ordered_trigger;
  gboolean is_stale = g_get_monotonic_time () > lane->order_deadline_us;
  GError *error = NULL;

  g_mutex_unlock (&rig->lock);
  if (is_stale)
    gg_set_error (&error, GG_ERROR_BUSY, "The camera was too busy to take the trigger");
  else
    gg_camera_trigger_as (lane->camera, number, &error);
  /* No counter shows this, as there never was a frame. */
  if (is_stale && lane->trigger_error == NULL)
    g_message ("%s skips trigger %" G_GUINT64_FORMAT
               ", as it was slow to answer an earlier request",
               gg_source_get_address (lane->stream->source), number);
  g_mutex_lock (&rig->lock);

  /* Before the answer, or the next trigger would find the camera busy. */
  if (error == NULL)
    latch_if_due (lane, 1);

  g_clear_error (&lane->trigger_error);
  lane->trigger_error = error;
  lane->handled_trigger = number;
  g_cond_signal (&rig->has_triggered);
}

gpointer
gg_lane_control (gpointer data)
{
  GgLane *lane = data;
  GgRig *rig = lane->rig;
  GG_HOLD (&rig->lock);

  while (rig->state == GG_STATE_RUNNING) {
    gint64 due_us = MAX (lane->latched_us + LATCH_PERIOD_US, rig->triggered_us + TRIGGER_QUIET_US);
    gboolean has_order = lane->ordered_trigger != lane->handled_trigger;

    if (rig->is_trigger_held)
      due_us = gg_deadline_us (GG_WAIT_FOREVER);
    if (!has_order && g_get_monotonic_time () < due_us) {
      g_cond_wait_until (&lane->has_order, &rig->lock, due_us);
      continue;
    }
    lane->is_busy = TRUE;
    if (has_order)
      fire (lane);
    else
      latch_if_due (lane, 4);
    lane->is_busy = FALSE;
    if (rig->is_trigger_held)
      g_cond_signal (&rig->has_triggered);
  }
  return NULL;
}

/* Whether any camera has taken the trigger, and whether one that is keeping up has yet to answer.
 */
static void
poll_lanes (const GgRig *rig, guint64 number, gboolean *is_taken, gboolean *is_awaited)
{
  gboolean is_pending = FALSE;

  *is_taken = *is_awaited = FALSE;
  for (const GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    gboolean has_answered = lane->camera == NULL || lane->handled_trigger == number;
    *is_taken |= lane->handled_trigger == number && lane->trigger_error == NULL;
    *is_awaited |= !has_answered && (rig->matcher.absent >> lane->index & 1) == 0;
    is_pending |= !has_answered;
  }
  *is_awaited |= is_pending && !*is_taken;
}

/* Whether a camera that is keeping up is busy with nothing but its clock. */
static gboolean
is_any_latching (const GgRig *rig)
{
  for (const GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++)
    if (lane->is_busy && lane->ordered_trigger == lane->handled_trigger &&
        (rig->matcher.absent >> lane->index & 1) == 0)
      return TRUE;
  return FALSE;
}

/* Such a camera would expose later than the others, or skip the trigger. */
static void
wait_for_latches (GgRig *rig)
{
  gint64 deadline_us = gg_deadline_us (rig->settings.wait_us / WAITS_PER_HOLD);

  rig->is_trigger_held = TRUE;
  while (is_any_latching (rig) && rig->state == GG_STATE_RUNNING &&
         g_cond_wait_until (&rig->has_triggered, &rig->lock, deadline_us))
    ;
  rig->is_trigger_held = FALSE;
}

static guint64
blame_cameras (const GgRig *rig, guint64 number, GError **error)
{
  for (const GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++)
    if (lane->handled_trigger == number && lane->trigger_error != NULL) {
      g_propagate_error (error, g_error_copy (lane->trigger_error));
      return 0;
    }
  return gg_fail (error, GG_ERROR_CAMERA, "No camera of the rig has taken the trigger");
}

static guint64
trigger_by_action (GgRig *rig, GError **error)
{
  g_mutex_lock (&rig->lock);
  guint64 number = rig->state == GG_STATE_RUNNING ? rig->matcher.last_fired = ++rig->n_triggers : 0;
  guint64 absent = rig->matcher.absent;
  g_mutex_unlock (&rig->lock);

  if (number == 0)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "A trigger needs a running rig");
  return gg_rig_actions_fire (rig->actions, number, absent, error) ? number : 0;
}

gboolean
gg_rig_use_actions (GgRig *rig, const char *ipv4, gint64 lead_us, GError **error)
{
  g_return_val_if_fail (rig != NULL, FALSE);
  GgSource *sources[GG_MAX_RIG_STREAMS];

  for (guint i = 0; i < rig->count; i++)
    sources[i] = rig->lanes[i].stream->source;
  GgRigActions *actions = gg_rig_actions_new (sources, rig->count, ipv4, lead_us, error);
  if (actions == NULL)
    return FALSE;

  GG_HOLD (&rig->trigger_lock);
  g_clear_pointer (&rig->actions, gg_rig_actions_free);
  rig->actions = actions;
  return TRUE;
}

guint64
gg_rig_trigger (GgRig *rig, GError **error)
{
  g_return_val_if_fail (rig != NULL, 0);
  g_autoptr (GMutexLocker) one_at_a_time G_GNUC_UNUSED = g_mutex_locker_new (&rig->trigger_lock);
  if (rig->actions != NULL)
    return trigger_by_action (rig, error);

  GG_HOLD (&rig->lock);
  gboolean is_taken = FALSE, is_awaited = TRUE;

  wait_for_latches (rig);
  if (rig->state != GG_STATE_RUNNING)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "A trigger needs a running rig");
  guint64 number = rig->matcher.last_fired = ++rig->n_triggers;
  rig->triggered_us = g_get_monotonic_time ();
  for (GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    lane->ordered_trigger = number;
    lane->order_deadline_us = lane->is_busy ? rig->triggered_us + ORDER_LIFE_US : G_MAXINT64;
    g_cond_signal (&lane->has_order);
  }

  gint64 deadline_us = gg_deadline_us (MAX (rig->settings.wait_us, G_TIME_SPAN_SECOND / 4));
  do
    poll_lanes (rig, number, &is_taken, &is_awaited);
  while (is_awaited && rig->state == GG_STATE_RUNNING &&
         g_cond_wait_until (&rig->has_triggered, &rig->lock, deadline_us));
  return is_taken ? number : blame_cameras (rig, number, error);
}

/* Returns how many cameras are not in step, with two masters counting as that; -1 on failure. */
static int
count_out_of_step (GgRig *rig, GString *states, GError **error)
{
  int n_masters = 0, n_others = 0;

  g_string_truncate (states, 0);
  for (const GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    g_autofree char *state = gg_camera_dup_ptp_state (lane->camera, error);
    if (state == NULL)
      return -1;
    g_string_append_printf (states, "%s%s is %s", lane->index > 0 ? ", " : "",
                            gg_source_get_address (lane->stream->source), state);
    n_masters += g_ascii_strcasecmp (state, "Master") == 0;
    n_others +=
        g_ascii_strcasecmp (state, "Master") != 0 && g_ascii_strcasecmp (state, "Slave") != 0;
  }
  return n_others + MAX (n_masters - 1, 0);
}

gboolean
gg_rig_synchronise (GgRig *rig, gint64 timeout_us, GError **error)
{
  g_return_val_if_fail (rig != NULL, FALSE);
  gint64 deadline_us = gg_deadline_us (timeout_us);
  g_autoptr (GString) states = g_string_new (NULL);
  int n_out_of_step = 0;

  for (const GgLane *lane = rig->lanes; lane < rig->lanes + rig->count; lane++) {
    if (lane->camera == NULL)
      return gg_fail (error, GG_ERROR_UNSUPPORTED, "%s is no camera, and has no PTP",
                      gg_source_get_address (lane->stream->source));
    if (!gg_camera_set_ptp (lane->camera, TRUE, error))
      return FALSE;
  }
  while ((n_out_of_step = count_out_of_step (rig, states, error)) > 0) {
    if (g_get_monotonic_time () >= deadline_us)
      return gg_fail (error, GG_ERROR_TIMEOUT,
                      "The cameras do not share a clock yet: %s; check that the switch passes PTP",
                      states->str);
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  }
  if (n_out_of_step == 0)
    gg_rig_set_match (rig, GG_MATCH_TIMESTAMP);
  return n_out_of_step == 0;
}
