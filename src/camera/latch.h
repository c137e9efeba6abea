/* What the camera's clock reads now, from latching it. */
#pragma once

#include "camera/timing.h"

#include <arv.h>

gboolean gg_latch_read (ArvCamera *camera, GgClockReading *reading, GError **error);

typedef struct {
  gint64 measured_ns; /* on the host's clock; 0 before the first time */
  gboolean is_known;
  gint64 least_offset_ns, greatest_offset_ns; /* camera minus host */
} GgLatch;

/* Measures again if the clocks may have drifted since the last time. */
void gg_latch_refresh (GgLatch *latch, ArvCamera *camera);

/* Bounds on the camera's clock, or 0 if it cannot be latched. */
gint64 gg_latch_get_earliest_now_ns (const GgLatch *latch);
gint64 gg_latch_get_latest_now_ns (const GgLatch *latch);
