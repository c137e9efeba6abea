/* Keeps tests off the host's networks. */
#pragma once

#include <glib.h>

/* Moves the calling thread to a new network namespace that has only loopback. Without privilege
 * this must come before the process has other threads. */
gboolean enter_own_network (void);
