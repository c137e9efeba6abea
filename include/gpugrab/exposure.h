/* Automatic exposure on the host, which works alike with any camera. docs/automatic.md explains it.
 */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_EXPOSURE_OFF = 0,
  GG_EXPOSURE_ADJUSTING = 1,
  GG_EXPOSURE_SETTLED = 2,
  GG_EXPOSURE_TOO_DARK = 3,   /* at its upper limits */
  GG_EXPOSURE_TOO_BRIGHT = 4, /* at its lower limits */
  GG_EXPOSURE_REFUSED = 5,    /* the camera did not take the latest setting; it is tried again */
} GgExposureState;

/* Keeps the mean of the first pipeline's statistics at a target, by the camera's ExposureTime and
 * then its Gain. `text` is "on", or such as "target=0.3 exposure=20,10000 gain=0,12"; NULL or "off"
 * leaves both as they are from then on. It switches the camera's own ExposureAuto and GainAuto off.
 * Blocks. Fails with GG_ERROR_INVALID, with GG_ERROR_UNSUPPORTED if the source has no exposure time
 * to set, or as a pipeline change does. Do not call it from a stage. */
GG_API gboolean gg_stream_set_auto_exposure (GgStream *stream, const char *text, GError **error);

/* Returns: (transfer full) (nullable): that text, or NULL while it is off. */
GG_API char *gg_stream_dup_auto_exposure (GgStream *stream);

GG_API GgExposureState gg_stream_get_exposure_state (GgStream *stream);

G_END_DECLS
