/* Spare blocks of one run. Freeing waits for the whole GPU, so a pipeline change takes over the
 * memory of an earlier one where it can. */
#pragma once

#include "backend/block.h"

typedef struct GgDepot GgDepot;

GgDepot *gg_depot_new (GgDevice *device);
void gg_depot_free (GgDepot *depot);

GgDevice *gg_depot_get_device (GgDepot *depot);

/* A spare that fits, or else a new block; spares of that kind, none fitting, go to a clean-up
 * thread. */
GgBlock *gg_depot_take (GgDepot *depot, GgBlockKind kind, gsize size, GError **error);

/* Keeps a block that no work uses any more. Does not block. */
void gg_depot_give (GgDepot *depot, GgBlock *block);
