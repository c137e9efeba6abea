#include "camera/latch.h"

#include "base/clock.h"

/* Two crystals drift apart by at most about 100 ppm, which over MAX_AGE_NS is DRIFT_NS. */
#define MAX_AGE_NS GG_NS_PER_SECOND
#define DRIFT_NS 100000

void
gg_latch_refresh (GgLatch *latch, ArvCamera *camera)
{
  if (latch->measured_ns != 0 && gg_now_ns () - latch->measured_ns < MAX_AGE_NS)
    return;

  ArvDevice *device = arv_camera_get_device (camera);
  gboolean is_standard = arv_device_get_feature (device, "TimestampLatch") != NULL;
  g_autoptr (GError) cause = NULL;
  gint64 before_ns = gg_now_ns ();

  arv_device_execute_command (device, is_standard ? "TimestampLatch" : "GevTimestampControlLatch",
                              &cause);
  latch->measured_ns = gg_now_ns ();
  gint64 ticks = cause != NULL
                     ? 0
                     : arv_device_get_integer_feature_value (
                           device, is_standard ? "TimestampLatchValue" : "GevTimestampValue", NULL);
  guint64 hertz = ARV_IS_GV_DEVICE (device) && ticks > 0
                      ? arv_gv_device_get_timestamp_tick_frequency (ARV_GV_DEVICE (device), NULL)
                      : GG_NS_PER_SECOND;

  latch->is_known = ticks > 0 && hertz > 0;
  if (!latch->is_known)
    return;
  gint64 camera_ns = (gint64) ((guint64) ticks / hertz * GG_NS_PER_SECOND +
                               (guint64) ticks % hertz * GG_NS_PER_SECOND / hertz);
  latch->least_offset_ns = camera_ns - latch->measured_ns - DRIFT_NS;
  latch->greatest_offset_ns = camera_ns - before_ns + DRIFT_NS;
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
