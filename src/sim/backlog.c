#include "sim/backlog.h"

#include "base/clock.h"

/* A receiver with a packet ring never reads its socket, and must not be waited for. */
#define UNREAD_PATIENCE_NS 80000000

void
gg_backlog_init (GgBacklog *backlog)
{
  *backlog = (GgBacklog){.monitor = gg_udp_open_monitor ()};
}

void
gg_backlog_clear (GgBacklog *backlog)
{
  gg_udp_close (&backlog->monitor);
}

void
gg_backlog_aim (GgBacklog *backlog, GgEndpoint sender, GgEndpoint receiver)
{
  *backlog = (GgBacklog){.monitor = backlog->monitor, .sender = sender, .receiver = receiver};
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

  gint64 room = gg_udp_ask_for_room (backlog->monitor, backlog->sender, backlog->receiver);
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
