#include "gige/gvcp.h"

#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define N_TRIES 5
#define PATIENCE_US (500 * G_TIME_SPAN_MILLISECOND)

/* Room for the control message that names an interface. */
typedef union {
  struct cmsghdr header;
  char bytes[CMSG_SPACE (sizeof (struct in_pktinfo))];
} InterfaceNote;

gboolean
gg_gvcp_open (GgGvcp *gvcp, GError **error)
{
  int on = 1;

  *gvcp = (GgGvcp){socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), 0};
  return (gvcp->fd >= 0 && setsockopt (gvcp->fd, SOL_SOCKET, SO_BROADCAST, &on, sizeof on) == 0 &&
          setsockopt (gvcp->fd, IPPROTO_IP, IP_PKTINFO, &on, sizeof on) == 0) ||
         gg_fail (error, GG_ERROR_IO, "Cannot open a socket for cameras: %s", g_strerror (errno));
}

void
gg_gvcp_close (GgGvcp *gvcp)
{
  if (gvcp->fd >= 0)
    close (gvcp->fd);
  gvcp->fd = -1;
}

void
gg_gvcp_begin (GgGvcp *gvcp)
{
  /* 0 is no id. */
  gvcp->last_id = gvcp->last_id % G_MAXUINT16 + 1;
}

gboolean
gg_gvcp_send (GgGvcp *gvcp, guint32 address, const GgRequest *request)
{
  guint8 header[GG_GVCP_HEADER_BYTES] = {GG_GVCP_KEY, request->flags | GG_GVCP_WANTS_ANSWER};
  struct sockaddr_in place = gg_make_place (address, GG_GVCP_PORT);
  struct iovec parts[] = {{header, sizeof header}, {(gpointer) request->body, request->size}};
  struct msghdr message = {&place, sizeof place, parts, G_N_ELEMENTS (parts), NULL, 0, 0};
  struct in_pktinfo info = {.ipi_ifindex = (int) request->interface,
                            .ipi_spec_dst = {g_htonl (request->source)}};
  InterfaceNote note = {.header = {CMSG_LEN (sizeof info), IPPROTO_IP, IP_PKTINFO}};

  gg_wire_put (gg_wire_put (gg_wire_put (header + 2, 2, request->command), 2, request->size), 2,
               gvcp->last_id);
  if (request->interface == 0)
    return sendmsg (gvcp->fd, &message, MSG_DONTWAIT) >= 0;
  memcpy (CMSG_DATA (&note.header), &info, sizeof info);
  message.msg_control = &note;
  message.msg_controllen = sizeof note;
  return sendmsg (gvcp->fd, &message, MSG_DONTWAIT | MSG_DONTROUTE) >= 0;
}

static gboolean
take_answer (GgGvcp *gvcp, guint command, GgAnswer *answer)
{
  guint8 header[GG_GVCP_HEADER_BYTES];
  struct sockaddr_in place = {0};
  struct iovec parts[] = {{header, sizeof header}, {answer->body, sizeof answer->body}};
  InterfaceNote note = {0};
  struct msghdr message = {&place, sizeof place, parts, G_N_ELEMENTS (parts),
                           &note,  sizeof note,  0};
  struct in_pktinfo info;
  gssize size = recvmsg (gvcp->fd, &message, MSG_DONTWAIT);

  if (size < GG_GVCP_HEADER_BYTES || gg_wire_get (header + 2, 2) != command + 1 ||
      gg_wire_get (header + 6, 2) != gvcp->last_id)
    return FALSE;
  memcpy (&info, CMSG_DATA (&note.header), sizeof info);
  answer->status = (int) gg_wire_get (header, 2);
  answer->sender = g_ntohl (place.sin_addr.s_addr);
  answer->interface = (guint) info.ipi_ifindex;
  answer->size = (gsize) size - sizeof header;
  return TRUE;
}

gboolean
gg_gvcp_receive (GgGvcp *gvcp, guint command, gint64 deadline_us, GgAnswer *answer)
{
  struct pollfd readable = {gvcp->fd, POLLIN, 0};

  for (gint64 left_us; (left_us = deadline_us - g_get_monotonic_time ()) > 0;)
    if (poll (&readable, 1, (int) (left_us / 1000 + 1)) > 0 && take_answer (gvcp, command, answer))
      return TRUE;
  return FALSE;
}

static int
ask (GgGvcp *gvcp, guint32 camera, const GgRequest *request, GgAnswer *answer)
{
  gg_gvcp_begin (gvcp);
  for (int i = 0; i < N_TRIES && gg_gvcp_send (gvcp, camera, request); i++)
    if (gg_gvcp_receive (gvcp, request->command, g_get_monotonic_time () + PATIENCE_US, answer))
      return answer->status;
  return GG_GVCP_NO_ANSWER;
}

int
gg_gvcp_read (GgGvcp *gvcp, guint32 camera, guint32 address, guint32 *value)
{
  guint8 body[4];
  GgAnswer answer = {0};

  gg_wire_put (body, 4, address);
  int status =
      ask (gvcp, camera, &(GgRequest){GG_GVCP_READ_REGISTERS, .body = body, .size = sizeof body},
           &answer);
  *value = (guint32) gg_wire_get (answer.body, 4);
  return status;
}

int
gg_gvcp_write (GgGvcp *gvcp, guint32 camera, guint32 address, guint32 value)
{
  guint8 body[8];
  GgAnswer answer;

  gg_wire_put (gg_wire_put (body, 4, address), 4, value);
  return ask (gvcp, camera,
              &(GgRequest){GG_GVCP_WRITE_REGISTERS, .body = body, .size = sizeof body}, &answer);
}
