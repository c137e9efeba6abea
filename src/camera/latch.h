/* What the camera's clock reads now, from latching it. */
#pragma once

#include "camera/timing.h"
#include "genicam/tree.h"

/* A failure leaves the camera's time 0. */
gboolean gg_latch_read (const GgTree *tree, GgClockReading *reading, GError **error);
