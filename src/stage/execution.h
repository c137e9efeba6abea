/* Taking one frame's image through its own stages. */
#pragma once

#include "frame/frame.h"
#include "stage/time-limit.h"

/* Queues the stages that are on, after the built-in steps, and makes the image the last one's. */
gboolean gg_stages_queue (GgImage *image, GgQueue *queue, GgTimeLimit *limit, GError **error);

/* Waits for them one by one, so that an overrun is blamed on the right one. */
gboolean gg_stages_await (GgImage *image, GgTimeLimit *limit, GError **error);
