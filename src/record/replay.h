/* Opening a recording as a source. */
#pragma once

#include <gpugrab/replay.h>

GgSource *gg_replay_open (const char *folder, const char *address, GError **error);
