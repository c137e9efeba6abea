/* GgPacketBatch: takes many packets from a socket in one call, each straight to its place in a
 * frame.
 *
 * That place must be named before the packet is seen, so it is a forecast: the newest frame goes
 * on, in order. Headers go to a staging area. From the first packet that is another than was
 * forecast, bodies are fetched back there too, and copied to where they belong. */
#pragma once

#include "gige/assembler.h"

#include <netinet/in.h>

typedef struct GgPacketBatch GgPacketBatch;

GgPacketBatch *gg_packet_batch_new (void);
void gg_packet_batch_free (GgPacketBatch *batch);

typedef struct {
  guint n_packets;
  gboolean is_drained; /* the socket had no more */
  gint64 time_ns;
  guint16 source_port; /* of the first packet */
} GgPacketBatchResult;

/* Does not wait. */
GgPacketBatchResult gg_packet_batch_receive (GgPacketBatch *batch, int fd, GgAssembler *assembler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgPacketBatch, gg_packet_batch_free)
