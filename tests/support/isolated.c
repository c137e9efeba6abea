/* Runs a command in a network namespace of its own, and tells it whether that worked. */
#include "support/namespace.h"

#include <unistd.h>

int
main (int argc G_GNUC_UNUSED, char **argv)
{
  g_setenv ("ISOLATED", enter_own_network () ? "yes" : "no", TRUE);
  execvp (argv[1], argv + 1); /* NOLINT(clang-analyzer-optin.taint.GenericTaint): its one job */
  return 127;
}
