/* Taking one frame's image through its own stages. */
#pragma once

#include "stream/run.h"

/* Queues the stages that are on, after the built-in steps, and makes the image the last one's. */
gboolean gg_staging_queue (GgImage *image, GError **error);

/* Waits for them one by one, so that the watch knows which is running. */
gboolean gg_staging_await (GgImage *image, GError **error);
