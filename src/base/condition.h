/* A condition variable that a thread can wait for by sleeping or by spinning. */
#pragma once

#include <glib.h>

typedef struct {
  GCond cond;
  gint n_sleepers, n_signals; /* atomic */
} GgCondition;

void gg_condition_init (GgCondition *condition);
void gg_condition_clear (GgCondition *condition);

/* Ends all waits. It makes no system call unless a thread sleeps. */
void gg_condition_signal (GgCondition *condition);

/* Both let go of `lock` meanwhile, and return FALSE once the deadline has passed. */
gboolean gg_condition_sleep (GgCondition *condition, GMutex *lock, gint64 deadline_us);
gboolean gg_condition_spin (GgCondition *condition, GMutex *lock, gint64 deadline_us);
