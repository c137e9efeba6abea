/* The frame behind the picture that the page shows, for requests that refer to it. */
#pragma once

#include "cli/view/camera.h"

/* The newest frame that has the shown pipeline's image. (transfer full) */
GgFrame *take_shown_frame (ViewCamera *camera, GgImage **image, GError **error);

/* From x and y in turn on that image, where a pixel spans a unit, to the frame's pixel centres. */
gboolean map_to_frame (ViewCamera *camera, double *points, guint n_points, guint *frame_size,
                       GError **error);
