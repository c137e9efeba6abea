#include "platform/udp.h"

#include "platform/linux/sockets.h"

#include <errno.h>
#include <netinet/udp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* What the kernel takes in one message to cut into packets. */
#define MAX_SEGMENTED_BYTES 65507

G_STATIC_ASSERT (sizeof (GOutputVector) == sizeof (struct iovec) &&
                 offsetof (GOutputVector, size) == offsetof (struct iovec, iov_len));

/* Room for one control message. */
typedef union {
  struct cmsghdr header;
  char bytes[CMSG_SPACE (sizeof (struct in_pktinfo))];
} Note;

static gboolean
set_option (int fd, int level, int name, int value)
{
  return setsockopt (fd, level, name, &value, sizeof value) == 0;
}

GgSocket
gg_udp_open (GgEndpoint local, GgUdpFlags flags)
{
  struct sockaddr_in place = gg_make_place (local.address, local.port);
  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  GgSocket opened = fd;

  if (fd >= 0 && (flags & GG_UDP_NEVER_FRAGMENTS))
    set_option (fd, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
  if (fd >= 0 &&
      !(set_option (fd, SOL_SOCKET, SO_REUSEADDR, (flags & GG_UDP_HEARS_BROADCASTS) != 0) &&
        set_option (fd, SOL_SOCKET, SO_BROADCAST, (flags & GG_UDP_BROADCASTS) != 0) &&
        set_option (fd, IPPROTO_IP, IP_PKTINFO, TRUE) &&
        bind (fd, (struct sockaddr *) &place, sizeof place) == 0))
    gg_udp_close (&opened);
  return opened;
}

void
gg_udp_close (GgSocket *socket)
{
  int cause = errno;

  if (*socket >= 0)
    close ((int) *socket);
  *socket = -1;
  errno = cause;
}

static GgEndpoint
read_place (const struct sockaddr_in *place)
{
  return (GgEndpoint){g_ntohl (place->sin_addr.s_addr), g_ntohs (place->sin_port)};
}

GgEndpoint
gg_udp_get_local (GgSocket socket)
{
  struct sockaddr_in place = {0};
  socklen_t length = sizeof place;

  getsockname ((int) socket, (struct sockaddr *) &place, &length);
  return read_place (&place);
}

static struct msghdr
make_message (struct sockaddr_in *place, const GOutputVector *parts, gsize n_parts)
{
  return (struct msghdr){.msg_name = place,
                         .msg_namelen = sizeof *place,
                         .msg_iov = (struct iovec *) parts,
                         .msg_iovlen = n_parts};
}

static void
add_note (struct msghdr *message, Note *note, int level, int type, gconstpointer value, gsize size)
{
  *note = (Note){.header = {CMSG_LEN (size), level, type}};
  memcpy (CMSG_DATA (&note->header), value, size);
  message->msg_control = note;
  message->msg_controllen = CMSG_SPACE (size);
}

gboolean
gg_udp_send (GgSocket socket, GgEndpoint to, const GgDatagram *datagram, const GgHostAddress *via)
{
  struct sockaddr_in place = gg_make_place (to.address, to.port);
  struct msghdr message = make_message (&place, datagram->parts, GG_DATAGRAM_PARTS);
  Note note;

  if (via == NULL)
    return sendmsg ((int) socket, &message, MSG_DONTWAIT) >= 0;
  struct in_pktinfo info = {.ipi_ifindex = (int) via->index,
                            .ipi_spec_dst = {g_htonl (via->address)}};
  add_note (&message, &note, IPPROTO_IP, IP_PKTINFO, &info, sizeof info);
  return sendmsg ((int) socket, &message, MSG_DONTWAIT | MSG_DONTROUTE) >= 0;
}

static gsize
measure (const GgDatagram *datagram)
{
  gsize size = 0;

  for (int i = 0; i < GG_DATAGRAM_PARTS; i++)
    size += datagram->parts[i].size;
  return size;
}

/* Sends as many as have one size, and perhaps a shorter one, as one message that the kernel cuts up
 * (UDP_SEGMENT). */
static guint
send_segmented (int fd, struct sockaddr_in *place, const GgDatagram *const *datagrams, guint count)
{
  GgDatagram joined[GG_MAX_BURST];
  guint16 segment_bytes = (guint16) measure (datagrams[0]);
  gsize total = 0;
  guint n = 0;
  Note note;

  for (; n < count && total == (gsize) n * segment_bytes; n++) {
    gsize size = measure (datagrams[n]);

    if (size > segment_bytes || total + size > MAX_SEGMENTED_BYTES)
      break;
    joined[n] = *datagrams[n];
    total += size;
  }
  struct msghdr whole = make_message (place, (gconstpointer) joined, (gsize) n * GG_DATAGRAM_PARTS);
  add_note (&whole, &note, SOL_UDP, UDP_SEGMENT, &segment_bytes, sizeof segment_bytes);
  sendmsg (fd, &whole, 0);
  return MAX (n, 1);
}

guint
gg_udp_send_burst (GgSocket socket, GgEndpoint to, const GgDatagram *const *datagrams, guint count,
                   gboolean is_segmented)
{
  struct sockaddr_in place = gg_make_place (to.address, to.port);
  struct mmsghdr messages[GG_MAX_BURST];

  if (is_segmented)
    return send_segmented ((int) socket, &place, datagrams, count);
  for (guint i = 0; i < count; i++)
    messages[i].msg_hdr = make_message (&place, datagrams[i]->parts, GG_DATAGRAM_PARTS);
  int n_sent = sendmmsg ((int) socket, messages, count, 0);
  return (guint) MAX (n_sent, 1);
}

gssize
gg_udp_receive (GgSocket socket, gpointer bytes, gsize size, GgEndpoint *from, guint *interface)
{
  struct sockaddr_in place = {0};
  Note note = {0};
  struct msghdr message = {
      &place, sizeof place, &(struct iovec){bytes, size}, 1, &note, sizeof note, 0};
  struct in_pktinfo info;
  gssize received = recvmsg ((int) socket, &message, MSG_DONTWAIT);

  memcpy (&info, CMSG_DATA (&note.header), sizeof info);
  *from = read_place (&place);
  if (interface != NULL)
    *interface = (guint) info.ipi_ifindex;
  return received;
}

guint
gg_udp_wait (const GgSocket *sockets, guint count, const GgFlag *flag, gint64 timeout_ns)
{
  struct timespec timeout = {timeout_ns / 1000000000, timeout_ns % 1000000000};
  struct pollfd fds[GG_MAX_AWAITED + 1];
  guint readable = 0;

  for (guint i = 0; i < count; i++)
    fds[i] = (struct pollfd){(int) sockets[i], POLLIN, 0};
  fds[count] = (struct pollfd){flag != NULL ? gg_flag_get_fd (flag) : -1, POLLIN, 0};
  ppoll (fds, count + 1, &timeout, NULL);
  for (guint i = 0; i < count; i++)
    readable |= fds[i].revents != 0 ? 1u << i : 0;
  return readable;
}
