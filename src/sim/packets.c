#include "sim/packets.h"

#include <string.h>

static gboolean
is_multipart (const GgTransfer *transfer)
{
  return transfer->payload == GG_SIM_PAYLOAD_MULTIPART;
}

void
gg_transfer_begin (GgTransfer *transfer, GgModel *model, guint packet_size)
{
  const GgShot *shot = &transfer->shot;

  gg_model_shoot (model, &transfer->shot);
  transfer->payload = (int) gg_model_get (model, GG_SIM_PAYLOAD);
  if (transfer->payload == GG_SIM_PAYLOAD_IMAGE_CHUNK ||
      (transfer->payload == GG_SIM_PAYLOAD_IMAGE && model->sends_image_as_chunk))
    transfer->payload = shot->chunk_bytes > 0 ? GG_SIM_PAYLOAD_CHUNKS : GG_SIM_PAYLOAD_IMAGE;
  transfer->has_extended_ids =
      is_multipart (transfer) || gg_model_get (model, GG_SIM_EXTENDED_IDS) != 0;
  transfer->wire_id = transfer->has_extended_ids ? shot->id : (shot->id - 1) % 65535 + 1;
  transfer->block_bytes =
      packet_size - GG_UDP_OVERHEAD -
      gg_gvsp_count_header_bytes (transfer->has_extended_ids, is_multipart (transfer));
  transfer->n_packets =
      (guint) ((shot->image_bytes + shot->chunk_bytes + transfer->block_bytes - 1) /
               transfer->block_bytes) +
      (is_multipart (transfer) ? 3 : 2);
}

static guint8 *
put_header (const GgTransfer *transfer, guint8 *at, guint content, guint index, gboolean is_resent)
{
  at = gg_wire_put (at, 2, is_resent ? GG_GVSP_RESENT : 0);
  if (!transfer->has_extended_ids)
    return gg_wire_put (gg_wire_put (at, 2, transfer->wire_id), 4, content << 24 | index);

  guint n_parts = is_multipart (transfer) && content == GG_GVSP_LEADER ? 2 : 0;
  at = gg_wire_put (at, 6, (GG_GVSP_EXTENDED_ID | content) << 24 | n_parts);
  return gg_wire_put (gg_wire_put (at, 8, transfer->wire_id), 4, index);
}

static guint8 *
put_payload_type (const GgTransfer *transfer, guint8 *at)
{
  static const guint types[] = {[GG_SIM_PAYLOAD_IMAGE] = GG_PAYLOAD_IMAGE,
                                [GG_SIM_PAYLOAD_MULTIPART] = GG_PAYLOAD_MULTIPART,
                                [GG_SIM_PAYLOAD_CHUNKS] = GG_PAYLOAD_CHUNKS,
                                [GG_SIM_PAYLOAD_JPEG] = GG_PAYLOAD_JPEG,
                                [GG_SIM_PAYLOAD_EXTENDED_CHUNKS] = GG_PAYLOAD_EXTENDED_CHUNKS};
  gboolean has_flag =
      transfer->shot.chunk_bytes > 0 && transfer->payload != GG_SIM_PAYLOAD_EXTENDED_CHUNKS;

  return gg_wire_put (at, 4, types[transfer->payload] | (has_flag ? GG_PAYLOAD_WITH_CHUNKS : 0));
}

static guint8 *
put_geometry (const GgShot *shot, guint8 *at)
{
  const guint fields[] = {shot->layout.width, shot->layout.height, shot->layout.x, shot->layout.y,
                          shot->row_padding << 16};
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    at = gg_wire_put (at, 4, fields[i]);
  return at;
}

static guint8 *
put_leader (const GgTransfer *transfer, guint8 *at)
{
  const GgShot *shot = &transfer->shot;

  at = gg_wire_put (put_payload_type (transfer, at), 8, shot->timestamp_ns);
  if (transfer->payload == GG_SIM_PAYLOAD_CHUNKS)
    return at;
  if (!is_multipart (transfer))
    return put_geometry (shot, gg_wire_put (at, 4, shot->wire_format));

  /* Two descriptions of 48 bytes: type, length, format, 12 bytes of ids, geometry. */
  memset (at, 0, 96);
  gg_wire_put (gg_wire_put (at, 2, GG_PART_DEVICE_SPECIFIC), 6, GG_SIM_PREAMBLE_BYTES);
  gg_wire_put (gg_wire_put (at + 48, 2, GG_PART_2D_IMAGE), 6,
               shot->image_bytes + shot->chunk_bytes);
  gg_wire_put (at + 56, 4, shot->wire_format);
  put_geometry (shot, at + 72);
  return at + 96;
}

/* Points at a block of the image and the chunks that follow it. */
static void
point_at_block (const GgTransfer *transfer, gsize block, GgPacket *packet)
{
  const GgShot *shot = &transfer->shot;
  gsize from = block * transfer->block_bytes, split = shot->image_bytes;
  gsize to = MIN (from + transfer->block_bytes, split + shot->chunk_bytes);

  packet->datagram.parts[1] =
      (GOutputVector){(shot->image + MIN (from, split)), MIN (to, split) - MIN (from, split)};
  packet->datagram.parts[2] = (GOutputVector){(shot->chunks + (MAX (from, split) - split)),
                                              MAX (to, split) - MAX (from, split)};
}

static guint8 *
put_part_block (const GgTransfer *transfer, guint8 *at, gsize block, GgPacket *packet)
{
  static const guint8 preamble[GG_SIM_PREAMBLE_BYTES] = "Not an image";

  if (block == 0) {
    packet->datagram.parts[1] = (GOutputVector){preamble, sizeof preamble};
    return gg_wire_put (at, 8, 0);
  }
  point_at_block (transfer, block - 1, packet);
  return gg_wire_put (gg_wire_put (at, 2, 1 << 8), 6,
                      GG_SIM_PREAMBLE_BYTES + (block - 1) * transfer->block_bytes);
}

void
gg_transfer_make_packet (const GgTransfer *transfer, guint index, gboolean is_resent,
                         GgPacket *packet)
{
  guint content = index == 0                         ? GG_GVSP_LEADER
                  : index == transfer->n_packets - 1 ? GG_GVSP_TRAILER
                  : is_multipart (transfer)          ? GG_GVSP_PART_DATA
                                                     : GG_GVSP_DATA;
  guint8 *at = put_header (transfer, packet->head, content, index, is_resent);

  packet->datagram.parts[1] = packet->datagram.parts[2] = (GOutputVector){NULL, 0};
  if (content == GG_GVSP_LEADER)
    at = put_leader (transfer, at);
  else if (content == GG_GVSP_TRAILER)
    at = gg_wire_put (put_payload_type (transfer, at), 4,
                      8 * transfer->shot.image_bytes / transfer->shot.layout.row_bits);
  else if (content == GG_GVSP_PART_DATA)
    at = put_part_block (transfer, at, index - 1, packet);
  else
    point_at_block (transfer, index - 1, packet);

  packet->datagram.parts[0] = (GOutputVector){packet->head, (gsize) (at - packet->head)};
  packet->size = packet->datagram.parts[0].size + packet->datagram.parts[1].size +
                 packet->datagram.parts[2].size;
}
