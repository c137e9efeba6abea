/* The white balance and the colour matrix, from a chart of 24 patches. */
#pragma once

#include "cli/calibrate/calibration.h"
#include "image/picture.h"

/* Of linear 16-bit RGB. Makes `*chart` at the first, which is freed with g_free(). */
gboolean add_chart_picture (Chart **chart, const double *corners, const GgPicture *picture,
                            GError **error);

gboolean fit_chart (Calibration *calibration, GError **error);
