/* Giving a description's registers values with which it reads like a camera. It has none of its
 * own: presence, limits and increments are mostly registers too. */
#pragma once

#include "genicam/tree.h"

/* The registers that users can write. (transfer full) */
GHashTable *gg_list_setting_registers (const GgTree *tree);

/* Everything that the description offers is made present, and the sensor has this size unless the
 * description fixes one. */
void gg_seed_registers (const GgTree *tree, guint width, guint height);
