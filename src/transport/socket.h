/* The UDP socket of a GigE stream. */
#pragma once

#include "platform/udp.h"
#include "transport/transport.h"

/* The receive buffer to ask for. */
gsize gg_socket_want_bytes (gsize payload_bytes);
gboolean gg_socket_enlarge (GgSocket socket, gsize payload_bytes);

/* Adds what the system says of the socket. */
void gg_socket_survey (GgSocket socket, gsize payload_bytes, GgTransportFacts *facts);

/* Whether Aravis can have its packet ring. Fails with GG_ERROR_IO or GG_ERROR_UNSUPPORTED. */
gboolean gg_check_packet_ring (GError **error);

/* In host byte order. */
guint32 gg_get_ipv4 (GSocketAddress *place);
