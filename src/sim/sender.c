#include "sim/sender.h"

#include "base/clock.h"
#include "sim/backlog.h"

#include <sys/socket.h>
#include <unistd.h>

#define N_REMEMBERED 256
#define BURST_PACKETS 32
#define BURST_BYTES 32768

/* How far the pace may catch up after a late wake-up, and how long a pause lasts. */
#define SLACK_NS 200000

struct GgSender {
  GgModel *model;
  int fd;
  struct sockaddr_in source, destination;
  guint packet_size;

  GgTransfer transfers[N_REMEMBERED];
  GgTransfer *current;
  guint next_packet, n_starts;
  gint64 link_free_ns;
  GgBacklog backlog;
};

/* One sendmmsg. A packet may be in it twice. */
typedef struct {
  GgPacket packets[BURST_PACKETS];
  struct mmsghdr messages[2 * BURST_PACKETS];
  guint n_packets, n_messages;
  gsize n_bytes;
} Burst;

GgSender *
gg_sender_new (GgModel *model, int fd)
{
  GgSender *sender = g_new0 (GgSender, 1);
  socklen_t length = sizeof sender->source;
  int never_fragment = IP_PMTUDISC_DO;

  sender->model = model;
  sender->fd = fd;
  gg_backlog_init (&sender->backlog);
  sender->current = sender->transfers;
  getsockname (fd, (struct sockaddr *) &sender->source, &length);
  setsockopt (fd, IPPROTO_IP, IP_MTU_DISCOVER, &never_fragment, sizeof never_fragment);
  return sender;
}

void
gg_sender_free (GgSender *sender)
{
  for (int i = 0; i < N_REMEMBERED; i++)
    g_clear_pointer (&sender->transfers[i].shot.owner, g_bytes_unref);
  gg_backlog_clear (&sender->backlog);
  close (sender->fd);
  g_free (sender);
}

guint16
gg_sender_get_port (const GgSender *sender)
{
  return g_ntohs (sender->source.sin_port);
}

void
gg_sender_aim (GgSender *sender, guint32 address, guint16 port, guint packet_size)
{
  if (g_htons (port) != sender->destination.sin_port)
    sender->next_packet = sender->current->n_packets;
  sender->destination = (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = g_htons (port), .sin_addr = {g_htonl (address)}};
  sender->packet_size = packet_size;
  gg_backlog_aim (&sender->backlog, &sender->source, &sender->destination);
}

static void
add_packet (GgSender *sender, Burst *burst, GgTransfer *transfer, guint index, gboolean is_resent)
{
  GgPacket *packet = &burst->packets[burst->n_packets++];
  struct mmsghdr message = {.msg_hdr = {.msg_name = &sender->destination,
                                        .msg_namelen = sizeof sender->destination,
                                        .msg_iov = packet->parts,
                                        .msg_iovlen = G_N_ELEMENTS (packet->parts)}};

  gg_transfer_make_packet (transfer, index, is_resent, packet);
  burst->n_bytes += packet->size + GG_UDP_OVERHEAD;
  if (transfer->shot.is_lost || gg_model_draw_fault (sender->model, GG_SIM_LOSS)) {
    gg_model_count_spoilt (sender->model, &transfer->shot);
    return;
  }

  guint place = burst->n_messages++;
  if (place > 0 && gg_model_draw_fault (sender->model, GG_SIM_REORDER)) {
    burst->messages[place] = burst->messages[place - 1];
    place--;
  }
  burst->messages[place] = message;
  if (gg_model_draw_fault (sender->model, GG_SIM_DUPLICATE))
    burst->messages[burst->n_messages++] = message;
}

static void
empty (Burst *burst)
{
  burst->n_packets = burst->n_messages = 0;
  burst->n_bytes = 0;
}

static void
send_burst (GgSender *sender, Burst *burst)
{
  /* A packet that cannot be sent is lost, as on a wire. */
  for (guint sent = 0; sent < burst->n_messages && sender->destination.sin_port != 0;) {
    int count = sendmmsg (sender->fd, burst->messages + sent, burst->n_messages - sent, 0);
    sent += (guint) MAX (count, 1);
  }

  gg_backlog_note_sent (&sender->backlog, burst->n_messages, sender->packet_size);
  double ns_per_byte = 1e9 / gg_model_get (sender->model, GG_SIM_THROUGHPUT_LIMIT);
  sender->link_free_ns += (gint64) ((double) burst->n_bytes * ns_per_byte);
  empty (burst);
}

static gboolean
has_room (GgSender *sender, const Burst *burst)
{
  return gg_model_get (sender->model, GG_SIM_FLOW_CONTROL) == 0 ||
         gg_backlog_has_room (&sender->backlog, burst->n_messages + 1, sender->packet_size);
}

static void
begin_frame (GgSender *sender)
{
  GgTransfer *previous = sender->current;

  sender->current = sender->transfers + (previous - sender->transfers + 1) % N_REMEMBERED;
  g_clear_pointer (&sender->current->shot.owner, g_bytes_unref);
  gg_transfer_begin (sender->current, sender->model, sender->packet_size);
  sender->next_packet = 0;

  /* Keep two renderings at most, however often the exposure changes. */
  GBytes *latest = sender->current->shot.owner;
  for (int i = 0; latest != previous->shot.owner && i < N_REMEMBERED; i++)
    if (sender->transfers[i].shot.owner != latest &&
        sender->transfers[i].shot.owner != previous->shot.owner)
      g_clear_pointer (&sender->transfers[i].shot.owner, g_bytes_unref);
}

gint64
gg_sender_work (GgSender *sender)
{
  GgModel *model = sender->model;
  gint64 now_ns = gg_now_ns ();
  Burst burst;

  if (sender->n_starts != model->n_starts)
    sender->next_packet = sender->current->n_packets;
  sender->n_starts = model->n_starts;
  if (now_ns < sender->link_free_ns)
    return sender->link_free_ns;
  if (sender->next_packet == sender->current->n_packets) {
    if (now_ns < gg_model_get_due_ns (model))
      return gg_model_get_due_ns (model);
    begin_frame (sender);
  }

  gboolean is_early = sender->next_packet == 0 && gg_model_get (model, GG_SIM_EARLY_LEADER) != 0;
  sender->link_free_ns = MAX (sender->link_free_ns, gg_now_ns () - SLACK_NS);
  empty (&burst);
  while (sender->next_packet < sender->current->n_packets &&
         burst.n_packets < (is_early ? 1 : BURST_PACKETS) && burst.n_bytes < BURST_BYTES &&
         has_room (sender, &burst))
    add_packet (sender, &burst, sender->current, sender->next_packet++, FALSE);
  if (burst.n_packets == 0)
    return now_ns + SLACK_NS;

  send_burst (sender, &burst);
  if (is_early)
    sender->link_free_ns += (gint64) (1000 * gg_model_get (model, GG_SIM_EXPOSURE));
  return sender->link_free_ns;
}

void
gg_sender_resend (GgSender *sender, guint64 wire_id, guint first, guint last)
{
  GgTransfer *transfer = NULL;
  Burst burst;

  for (int age = 0; age < N_REMEMBERED && transfer == NULL; age++) {
    GgTransfer *candidate =
        sender->transfers +
        (sender->current - sender->transfers + N_REMEMBERED - age) % N_REMEMBERED;
    if (candidate->shot.owner != NULL && candidate->wire_id == wire_id)
      transfer = candidate;
  }
  if (transfer == NULL || gg_model_get (sender->model, GG_SIM_RESEND) == 0)
    return;

  guint n_sent = transfer == sender->current ? sender->next_packet : transfer->n_packets;
  empty (&burst);
  for (guint index = first; index <= last && index < n_sent; index++) {
    add_packet (sender, &burst, transfer, index, TRUE);
    if (burst.n_packets == BURST_PACKETS)
      send_burst (sender, &burst);
  }
  send_burst (sender, &burst);
}

void
gg_sender_send_test_packet (GgSender *sender)
{
  gsize size = sender->packet_size - GG_UDP_OVERHEAD;
  g_autofree guint8 *zeros = g_malloc0 (size);

  sendto (sender->fd, zeros, size, 0, (struct sockaddr *) &sender->destination,
          sizeof sender->destination);
}
