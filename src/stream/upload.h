/* Choosing between DMA and mapped input. */
#pragma once

#include "stream/run.h"

/* Sets the run's `upload`. Comes when all memory is there, and before any frame. Blocks. */
gboolean gg_upload_choose (GgRun *run, GError **error);
