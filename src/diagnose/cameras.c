/* The cameras that answer a broadcast, and whether they can be used. */
#include "diagnose/findings.h"

#include <gpugrab/camera.h>

static void
check_camera (GgFindings *findings, GgCameraList *list, guint index)
{
  const char *id = gg_camera_list_get_info (list, index, GG_CAMERA_INFO_ID),
             *address = gg_camera_list_get_info (list, index, GG_CAMERA_INFO_ADDRESS),
             *interface = gg_camera_list_get_info (list, index, GG_CAMERA_INFO_INTERFACE),
             *remedy = gg_camera_list_get_info (list, index, GG_CAMERA_INFO_REMEDY);

  if (g_str_equal (gg_camera_list_get_info (list, index, GG_CAMERA_INFO_REACHABLE), "yes")) {
    gg_findings_add (findings, GG_FINDING_OK, "address", "%s answers at %s, on %s", id, address,
                     interface);
    return;
  }
  gg_findings_add (findings, GG_FINDING_WARNING, "address",
                   "%s is at %s, which cannot be reached from %s%s", id, address,
                   g_str_has_prefix (address, "gige:") ? "the subnet of " : "", interface);
  if (remedy[0] != '\0')
    gg_findings_prescribe (findings, "%s", remedy);
}

GgFindings *
gg_findings_new_for_cameras (void)
{
  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  GgFindings *findings = gg_findings_new ();

  for (guint i = 0; i < gg_camera_list_get_count (list); i++)
    check_camera (findings, list, i);
  if (gg_camera_list_get_count (list) == 0)
    gg_findings_add (findings, GG_FINDING_ADVICE, "address", "No camera answers a broadcast");
  return findings;
}
