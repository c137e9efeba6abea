/* One image through a pipeline. */
#pragma once

#include "cli/cli.h"

/* Takes `size` bytes through a stream on `feed`, which this sets up and starts. */
GgFrame *process_once (GgStream *stream, GgFeed *feed, gconstpointer bytes, gsize size,
                       GError **error);
