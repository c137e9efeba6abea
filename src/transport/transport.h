/* One table for all that can fill a pool with a camera's frames. A transport moves bytes and says
 * what came; judging and counting that is up to the camera. */
#pragma once

#include "base/clock.h"
#include "gige/gvsp.h"
#include "memory/pool.h"
#include "memory/ranges.h"

#include <arv.h>

typedef struct {
  guint32 id;
  gsize start, size;
} GgChunkPlace;

/* Where a payload's chunks are: in a list, or else before the tags that end them. */
typedef struct {
  const GgChunkPlace *places;
  guint count;
  gboolean has_big_endian_tags;
} GgChunkLayout;

/* One buffer, as it has been filled. */
typedef struct {
  guint buffer;
  guint8 *data;
  gboolean is_foreign; /* it is not in the pool */
  /* Without a leader, nothing below is known of the frame but the underruns. */
  gboolean has_leader;
  guint64 wire_id, timestamp_ns;
  GgPayloadInfo payload;
  GgChunkLayout chunks;
  gsize size;       /* of what has arrived */
  const char *flaw; /* NULL if it is whole */

  guint64 n_underruns; /* it has grown if frames found no buffer */
  guint n_uncertain;   /* the gaps, from this frame's on, in which those may lie */
} GgReceipt;

/* Called on the transport's own thread, in the order in which the frames began. */
typedef struct {
  /* Whether a frame with this leader has been delivered or counted already. */
  gboolean (*is_past) (gpointer data, guint64 wire_id, guint64 timestamp_ns);
  /* Of the next frame to be received, whose first `size` bytes are final. Not all transports tell.
   * Returns whether to spin for the rest. */
  gboolean (*progress) (gpointer data, const GgReceipt *receipt);
  /* Hands the buffer over, until `requeue`. */
  void (*receive) (gpointer data, const GgReceipt *receipt);
  gpointer data;
} GgListener;

typedef struct {
  ArvCamera *camera;
  GgPool *pool;
  GgListener listener;
  GgRanges *ranges; /* for page-locking buffers that are not the pool's */
  gboolean has_chunks;
  gboolean is_line_scan;     /* a frame may pause for any time */
  gboolean is_busy_waiting;  /* latency is worth a core */
  gboolean uses_packet_ring; /* for Aravis */
  gboolean merges_packets;   /* for the direct receiver */
} GgTransportSetup;

typedef enum {
  GG_RECEPTION_FLOWING,
  GG_RECEPTION_SILENT,
  /* No frame will come until the transport is opened anew. */
  GG_RECEPTION_STUCK,
} GgReception;

/* What is unknown is 0. */
typedef struct {
  gsize socket_bytes, wanted_socket_bytes;
  guint n_socket_drops;
  guint64 n_missing_packets, n_resent_packets;
  gboolean is_on_usb, copies_packets;
} GgTransportFacts;

/* What a transport asks of the pool, beyond what the camera does. */
typedef struct {
  guint least_count;
  guint64 payload_bytes; /* 0 leaves that to the camera */
  gsize spare_bytes;     /* in each buffer, beside the payload */
} GgBufferNeeds;

/* Transports extend this struct. */
typedef struct GgTransport GgTransport;

typedef struct {
  gboolean (*suits) (ArvDevice *device);
  /* NULL if it has none. */
  gboolean (*state_needs) (ArvDevice *device, GgBufferNeeds *needs, GError **error);
  /* Talks to the camera, and takes all of the pool's buffers. Nothing is received yet. */
  GgTransport *(*open) (const GgTransportSetup *setup, GError **error);
  gboolean (*start) (GgTransport *transport, GError **error);
  /* Any thread may call this one. It does not block. */
  void (*requeue) (GgTransport *transport, guint buffer);
  /* Some cameras expose after sending the leader. */
  void (*allow_for_exposure) (GgTransport *transport, double exposure_us);
  /* What has come since the last call. */
  GgReception (*look) (GgTransport *transport);
  GgTransportFacts (*survey) (GgTransport *transport);
  /* Waits for a call to the listener that is under way. None follows. */
  void (*stop) (GgTransport *transport);
  /* After `stop`. Talks to the camera unless it is lost, and then does not block. */
  void (*close) (GgTransport *transport, gboolean is_lost);
} GgTransportOps;

struct GgTransport {
  const GgTransportOps *ops;
  gboolean has_short_ids;       /* they may wrap at 65535 */
  gboolean has_foreign_buffers; /* which go with the transport, and not with the pool */
};

/* Aravis's own stream, for GigE Vision and USB3 Vision. */
extern const GgTransportOps gg_aravis_transport;

/* GigE Vision packets straight to their place. */
extern const GgTransportOps gg_direct_transport;

/* A vendor's producer, for frame grabbers and all else that it drives. */
extern const GgTransportOps gg_gentl_transport;

/* Like Aravis, it takes the host's time for a camera that does not say how fast its clock is. */
static inline guint64
gg_convert_ticks (guint64 ticks, guint64 ticks_per_second)
{
  if (ticks_per_second == 0)
    return (guint64) g_get_real_time () * 1000;
  return ticks / ticks_per_second * GG_NS_PER_SECOND +
         (guint64) ((double) (ticks % ticks_per_second) * (1e9 / (double) ticks_per_second));
}

/* How long a GigE frame may be silent before it is given up. */
static inline guint
gg_find_patience_us (double exposure_us)
{
  return 200000 + (exposure_us > 0 ? (guint) MIN (exposure_us, 1e9) : 0);
}
