#include "transport/socket.h"

gsize
gg_socket_want_bytes (gsize payload_bytes)
{
  return CLAMP (2 * payload_bytes, 8u << 20, 256u << 20);
}

gboolean
gg_socket_enlarge (GgSocket socket, gsize payload_bytes)
{
  return gg_udp_set_buffer (socket, gg_socket_want_bytes (payload_bytes));
}

void
gg_socket_survey (GgSocket socket, gsize payload_bytes, GgTransportFacts *facts)
{
  if (gg_udp_survey (socket, &facts->socket_bytes, &facts->n_socket_drops))
    facts->wanted_socket_bytes = gg_socket_want_bytes (payload_bytes);
}

guint32
gg_get_ipv4 (GSocketAddress *place)
{
  return (guint32) gg_wire_get (
      g_inet_address_to_bytes (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (place))),
      4);
}
