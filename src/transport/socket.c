#include "transport/socket.h"

#include <linux/sock_diag.h>
#include <sys/socket.h>

gsize
gg_socket_want_bytes (gsize payload_bytes)
{
  return CLAMP (2 * payload_bytes, 8u << 20, 256u << 20);
}

gboolean
gg_socket_enlarge (int fd, gsize payload_bytes)
{
  int size = (int) gg_socket_want_bytes (payload_bytes);
  return fd >= 0 && setsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size) == 0;
}

void
gg_socket_survey (int fd, gsize payload_bytes, GgTransportFacts *facts)
{
  guint32 memory[SK_MEMINFO_VARS] = {0};
  socklen_t length = sizeof memory;

  if (getsockopt (fd, SOL_SOCKET, SO_MEMINFO, memory, &length) != 0)
    return;
  /* The kernel doubles what is asked for, for its own bookkeeping. */
  facts->socket_bytes = memory[SK_MEMINFO_RCVBUF] / 2;
  facts->wanted_socket_bytes = gg_socket_want_bytes (payload_bytes);
  facts->n_socket_drops = memory[SK_MEMINFO_DROPS];
}

int
gg_socket_find (guint16 port)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  const char *name = NULL;

  while (descriptors != NULL && (name = g_dir_read_name (descriptors)) != NULL) {
    int fd = (int) g_ascii_strtoll (name, NULL, 10), type = 0;
    struct sockaddr_in place = {0};
    socklen_t place_length = sizeof place, type_length = sizeof type;

    if (getsockname (fd, (struct sockaddr *) &place, &place_length) == 0 &&
        place.sin_family == AF_INET && g_ntohs (place.sin_port) == port &&
        getsockopt (fd, SOL_SOCKET, SO_TYPE, &type, &type_length) == 0 && type == SOCK_DGRAM)
      return fd;
  }
  return -1;
}

guint32
gg_get_ipv4 (GSocketAddress *place)
{
  return (guint32) gg_wire_get (
      g_inet_address_to_bytes (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (place))),
      4);
}
