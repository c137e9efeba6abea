#include "camera/latch.h"

#include "base/clock.h"
#include "genicam/errors.h"
#include "gige/gvcp.h"

static guint64
latch_by_features (ArvGcNode *latch, ArvGcNode *value, GgClockReading *reading, GError **cause)
{
  reading->earliest_ns = gg_now_ns ();
  arv_gc_command_execute (ARV_GC_COMMAND (latch), cause);
  reading->latest_ns = gg_now_ns ();
  return *cause == NULL ? (guint64) arv_gc_integer_get_value (ARV_GC_INTEGER (value), cause) : 0;
}

static guint64
latch_by_bootstrap (ArvDevice *device, GgClockReading *reading, GError **cause)
{
  guint32 high = 0, low = 0;

  reading->earliest_ns = gg_now_ns ();
  arv_device_write_register (device, GG_GVBS_TIMESTAMP_CONTROL, GG_GVBS_LATCH, cause);
  reading->latest_ns = gg_now_ns ();
  if (*cause == NULL && arv_device_read_register (device, GG_GVBS_TIMESTAMP, &high, cause))
    arv_device_read_register (device, GG_GVBS_TIMESTAMP + 4, &low, cause);
  return (guint64) high << 32 | low;
}

gboolean
gg_latch_read (const GgTree *tree, GgClockReading *reading, GError **error)
{
  ArvDevice *device = arv_gc_get_device (tree->genicam);
  ArvGcNode *latch = gg_tree_find (tree, "TimestampLatch", NULL),
            *value = gg_tree_find (tree, "TimestampLatchValue", NULL);
  g_autoptr (GError) cause = NULL;
  guint64 ticks = 0, hertz = GG_NS_PER_SECOND;

  *reading = (GgClockReading){0, gg_now_ns (), gg_now_ns ()};
  if (ARV_IS_GC_COMMAND (latch) && ARV_IS_GC_INTEGER (value))
    ticks = latch_by_features (latch, value, reading, &cause);
  else if (ARV_IS_GV_DEVICE (device))
    ticks = latch_by_bootstrap (device, reading, &cause);
  if (cause == NULL && ARV_IS_GV_DEVICE (device))
    hertz = arv_gv_device_get_timestamp_tick_frequency (ARV_GV_DEVICE (device), &cause);

  if (gg_arv_is_silence (cause))
    return gg_fail (error, GG_ERROR_CAMERA, "Cannot latch the clock: %s", cause->message);
  if (cause != NULL || ticks == 0 || ticks > G_MAXINT64 || hertz == 0)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The camera cannot latch its clock");
  reading->camera_ns = ticks / hertz * GG_NS_PER_SECOND + ticks % hertz * GG_NS_PER_SECOND / hertz;
  return TRUE;
}
