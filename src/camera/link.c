#include "camera/link.h"

#include "base/lock.h"
#include "camera/camera.h"

#include <string.h>

static void
ask_camera (ArvCamera *aravis, GgLinkFacts *facts)
{
  ArvDevice *device = arv_camera_get_device (aravis);

  if (ARV_IS_GV_DEVICE (device)) {
    GInetSocketAddress *host =
        G_INET_SOCKET_ADDRESS (arv_gv_device_get_interface_address (ARV_GV_DEVICE (device)));
    memcpy (&facts->host_ipv4, g_inet_address_to_bytes (g_inet_socket_address_get_address (host)),
            sizeof facts->host_ipv4);
    facts->host_ipv4 = g_ntohl (facts->host_ipv4);
    facts->packet_bytes = arv_camera_gv_get_packet_size (aravis, NULL);
  }
  facts->is_triggered = g_strcmp0 (arv_camera_get_string (aravis, "TriggerMode", NULL), "On") == 0;
  facts->frames_per_second = arv_camera_is_frame_rate_available (aravis, NULL)
                                 ? arv_camera_get_frame_rate (aravis, NULL)
                                 : 0;
  facts->link_speed = (double) arv_camera_get_integer (aravis, "DeviceLinkSpeed", NULL);
  if (g_strcmp0 (arv_camera_get_string (aravis, "DeviceLinkThroughputLimitMode", NULL), "Off") != 0)
    facts->throughput_limit =
        (double) arv_camera_get_integer (aravis, "DeviceLinkThroughputLimit", NULL);
}

GgLinkFacts
gg_camera_survey_link (GgCamera *camera)
{
  GG_HOLD (&camera->lock);
  GgLinkFacts facts =
      camera->receiver != NULL ? gg_receiver_survey (camera->receiver) : camera->last_link;

  if (!gg_alarm_get (camera->alarm, &camera->alarm->is_lost))
    ask_camera (camera->aravis, &facts);
  return facts;
}

GgVersion
gg_get_aravis_version (void)
{
  return (GgVersion){arv_get_major_version (), arv_get_minor_version (), arv_get_micro_version ()};
}
