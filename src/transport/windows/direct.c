/* The direct receiver rests on recvmmsg(), which Windows lacks. */
#include "transport/transport.h"

static gboolean
direct_suits (ArvDevice *device G_GNUC_UNUSED)
{
  return FALSE;
}

const GgTransportOps gg_direct_transport = {.suits = direct_suits};
