/* Finding the largest stream packets that get from a GigE camera to this host. */
#pragma once

#include "genicam/tree.h"

/* Before the stream is created. Unless it is to `search`, it only lowers a size that fails. */
gboolean gg_choose_packet_size (const GgTree *tree, gboolean search, GError **error);
