#include "transport/socket.h"

#include "base/error.h"

gboolean
gg_check_packet_ring (GError **error)
{
  return gg_fail (error, GG_ERROR_UNSUPPORTED, "The packet ring is for Linux alone");
}
