/* A camera's connection: having it, losing it, and the alarm that tells the watchdog. */
#include "camera/camera.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "camera/gige.h"
#include "genicam/mend.h"
#include "gentl/device.h"

GgAlarm *
gg_alarm_new (void)
{
  GgAlarm *alarm = g_atomic_rc_box_new0 (GgAlarm);

  g_mutex_init (&alarm->lock);
  g_cond_init (&alarm->rung);
  return alarm;
}

void
gg_alarm_set (GgAlarm *alarm, gboolean *flag, gboolean value)
{
  GG_HOLD (&alarm->lock);
  *flag = value;
  g_cond_signal (&alarm->rung);
}

gboolean
gg_alarm_get (GgAlarm *alarm, const gboolean *flag)
{
  GG_HOLD (&alarm->lock);
  return *flag;
}

static void
clear_alarm (gpointer data)
{
  GgAlarm *alarm = data;
  g_cond_clear (&alarm->rung);
  g_mutex_clear (&alarm->lock);
}

void
gg_alarm_unref (GgAlarm *alarm)
{
  g_atomic_rc_box_release_full (alarm, clear_alarm);
}

static void
on_disconnected (gpointer alarm, GClosure *closure G_GNUC_UNUSED)
{
  gg_alarm_unref (alarm);
}

/* A signal holds a reference on Aravis's own thread. Were that the last, the thread would join
 * itself and abort. A GigE device shows when the signal is over; for USB a pause has to do. */
static void
unref_after_signal (gpointer device)
{
  do
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  while (ARV_IS_GV_DEVICE (device) && arv_gv_device_is_controller (device));
  g_object_unref (device);
}

static void
on_control_lost (ArvDevice *device, GgAlarm *alarm)
{
  gg_cleanup_later (unref_after_signal, g_object_ref (device));
  gg_alarm_set (alarm, &alarm->is_lost, TRUE);
}

void
gg_camera_connect (GgCamera *camera, ArvCamera *aravis)
{
  ArvDevice *device = arv_camera_get_device (aravis);

  camera->aravis = aravis;
  g_clear_object (&camera->gige_address);
  camera->gige_address = gg_gige_dup_address (device);
  gg_description_mend (arv_device_get_genicam (device));
  camera->tree = gg_tree_new (arv_device_get_genicam (device));
  if (gg_gentl_device_of (device) != NULL)
    gg_gentl_add_modules (gg_gentl_device_of (device), camera->tree);
  camera->has_negotiated = FALSE;
  gg_trigger_log_note_clock (&camera->triggers, &(GgClockReading){0});
  gg_alarm_set (camera->alarm, &camera->alarm->is_taken, FALSE);
  gg_alarm_set (camera->alarm, &camera->alarm->is_lost, FALSE);
  g_signal_connect_data (device, "control-lost", G_CALLBACK (on_control_lost),
                         g_atomic_rc_box_acquire (camera->alarm), on_disconnected, 0);
}

ArvCamera *
gg_camera_steal_connection (GgCamera *camera)
{
  g_signal_handlers_disconnect_by_data (arv_camera_get_device (camera->aravis), camera->alarm);
  g_clear_pointer (&camera->tree, gg_tree_free);
  return g_steal_pointer (&camera->aravis);
}

void
gg_camera_disconnect (GgCamera *camera)
{
  gg_alarm_set (camera->alarm, &camera->alarm->is_lost, TRUE);
  if (camera->aravis != NULL)
    gg_cleanup_later (g_object_unref, gg_camera_steal_connection (camera));
}

static gboolean
check_present (GgCamera *camera, GError **error)
{
  if (!gg_alarm_get (camera->alarm, &camera->alarm->is_lost))
    return TRUE;
  if (gg_alarm_get (camera->alarm, &camera->alarm->is_taken))
    return gg_fail (error, GG_ERROR_CAMERA,
                    "Another program has taken control of %s, and has not given it back",
                    camera->source.address);
  return gg_fail (error, GG_ERROR_CAMERA,
                  "%s has been lost, and is not back; check its power and cable",
                  camera->source.address);
}

gboolean
gg_camera_enter (GgCamera *camera, GError **error)
{
  g_mutex_lock (&camera->lock);
  if (check_present (camera, error))
    return TRUE;
  g_mutex_unlock (&camera->lock);
  return FALSE;
}

void
gg_camera_leave (GgCamera *camera)
{
  g_mutex_unlock (&camera->lock);
}

gboolean
gg_camera_check_control (GgCamera *camera, GError **error)
{
  if (camera->is_read_only || !gg_camera_enter (camera, NULL))
    return TRUE;
  /* A camera that is silent must not keep the lock from others. */
  ArvCamera *aravis = g_object_ref (camera->aravis);
  gg_camera_leave (camera);

  gboolean is_taken = gg_gige_is_taken_over (arv_camera_get_device (aravis));
  g_mutex_lock (&camera->lock);
  gboolean is_current = aravis == camera->aravis;
  if (is_taken && is_current) {
    gg_alarm_set (camera->alarm, &camera->alarm->is_taken, TRUE);
    gg_alarm_set (camera->alarm, &camera->alarm->is_lost, TRUE);
  }
  if (is_current)
    g_object_unref (aravis);
  else
    gg_cleanup_later (g_object_unref, aravis);
  g_mutex_unlock (&camera->lock);
  return !is_taken ||
         gg_fail (error, GG_ERROR_CAMERA, "%s no longer takes this program for its controller",
                  camera->source.address);
}

gboolean
gg_camera_explain (GgCamera *camera, GError *failure, GError **error)
{
  if (failure->code != GG_ERROR_INVALID ||
      (gg_camera_check_control (camera, error) && check_present (camera, error)))
    g_propagate_error (error, failure);
  else
    g_error_free (failure);
  return FALSE;
}

gboolean
gg_camera_check_writable (GgCamera *camera, GError **error)
{
  return !camera->is_read_only ||
         gg_fail (error, GG_ERROR_BUSY, "%s is open for reading only", camera->source.address);
}
