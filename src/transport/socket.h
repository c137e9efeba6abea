/* The UDP socket of a GigE stream. */
#pragma once

#include "transport/transport.h"

/* The receive buffer to ask for. The kernel caps it at net.core.rmem_max. */
gsize gg_socket_want_bytes (gsize payload_bytes);
gboolean gg_socket_enlarge (int fd, gsize payload_bytes);

/* Adds what the kernel says of the socket. */
void gg_socket_survey (int fd, gsize payload_bytes, GgTransportFacts *facts);

/* The process's UDP socket with that port, or -1. Aravis does not give out its own. */
int gg_socket_find (guint16 port);

/* In host byte order. */
guint32 gg_get_ipv4 (GSocketAddress *place);
