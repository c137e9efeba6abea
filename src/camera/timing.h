/* What a rig needs of a camera beyond the public calls. They block unless they say otherwise. */
#pragma once

#include "gige/action.h"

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

typedef struct {
  guint32 ipv4;
  guint64 ticks_per_second;
} GgActionTarget;

/* Makes the camera take a frame for each action command with these keys. */
gboolean gg_camera_obey_actions (GgCamera *camera, const GgActionKeys *keys, GgActionTarget *target,
                                 GError **error);

/* Before and after such a command is sent, so that its frame gets the number. `due_ns` is on the
 * camera's clock, or 0 for at once. They do not block. */
void gg_camera_expect_action (GgCamera *camera, guint64 number, gint64 due_ns);
void gg_camera_confirm_action (GgCamera *camera, guint64 number);

/* What its clock reads at the least, going by the last reading; or 0. Does not block. */
gint64 gg_camera_estimate_clock_ns (GgCamera *camera);
