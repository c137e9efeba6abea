/* The GigE Vision streaming protocol. A frame is a leader, data packets and a trailer, numbered
 * from 0 in that order. */
#pragma once

#include "gige/gvcp.h"

#define GG_GVSP_HEADER_BYTES 8
#define GG_GVSP_EXTENDED_HEADER_BYTES 20
#define GG_GVSP_PART_HEADER_BYTES 8 /* follows the header in a multipart payload */
#define GG_GVSP_PART_DESCRIPTION_BYTES 48
#define GG_GVSP_EXTENDED_ID 0x80

/* An image is looked for among this many parts. */
#define GG_GVSP_MAX_PARTS 32

/* What a packet holds. */
enum {
  GG_GVSP_LEADER = 1,
  GG_GVSP_TRAILER = 2,
  GG_GVSP_DATA = 3,
  GG_GVSP_PART_DATA = 7,
};

enum {
  GG_GVSP_RESENT = 0x0100,
  GG_GVSP_ERROR = 0x8000, /* a bit of all those below */
  GG_GVSP_UNAVAILABLE = 0x800C,
  GG_GVSP_OVERRUN = 0x800D,
  GG_GVSP_REMOVED_WITH_EARLIER = 0x8011,
  GG_GVSP_REMOVED = 0x8012,
};

/* Payload types, which USB3 Vision shares. */
enum {
  GG_PAYLOAD_IMAGE = 1,
  GG_PAYLOAD_CHUNKS = 4,
  GG_PAYLOAD_EXTENDED_CHUNKS = 5,
  GG_PAYLOAD_JPEG = 6,
  GG_PAYLOAD_MULTIPART = 10,
  GG_PAYLOAD_WITH_CHUNKS = 0x4000, /* a flag */
};

enum {
  GG_PART_2D_IMAGE = 1,
  GG_PART_3D_IMAGE = 5,
  GG_PART_DEVICE_SPECIFIC = 0x8000,
};

typedef struct {
  guint status, content;
  gboolean has_extended_ids;
  guint64 frame_id;
  guint32 packet_id;
  guint n_parts;      /* of a multipart leader */
  guint part;         /* these two of GG_GVSP_PART_DATA */
  guint64 offset;     /* in the payload */
  gsize header_bytes; /* with those of the part */
  const guint8 *body;
  gsize body_bytes;
} GgGvspPacket;

#define GG_UNSTATED G_MAXUINT32

typedef struct {
  guint32 format, width, height, x, y;
  guint row_padding;
} GgImageGeometry;

/* What a camera says of a payload. None of it can be trusted. */
typedef struct {
  int type; /* GG_PAYLOAD_... */
  gboolean has_image;
  GgImageGeometry geometry;
  guint64 image_offset;
  guint64 image_bytes; /* of a multipart payload alone */
  gboolean is_loose;   /* its size may be too large, and the geometry GG_UNSTATED in part */
  gboolean is_big_endian;
} GgPayloadInfo;

typedef struct {
  guint64 ticks;
  GgPayloadInfo payload;
  guint n_parts, image_part;
} GgGvspLeader;

/* Both return FALSE if the packet is too short for what it says it is. */
gboolean gg_gvsp_read_packet (const guint8 *bytes, gsize size, GgGvspPacket *packet);
gboolean gg_gvsp_read_leader (const GgGvspPacket *packet, GgGvspLeader *leader);

static inline gsize
gg_gvsp_count_header_bytes (gboolean has_extended_ids, gboolean has_parts)
{
  return (has_extended_ids ? GG_GVSP_EXTENDED_HEADER_BYTES : GG_GVSP_HEADER_BYTES) +
         (has_parts ? GG_GVSP_PART_HEADER_BYTES : 0);
}

/* Packets of one frame to send again, both ends included. */
typedef struct {
  guint64 frame_id;
  gboolean has_extended_ids;
  guint32 first, last;
} GgResendRequest;

#define GG_RESEND_COMMAND_BYTES (GG_GVCP_HEADER_BYTES + 20)

/* Writes the control packet that asks for them, and returns its size. */
gsize gg_gvsp_write_resend (const GgResendRequest *request, guint16 command_id,
                            guint8 bytes[GG_RESEND_COMMAND_BYTES]);
