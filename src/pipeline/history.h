/* What average= and overlap= carry from one frame to the next. */
#pragma once

#include "job.h"

#include <glib.h>

/* All zero before the first frame, and whenever the plan's auxiliaries are new. */
typedef struct {
  GgInput last; /* its data is gone */
  int n_averaged, turn;
} GgHistory;

/* After each job that has been queued. */
void gg_history_advance (GgHistory *history, const GgJob *job);

/* Tells a job with its input described what it can take over. `history` may be NULL. `follows` says
 * that no frame was lost since the last. */
void gg_history_apply (const GgHistory *history, gboolean follows, GgJob *job);
