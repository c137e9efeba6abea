/* The simulator's stream channel: paces the model's frames onto UDP, with its faults and resends.
 */
#pragma once

#include "platform/udp.h"
#include "sim/packets.h"

typedef struct GgSender GgSender;

/* Takes the bound socket. */
GgSender *gg_sender_new (GgModel *model, GgSocket socket);
void gg_sender_free (GgSender *sender);

/* In place of the one before, when the camera has a new address. */
void gg_sender_take_socket (GgSender *sender, GgSocket socket);

guint16 gg_sender_get_port (const GgSender *sender);

/* Port 0 closes the channel. */
void gg_sender_aim (GgSender *sender, guint32 address, guint16 port, guint packet_size);

/* Sends what is due, and returns when more will be, or G_MAXINT64. */
gint64 gg_sender_work (GgSender *sender);

void gg_sender_resend (GgSender *sender, guint64 wire_id, guint first, guint last);
void gg_sender_send_test_packet (GgSender *sender);
