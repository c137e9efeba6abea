/* GgGvspBlock: one frame as its packets are put together in a buffer, in any order. Bytes that have
 * arrived are never written again, as the GPU may be reading them. */
#pragma once

#include "gige/gvsp.h"

#define GG_PACKETS_MISSING                                                                         \
  "Packets were missing; check the cable, the packet size and net.core.rmem_max"

/* Of the payload. A packet that has not come has an `end` of 0. */
typedef struct {
  guint32 start, end;
} GgExtent;

typedef struct {
  GgExtent extent;
  gsize n_bytes; /* that have come of it */
} GgPartCoverage;

/* The memory for one frame. `packets` is all zero between frames. */
typedef struct {
  guint8 *data;
  gsize size;
  GgExtent *packets;
  guint max_packets;
} GgBlockMemory;

typedef struct {
  GgBlockMemory memory;
  guint64 frame_id;
  gboolean has_extended_ids, has_parts, has_leader, has_trailer;
  GgGvspLeader leader;
  const char *flaw; /* why it can no longer become whole */

  guint n_known;    /* the highest packet id so far, plus one */
  guint n_in_order; /* packets from the leader on, without a gap */
  guint n_present;
  gsize packet_bytes;   /* of a data packet's body */
  gsize complete_bytes; /* from the start of the payload, without a gap */
  gsize end_bytes;      /* beyond which nothing has come */
  GgPartCoverage parts[GG_GVSP_MAX_PARTS];
} GgGvspBlock;

/* For the frame of `packet`, which has yet to be added. `datagram_bytes` is the size of a data
 * packet as expected; the first one has the last word. */
void gg_gvsp_block_init (GgGvspBlock *block, GgBlockMemory memory, const GgGvspPacket *packet,
                         gsize datagram_bytes);

/* Leaves the memory ready for the next frame. */
void gg_gvsp_block_clear (GgGvspBlock *block);

/* Copies the body to its place, unless it is there. Returns whether the packet was new. */
gboolean gg_gvsp_block_add (GgGvspBlock *block, const GgGvspPacket *packet);

static inline gboolean
gg_gvsp_block_has_packet (const GgGvspBlock *block, guint packet_id)
{
  return block->memory.packets[packet_id].end != 0;
}

/* Whole or flawed. */
static inline gboolean
gg_gvsp_block_is_finished (const GgGvspBlock *block)
{
  return block->flaw != NULL || (block->has_trailer && block->n_in_order == block->n_known);
}

/* The id that the trailer has if the frame fills its buffer. */
guint gg_gvsp_block_estimate_last_packet (const GgGvspBlock *block);

/* The packets that would come next, and where their bodies belong: one after the other, beyond all
 * that has come. Whatever is received there can do no harm. */
typedef struct {
  GgGvspPacket first; /* without a status, a part or a body */
  guint8 *place;
  gsize packet_bytes;
  gsize n_bytes; /* up to the end of the buffer; 0 if nothing is expected */
} GgForecast;

GgForecast gg_gvsp_block_forecast (const GgGvspBlock *block);
