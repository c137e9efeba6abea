/* What follows the end of a scheduler. */
#pragma once

#include "engine/scheduler.h"

/* Stops waiting for work that hangs. */
void gg_scheduler_abandon (GgScheduler *self);

/* FALSE if it has been abandoned, and its threads may be stuck. */
gboolean gg_scheduler_join (GgScheduler *self);

/* After that, gives the source the buffers that are left. */
void gg_scheduler_return_buffers (GgScheduler *self);
