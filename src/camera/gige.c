#include "camera/gige.h"

#include "genicam/errors.h"
#include "gige/gvcp.h"

#define N_KNOCKS 5
#define KNOCK_US 500000

GInetAddress *
gg_gige_knock (GInetAddress *camera, GgHold *hold, GError **cause)
{
  static const guint8 question[12] = {
      GG_GVCP_KEY, GG_GVCP_WANTS_ANSWER,  0, GG_GVCP_READ_REGISTERS, 0, 4, 0, 1, 0,
      0,           GG_GVBS_PRIVILEGE >> 8};
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, cause);
  g_autoptr (GSocketAddress) remote = g_inet_socket_address_new (camera, GG_GVCP_PORT);
  guint8 answer[sizeof question] = {0};

  if (socket == NULL || !g_socket_connect (socket, remote, NULL, cause))
    return NULL;
  for (int n_left = N_KNOCKS - 1;; n_left--) {
    if (g_socket_send (socket, (const char *) question, sizeof question, NULL, cause) < 0)
      return NULL;
    if (g_socket_condition_timed_wait (socket, G_IO_IN, KNOCK_US, NULL, n_left > 0 ? NULL : cause))
      break;
    if (n_left == 0)
      return NULL;
  }

  g_socket_set_blocking (socket, FALSE);
  g_autoptr (GSocketAddress) local =
      g_socket_receive (socket, (char *) answer, sizeof answer, NULL, cause) >= 0
          ? g_socket_get_local_address (socket, cause)
          : NULL;
  if (local == NULL)
    return NULL;
  guint64 status = gg_wire_get (answer, 2),
          privilege = gg_wire_get (answer + GG_GVCP_HEADER_BYTES, 4);
  *hold = status == GG_GVCP_ACCESS_DENIED ? GG_HOLD_EXCLUSIVE
          : status == GG_GVCP_SUCCESS && (privilege & (GG_GVBS_CONTROL | GG_GVBS_EXCLUSIVE))
              ? GG_HOLD_CONTROL
              : GG_HOLD_NONE;
  return g_object_ref (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (local)));
}

GInetAddress *
gg_gige_dup_address (ArvDevice *device)
{
  if (!ARV_IS_GV_DEVICE (device))
    return NULL;
  GSocketAddress *address = arv_gv_device_get_device_address (ARV_GV_DEVICE (device));
  return g_object_ref (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address)));
}

gboolean
gg_gige_is_taken_over (ArvDevice *device)
{
  g_autoptr (GError) cause = NULL;
  guint32 timeout_ms = 0;

  /* Every camera lets its controller write this, and nobody else. */
  if (ARV_IS_GV_DEVICE (device) &&
      arv_device_read_register (device, GG_GVBS_HEARTBEAT_MS, &timeout_ms, &cause))
    arv_device_write_register (device, GG_GVBS_HEARTBEAT_MS, timeout_ms, &cause);
  return g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_PROTOCOL_ERROR_ACCESS_DENIED);
}
