/* Finding the pixels that stand out from their neighbours in an even picture. */
#pragma once

#include "cli/calibrate/calibration.h"

/* From the mean of the frames, and from the pipeline's dark frame and flat field. */
gboolean make_defect_map (Calibration *calibration, GError **error);
