/* Cameras behind the producer in support/producer. */
#pragma once

#include "support/cameras.h"

/* Gives both their first state. None may be open. */
void reset_grabber (void);

/* `settings` follow COUNTING. The bench has no simulator. */
Bench open_grabber (const char *device, const char *settings);

/* The first camera, after a reset. */
Bench new_grabber (const char *settings);
