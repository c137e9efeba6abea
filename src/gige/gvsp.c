#include "gige/gvsp.h"

#define LEADER_BYTES 12
#define GEOMETRY_BYTES 20

gboolean
gg_gvsp_read_packet (const guint8 *bytes, gsize size, GgGvspPacket *packet)
{
  if (size < GG_GVSP_HEADER_BYTES)
    return FALSE;
  *packet = (GgGvspPacket){.status = (guint) gg_wire_get (bytes, 2),
                           .content = bytes[4] & 0x0F,
                           .has_extended_ids = (bytes[4] & GG_GVSP_EXTENDED_ID) != 0};
  gboolean is_part = packet->content == GG_GVSP_PART_DATA && !(packet->status & GG_GVSP_ERROR);
  packet->header_bytes = gg_gvsp_count_header_bytes (packet->has_extended_ids, is_part);
  if (size < packet->header_bytes)
    return FALSE;

  packet->body = bytes + packet->header_bytes;
  packet->body_bytes = size - packet->header_bytes;
  if (packet->has_extended_ids) {
    packet->n_parts = bytes[7];
    packet->frame_id = gg_wire_get (bytes + 8, 8);
    packet->packet_id = (guint32) gg_wire_get (bytes + 16, 4);
  } else {
    packet->frame_id = gg_wire_get (bytes + 2, 2);
    packet->packet_id = (guint32) gg_wire_get (bytes + 5, 3);
  }
  if (is_part) {
    packet->part = packet->body[-GG_GVSP_PART_HEADER_BYTES];
    packet->offset = gg_wire_get (packet->body - 6, 6);
  }
  return TRUE;
}

static GgImageGeometry
read_geometry (const guint8 *format, const guint8 *at)
{
  return (GgImageGeometry){.format = (guint32) gg_wire_get (format, 4),
                           .width = (guint32) gg_wire_get (at, 4),
                           .height = (guint32) gg_wire_get (at + 4, 4),
                           .x = (guint32) gg_wire_get (at + 8, 4),
                           .y = (guint32) gg_wire_get (at + 12, 4),
                           .row_padding = (guint) gg_wire_get (at + 16, 2)};
}

static void
find_image_part (const guint8 *at, GgGvspLeader *leader)
{
  GgPayloadInfo *payload = &leader->payload;

  for (guint i = 0; i < MIN (leader->n_parts, GG_GVSP_MAX_PARTS); i++) {
    guint64 type = gg_wire_get (at, 2), size = gg_wire_get (at + 2, 6);

    if (type == GG_PART_2D_IMAGE || type == GG_PART_3D_IMAGE) {
      leader->image_part = i;
      payload->has_image = TRUE;
      payload->image_bytes = size;
      payload->geometry = read_geometry (at + 8, at + 24);
      return;
    }
    payload->image_offset += size;
    at += GG_GVSP_PART_DESCRIPTION_BYTES;
  }
}

gboolean
gg_gvsp_read_leader (const GgGvspPacket *packet, GgGvspLeader *leader)
{
  if (packet->body_bytes < LEADER_BYTES)
    return FALSE;
  const guint8 *details = packet->body + LEADER_BYTES;
  gsize n_left = packet->body_bytes - LEADER_BYTES;
  int type = (int) gg_wire_get (packet->body + 2, 2) & ~GG_PAYLOAD_WITH_CHUNKS;

  *leader = (GgGvspLeader){.ticks = gg_wire_get (packet->body + 4, 8), .payload.type = type};
  if (type == GG_PAYLOAD_MULTIPART) {
    leader->n_parts = packet->n_parts;
    if (n_left < (gsize) leader->n_parts * GG_GVSP_PART_DESCRIPTION_BYTES)
      return FALSE;
    find_image_part (details, leader);
  } else if (type == GG_PAYLOAD_IMAGE || type == GG_PAYLOAD_EXTENDED_CHUNKS) {
    if (n_left < 4 + GEOMETRY_BYTES)
      return type != GG_PAYLOAD_IMAGE;
    leader->payload.has_image = TRUE;
    leader->payload.geometry = read_geometry (details, details + 4);
  }
  return TRUE;
}

gsize
gg_gvsp_write_resend (const GgResendRequest *request, guint16 command_id,
                      guint8 bytes[GG_RESEND_COMMAND_BYTES])
{
  gboolean is_extended = request->has_extended_ids;
  guint8 *at = bytes;

  at = gg_wire_put (at, 2, GG_GVCP_KEY << 8 | (is_extended ? GG_GVCP_HAS_EXTENDED_IDS : 0));
  at = gg_wire_put (at, 2, GG_GVCP_RESEND);
  at = gg_wire_put (at, 2, is_extended ? 20 : 12);
  at = gg_wire_put (at, 2, command_id);
  /* Stream channel 0, and the short id. */
  at = gg_wire_put (at, 4, is_extended ? 0 : request->frame_id);
  at = gg_wire_put (at, 4, request->first);
  at = gg_wire_put (at, 4, request->last);
  if (is_extended)
    at = gg_wire_put (at, 8, request->frame_id);
  return (gsize) (at - bytes);
}
