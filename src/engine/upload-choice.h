/* Choosing between DMA and mapped input. */
#pragma once

#include "engine/run.h"

/* Sets the run's `upload`. Comes when all memory is there, and before any frame. Blocks. */
gboolean gg_upload_choose (GgRun *run, GError **error);

/* Chooses for the workspace of a pipeline change, without another trial. */
void gg_upload_follow (const GgRun *run, GgWorkspace *workspace);
