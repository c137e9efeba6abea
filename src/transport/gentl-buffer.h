/* What a GenTL producer says of a filled buffer. Most of its answers are optional, and some
 * producers give wrong ones. */
#pragma once

#include "gentl/device.h"
#include "transport/transport.h"

#define GG_MAX_GENTL_CHUNKS 256

typedef struct {
  GgGcHandle handle;
  guint8 *data;
} GgGentlBuffer;

/* For one thread. */
typedef struct {
  const GgGentlDevice *device;
  gsize buffer_bytes;
  guint n_buffers;
  guint64 ticks_per_second; /* 0 if unknown */
  gboolean wants_chunks;
  guint64 n_frames;
  GgChunkPlace chunks[GG_MAX_GENTL_CHUNKS];
} GgGentlReader;

void gg_gentl_reader_init (GgGentlReader *reader, const GgGentlDevice *device, gsize buffer_bytes,
                           guint n_buffers);

/* All but the buffer's index. The receipt's chunks are valid until the next call. */
GgReceipt gg_gentl_read_buffer (GgGentlReader *reader, const GgGentlBuffer *buffer);
