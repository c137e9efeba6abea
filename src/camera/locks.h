/* Which features can change during an acquisition. */
#pragma once

#include "genicam/tree.h"

/* Many cameras let these be written during acquisition, and then ignore them or send frames that
 * no longer fit. */
gboolean gg_node_reshapes (ArvGcNode *node);

/* Whether something besides TLParamsLocked locks it. */
gboolean gg_node_is_locked_when_stopped (const GgTree *tree, ArvGcNode *node);

/* Clears TLParamsLocked if only the host keeps it. Returns whether it has to be set again. */
gboolean gg_lift_host_lock (const GgTree *tree);

/* Aravis never sets TLParamsLocked, though some cameras stream only with it. */
void gg_lock_parameters (const GgTree *tree, gboolean is_locked);
