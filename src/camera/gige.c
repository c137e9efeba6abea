#include "camera/gige.h"

#include "camera/errors.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#define RETENTION_US 200000
#define CONTROL_PORT 3956
#define N_KNOCKS 5
#define KNOCK_US 500000

GInetAddress *
gg_gige_knock (GInetAddress *camera, GError **cause)
{
  static const char read_version_register[12] = {0x42, 1, 0, (char) 0x80, 0, 4, 0, 1};
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, cause);
  g_autoptr (GSocketAddress) remote = g_inet_socket_address_new (camera, CONTROL_PORT);
  char answer[sizeof read_version_register];

  if (socket == NULL || !g_socket_connect (socket, remote, NULL, cause))
    return NULL;
  for (int n_left = N_KNOCKS - 1;; n_left--) {
    if (g_socket_send (socket, read_version_register, sizeof read_version_register, NULL, cause) <
        0)
      return NULL;
    if (g_socket_condition_timed_wait (socket, G_IO_IN, KNOCK_US, NULL, n_left > 0 ? NULL : cause))
      break;
    if (n_left == 0)
      return NULL;
  }

  g_socket_set_blocking (socket, FALSE);
  g_autoptr (GSocketAddress) local =
      g_socket_receive (socket, answer, sizeof answer, NULL, cause) >= 0
          ? g_socket_get_local_address (socket, cause)
          : NULL;
  if (local == NULL)
    return NULL;
  return g_object_ref (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (local)));
}

gboolean
gg_gige_prepare (ArvCamera *camera, gboolean negotiate, gboolean use_packet_ring, GError **error)
{
  GError *cause = NULL;

  /* Aravis would go on without the ring, and say nothing. */
  if (use_packet_ring) {
    int fd = socket (AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
    if (fd < 0)
      return gg_fail (error, GG_ERROR_IO,
                      "Cannot use the packet ring (%s); run `setcap cap_net_raw+ep` on the program",
                      g_strerror (errno));
    close (fd);
  }
  arv_camera_gv_set_stream_options (camera, use_packet_ring
                                                ? ARV_GV_STREAM_OPTION_NONE
                                                : ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
  /* A size from another network's feature file is corrected rather than left to lose every frame.
   */
  arv_camera_gv_set_packet_size_adjustment (camera, ARV_GV_PACKET_SIZE_ADJUSTMENT_ON_FAILURE);
  if (negotiate)
    arv_camera_gv_auto_packet_size (camera, &cause);
  return gg_arv_ok (cause, "Negotiating the packet size", error);
}

/* Aravis does not give out its socket. */
static int
find_udp_socket (guint16 port)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  const char *name = NULL;

  while (descriptors != NULL && (name = g_dir_read_name (descriptors)) != NULL) {
    int fd = (int) g_ascii_strtoll (name, NULL, 10), type = 0;
    struct sockaddr_in place = {0};
    socklen_t place_length = sizeof place, type_length = sizeof type;

    if (getsockname (fd, (struct sockaddr *) &place, &place_length) == 0 &&
        place.sin_family == AF_INET && g_ntohs (place.sin_port) == port &&
        getsockopt (fd, SOL_SOCKET, SO_TYPE, &type, &type_length) == 0 && type == SOCK_DGRAM)
      return fd;
  }
  return -1;
}

static gsize
want_socket_bytes (gsize payload_bytes)
{
  return CLAMP (2 * payload_bytes, 8u << 20, 256u << 20);
}

void
gg_gige_tune (ArvStream *stream, gsize payload_bytes)
{
  /* Aravis's own setting waits for the first packet, which can cost the first frame. The kernel
   * caps this at net.core.rmem_max. */
  int size = (int) want_socket_bytes (payload_bytes);
  int fd = find_udp_socket (arv_gv_stream_get_port (ARV_GV_STREAM (stream)));

  if (fd < 0 || setsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size) != 0)
    g_object_set (stream, "socket-buffer-size", size, NULL);
  /* The default of a quarter allows a frame of three packets no resend at all. */
  g_object_set (stream, "packet-request-ratio", 1.0, NULL);
}

void
gg_gige_allow_for_exposure (ArvStream *stream, ArvCamera *camera)
{
  double exposure_us = arv_camera_is_exposure_time_available (camera, NULL)
                           ? arv_camera_get_exposure_time (camera, NULL)
                           : 0;
  g_object_set (stream, "frame-retention", RETENTION_US + (guint) CLAMP (exposure_us, 0, 1e9),
                NULL);
}

void
gg_gige_survey_socket (ArvStream *stream, GgLinkFacts *facts)
{
  guint32 memory[SK_MEMINFO_VARS] = {0};
  socklen_t length = sizeof memory;

  if (getsockopt (find_udp_socket (arv_gv_stream_get_port (ARV_GV_STREAM (stream))), SOL_SOCKET,
                  SO_MEMINFO, memory, &length) != 0)
    return;
  /* The kernel doubles what is asked for, for its own bookkeeping. */
  facts->socket_bytes = memory[SK_MEMINFO_RCVBUF] / 2;
  facts->wanted_socket_bytes = want_socket_bytes (facts->payload_bytes);
  facts->n_socket_drops = memory[SK_MEMINFO_DROPS];
}
