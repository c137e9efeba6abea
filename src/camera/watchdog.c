/* A camera's own thread for what nobody asks for: bringing it back when it was lost. That is
 * when it does not answer, so silence under a trigger is never taken for a loss. */
#include "camera/camera.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "camera/discover.h"
#include "camera/gige.h"

#define LOOK_INTERVAL_US (250 * G_TIME_SPAN_MILLISECOND)
#define LOOKS_BETWEEN_QUESTIONS 4
#define UNANSWERED_US (4500 * G_TIME_SPAN_MILLISECOND)
#define FIRST_BACK_OFF_US (50 * G_TIME_SPAN_MILLISECOND)
#define LAST_BACK_OFF_US (500 * G_TIME_SPAN_MILLISECOND)

/* FALSE if the camera is closing. */
static gboolean
back_off (GgAlarm *alarm, gint64 duration_us)
{
  GG_HOLD (&alarm->lock);
  gint64 deadline_us = g_get_monotonic_time () + duration_us;

  while (!alarm->is_closing && g_cond_wait_until (&alarm->rung, &alarm->lock, deadline_us))
    ;
  return !alarm->is_closing;
}

/* This camera took all of it before. What it refuses now, a later setting has overridden: a width
 * that binning has cut down, or an exposure time that is automatic again. */
static gboolean
replay (GgCamera *camera, GError **error)
{
  g_autoptr (GError) refusal = NULL;

  if (gg_assignments_apply (camera->history, camera->tree, GG_LOAD_DEFAULT, NULL, &refusal))
    return TRUE;
  if (refusal->code == GG_ERROR_CAMERA)
    return gg_fail (error, GG_ERROR_CAMERA, "%s", refusal->message);
  g_message ("%s is back, and keeps its own value where: %s", camera->source.address,
             refusal->message);
  return TRUE;
}

static gboolean
reopen (GgCamera *camera, GError **error)
{
  ArvCamera *aravis = gg_discover_open (camera->route, camera->is_read_only, error);
  if (aravis == NULL)
    return FALSE;

  g_autofree char *identity = gg_discover_get_identity (aravis);
  if (!g_str_equal (identity, camera->identity)) {
    g_object_unref (aravis);
    return gg_fail (error, GG_ERROR_NOT_FOUND, "%s is there in its place", identity);
  }

  GG_HOLD (&camera->lock);
  gg_camera_connect (camera, aravis);
  return replay (camera, error);
}

static void
disconnect (GgCamera *camera)
{
  GG_HOLD (&camera->lock);
  gg_camera_disconnect (camera);
}

/* A stream that was paused for a setting when the camera went. */
static void
take_pause (GgAlarm *alarm, GgPause **pause)
{
  g_mutex_lock (&alarm->lock);
  GgPause *left = g_steal_pointer (&alarm->pause);
  g_mutex_unlock (&alarm->lock);

  /* Of two, the earlier has been stopped since. */
  if (left != NULL && *pause != NULL)
    (*pause)->abandon (*pause, NULL);
  if (left != NULL)
    *pause = left;
}

/* One attempt. FALSE if another is called for. */
static gboolean
try_to_recover (GgCamera *camera, GgPause **pause)
{
  g_autoptr (GError) error = NULL;

  if (reopen (camera, &error)) {
    take_pause (camera->alarm, pause);
    if (*pause != NULL)
      (*pause)->resume (pause, &error);
    return *pause == NULL;
  }
  g_debug ("Reconnecting %s: %s", camera->source.address, error->message);
  return FALSE;
}

gboolean
gg_camera_resume (GgCamera *camera, GgPause **pause, GError **error)
{
  g_autoptr (GError) failure = NULL;
  GgAlarm *alarm = camera->alarm;

  if (*pause == NULL || (*pause)->resume (pause, &failure))
    return TRUE;
  if (*pause == NULL) {
    g_propagate_prefixed_error (error, g_steal_pointer (&failure), "The stream cannot go on: ");
    return FALSE;
  }
  g_mutex_lock (&alarm->lock);
  GgPause *stopped = alarm->pause;
  alarm->pause = g_steal_pointer (pause);
  g_mutex_unlock (&alarm->lock);
  gg_alarm_set (alarm, &alarm->is_lost, TRUE);
  if (stopped != NULL)
    stopped->abandon (stopped, NULL);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static void
recover (GgCamera *camera)
{
  g_autoptr (GError) loss =
      gg_alarm_get (camera->alarm, &camera->alarm->is_taken)
          ? g_error_new (GG_ERROR, GG_ERROR_CAMERA,
                         "Lost %s: another program has taken control of it", camera->source.address)
          : g_error_new (GG_ERROR, GG_ERROR_CAMERA, "Lost %s; check its power and cable",
                         camera->source.address);
  GgPause *pause = gg_source_pause (&camera->source, loss);

  for (gint64 wait_us = FIRST_BACK_OFF_US;; wait_us = MIN (2 * wait_us, LAST_BACK_OFF_US)) {
    gboolean wants_reconnect = g_atomic_int_get (&camera->wants_reconnect);

    disconnect (camera);
    take_pause (camera->alarm, &pause);
    if (pause != NULL && !wants_reconnect) {
      pause->abandon (pause, loss);
      pause = NULL;
    }
    if (!back_off (camera->alarm, wait_us) || (wants_reconnect && try_to_recover (camera, &pause)))
      break;
  }
  if (pause != NULL)
    pause->abandon (pause, loss);
}

/* Rings the alarm if a GigE camera does not answer on a socket of its own. Aravis's heartbeat takes
 * turns with every other call to the camera, so a program that keeps calling could keep it from
 * ever noticing. */
static gboolean
check_answers (GgCamera *camera)
{
  gint64 deadline_us = g_get_monotonic_time () + UNANSWERED_US;
  GgHold hold = GG_HOLD_NONE;

  if (camera->gige_address == NULL)
    return TRUE;
  do {
    g_autoptr (GInetAddress) local = gg_gige_knock (camera->gige_address, &hold, NULL);
    if (local != NULL)
      return TRUE;
  } while (g_get_monotonic_time () < deadline_us &&
           !gg_alarm_get (camera->alarm, &camera->alarm->is_lost) &&
           back_off (camera->alarm, FIRST_BACK_OFF_US));
  gg_alarm_set (camera->alarm, &camera->alarm->is_lost, TRUE);
  return FALSE;
}

/* Aravis's heartbeat only sees that somebody is in control, so a silent camera is asked who. */
static void
look_at_stream (GgCamera *camera, guint *n_silent_looks)
{
  /* Whoever has the lock may be waiting for a dead camera. */
  if (g_mutex_trylock (&camera->lock))
    gg_camera_leave (camera);
  else if (!check_answers (camera))
    return;
  if (!gg_camera_enter (camera, NULL))
    return;
  GgReception reception = camera->acquisition != NULL ? gg_acquisition_look (camera->acquisition)
                                                      : GG_RECEPTION_FLOWING;
  gg_camera_leave (camera);

  GgPause *pause = reception == GG_RECEPTION_STUCK ? gg_source_pause (&camera->source, NULL) : NULL;
  gg_camera_resume (camera, &pause, NULL);
  *n_silent_looks = reception == GG_RECEPTION_SILENT ? *n_silent_looks + 1 : 0;
  if (*n_silent_looks % LOOKS_BETWEEN_QUESTIONS == LOOKS_BETWEEN_QUESTIONS - 1 &&
      check_answers (camera))
    gg_camera_check_control (camera, NULL);
}

gpointer
gg_camera_watch (gpointer data)
{
  GgCamera *camera = data;
  GgAlarm *alarm = camera->alarm;
  guint n_silent_looks = 0;

  g_mutex_lock (&alarm->lock);
  while (!alarm->is_closing) {
    if (alarm->is_lost || alarm->pause != NULL) {
      g_mutex_unlock (&alarm->lock);
      recover (camera);
      g_mutex_lock (&alarm->lock);
    } else if (!alarm->is_streaming) {
      g_cond_wait (&alarm->rung, &alarm->lock);
    } else if (!g_cond_wait_until (&alarm->rung, &alarm->lock,
                                   g_get_monotonic_time () + LOOK_INTERVAL_US)) {
      g_mutex_unlock (&alarm->lock);
      look_at_stream (camera, &n_silent_looks);
      g_mutex_lock (&alarm->lock);
    }
  }
  g_mutex_unlock (&alarm->lock);

  GgPause *pause = NULL;
  take_pause (alarm, &pause);
  if (pause != NULL)
    pause->abandon (pause, NULL);
  return NULL;
}
