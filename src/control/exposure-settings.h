/* The automatic exposure's text, and how it sets a camera's exposure time and gain. */
#pragma once

#include <gpugrab/types.h>

typedef struct {
  double least, most;
} GgLimits;

typedef struct {
  double target;
  GgLimits time_us, gain_db;
  gboolean has_time_limits, has_gain_limits, sets_gain;
} GgExposureSettings;

gboolean gg_exposure_settings_parse (const char *text, GgExposureSettings *settings,
                                     GError **error);

/* Checks them against the camera, takes from it what the text has left out, and switches its own
 * automatic controls off. */
gboolean gg_exposure_take_control (GgCamera *camera, GgExposureSettings *settings, GError **error);

/* Multiplies exposure time and gain together by `*factor`, as far as the limits allow, with the
 * least gain. Leaves what it has achieved there, and how many features it has set. */
gboolean gg_exposure_scale (GgCamera *camera, const GgExposureSettings *settings, double *factor,
                            guint *n_settings, GError **error);
