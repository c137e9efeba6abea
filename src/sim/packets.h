/* A frame as the packets of the GigE Vision streaming protocol. */
#pragma once

#include "gige/gvsp.h"
#include "platform/udp.h"
#include "sim/model.h"

typedef struct {
  GgShot shot;
  int payload; /* GG_SIM_PAYLOAD_... */
  gboolean has_extended_ids;
  guint64 wire_id;
  gsize block_bytes;
  guint n_packets; /* with leader and trailer */
} GgTransfer;

/* The pixels are pointed at, never copied. */
typedef struct {
  guint8 head[20 + 12 + 2 * 48];
  GgDatagram datagram;
  gsize size;
} GgPacket;

/* Takes the model's next frame. */
void gg_transfer_begin (GgTransfer *transfer, GgModel *model, guint packet_size);

void gg_transfer_make_packet (const GgTransfer *transfer, guint index, gboolean is_resent,
                              GgPacket *packet);
