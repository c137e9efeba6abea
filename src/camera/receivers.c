#include "camera/receivers.h"

#include "base/error.h"
#include "base/names.h"
#include "camera/camera.h"

const GgTransportOps *const gg_transports[GG_N_RECEIVERS] = {
    [GG_RECEIVER_ARAVIS] = &gg_aravis_transport,
    [GG_RECEIVER_DIRECT] = &gg_direct_transport,
    [GG_RECEIVER_GENTL] = &gg_gentl_transport};

guint
gg_find_receivers (ArvDevice *device)
{
  guint receivers = 0;

  for (guint i = 0; i < GG_N_RECEIVERS; i++)
    receivers |= gg_transports[i]->suits (device) ? 1u << i : 0;
  return receivers;
}

void
gg_camera_set_packet_ring (GgCamera *camera, gboolean packet_ring)
{
  g_return_if_fail (camera != NULL);
  g_atomic_int_set (&camera->wants_packet_ring, packet_ring);
}

gboolean
gg_camera_set_receiver (GgCamera *camera, GgReceiver receiver, GError **error)
{
  g_return_val_if_fail (camera != NULL && receiver < GG_N_RECEIVERS, FALSE);
  static const char *const purposes[GG_N_RECEIVERS] = {
      "GigE Vision and USB3 Vision cameras that are opened without a producer",
      "GigE Vision cameras that are opened without a producer", "gentl: addresses"};

  if (gg_transports[receiver]->open == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The %s receiver is for Linux alone",
                    gg_receiver_names[receiver]);
  if (!(camera->receivers >> receiver & 1))
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The %s receiver is for %s, and %s is none",
                    gg_receiver_names[receiver], purposes[receiver], camera->source.address);
  g_atomic_int_set (&camera->receiver, (gint) receiver);
  return TRUE;
}

GgReceiver
gg_camera_get_receiver (GgCamera *camera)
{
  g_return_val_if_fail (camera != NULL, GG_RECEIVER_ARAVIS);
  return (GgReceiver) g_atomic_int_get (&camera->receiver);
}

void
gg_camera_set_packet_merging (GgCamera *camera, gboolean packet_merging)
{
  g_return_if_fail (camera != NULL);
  g_atomic_int_set (&camera->wants_packet_merging, packet_merging);
}

GgBuffers
gg_camera_get_buffers (GgCamera *camera)
{
  g_return_val_if_fail (camera != NULL, GG_BUFFERS_ANNOUNCED);
  return (GgBuffers) g_atomic_int_get (&camera->source.buffer_kind);
}
