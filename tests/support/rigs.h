/* Simulated cameras on one trigger line, which draw the number of its pulse into their pixels. */
#pragma once

#include "support/cameras.h"

typedef struct {
  Bench benches[8];
  guint count;
  GgRig *rig;
} Cell;

/* Each camera has a drift, a first id and a seed of its own; `settings` go to all. */
Cell new_cell (guint count, const char *settings);
void clear_cell (Cell *cell);

/* Pops a set, requires that its frames show one pulse, and returns that. `members` gets a bit for
 * each. */
guint64 next_pulse (Cell *cell, guint *members);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cell, clear_cell)

static inline double
get_cell_drift_ppm (guint index)
{
  return index % 2 == 0 ? 150 - 20.0 * index : -130 + 10.0 * index;
}
