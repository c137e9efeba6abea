/* Triggers, the clock and PTP. */
#include "camera/timing.h"

#include "base/error.h"
#include "camera/camera.h"
#include "camera/latch.h"

guint64
gg_camera_trigger_as (GgCamera *camera, guint64 number, GError **error)
{
  gg_source_settle (&camera->source);
  if (!gg_camera_enter (camera, error))
    return 0;
  if (number == 0 && camera->acquisition != NULL)
    number = ++camera->n_triggers;
  gboolean ok = camera->acquisition != NULL
                    ? gg_acquisition_trigger (camera->acquisition, number, error)
                    : gg_fail (error, GG_ERROR_NOT_RUNNING, "A trigger needs a running stream");
  gg_camera_leave (camera);
  return ok ? number : 0;
}

guint64
gg_camera_trigger (GgCamera *camera, GError **error)
{
  g_return_val_if_fail (camera != NULL, 0);
  return gg_camera_trigger_as (camera, 0, error);
}

gboolean
gg_camera_read_clock (GgCamera *camera, GgClockReading *reading, GError **error)
{
  if (!gg_camera_enter (camera, error))
    return FALSE;
  gboolean ok = gg_latch_read (camera->tree, reading, error);
  gg_trigger_log_note_clock (&camera->triggers, reading);
  gg_camera_leave (camera);
  return ok;
}

void
gg_camera_expect_action (GgCamera *camera, guint64 number, gint64 due_ns)
{
  gg_trigger_log_add (&camera->triggers, number, due_ns);
}

void
gg_camera_confirm_action (GgCamera *camera, guint64 number)
{
  gg_trigger_log_confirm (&camera->triggers, number);
}

gint64
gg_camera_estimate_clock_ns (GgCamera *camera)
{
  return gg_trigger_log_get_now_ns (&camera->triggers);
}

static gboolean
require_for_ptp (GgCamera *camera, const char *name, GError **error)
{
  if (!gg_camera_enter (camera, error))
    return FALSE;
  gboolean is_there = gg_tree_find (camera->tree, name, NULL) != NULL;
  gg_camera_leave (camera);
  return is_there || gg_fail (error, GG_ERROR_UNSUPPORTED,
                              "%s has no PTP: it lacks %s, also under its older names",
                              camera->source.address, name);
}

gboolean
gg_camera_set_ptp (GgCamera *camera, gboolean enabled, GError **error)
{
  g_return_val_if_fail (camera != NULL, FALSE);
  /* The clock is about to jump. */
  gg_trigger_log_note_clock (&camera->triggers, &(GgClockReading){0});
  return require_for_ptp (camera, "PtpEnable", error) &&
         gg_camera_set_boolean (camera, "PtpEnable", enabled, error);
}

char *
gg_camera_dup_ptp_state (GgCamera *camera, GError **error)
{
  g_return_val_if_fail (camera != NULL, NULL);
  if (!require_for_ptp (camera, "PtpStatus", error) ||
      (require_for_ptp (camera, "PtpDataSetLatch", NULL) &&
       !gg_camera_execute (camera, "PtpDataSetLatch", error)))
    return NULL;
  return gg_camera_get (camera, "PtpStatus", error);
}
