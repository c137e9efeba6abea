#include <gpugrab/error.h>

GQuark
gg_error_quark (void)
{
  return g_quark_from_static_string ("gg-error-quark");
}
