/* Choosing what takes a camera's frames off the link. */
#pragma once

#include "transport/transport.h"

#include <gpugrab/camera.h>

#define GG_N_RECEIVERS (GG_RECEIVER_GENTL + 1)

extern const GgTransportOps *const gg_transports[GG_N_RECEIVERS];

/* A bit for each that suits the device. The lowest is its default. */
guint gg_find_receivers (ArvDevice *device);
