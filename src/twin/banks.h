/* Finding the registers that a camera keeps once for each value of a selector. */
#pragma once

#include "genicam/tree.h"
#include "sim/register-space.h"

/* `memory` is what the tree reads from, by these bits of its addresses. */
void gg_find_banks (const GgTree *tree, GgRegisters *memory, guint64 address_mask);
