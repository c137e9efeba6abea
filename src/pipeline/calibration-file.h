/* Calibration files: OpenCV's and ROS's YAML. */
#pragma once

#include "pipeline/camera-model.h"

/* `value` is a path, followed by #left or #right for a stereo pair. */
gboolean gg_calibration_file_read (const char *value, GgCameraModel *model, GError **error);
