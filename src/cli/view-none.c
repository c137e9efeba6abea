/* For a build without libsoup. */
#include "cli/bench/bench.h"

static gboolean
refuse (GError **error)
{
  return gg_fail (
      error, GG_ERROR_UNSUPPORTED,
      "This gpugrab was built without libsoup 3; install libsoup-3.0-dev, and build it again");
}

int
command_view (char ***arguments G_GNUC_UNUSED, GError **error)
{
  refuse (error);
  return EXIT_BAD_INPUT;
}

gboolean
measure_view (const Work *work G_GNUC_UNUSED, Figures *figures G_GNUC_UNUSED, GError **error)
{
  return refuse (error);
}

gboolean
measure_stalled_view (const Work *work G_GNUC_UNUSED, Figures *figures G_GNUC_UNUSED,
                      GError **error)
{
  return refuse (error);
}
