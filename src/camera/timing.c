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
  if (number == 0 && camera->receiver != NULL)
    number = ++camera->n_triggers;
  gboolean ok = camera->receiver != NULL
                    ? gg_receiver_trigger (camera->receiver, number, error)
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
  gboolean ok = gg_latch_read (camera->aravis, reading, error);
  gg_camera_leave (camera);
  return ok;
}

/* The first of `names`, the standard's and then older ones, that the camera has. */
static const char *
find_feature (GgCamera *camera, const char *const *names, GError **error)
{
  if (!gg_camera_enter (camera, error))
    return NULL;
  const char *const *name = names;
  while (*name != NULL &&
         arv_device_get_feature (arv_camera_get_device (camera->aravis), *name) == NULL)
    name++;
  gg_camera_leave (camera);

  if (*name == NULL)
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "%s has no PTP: it lacks %s and %s",
                  camera->source.address, names[0], names[1]);
  return *name;
}

gboolean
gg_camera_set_ptp (GgCamera *camera, gboolean enabled, GError **error)
{
  g_return_val_if_fail (camera != NULL, FALSE);
  const char *name =
      find_feature (camera, (const char *const[]){"PtpEnable", "GevIEEE1588", NULL}, error);
  return name != NULL && gg_camera_set_boolean (camera, name, enabled, error);
}

char *
gg_camera_dup_ptp_state (GgCamera *camera, GError **error)
{
  g_return_val_if_fail (camera != NULL, NULL);
  const char *latch = find_feature (
      camera, (const char *const[]){"PtpDataSetLatch", "GevIEEE1588DataSetLatch", NULL}, NULL);
  const char *name =
      find_feature (camera, (const char *const[]){"PtpStatus", "GevIEEE1588Status", NULL}, error);

  if (name == NULL || (latch != NULL && !gg_camera_execute (camera, latch, error)))
    return NULL;
  return gg_camera_get (camera, name, error);
}
