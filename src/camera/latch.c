#include "camera/latch.h"

#include "base/clock.h"
#include "base/error.h"

/* Two crystals drift apart by at most about 100 ppm, which over MAX_AGE_NS is DRIFT_NS. */
#define MAX_AGE_NS GG_NS_PER_SECOND
#define DRIFT_NS 100000

gboolean
gg_latch_read (ArvCamera *camera, GgClockReading *reading, GError **error)
{
  ArvDevice *device = arv_camera_get_device (camera);
  gboolean is_standard = arv_device_get_feature (device, "TimestampLatch") != NULL;
  g_autoptr (GError) cause = NULL;
  guint64 ticks = 0, hertz = GG_NS_PER_SECOND;

  reading->earliest_ns = gg_now_ns ();
  arv_device_execute_command (device, is_standard ? "TimestampLatch" : "GevTimestampControlLatch",
                              &cause);
  reading->latest_ns = gg_now_ns ();
  if (cause == NULL)
    ticks = (guint64) arv_device_get_integer_feature_value (
        device, is_standard ? "TimestampLatchValue" : "GevTimestampValue", &cause);
  if (cause == NULL && ARV_IS_GV_DEVICE (device))
    hertz = arv_gv_device_get_timestamp_tick_frequency (ARV_GV_DEVICE (device), &cause);

  if (cause != NULL &&
      !g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_FEATURE_NOT_FOUND))
    return gg_fail (error, GG_ERROR_CAMERA, "Cannot latch the clock: %s", cause->message);
  if (cause != NULL || ticks == 0 || ticks > G_MAXINT64 || hertz == 0)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The camera cannot latch its clock");
  reading->camera_ns = ticks / hertz * GG_NS_PER_SECOND + ticks % hertz * GG_NS_PER_SECOND / hertz;
  return TRUE;
}

void
gg_latch_refresh (GgLatch *latch, ArvCamera *camera)
{
  GgClockReading reading;

  if (latch->measured_ns != 0 && gg_now_ns () - latch->measured_ns < MAX_AGE_NS)
    return;
  latch->is_known = gg_latch_read (camera, &reading, NULL);
  latch->measured_ns = reading.latest_ns;
  if (latch->is_known) {
    latch->least_offset_ns = (gint64) reading.camera_ns - reading.latest_ns - DRIFT_NS;
    latch->greatest_offset_ns = (gint64) reading.camera_ns - reading.earliest_ns + DRIFT_NS;
  }
}

gint64
gg_latch_get_earliest_now_ns (const GgLatch *latch)
{
  return latch->is_known ? gg_now_ns () + latch->least_offset_ns : 0;
}

gint64
gg_latch_get_latest_now_ns (const GgLatch *latch)
{
  return latch->is_known ? gg_now_ns () + latch->greatest_offset_ns : 0;
}
