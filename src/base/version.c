#include <gpugrab/library.h>

const char *
gg_get_version (void)
{
  return GG_VERSION;
}
