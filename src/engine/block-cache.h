/* Spare blocks of one run. Freeing waits for the whole GPU, so a pipeline change takes over the
 * memory of an earlier one where it can. */
#pragma once

#include "backend/block.h"

typedef struct GgBlockCache GgBlockCache;

GgBlockCache *gg_block_cache_new (GgDevice *device);
void gg_block_cache_free (GgBlockCache *cache);

GgDevice *gg_block_cache_get_device (GgBlockCache *cache);

/* A spare that fits, or else a new block; spares of that kind, none fitting, go to a clean-up
 * thread. */
GgBlock *gg_block_cache_take (GgBlockCache *cache, GgBlockKind kind, gsize size, GError **error);

/* Keeps a block that no work uses any more. Does not block. */
void gg_block_cache_give (GgBlockCache *cache, GgBlock *block);
