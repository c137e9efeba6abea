#include "platform/udp.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <gio/gnetworking.h>
#include <mswsock.h>

/* `interface` is a macro of COM's. */
#undef interface

#define HIGH_RESOLUTION_TIMER 2
#define SEND_BUFFER_BYTES (1 << 20)

/* Room for the control message that names an interface. */
typedef struct {
  WSACMSGHDR header;
  IN_PKTINFO info;
} Note;

static gboolean
set_option (SOCKET socket, int level, int name, DWORD value)
{
  return setsockopt (socket, level, name, (const char *) &value, sizeof value) == 0;
}

static gboolean
control (SOCKET socket, DWORD code, gpointer in, DWORD in_bytes, gpointer out, DWORD out_bytes)
{
  DWORD returned = 0;
  return WSAIoctl (socket, code, in, in_bytes, out, out_bytes, &returned, NULL, NULL) == 0;
}

/* No socket can be bound to a broadcast address. One without an address hears all broadcasts, so
 * there is none for a subnet's. */
GgSocket
gg_udp_open (GgEndpoint local, GgUdpFlags flags)
{
  gboolean is_shared = (flags & GG_UDP_HEARS_BROADCASTS) != 0;
  SOCKADDR_IN place = gg_make_place (is_shared ? 0 : local.address, local.port);
  u_long is_nonblocking = TRUE;

  errno = EADDRNOTAVAIL;
  if (is_shared && local.address != GG_ALL_HOSTS)
    return -1;
  g_networking_init ();
  SOCKET socket = WSASocketW (AF_INET, SOCK_DGRAM, IPPROTO_UDP, NULL, 0,
                              WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  GgSocket opened = (GgSocket) socket;

  if (socket == INVALID_SOCKET || !set_option (socket, SOL_SOCKET, SO_REUSEADDR, is_shared) ||
      !set_option (socket, SOL_SOCKET, SO_BROADCAST, (flags & GG_UDP_BROADCASTS) != 0) ||
      !set_option (socket, IPPROTO_IP, IP_PKTINFO, TRUE) ||
      ioctlsocket (socket, (long) FIONBIO, &is_nonblocking) != 0 ||
      bind (socket, (SOCKADDR *) &place, sizeof place) != 0) {
    gg_take_last_error ();
    gg_udp_close (&opened);
    return -1;
  }
  set_option (socket, IPPROTO_IP, IP_DONTFRAGMENT, (flags & GG_UDP_NEVER_FRAGMENTS) != 0);
  set_option (socket, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
  /* Otherwise a packet to a closed port would make the next receive fail. */
  control (socket, SIO_UDP_CONNRESET, &(BOOL){FALSE}, sizeof (BOOL), NULL, 0);
  return opened;
}

void
gg_udp_close (GgSocket *socket)
{
  if (*socket >= 0)
    closesocket ((SOCKET) *socket);
  *socket = -1;
}

static GgEndpoint
read_place (const SOCKADDR_IN *place)
{
  return (GgEndpoint){g_ntohl (place->sin_addr.s_addr), g_ntohs (place->sin_port)};
}

GgEndpoint
gg_udp_get_local (GgSocket socket)
{
  SOCKADDR_IN place = {0};
  int length = sizeof place;

  getsockname ((SOCKET) socket, (SOCKADDR *) &place, &length);
  return read_place (&place);
}

gboolean
gg_udp_send (GgSocket socket, GgEndpoint to, const GgDatagram *datagram, const GgHostAddress *via)
{
  SOCKADDR_IN place = gg_make_place (to.address, to.port);
  WSABUF parts[GG_DATAGRAM_PARTS];
  WSAMSG message = {.name = (SOCKADDR *) &place, .namelen = sizeof place, .lpBuffers = parts};
  Note note = {{sizeof note, IPPROTO_IP, IP_PKTINFO}, {.ipi_ifindex = 0}};
  DWORD sent = 0;

  for (const GOutputVector *part = datagram->parts; part < datagram->parts + GG_DATAGRAM_PARTS;
       part++)
    if (part->size > 0)
      parts[message.dwBufferCount++] = (WSABUF){(ULONG) part->size, (char *) part->buffer};
  if (via != NULL) {
    note.info = (IN_PKTINFO){.ipi_addr.s_addr = g_htonl (via->address), .ipi_ifindex = via->index};
    message.Control = (WSABUF){sizeof note, (char *) &note};
    set_option ((SOCKET) socket, IPPROTO_IP, IP_UNICAST_IF, g_htonl (via->index));
  }
  gboolean ok =
      WSASendMsg ((SOCKET) socket, &message, 0, &sent, NULL, NULL) == 0 || gg_take_last_error ();
  if (via != NULL)
    set_option ((SOCKET) socket, IPPROTO_IP, IP_UNICAST_IF, 0);
  return ok;
}

guint
gg_udp_send_burst (GgSocket socket, GgEndpoint to, const GgDatagram *const *datagrams,
                   guint count G_GNUC_UNUSED, gboolean is_segmented G_GNUC_UNUSED)
{
  WSAPOLLFD writable = {(SOCKET) socket, POLLWRNORM, 0};

  while (!gg_udp_send (socket, to, datagrams[0], NULL) && errno == EAGAIN &&
         WSAPoll (&writable, 1, 1000) > 0)
    ;
  return 1;
}

gssize
gg_udp_receive (GgSocket socket, gpointer bytes, gsize size, GgEndpoint *from, guint *interface)
{
  GUID name = WSAID_WSARECVMSG;
  LPFN_WSARECVMSG receive = NULL;
  SOCKADDR_IN place = {0};
  Note note = {0};
  WSAMSG message = {(SOCKADDR *) &place,
                    sizeof place,
                    &(WSABUF){(ULONG) size, bytes},
                    1,
                    {sizeof note, (char *) &note},
                    0};
  DWORD received = 0;

  if (!control ((SOCKET) socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &name, sizeof name, &receive,
                sizeof receive))
    return -1;
  if (receive ((SOCKET) socket, &message, &received, NULL, NULL) != 0) {
    if (WSAGetLastError () != WSAEMSGSIZE)
      return -1;
    received = (DWORD) size;
  }
  *from = read_place (&place);
  if (interface != NULL)
    *interface = note.info.ipi_ifindex;
  return received;
}

static guint
find_readable (const GgSocket *sockets, guint count)
{
  guint readable = 0;

  for (guint i = 0; i < count; i++) {
    WSAPOLLFD poll = {(SOCKET) sockets[i], POLLRDNORM, 0};
    readable |= sockets[i] >= 0 && WSAPoll (&poll, 1, 0) > 0 ? 1u << i : 0;
  }
  return readable;
}

/* An ordinary time-out is rounded up to 15.6 ms, and the simulator's pace needs less. */
static HANDLE
start_timer (gint64 timeout_ns)
{
  HANDLE timer = CreateWaitableTimerExW (NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);

  SetWaitableTimer (timer, &(LARGE_INTEGER){.QuadPart = -(timeout_ns + 99) / 100}, 0, NULL, NULL,
                    FALSE);
  return timer;
}

guint
gg_udp_wait (const GgSocket *sockets, guint count, const GgFlag *flag, gint64 timeout_ns)
{
  guint readable = find_readable (sockets, count);

  if (readable != 0 || timeout_ns == 0)
    return readable;
  HANDLE awaited[] = {start_timer (timeout_ns), WSACreateEvent (),
                      flag != NULL ? gg_flag_get_handle (flag) : NULL};
  for (guint i = 0; i < count; i++)
    if (sockets[i] >= 0)
      WSAEventSelect ((SOCKET) sockets[i], awaited[1], FD_READ);
  if (find_readable (sockets, count) == 0)
    WaitForMultipleObjects (flag != NULL ? 3 : 2, awaited, FALSE, INFINITE);
  for (guint i = 0; i < count; i++)
    if (sockets[i] >= 0)
      WSAEventSelect ((SOCKET) sockets[i], NULL, 0);
  CloseHandle (awaited[0]);
  WSACloseEvent (awaited[1]);
  return find_readable (sockets, count);
}

/* Windows lists no process's sockets, and tells neither what one holds nor what it has dropped. */

GgSocket
gg_udp_find (guint16 port G_GNUC_UNUSED)
{
  return -1;
}

gboolean
gg_udp_set_buffer (GgSocket socket, gsize bytes)
{
  return socket >= 0 && set_option ((SOCKET) socket, SOL_SOCKET, SO_RCVBUF, (DWORD) bytes);
}

gboolean
gg_udp_survey (GgSocket socket G_GNUC_UNUSED, gsize *buffer_bytes G_GNUC_UNUSED,
               guint *n_drops G_GNUC_UNUSED)
{
  return FALSE;
}

GgSocket
gg_udp_open_monitor (void)
{
  return -1;
}

int
gg_udp_ask_for_room (GgSocket monitor G_GNUC_UNUSED, GgEndpoint sender G_GNUC_UNUSED,
                     GgEndpoint receiver G_GNUC_UNUSED)
{
  return G_MAXINT;
}
