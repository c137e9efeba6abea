/* The automatic exposure's thread, which takes a stream's statistics to its camera. */
#pragma once

#include <gpugrab/exposure.h>

/* Whether it has answered every frame so far, which lets a test go frame by frame. */
gboolean gg_auto_exposure_is_idle (GgStream *stream);
