/* Keeping track of how full a receiver's socket on this host is.
 *
 * No pace is slow enough for a receiver that shares its CPUs with the sender and can be kept from
 * running at any moment. This lets the simulator pause, as Ethernet flow control would. */
#pragma once

#include "platform/udp.h"

typedef struct {
  GgSocket monitor;
  GgEndpoint sender, receiver;
  gint64 answered_room, room; /* at the last question, and at least by now */
  gboolean has_sent, is_read;
  gint64 full_since_ns;
} GgBacklog;

void gg_backlog_init (GgBacklog *backlog);
void gg_backlog_clear (GgBacklog *backlog);
void gg_backlog_aim (GgBacklog *backlog, GgEndpoint sender, GgEndpoint receiver);

/* TRUE also if the receiver is elsewhere, or the system will not say. */
gboolean gg_backlog_has_room (GgBacklog *backlog, guint n_packets, guint packet_size);
void gg_backlog_note_sent (GgBacklog *backlog, guint n_packets, guint packet_size);
