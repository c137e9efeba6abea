/* A run as its source sees it. */
#pragma once

#include "source/source.h"

/* All but `push` and `pause`. */
void gg_sink_init (GgSink *sink);
