/* Which chunks a camera has been told to send. */
#pragma once

#include "genicam/tree.h"

/* Maps a chunk's feature name, in any letter case, to "true" or "false". A chunk that ChunkSelector
 * has no entry for is left out. (transfer full) */
GHashTable *gg_tree_read_chunk_switches (const GgTree *tree);
