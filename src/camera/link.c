#include "camera/link.h"

#include "base/lock.h"
#include "camera/camera.h"
#include "camera/gige.h"
#include "camera/trigger-state.h"

#include <string.h>

static void
ask_camera (const GgTree *tree, GgLinkFacts *facts)
{
  ArvDevice *device = arv_gc_get_device (tree->genicam);
  GgTriggerState trigger = gg_read_trigger_state (tree);

  if (ARV_IS_GV_DEVICE (device)) {
    facts->host_ipv4 = gg_get_ipv4 (arv_gv_device_get_interface_address (ARV_GV_DEVICE (device)));
    facts->packet_bytes = arv_gv_device_get_packet_size (ARV_GV_DEVICE (device), NULL);
  }
  facts->is_triggered = trigger.is_waiting;
  /* It goes into a command, so it must be a plain word. */
  if (!trigger.is_selected &&
      trigger.selection[strspn (trigger.selection, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] ==
          '\0')
    g_strlcpy (facts->trigger, trigger.selection, sizeof facts->trigger);
  facts->frames_per_second = gg_tree_get_number (tree, "AcquisitionFrameRate", 0);
  facts->link_speed = gg_tree_get_number (tree, "DeviceLinkSpeed", 0);
  if (!gg_tree_has_value (tree, "DeviceLinkThroughputLimitMode", "Off"))
    facts->throughput_limit = gg_tree_get_number (tree, "DeviceLinkThroughputLimit", 0);
}

GgLinkFacts
gg_camera_survey_link (GgCamera *camera)
{
  GG_HOLD (&camera->lock);
  GgLinkFacts facts =
      camera->acquisition != NULL ? gg_acquisition_survey (camera->acquisition) : camera->last_link;

  if (!gg_alarm_get (camera->alarm, &camera->alarm->is_lost))
    ask_camera (camera->tree, &facts);
  return facts;
}

GgVersion
gg_get_aravis_version (void)
{
  return (GgVersion){arv_get_major_version (), arv_get_minor_version (), arv_get_micro_version ()};
}
