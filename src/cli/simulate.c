#include "cli/options.h"

static const char examples[] =
    "  gpugrab simulate --address 127.0.0.2 --image photo.png &\n"
    "  gpugrab grab gige:127.0.0.2 --frames 10\n\n"
    "  gpugrab simulate --address 127.0.0.3 --loss 0.01 --set SimResend=false --discoverable\n"
    "  gpugrab simulate --address 127.0.0.4 --xml vendor.xml\n\n"
    "`gpugrab features sim` lists what --set takes.\n";

static gboolean
configure (GgSimulator *simulator, GStrv settings, const char *loss, GError **error)
{
  for (char **setting = settings; setting != NULL && *setting != NULL; setting++) {
    g_auto (GStrv) parts = split_setting (*setting);
    if (!(parts[1] != NULL ? gg_simulator_set (simulator, parts[0], parts[1], error)
                           : gg_simulator_execute (simulator, parts[0], error)))
      return FALSE;
  }
  if (loss == NULL || gg_simulator_set (simulator, "SimLossRatio", loss, error))
    return TRUE;
  gg_prefix_error (error, "--loss: ");
  return FALSE;
}

int
command_simulate (char ***arguments, GError **error)
{
  g_autofree char *address = NULL, *image = NULL, *loss = NULL, *xml = NULL, *twin = NULL;
  g_auto (GStrv) settings = NULL;
  gboolean discoverable = FALSE;
  const GOptionEntry entries[] = {
      TEXT_OPTION ("address", &address, "An address of this host (default: a free 127.x.y.z)",
                   "IPV4"),
      TEXT_OPTION ("xml", &xml, "Have the features of a vendor's GenICam XML", "FILE"),
      TEXT_OPTION ("twin", &twin, "Be the camera that `gpugrab features --twin` saved", "FILE"),
      TEXT_OPTION ("image", &image, "Show this picture instead of the moving scene", "FILE"),
      LIST_OPTION ("set", &settings, "Set a feature; may repeat", "Name=Value"),
      TEXT_OPTION ("loss", &loss, "The share of packets to lose, from 0 to 1", "RATIO"),
      FLAG_OPTION ("discoverable", &discoverable,
                   "Hear broadcasts: discovery, ForceIP and actions"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      NULL, "Runs a simulated GigE Vision camera until Ctrl-C.", examples, entries);

  if (!parse_options (context, arguments, 0, 0, error) ||
      !(xml == NULL || twin == NULL ||
        gg_fail (error, GG_ERROR_INVALID, "Give --xml or --twin, not both")))
    return EXIT_BAD_INPUT;

  g_autoptr (GgSimulator) simulator =
      xml != NULL || twin != NULL
          ? gg_simulator_new_twin (address, xml != NULL ? xml : twin, image, error)
          : gg_simulator_new (address, image, error);
  if (simulator == NULL || !configure (simulator, settings, loss, error) ||
      (discoverable && !gg_simulator_make_discoverable (simulator, error)))
    return EXIT_BAD_INPUT;

  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  quit_on_signals (loop);
  say ("Simulating a camera at %s\n", gg_simulator_get_address (simulator));
  g_main_loop_run (loop);

  g_autofree char *n_sent = gg_simulator_get (simulator, "SimFramesSent", NULL);
  say ("Sent %s frames\n", n_sent);
  return EXIT_DONE;
}
