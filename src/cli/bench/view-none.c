/* For a build without libsoup. */
#include "cli/bench/bench.h"

gboolean
measure_view (const Work *work G_GNUC_UNUSED, Figures *figures G_GNUC_UNUSED, GError **error)
{
  return gg_fail (error, GG_ERROR_UNSUPPORTED, "This gpugrab was built without libsoup 3");
}

gboolean
measure_stalled_view (const Work *work, Figures *figures, GError **error)
{
  return measure_view (work, figures, error);
}
