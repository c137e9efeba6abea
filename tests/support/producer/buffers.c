/* What the producer says of a buffer. */
#include "support/producer/producer.h"

#include <string.h>

#define PART_2D_IMAGE 1
#define PART_CUSTOM 1000

static guint64
tell_filled (const Buffer *buffer)
{
  return buffer->wrong_size == FILLED_TOO_MUCH     ? 8 * buffer->filled
         : buffer->wrong_size == FILLED_TOO_LITTLE ? buffer->filled / 2 + 1
                                                   : buffer->filled;
}

static guint64
tell_width (const Buffer *buffer)
{
  return buffer->shot.layout.width * (guint64) (buffer->wrong_size == TOO_WIDE ? 2 : 1);
}

static guint64
tell_image_offset (const Buffer *buffer)
{
  return buffer->image_offset + (buffer->wrong_size == IMAGE_OUTSIDE ? 4 * buffer->size : 0);
}

static guint64
tell_payload_type (const Camera *camera, const Buffer *buffer)
{
  int payload = (int) gg_model_get (camera->model, GG_SIM_PAYLOAD);

  return buffer->is_multipart               ? GG_GC_PAYLOAD_MULTIPART
         : payload == GG_SIM_PAYLOAD_CHUNKS ? GG_GC_PAYLOAD_CHUNKS_ONLY
         : payload == GG_SIM_PAYLOAD_JPEG   ? GG_GC_PAYLOAD_JPEG
         : buffer->shot.chunk_bytes > 0     ? GG_GC_PAYLOAD_CHUNKS
                                            : GG_GC_PAYLOAD_IMAGE;
}

typedef struct {
  gint32 command;
  guint64 value;
  gsize width;
} Fact;

static GgGcStatus
look_up (const Fact *facts, gsize count, gint32 command, void *answer, gsize *size)
{
  for (gsize i = 0; i < count; i++)
    if (facts[i].command == command)
      return answer_number (facts[i].value, facts[i].width, answer, size);
  return GG_GC_NOT_AVAILABLE;
}

GgGcStatus
DSGetBufferInfo (GgGcHandle stream, GgGcHandle handle, GG_GC_QUERY)
{
  GG_HOLD (&producer_lock);
  const Camera *camera = ((Port *) stream)->camera;
  const Buffer *buffer = handle;
  const GgShot *shot = &buffer->shot;
  const Fact facts[] = {
      {GG_GC_BUFFER_BASE, (guintptr) buffer->data, 8},
      {GG_GC_BUFFER_IS_INCOMPLETE, (guint64) buffer->is_incomplete, 1},
      /* These are optional. */
      {GG_GC_BUFFER_SIZE_FILLED, tell_filled (buffer), 8},
      {GG_GC_BUFFER_IS_TOO_SMALL, buffer->wrong_size == OVERFLOWED, 1},
      {GG_GC_BUFFER_FRAME_ID, shot->id, 8},
      {GG_GC_BUFFER_TIMESTAMP_NS, shot->timestamp_ns, 8},
      {GG_GC_BUFFER_PAYLOAD_TYPE, tell_payload_type (camera, buffer), 8},
      {GG_GC_BUFFER_HAS_IMAGE, shot->image_bytes > 0, 1},
      {GG_GC_BUFFER_IMAGE_OFFSET, tell_image_offset (buffer), 8},
      {GG_GC_BUFFER_FORMAT, shot->wire_format, 8},
      {GG_GC_BUFFER_FORMAT_NAMESPACE, GG_GC_FORMATS_PFNC_32, 8},
      {GG_GC_BUFFER_WIDTH, tell_width (buffer), 8},
      {GG_GC_BUFFER_HEIGHT, shot->layout.height, 8},
      {GG_GC_BUFFER_DELIVERED_HEIGHT, (guint64) gg_model_get (camera->model, GG_SIM_SENT_ROWS), 8},
      {GG_GC_BUFFER_X, shot->layout.x, 8},
      {GG_GC_BUFFER_Y, shot->layout.y, 8},
      {GG_GC_BUFFER_ROW_PADDING, shot->row_padding, 8},
      {GG_GC_BUFFER_ENDIANNESS, camera->settings[IS_BIG_ENDIAN] ? GG_GC_BIG_ENDIAN : 1, 4}};

  return look_up (facts, camera->settings[ANSWERS_LITTLE] ? 2 : G_N_ELEMENTS (facts), command,
                  answer, size);
}

GgGcStatus
DSGetNumBufferParts (GgGcHandle stream, GgGcHandle buffer, guint32 *count)
{
  *count = ((Buffer *) buffer)->is_multipart ? 2 : 0;
  return GG_GC_SUCCESS;
}

/* The image is the second part. */
GgGcStatus
DSGetBufferPartInfo (GgGcHandle stream, GgGcHandle handle, guint32 part, GG_GC_QUERY)
{
  const Buffer *buffer = handle;
  const GgShot *shot = &buffer->shot;
  const Fact facts[] = {
      {GG_GC_PART_TYPE, part == 0 ? PART_CUSTOM : PART_2D_IMAGE, 8},
      {GG_GC_PART_BASE, (guintptr) buffer->data + (part == 0 ? 0 : tell_image_offset (buffer)), 8},
      {GG_GC_PART_SIZE, part == 0 ? buffer->image_offset : shot->image_bytes, 8},
      {GG_GC_PART_FORMAT, shot->wire_format, 8},
      {GG_GC_PART_WIDTH, tell_width (buffer), 8},
      {GG_GC_PART_HEIGHT, shot->layout.height, 8},
      {GG_GC_PART_ROW_PADDING, shot->row_padding, 8}};

  return look_up (facts, G_N_ELEMENTS (facts), command, answer, size);
}

GgGcStatus
DSGetBufferChunkData (GgGcHandle stream, GgGcHandle handle, GgGcChunk *chunks, gsize *count)
{
  GG_HOLD (&producer_lock);
  const Buffer *buffer = handle;
  const GgShot *shot = &buffer->shot;
  gsize n_found = 0;

  if (!((Port *) stream)->camera->settings[LISTS_CHUNKS])
    return GG_GC_NOT_IMPLEMENTED;
  for (gssize end = (gssize) shot->chunk_bytes; end > 0 && n_found < *count; n_found++) {
    guint32 tag[2];

    memcpy (tag, shot->chunks + end - sizeof tag, sizeof tag);
    end -= (gssize) (sizeof tag + g_ntohl (tag[1]));
    chunks[n_found] =
        (GgGcChunk){g_ntohl (tag[0]), (gssize) (buffer->image_offset + shot->image_bytes) + end,
                    g_ntohl (tag[1])};
  }
  *count = n_found;
  return GG_GC_SUCCESS;
}
