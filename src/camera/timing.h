/* What a rig needs of a camera beyond the public calls. Both block. */
#pragma once

#include <gpugrab/camera.h>

/* The camera's clock read `camera_ns` between these two times of the host's. */
typedef struct {
  guint64 camera_ns;
  gint64 earliest_ns, latest_ns;
} GgClockReading;

/* Fails with GG_ERROR_UNSUPPORTED if the camera cannot latch its clock. */
gboolean gg_camera_read_clock (GgCamera *camera, GgClockReading *reading, GError **error);

/* gg_camera_trigger(), with the number that the frame is to have; 0 takes the camera's next. */
guint64 gg_camera_trigger_as (GgCamera *camera, guint64 number, GError **error);
