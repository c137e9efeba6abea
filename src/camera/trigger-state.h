/* What all of a camera's triggers add up to, whichever of them is selected. */
#pragma once

#include "genicam/tree.h"

typedef struct {
  gboolean is_waiting; /* some trigger holds frames back */
  char selection[64];  /* that one's entry of TriggerSelector; empty if there is no selector */
  char source[64];
  gboolean is_selected, is_software;
  double delay_us;
  guint burst;
} GgTriggerState;

/* Where several triggers wait, it describes one that software can fire, if there is one. */
GgTriggerState gg_read_trigger_state (const GgTree *tree);

/* Runs TriggerSoftware for that trigger, and leaves the selector as it was. */
gboolean gg_fire_software_trigger (const GgTree *tree, const GgTriggerState *state, GError **error);
