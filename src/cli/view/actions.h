/* What the page can ask of a camera, apart from pictures and its status. */
#pragma once

#include "cli/view/view.h"

/* By a request's "do", which may be NULL; NULL if there is none. */
Action *find_action (const char *verb);

/* In files.c. */
Action save_snapshot, switch_recording, save_setup, run_calibration;

/* Fails if the request lacks that text. */
const char *need_text (const Request *request, const char *name, GError **error);

/* The newest frame that has the shown pipeline's image. (transfer full) */
GgFrame *take_shown_frame (ViewCamera *camera, GgImage **image, GError **error);

/* From x and y in turn on that image, where a pixel spans a unit, to the frame's pixel centres. */
gboolean map_to_frame (ViewCamera *camera, double *points, guint n_points, guint *frame_size,
                       GError **error);
