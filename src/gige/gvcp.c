#include "gige/gvcp.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

#define N_TRIES 5
#define PATIENCE_US (500 * G_TIME_SPAN_MILLISECOND)

gboolean
gg_gvcp_open (GgGvcp *gvcp, GError **error)
{
  *gvcp = (GgGvcp){gg_udp_open ((GgEndpoint){0}, GG_UDP_BROADCASTS), 0};
  return gvcp->socket >= 0 ||
         gg_fail (error, GG_ERROR_IO, "Cannot open a socket for cameras: %s", g_strerror (errno));
}

void
gg_gvcp_close (GgGvcp *gvcp)
{
  gg_udp_close (&gvcp->socket);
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
  GgDatagram datagram = {{{header, sizeof header}, {request->body, request->size}}};

  gg_wire_put (gg_wire_put (gg_wire_put (header + 2, 2, request->command), 2, request->size), 2,
               gvcp->last_id);
  return gg_udp_send (gvcp->socket, (GgEndpoint){address, GG_GVCP_PORT}, &datagram, request->via);
}

static gboolean
take_answer (GgGvcp *gvcp, guint command, GgAnswer *answer)
{
  guint8 packet[GG_GVCP_HEADER_BYTES + sizeof answer->body];
  GgEndpoint sender;
  gssize size = gg_udp_receive (gvcp->socket, packet, sizeof packet, &sender, &answer->interface);

  if (size < GG_GVCP_HEADER_BYTES || gg_wire_get (packet + 2, 2) != command + 1 ||
      gg_wire_get (packet + 6, 2) != gvcp->last_id)
    return FALSE;
  answer->status = (int) gg_wire_get (packet, 2);
  answer->sender = sender.address;
  answer->size = (gsize) size - GG_GVCP_HEADER_BYTES;
  memcpy (answer->body, packet + GG_GVCP_HEADER_BYTES, answer->size);
  return TRUE;
}

gboolean
gg_gvcp_receive (GgGvcp *gvcp, guint command, gint64 deadline_us, GgAnswer *answer)
{
  for (gint64 left_us; (left_us = deadline_us - g_get_monotonic_time ()) > 0;)
    if (gg_udp_wait (&gvcp->socket, 1, NULL, 1000 * left_us) != 0 &&
        take_answer (gvcp, command, answer))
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
