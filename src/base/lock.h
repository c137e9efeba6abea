/* Scoped locking. */
#pragma once

#include <glib.h>

/* Holds the mutex until the end of the block. */
#define GG_HOLD(mutex) g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (mutex)
