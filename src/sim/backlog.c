#include "sim/backlog.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>

int
gg_backlog_open (void)
{
  return socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
}

int
gg_backlog_get_room (int fd, const struct sockaddr_in *sender, const struct sockaddr_in *receiver)
{
  struct {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } question = {{.nlmsg_len = sizeof question,
                 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                 .nlmsg_flags = NLM_F_REQUEST},
                {.sdiag_family = AF_INET,
                 .sdiag_protocol = IPPROTO_UDP,
                 .idiag_ext = 1 << (INET_DIAG_SKMEMINFO - 1),
                 .id = {.idiag_sport = sender->sin_port,
                        .idiag_dport = receiver->sin_port,
                        .idiag_src = {sender->sin_addr.s_addr},
                        .idiag_dst = {receiver->sin_addr.s_addr},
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
