#include "sim/sender.h"

#include "base/clock.h"
#include "sim/backlog.h"

#define N_REMEMBERED 256
#define BURST_PACKETS (GG_MAX_BURST / 2)
#define BURST_BYTES 32768

/* How far the pace may catch up after a late wake-up, and how long a pause lasts. */
#define SLACK_NS 200000

struct GgSender {
  GgModel *model;
  GgSocket socket;
  GgEndpoint source, destination;
  guint packet_size;

  GgTransfer transfers[N_REMEMBERED];
  GgTransfer *current;
  guint next_packet, n_starts;
  gint64 link_free_ns;
  GgBacklog backlog;
};

/* Packets that are sent together. A packet may be in it twice. */
typedef struct {
  GgPacket packets[BURST_PACKETS];
  const GgDatagram *messages[2 * BURST_PACKETS];
  guint n_packets, n_messages;
  gsize n_bytes;
} Burst;

GgSender *
gg_sender_new (GgModel *model, GgSocket socket)
{
  GgSender *sender = g_new0 (GgSender, 1);

  sender->model = model;
  sender->socket = -1;
  gg_backlog_init (&sender->backlog);
  sender->current = sender->transfers;
  gg_sender_take_socket (sender, socket);
  return sender;
}

void
gg_sender_take_socket (GgSender *sender, GgSocket socket)
{
  gg_udp_close (&sender->socket);
  sender->socket = socket;
  sender->source = gg_udp_get_local (socket);
}

void
gg_sender_free (GgSender *sender)
{
  for (int i = 0; i < N_REMEMBERED; i++)
    g_clear_pointer (&sender->transfers[i].shot.owner, g_bytes_unref);
  gg_backlog_clear (&sender->backlog);
  gg_udp_close (&sender->socket);
  g_free (sender);
}

guint16
gg_sender_get_port (const GgSender *sender)
{
  return sender->source.port;
}

void
gg_sender_aim (GgSender *sender, guint32 address, guint16 port, guint packet_size)
{
  if (address == sender->destination.address && port == sender->destination.port &&
      packet_size == sender->packet_size)
    return;
  if (port != sender->destination.port)
    sender->next_packet = sender->current->n_packets;
  sender->destination = (GgEndpoint){address, port};
  sender->packet_size = packet_size;
  gg_backlog_aim (&sender->backlog, sender->source, sender->destination);
}

static void
add_packet (GgSender *sender, Burst *burst, GgTransfer *transfer, guint index, gboolean is_resent)
{
  GgPacket *packet = &burst->packets[burst->n_packets++];
  const GgDatagram *message = &packet->datagram;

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

/* Returns the time just before the call that sent the last packet. */
static gint64
send_burst (GgSender *sender, Burst *burst)
{
  gboolean is_segmented = gg_model_get (sender->model, GG_SIM_SEGMENTATION) != 0;
  gint64 sent_ns = 0;

  for (guint sent = 0; sent < burst->n_messages && sender->destination.port != 0;) {
    sent_ns = gg_now_ns ();
    sent += gg_udp_send_burst (sender->socket, sender->destination, burst->messages + sent,
                               burst->n_messages - sent, is_segmented);
  }

  gg_backlog_note_sent (&sender->backlog, burst->n_messages, sender->packet_size);
  double ns_per_byte = 1e9 / gg_model_get (sender->model, GG_SIM_THROUGHPUT_LIMIT);
  sender->link_free_ns += (gint64) ((double) burst->n_bytes * ns_per_byte);
  empty (burst);
  return sent_ns;
}

static gboolean
has_room (GgSender *sender, const Burst *burst)
{
  return gg_model_get (sender->model, GG_SIM_FLOW_CONTROL) == 0 ||
         gg_backlog_has_room (&sender->backlog, burst->n_messages + 1, sender->packet_size);
}

static GgTransfer *
look_back (GgSender *sender, int age)
{
  return sender->transfers +
         (sender->current - sender->transfers + N_REMEMBERED - age) % N_REMEMBERED;
}

static void
send_again (GgSender *sender, GgTransfer *transfer, guint first, guint end, gboolean is_resent)
{
  Burst burst;

  empty (&burst);
  for (guint index = first; index < end; index++) {
    add_packet (sender, &burst, transfer, index, is_resent);
    if (burst.n_packets == BURST_PACKETS)
      send_burst (sender, &burst);
  }
  send_burst (sender, &burst);
}

/* As from a switch that has held them. Aravis itself discards what is less than 100 frames late. */
static void
repeat_late (GgSender *sender)
{
  GgTransfer *old = look_back (sender, 101 + (int) (sender->current->wire_id * 37 % 100));

  /* After the ids have restarted, no receiver could tell its packets from the new frame's. */
  if (old->shot.owner == NULL || old->shot.is_lost ||
      old->shot.id + 100 >= sender->current->shot.id)
    return;
  if (gg_model_draw_fault (sender->model, GG_SIM_LATE_FRAMES))
    send_again (sender, old, 0, old->n_packets, FALSE);
  else if (gg_model_draw_fault (sender->model, GG_SIM_LATE_PACKETS))
    send_again (sender, old, 1, 2, FALSE);
}

static void
begin_frame (GgSender *sender)
{
  GgTransfer *previous = sender->current;

  repeat_late (sender);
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

  if (sender->n_starts != model->n_starts) {
    sender->next_packet = sender->current->n_packets;
    sender->link_free_ns = MIN (sender->link_free_ns, now_ns);
  }
  sender->n_starts = model->n_starts;
  if (now_ns < sender->link_free_ns)
    return sender->link_free_ns;
  if (sender->next_packet == sender->current->n_packets) {
    if (now_ns < gg_model_get_due_ns (model))
      return gg_model_get_due_ns (model);
    begin_frame (sender);
  }

  gboolean is_early = sender->next_packet == 0 && gg_model_get (model, GG_SIM_EARLY_LEADER) != 0;
  guint middle = sender->current->n_packets / 2, end = sender->current->n_packets;
  gint64 pause_ns = 1000000 * (gint64) gg_model_get (model, GG_SIM_PAUSE_MS);
  if (pause_ns > 0 && sender->next_packet < middle)
    end = middle;
  sender->link_free_ns = MAX (sender->link_free_ns, gg_now_ns () - SLACK_NS);
  empty (&burst);
  while (sender->next_packet < end && burst.n_packets < (is_early ? 1 : BURST_PACKETS) &&
         burst.n_bytes < BURST_BYTES && has_room (sender, &burst))
    add_packet (sender, &burst, sender->current, sender->next_packet++, FALSE);
  if (burst.n_packets == 0)
    return now_ns + SLACK_NS;

  gint64 sent_ns = send_burst (sender, &burst);
  if (sender->next_packet == sender->current->n_packets)
    model->values[GG_SIM_LAST_PACKET_NS][0] = (double) sent_ns;
  if (sender->next_packet == middle && end == middle)
    sender->link_free_ns += pause_ns;
  if (is_early)
    sender->link_free_ns += (gint64) (1000 * gg_model_get (model, GG_SIM_EXPOSURE));
  return sender->link_free_ns;
}

void
gg_sender_resend (GgSender *sender, guint64 wire_id, guint first, guint last)
{
  GgTransfer *transfer = NULL;

  for (int age = 0; age < N_REMEMBERED && transfer == NULL; age++) {
    GgTransfer *candidate = look_back (sender, age);
    if (candidate->shot.owner != NULL && candidate->wire_id == wire_id)
      transfer = candidate;
  }
  if (transfer == NULL || gg_model_get (sender->model, GG_SIM_RESEND) == 0)
    return;

  guint n_sent = transfer == sender->current ? sender->next_packet : transfer->n_packets;
  send_again (sender, transfer, first, (guint) MIN ((guint64) last + 1, n_sent), TRUE);
}

void
gg_sender_send_test_packet (GgSender *sender)
{
  gsize size = sender->packet_size - GG_UDP_OVERHEAD;
  g_autofree guint8 *zeros = g_malloc0 (size);

  gg_udp_send (sender->socket, sender->destination, &(GgDatagram){{{zeros, size}}}, NULL);
}
