#include "transport/gentl-buffer.h"

#define WHOLE_BUFFER G_MAXUINT32

/* A buffer, or one of its parts. */
typedef struct {
  const GgGentlDevice *device;
  GgGcHandle buffer;
  guint32 part;
} Subject;

static gboolean
try_asking (const Subject *subject, gint32 command, GgGcAnswer *answer)
{
  const GgGcFunctions *call = &subject->device->producer->call;
  GgGcHandle stream = subject->device->stream;

  *answer = GG_GC_NO_ANSWER;
  return (subject->part == WHOLE_BUFFER
              ? call->DSGetBufferInfo (stream, subject->buffer, command, GG_GC_INTO (*answer))
              : call->DSGetBufferPartInfo (stream, subject->buffer, subject->part, command,
                                           GG_GC_INTO (*answer))) == GG_GC_SUCCESS;
}

static guint64
ask (const Subject *subject, gint32 command, guint64 fallback)
{
  GgGcAnswer answer;
  return try_asking (subject, command, &answer) ? answer.number : fallback;
}

void
gg_gentl_reader_init (GgGentlReader *reader, const GgGentlDevice *device, gsize buffer_bytes,
                      guint n_buffers)
{
  GgGcAnswer rate = GG_GC_NO_ANSWER;
  gboolean has_rate =
      device->producer->call.DevGetInfo (device->handle, GG_GC_DEVICE_TICK_FREQUENCY,
                                         GG_GC_INTO (rate)) == GG_GC_SUCCESS;

  *reader = (GgGentlReader){.device = device,
                            .buffer_bytes = buffer_bytes,
                            .n_buffers = n_buffers,
                            .ticks_per_second = has_rate ? rate.number : 0};
}

static guint64
read_timestamp_ns (const GgGentlReader *reader, const Subject *buffer)
{
  GgGcAnswer time;

  if (try_asking (buffer, GG_GC_BUFFER_TIMESTAMP_NS, &time))
    return time.number;
  gboolean has_ticks = try_asking (buffer, GG_GC_BUFFER_TICKS, &time);
  return gg_convert_ticks (time.number, has_ticks ? reader->ticks_per_second : 0);
}

/* Buffers and parts have the same queries under other numbers. */
typedef struct {
  gint32 format, format_namespace, width, height, delivered_height, x, y, row_padding;
} GeometryQueries;

static const GeometryQueries buffer_queries = {
    GG_GC_BUFFER_FORMAT, GG_GC_BUFFER_FORMAT_NAMESPACE, GG_GC_BUFFER_WIDTH,
    GG_GC_BUFFER_HEIGHT, GG_GC_BUFFER_DELIVERED_HEIGHT, GG_GC_BUFFER_X,
    GG_GC_BUFFER_Y,      GG_GC_BUFFER_ROW_PADDING};
static const GeometryQueries part_queries = {
    GG_GC_PART_FORMAT, GG_GC_PART_FORMAT_NAMESPACE, GG_GC_PART_WIDTH,
    GG_GC_PART_HEIGHT, GG_GC_PART_DELIVERED_HEIGHT, GG_GC_PART_X,
    GG_GC_PART_Y,      GG_GC_PART_ROW_PADDING};

/* One that is too large stays so, and is refused later. */
static guint32
ask_field (const Subject *subject, gint32 command, gboolean may_be_zero)
{
  GgGcAnswer answer;

  if (!try_asking (subject, command, &answer) || (answer.number == 0 && !may_be_zero))
    return GG_UNSTATED;
  return (guint32) MIN (answer.number, GG_UNSTATED - 1);
}

static GgImageGeometry
read_geometry (const Subject *subject, const GeometryQueries *queries)
{
  guint64 formats = ask (subject, queries->format_namespace, GG_GC_FORMATS_UNKNOWN);
  gboolean are_formats_known = formats == GG_GC_FORMATS_UNKNOWN || formats == GG_GC_FORMATS_GIGE ||
                               formats == GG_GC_FORMATS_PFNC_32;
  guint32 height = ask_field (subject, queries->height, FALSE);
  guint32 delivered = ask_field (subject, queries->delivered_height, FALSE);
  guint64 padding = ask (subject, queries->row_padding, 0);

  return (GgImageGeometry){.format = are_formats_known ? ask_field (subject, queries->format, FALSE)
                                                       : GG_UNSTATED,
                           .width = ask_field (subject, queries->width, FALSE),
                           .height = MIN (height, delivered),
                           .x = ask_field (subject, queries->x, TRUE),
                           .y = ask_field (subject, queries->y, TRUE),
                           .row_padding = (guint) MIN (padding, G_MAXUINT)};
}

static void
find_image_part (const Subject *whole, const GgGentlBuffer *buffer, GgReceipt *receipt)
{
  const GgGcFunctions *call = &whole->device->producer->call;
  GgPayloadInfo *payload = &receipt->payload;
  Subject part = *whole;
  guint32 count = 0;

  if (call->DSGetNumBufferParts == NULL || call->DSGetBufferPartInfo == NULL ||
      call->DSGetNumBufferParts (whole->device->stream, whole->buffer, &count) != GG_GC_SUCCESS)
    return;
  for (part.part = 0; part.part < MIN (count, GG_GVSP_MAX_PARTS); part.part++) {
    guint64 type = ask (&part, GG_GC_PART_TYPE, 0);

    if (type != GG_PART_2D_IMAGE && type != GG_PART_3D_IMAGE)
      continue;
    payload->has_image = TRUE;
    payload->image_offset = ask (&part, GG_GC_PART_BASE, 0) - (guintptr) buffer->data;
    payload->image_bytes = ask (&part, GG_GC_PART_SIZE, receipt->size - payload->image_offset);
    payload->geometry = read_geometry (&part, &part_queries);
    return;
  }
}

static void
read_payload (const Subject *whole, const GgGentlBuffer *buffer, GgReceipt *receipt)
{
  guint64 type = ask (whole, GG_GC_BUFFER_PAYLOAD_TYPE, GG_GC_PAYLOAD_UNKNOWN);
  GgPayloadInfo *payload = &receipt->payload;

  if (type == GG_GC_PAYLOAD_MULTIPART) {
    payload->type = GG_PAYLOAD_MULTIPART;
    find_image_part (whole, buffer, receipt);
  } else if (type == GG_GC_PAYLOAD_IMAGE || type == GG_GC_PAYLOAD_UNKNOWN ||
             (type == GG_GC_PAYLOAD_CHUNKS &&
              (guint8) ask (whole, GG_GC_BUFFER_HAS_IMAGE, FALSE))) {
    payload->type = GG_PAYLOAD_IMAGE;
    payload->has_image = TRUE;
    payload->image_offset = ask (whole, GG_GC_BUFFER_IMAGE_OFFSET, 0);
    payload->geometry = read_geometry (whole, &buffer_queries);
  } else {
    payload->type = type == GG_GC_PAYLOAD_CHUNKS_ONLY ? GG_PAYLOAD_CHUNKS
                    : type == GG_GC_PAYLOAD_JPEG      ? GG_PAYLOAD_JPEG
                                                      : (int) type;
  }
  payload->is_loose = TRUE;
  payload->is_big_endian = ask (whole, GG_GC_BUFFER_ENDIANNESS, 0) == GG_GC_BIG_ENDIAN;
}

static void
read_chunks (GgGentlReader *reader, const GgGentlBuffer *buffer, GgReceipt *receipt)
{
  const GgGentlDevice *device = reader->device;
  GgGcChunk chunks[GG_MAX_GENTL_CHUNKS];
  gsize count = G_N_ELEMENTS (chunks);

  /* Without the producer's list, they are found by their tags. */
  receipt->chunks.has_big_endian_tags = !g_str_equal (device->link_type, "U3V");
  if (device->producer->call.DSGetBufferChunkData == NULL ||
      device->producer->call.DSGetBufferChunkData (device->stream, buffer->handle, chunks,
                                                   &count) != GG_GC_SUCCESS)
    return;
  receipt->chunks.places = reader->chunks;
  for (gsize i = 0; i < MIN (count, G_N_ELEMENTS (chunks)); i++)
    if ((gsize) chunks[i].offset <= reader->buffer_bytes &&
        chunks[i].size <= reader->buffer_bytes - (gsize) chunks[i].offset)
      reader->chunks[receipt->chunks.count++] =
          (GgChunkPlace){(guint32) chunks[i].id, (gsize) chunks[i].offset, chunks[i].size};
}

GgReceipt
gg_gentl_read_buffer (GgGentlReader *reader, const GgGentlBuffer *buffer)
{
  const GgGentlDevice *device = reader->device;
  Subject whole = {device, buffer->handle, WHOLE_BUFFER};
  guint64 n_underruns = gg_gentl_ask_stream (device, GG_GC_STREAM_N_UNDERRUNS, 0);
  guint64 n_waiting =
      gg_gentl_ask_stream (device, GG_GC_STREAM_N_AWAITING_DELIVERY, reader->n_buffers);
  guint64 size = ask (&whole, GG_GC_BUFFER_SIZE_FILLED, reader->buffer_bytes);
  /* An underrun may lie after any of the frames that wait, or the one that is being filled. */
  GgReceipt receipt = {.data = buffer->data,
                       .has_leader = TRUE,
                       .wire_id =
                           ask (&whole, GG_GC_BUFFER_FRAME_ID, ++reader->n_frames + n_underruns),
                       .timestamp_ns = read_timestamp_ns (reader, &whole),
                       .size = MIN (size, reader->buffer_bytes),
                       .n_underruns = n_underruns,
                       .n_uncertain = (guint) MIN (n_waiting, reader->n_buffers) + 3};

  if ((guint8) ask (&whole, GG_GC_BUFFER_IS_TOO_SMALL, FALSE))
    receipt.flaw = "The frame is larger than the payload size that was announced for it";
  else if ((guint8) ask (&whole, GG_GC_BUFFER_IS_INCOMPLETE, FALSE))
    receipt.flaw = "The producer received only a part of the frame; check the cable and the "
                   "grabber's bandwidth";
  if (receipt.flaw != NULL)
    return receipt;
  read_payload (&whole, buffer, &receipt);
  if (reader->wants_chunks)
    read_chunks (reader, buffer, &receipt);
  return receipt;
}
