#include "sim/backlog.h"

#include "base/clock.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <sys/socket.h>
#include <unistd.h>

/* A receiver with a packet ring never reads its socket, and must not be waited for. */
#define UNREAD_PATIENCE_NS 80000000

void
gg_backlog_init (GgBacklog *backlog)
{
  *backlog = (GgBacklog){
      .fd = socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG)};
}

void
gg_backlog_clear (GgBacklog *backlog)
{
  if (backlog->fd >= 0)
    close (backlog->fd);
}

void
gg_backlog_aim (GgBacklog *backlog, const struct sockaddr_in *sender,
                const struct sockaddr_in *receiver)
{
  *backlog = (GgBacklog){.fd = backlog->fd, .sender = *sender, .receiver = *receiver};
}

/* The bytes that the receiver's socket can still take, as the kernel counts them. */
static int
ask_for_room (int fd, const struct sockaddr_in *sender, const struct sockaddr_in *receiver)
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

/* The kernel may charge a socket twice a packet's size, and for its bookkeeping. */
static gint64
find_charge (guint n_packets, guint packet_size)
{
  return (gint64) n_packets * (2 * packet_size + 1024);
}

gboolean
gg_backlog_has_room (GgBacklog *backlog, guint n_packets, guint packet_size)
{
  if (backlog->room >= find_charge (n_packets, packet_size))
    return TRUE;

  gint64 room = ask_for_room (backlog->fd, &backlog->sender, &backlog->receiver);
  gint64 one_packet = find_charge (1, packet_size);
  gboolean has_kept_up = backlog->has_sent && room == backlog->answered_room && room >= one_packet;

  backlog->is_read |= backlog->answered_room != 0 && (room > backlog->answered_room || has_kept_up);
  backlog->answered_room = backlog->room = room;
  backlog->has_sent = FALSE;
  if (room >= one_packet || backlog->is_read) {
    backlog->full_since_ns = 0;
    return room >= find_charge (n_packets, packet_size);
  }

  if (backlog->full_since_ns == 0)
    backlog->full_since_ns = gg_now_ns ();
  if (gg_now_ns () - backlog->full_since_ns < UNREAD_PATIENCE_NS)
    return FALSE;
  /* It is asked again now and then, in case it was only late. */
  backlog->room = 64 * one_packet;
  return TRUE;
}

void
gg_backlog_note_sent (GgBacklog *backlog, guint n_packets, guint packet_size)
{
  backlog->has_sent |= n_packets > 0;
  backlog->room -= find_charge (n_packets, packet_size);
}
