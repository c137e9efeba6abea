/* The simulator's control channel: GigE Vision's commands, bootstrap registers and heartbeat. */
#pragma once

#include "sim/sender.h"

#define GG_CONTROL_PORT 3956
#define GG_CONTROL_PACKET_BYTES 576

typedef struct GgControl GgControl;

/* `address` is the camera's own, in host byte order. */
GgControl *gg_control_new (GgModel *model, GgSender *sender, guint32 address);
void gg_control_free (GgControl *control);

/* Carries out a packet from `peer`. Returns the size of the answer, or 0 if there is none. */
gsize gg_control_handle (GgControl *control, const struct sockaddr_in *peer, const guint8 *request,
                         gsize size, guint8 answer[GG_CONTROL_PACKET_BYTES]);

/* Whether the packet is a discovery request, the only thing a broadcast may ask. */
gboolean gg_control_is_discovery (const guint8 *request, gsize size);

/* Drops a controller that has gone quiet or outlived a power cycle. Returns when to look again. */
gint64 gg_control_supervise (GgControl *control);
