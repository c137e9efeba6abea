#include "cli/options.h"

static const char examples[] =
    "  gpugrab address 23186103 192.168.1.20/24\n"
    "  gpugrab address 00:30:53:0a:1b:2c 192.168.1.20/24 --persistent\n\n"
    "`gpugrab list` suggests an address for a camera that is out of reach.\n";

int
command_address (char ***arguments, GError **error)
{
  gboolean is_persistent = FALSE, is_forced = FALSE;
  const GOptionEntry entries[] = {
      FLAG_OPTION ("persistent", &is_persistent, "Keep the address when the camera loses power"),
      FLAG_OPTION ("force", &is_forced, "Allow an address outside the subnet of its interface"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "CAMERA IP/PREFIX",
      "Gives a GigE camera another address, by a broadcast that also reaches other subnets.",
      examples, entries);

  if (!parse_options (context, arguments, 2, 2, error))
    return EXIT_BAD_INPUT;
  if (!gg_change_camera_address (
          (*arguments)[1], (*arguments)[2],
          (is_persistent ? GG_ADDRESS_PERSISTENT : 0) | (is_forced ? GG_ADDRESS_FORCE : 0), error))
    return exit_status_for (*error);
  say ("The camera is now at %s%s\n", (*arguments)[2],
       is_persistent ? "" : ", until it loses power; --persistent keeps the address");
  return EXIT_DONE;
}
