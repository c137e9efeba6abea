/* The way into this room, which needs no Aravis header. */
#pragma once

#include <gpugrab/types.h>

/* Opens the camera at `route`, as a source that goes by `address`. */
GgSource *gg_camera_open (const char *route, const char *address, gboolean is_read_only,
                          GError **error);
