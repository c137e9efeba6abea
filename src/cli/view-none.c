/* For a build without libsoup. */
#include "cli/cli.h"

int
command_view (char ***arguments G_GNUC_UNUSED, GError **error)
{
  gg_set_error (error, GG_ERROR_UNSUPPORTED,
                "This gpugrab was built without libsoup 3; install that, and build it again");
  return EXIT_BAD_INPUT;
}
