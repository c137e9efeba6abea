/* Takes the place of npp-chains.c where NPP's headers are not installed. */
#include "cli/bench/npp.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

Chains *
load_npp (cudaStream_t stream, GError **error)
{
  gg_set_error (error, GG_ERROR_UNSUPPORTED, "Built without NPP's headers");
  return NULL;
}

gboolean
queue_npp (const Chains *chains, const Bare *bare, const guint8 *in, guint8 *out)
{
  return FALSE;
}
