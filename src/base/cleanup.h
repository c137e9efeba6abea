/* Slow teardown, off the application's threads. */
#pragma once

#include <gpugrab/library.h>

/* Runs `func (data)` on a clean-up thread. gg_wait_for_cleanup() waits for it. */
void gg_cleanup_later (GDestroyNotify func, gpointer data);

/* From now on chores may hang behind a kernel that does, so no wait for them is endless. */
void gg_cleanup_expect_hangs (void);

/* gg_wait_for_cleanup() for a caller that a chore may in turn be waiting for. */
void gg_cleanup_wait_briefly (void);
