#include "gige/block.h"

#include <string.h>

/* The extent of a packet that carries no part of the payload. */
#define NO_DATA ((GgExtent){G_MAXUINT32, G_MAXUINT32})

#define TOO_LARGE "The frame is larger than the camera's PayloadSize"
#define MISFIT "The frame's packets do not fit together: they overlap, leave gaps or differ in size"

static gsize
count_header_bytes (const GgGvspBlock *block)
{
  return gg_gvsp_count_header_bytes (block->has_extended_ids, block->has_parts);
}

void
gg_gvsp_block_init (GgGvspBlock *block, GgBlockMemory memory, const GgGvspPacket *packet,
                    gsize datagram_bytes)
{
  *block = (GgGvspBlock){
      .memory = memory, .frame_id = packet->frame_id, .has_extended_ids = packet->has_extended_ids};
  block->packet_bytes = datagram_bytes - count_header_bytes (block);
}

void
gg_gvsp_block_clear (GgGvspBlock *block)
{
  memset (block->memory.packets, 0, block->n_known * sizeof (GgExtent));
}

static void
expect_parts (GgGvspBlock *block)
{
  if (!block->has_parts && block->packet_bytes > GG_GVSP_PART_HEADER_BYTES)
    block->packet_bytes -= GG_GVSP_PART_HEADER_BYTES;
  block->has_parts = TRUE;
}

static void
add_leader (GgGvspBlock *block, const GgGvspPacket *packet)
{
  block->has_leader = gg_gvsp_read_leader (packet, &block->leader);
  if (!block->has_leader)
    block->flaw = "The frame's leader is cut short";
  else if (block->leader.payload.type == GG_PAYLOAD_MULTIPART)
    expect_parts (block);
}

static void
cover (GgPartCoverage *part, GgExtent extent)
{
  part->extent.start = part->n_bytes == 0 ? extent.start : MIN (part->extent.start, extent.start);
  part->extent.end = MAX (part->extent.end, extent.end);
  part->n_bytes += extent.end - extent.start;
}

static GgExtent
add_data (GgGvspBlock *block, const GgGvspPacket *packet)
{
  gboolean is_part = packet->content == GG_GVSP_PART_DATA;

  if (is_part)
    expect_parts (block);
  /* Some cameras round the packet size down. */
  else if (packet->packet_id == 1 && block->end_bytes == 0)
    block->packet_bytes = packet->body_bytes;

  guint64 start =
      is_part ? packet->offset : (guint64) (packet->packet_id - 1) * block->packet_bytes;
  if (start >= block->memory.size)
    block->flaw = TOO_LARGE;
  else if (is_part != block->has_parts || start < block->complete_bytes ||
           (!is_part && packet->body_bytes > block->packet_bytes))
    block->flaw = MISFIT;
  if (block->flaw != NULL)
    return NO_DATA;

  /* Some pad the last packet. */
  gsize size = MIN (packet->body_bytes, block->memory.size - start);
  GgExtent extent = {(guint32) start, (guint32) (start + size)};
  if (packet->body != block->memory.data + start)
    memmove (block->memory.data + start, packet->body, size);
  block->end_bytes = MAX (block->end_bytes, extent.end);
  if (packet->part < GG_GVSP_MAX_PARTS)
    cover (&block->parts[packet->part], extent);
  return extent;
}

static void
note_error (GgGvspBlock *block, const GgGvspPacket *packet)
{
  gboolean is_gone = packet->status == GG_GVSP_UNAVAILABLE || packet->status == GG_GVSP_REMOVED ||
                     packet->status == GG_GVSP_REMOVED_WITH_EARLIER;

  if (packet->status == GG_GVSP_OVERRUN)
    block->flaw =
        "The camera's own memory overran; lower its frame rate, or give it more bandwidth";
  /* A request may have gone beyond the frame's end. */
  else if (is_gone && packet->packet_id < block->n_known &&
           !gg_gvsp_block_has_packet (block, packet->packet_id))
    block->flaw = GG_PACKETS_MISSING;
}

/* With all packets there, the image is where they have put it. */
static void
conclude (GgGvspBlock *block)
{
  GgPayloadInfo *payload = &block->leader.payload;
  const GgPartCoverage *part = &block->parts[block->leader.image_part];

  if (part->n_bytes != part->extent.end - part->extent.start ||
      (!block->has_parts && part->extent.start != 0) ||
      block->has_parts != (payload->type == GG_PAYLOAD_MULTIPART))
    block->flaw = MISFIT;
  payload->image_offset = part->extent.start;
  payload->image_bytes = MIN (payload->image_bytes, part->n_bytes);
}

static void
note_presence (GgGvspBlock *block, guint id, GgExtent extent)
{
  GgExtent *packets = block->memory.packets;

  packets[id] = extent;
  block->n_present++;
  block->n_known = MAX (block->n_known, id + 1);
  for (; block->n_in_order < block->n_known && packets[block->n_in_order].end != 0;
       block->n_in_order++)
    if (packets[block->n_in_order].start == block->complete_bytes)
      block->complete_bytes = packets[block->n_in_order].end;
}

gboolean
gg_gvsp_block_add (GgGvspBlock *block, const GgGvspPacket *packet)
{
  guint id = packet->packet_id;
  GgExtent extent = NO_DATA;

  if (gg_gvsp_block_is_finished (block))
    return FALSE;
  if (packet->status & GG_GVSP_ERROR) {
    note_error (block, packet);
    return FALSE;
  }
  if (id >= block->memory.max_packets) {
    block->flaw = TOO_LARGE;
    return FALSE;
  }
  if (gg_gvsp_block_has_packet (block, id))
    return FALSE;

  gboolean is_trailer = packet->content == GG_GVSP_TRAILER;
  if ((id == 0) != (packet->content == GG_GVSP_LEADER) || (is_trailer && id < block->n_known) ||
      (block->has_trailer && id >= block->n_known))
    block->flaw = MISFIT;
  else if (id == 0)
    add_leader (block, packet);
  else if (is_trailer)
    block->has_trailer = TRUE;
  else if (packet->content != GG_GVSP_DATA && packet->content != GG_GVSP_PART_DATA)
    block->flaw = "The camera sends packets of a kind that holds no plain image, such as GenDC";
  else if (packet->body_bytes > 0)
    extent = add_data (block, packet);

  note_presence (block, id, extent);
  if (block->flaw == NULL && gg_gvsp_block_is_finished (block))
    conclude (block);
  return TRUE;
}

guint
gg_gvsp_block_estimate_last_packet (const GgGvspBlock *block)
{
  gsize n_data = (block->memory.size + block->packet_bytes - 1) / block->packet_bytes;
  /* Each part begins a packet. */
  gsize last = 1 + n_data + MAX (block->leader.n_parts, 1) - 1;

  return (guint) MIN (MAX (last, block->n_known), block->memory.max_packets - 1);
}

GgForecast
gg_gvsp_block_forecast (const GgGvspBlock *block)
{
  guint64 start =
      block->has_parts ? block->end_bytes : (guint64) (block->n_known - 1) * block->packet_bytes;

  if (block->flaw != NULL || block->has_trailer || block->n_known == 0 ||
      start < block->end_bytes || start >= block->memory.size)
    return (GgForecast){0};
  return (GgForecast){.first = {.content = block->has_parts ? GG_GVSP_PART_DATA : GG_GVSP_DATA,
                                .has_extended_ids = block->has_extended_ids,
                                .frame_id = block->frame_id,
                                .packet_id = block->n_known,
                                .offset = block->has_parts ? start : 0,
                                .header_bytes = count_header_bytes (block)},
                      .place = block->memory.data + start,
                      .packet_bytes = block->packet_bytes,
                      .n_bytes = block->memory.size - start};
}
