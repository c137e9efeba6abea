#include "support/namespace.h"

/* Wine's server makes the sockets, so the whole run is put in a namespace from outside. */
gboolean
enter_own_network (void)
{
  return FALSE;
}
