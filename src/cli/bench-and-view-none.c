/* For a system without these two commands. */
#include "cli/cli.h"

int
command_bench (char ***arguments G_GNUC_UNUSED, GError **error)
{
  gg_set_error (
      error, GG_ERROR_UNSUPPORTED,
      "The benchmark is for Linux alone; `gpugrab grab` tells a stream's rate and latency");
  return EXIT_BAD_INPUT;
}

int
command_view (char ***arguments G_GNUC_UNUSED, GError **error)
{
  gg_set_error (error, GG_ERROR_UNSUPPORTED,
                "The viewer is for Linux alone; a set-up file that it has saved opens here too");
  return EXIT_BAD_INPUT;
}
