/* Takes the place of npp-chains.c where NPP's headers are not installed. */
#include "cli/bench/npp.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Npp *
load_npp (cudaStream_t stream, GError **error)
{
  gg_set_error (error, GG_ERROR_UNSUPPORTED, "Built without NPP's headers");
  return NULL;
}

void
free_npp (Npp *npp)
{
}

gboolean
queue_npp (Npp *npp, const Work *work, const NppStep *chain, guint8 *in, guint8 *room,
           GError **error)
{
  return load_npp (NULL, error) != NULL;
}
