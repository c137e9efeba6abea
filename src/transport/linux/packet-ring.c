#include "transport/socket.h"

#include "base/error.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

gboolean
gg_check_packet_ring (GError **error)
{
  int fd = socket (AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);

  if (fd < 0)
    return gg_fail (error, GG_ERROR_IO,
                    "Cannot use the packet ring (%s); run `setcap cap_net_raw+ep` on the program",
                    g_strerror (errno));
  close (fd);
  return TRUE;
}
