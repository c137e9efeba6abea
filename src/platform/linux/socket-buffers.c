#include "platform/linux/sockets.h"
#include "platform/udp.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

GgSocket
gg_udp_find (guint16 port)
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

/* The kernel caps it at net.core.rmem_max. */
gboolean
gg_udp_set_buffer (GgSocket socket, gsize bytes)
{
  int size = (int) bytes;
  return socket >= 0 && setsockopt ((int) socket, SOL_SOCKET, SO_RCVBUF, &size, sizeof size) == 0;
}

gboolean
gg_udp_survey (GgSocket socket, gsize *buffer_bytes, guint *n_drops)
{
  guint32 memory[SK_MEMINFO_VARS] = {0};
  socklen_t length = sizeof memory;

  if (getsockopt ((int) socket, SOL_SOCKET, SO_MEMINFO, memory, &length) != 0)
    return FALSE;
  /* The kernel doubles what is asked for, for its own bookkeeping. */
  *buffer_bytes = memory[SK_MEMINFO_RCVBUF] / 2;
  *n_drops = memory[SK_MEMINFO_DROPS];
  return TRUE;
}

/* It takes no privilege, and sees the sockets of this network namespace. */
GgSocket
gg_udp_open_monitor (void)
{
  return socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
}

int
gg_udp_ask_for_room (GgSocket monitor, GgEndpoint sender, GgEndpoint receiver)
{
  int fd = (int) monitor;
  struct {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } question = {{.nlmsg_len = sizeof question,
                 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                 .nlmsg_flags = NLM_F_REQUEST},
                {.sdiag_family = AF_INET,
                 .sdiag_protocol = IPPROTO_UDP,
                 .idiag_ext = 1 << (INET_DIAG_SKMEMINFO - 1),
                 .id = {.idiag_sport = g_htons (sender.port),
                        .idiag_dport = g_htons (receiver.port),
                        .idiag_src = {g_htonl (sender.address)},
                        .idiag_dst = {g_htonl (receiver.address)},
                        .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  struct {
    struct nlmsghdr header;
    struct inet_diag_msg body;
    guint32 attributes[128];
  } answer = {0};

  if (send (fd, &question, sizeof question, 0) < 0 || recv (fd, &answer, sizeof answer, 0) <= 0 ||
      answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return G_MAXINT;

  guint length = MIN (answer.header.nlmsg_len - (guint) NLMSG_LENGTH (sizeof answer.body),
                      (guint) sizeof answer.attributes);
  for (struct rtattr *at = (struct rtattr *) answer.attributes; RTA_OK (at, length);
       at = RTA_NEXT (at, length))
    if (at->rta_type == INET_DIAG_SKMEMINFO) {
      const guint32 *memory = RTA_DATA (at);
      /* An empty socket takes a packet of any size. */
      return memory[SK_MEMINFO_RMEM_ALLOC] == 0
                 ? MAX ((int) memory[SK_MEMINFO_RCVBUF], 20000)
                 : (int) memory[SK_MEMINFO_RCVBUF] - (int) memory[SK_MEMINFO_RMEM_ALLOC];
    }
  return G_MAXINT;
}
