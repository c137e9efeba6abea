#include "cli/options.h"

#include <stdio.h>

static const char *const info_names[] = {"id",        "address",   "vendor", "model",
                                         "serial",    "interface", "mac",    "user_name",
                                         "reachable", "holder"};

static gboolean
is_out_of_reach (GgCameraList *list, guint index)
{
  return g_str_equal (gg_camera_list_get_info (list, index, GG_CAMERA_INFO_REACHABLE), "no");
}

static void
print_as_json (GgCameraList *list)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_array (
      json_builder_set_member_name (json_builder_begin_object (json), "cameras"));
  for (guint i = 0; i < gg_camera_list_get_count (list); i++) {
    json_builder_begin_object (json);
    for (GgCameraInfo info = 0; info < G_N_ELEMENTS (info_names); info++)
      if (info != GG_CAMERA_INFO_REACHABLE)
        add_json_string (json, info_names[info], gg_camera_list_get_info (list, i, info));
      else
        add_json_boolean (json, info_names[info], !is_out_of_reach (list, i));
    json_builder_end_object (json);
  }
  print_json (json_builder_end_object (json_builder_end_array (json)));
}

int
command_list (char ***arguments, GError **error)
{
  gboolean json = FALSE;
  const GOptionEntry entries[] = {FLAG_OPTION ("json", &json, "Print JSON"), {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      NULL,
      "Finds cameras, on USB, by a broadcast on every network interface, and through the GenTL\n"
      "producers in GENICAM_GENTL64_PATH. Prints the id, address, vendor, model, serial number,\n"
      "interface, MAC address and user's name of each, whether it is in reach, and who controls\n"
      "it, separated by tabs.",
      "  gpugrab list\n  gpugrab grab \"$(gpugrab list | head -1 | cut -f1)\"\n", entries);

  if (!parse_options (context, arguments, 0, 0, error))
    return EXIT_BAD_INPUT;

  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  if (gg_camera_list_get_count (list) == 0)
    say ("No camera answered. Check power, cables, the subnet and USB permissions, or try the "
         "camera `sim`.\n");
  if (json)
    print_as_json (list);
  for (guint i = 0; !json && i < gg_camera_list_get_count (list); i++)
    for (GgCameraInfo info = 0; info <= GG_CAMERA_INFO_HOLDER; info++)
      printf ("%s%c", gg_camera_list_get_info (list, i, info),
              info < GG_CAMERA_INFO_HOLDER ? '\t' : '\n');
  for (guint i = 0; i < gg_camera_list_get_count (list); i++)
    if (gg_camera_list_get_info (list, i, GG_CAMERA_INFO_REMEDY)[0] != '\0')
      say ("%s is out of reach. Try: %s\n", gg_camera_list_get_info (list, i, GG_CAMERA_INFO_ID),
           gg_camera_list_get_info (list, i, GG_CAMERA_INFO_REMEDY));
  return EXIT_DONE;
}
