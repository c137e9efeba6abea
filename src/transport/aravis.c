#include "transport/transport.h"

#include "base/cleanup.h"
#include "genicam/errors.h"
#include "gige/block.h"
#include "transport/compat.h"
#include "transport/retention.h"
#include "transport/socket.h"

/* Linux hands over a block of the packet ring after 10 ms, or 40 where its timers are coarse. */
#define RING_QUIET_US 50000
#define MAX_RING_WAITS 20

/* An ArvBuffer's user data. It keeps the memory for as long as Aravis may write to it. */
typedef struct {
  GgPool *pool;
  guint index;
} Loan;

typedef struct {
  GgTransport base;
  GgTransportSetup setup;
  ArvStream *stream;
  GgRetention *retention;
  ArvBuffer **buffers;
  gint n_lent;        /* atomic: the buffers that Aravis has */
  guint64 n_failures; /* for Aravis's thread */
  guint64 n_ignored_bytes, n_handled;
  guint64 n_foreign_underruns; /* for packets from before the start */
} Aravis;

static gboolean
aravis_suits (ArvDevice *device)
{
  return ARV_DEVICE_GET_CLASS (device)->create_stream != NULL;
}

static guint64
get_statistic (Aravis *self, const char *name)
{
  return arv_stream_get_info_uint64_by_name (self->stream, name);
}

static void
aravis_requeue (GgTransport *transport, guint buffer)
{
  Aravis *self = (Aravis *) transport;

  /* A buffer keeps its old status, id and pixels if no leader reaches it; this shows that. */
  arv_buffer_set_system_timestamp (self->buffers[buffer], 0);
  g_atomic_int_inc (&self->n_lent);
  arv_stream_push_buffer (self->stream, g_object_ref (self->buffers[buffer]));
}

static GgImageGeometry
read_geometry (ArvBuffer *buffer, guint part)
{
  gint x = 0, y = 0, width = 0, height = 0, padding = 0, trailing = 0;

  arv_buffer_get_part_region (buffer, part, &x, &y, &width, &height);
  arv_buffer_get_part_padding (buffer, part, &padding, &trailing);
  return (GgImageGeometry){arv_buffer_get_part_pixel_format (buffer, part),
                           (guint32) width,
                           (guint32) height,
                           (guint32) x,
                           (guint32) y,
                           (guint) MAX (padding, 0)};
}

static GgPayloadInfo
read_payload (ArvBuffer *buffer)
{
  GgPayloadInfo payload = {.type = arv_buffer_get_payload_type (buffer)};

  if (payload.type != GG_PAYLOAD_IMAGE && payload.type != GG_PAYLOAD_MULTIPART &&
      payload.type != GG_PAYLOAD_EXTENDED_CHUNKS)
    return payload;
  for (guint part = 0; part < arv_buffer_get_n_parts (buffer) && !payload.has_image; part++) {
    ArvBufferPartDataType type = arv_buffer_get_part_data_type (buffer, part);
    gsize size = 0;

    if (type != ARV_BUFFER_PART_DATA_TYPE_2D_IMAGE && type != ARV_BUFFER_PART_DATA_TYPE_3D_IMAGE)
      continue;
    const guint8 *data = arv_buffer_get_part_data (buffer, part, &size);
    payload.has_image = TRUE;
    payload.image_offset = (guint64) (data - (const guint8 *) arv_buffer_get_data (buffer, NULL));
    payload.image_bytes = size;
    payload.geometry = read_geometry (buffer, part);
  }
  return payload;
}

static void
read_frame (ArvBuffer *buffer, GgReceipt *receipt)
{
  ArvBufferStatus status = arv_buffer_get_status (buffer);

  receipt->wire_id = arv_buffer_get_frame_id (buffer);
  receipt->timestamp_ns = arv_buffer_get_timestamp (buffer);
  if (status == ARV_BUFFER_STATUS_SUCCESS) {
    arv_buffer_get_data (buffer, &receipt->size);
    receipt->payload = read_payload (buffer);
  } else {
    receipt->flaw = status == ARV_BUFFER_STATUS_SIZE_MISMATCH
                        ? "The transfer was not as long as the payload size"
                        : GG_PACKETS_MISSING;
  }
}

static void
on_new_buffer (ArvStream *stream, gpointer data)
{
  g_autoptr (ArvBuffer) buffer = arv_stream_try_pop_buffer (stream);
  Aravis *self = data;

  if (buffer == NULL)
    return;
  guint64 n_failures = get_statistic (self, "n_failures");
  gboolean has_failed = n_failures != self->n_failures;
  int n_filling = g_atomic_int_add (&self->n_lent, -1) - 1 - gg_arv_count_empty_buffers (stream);
  /* While frames wait for resends, an underrun may lie before this one, any that is being filled,
   * or the next one to begin. */
  GgReceipt receipt = {.buffer = ((const Loan *) arv_buffer_get_user_data (buffer))->index,
                       .chunks.has_big_endian_tags = ARV_IS_GV_STREAM (stream),
                       .has_leader = arv_buffer_get_system_timestamp (buffer) != 0,
                       .n_underruns =
                           get_statistic (self, "n_underruns") - self->n_foreign_underruns,
                       .n_uncertain = (guint) MAX (n_filling, 0) + 2};

  self->n_failures = n_failures;
  receipt.data = gg_pool_get_buffer (self->setup.pool, receipt.buffer);
  if (receipt.has_leader)
    read_frame (buffer, &receipt);
  /* For a payload that it does not know, Aravis also hands back a buffer that it never used. */
  if (receipt.has_leader || has_failed)
    self->setup.listener.receive (self->setup.listener.data, &receipt);
  else
    aravis_requeue (&self->base, receipt.buffer);
}

static gboolean
choose_options (ArvCamera *camera, gboolean uses_packet_ring, GError **error)
{
  /* In every version, the asynchronous mode can lose a buffer that is given back promptly. */
  if (arv_camera_is_uv_device (camera))
    arv_camera_uv_set_usb_mode (camera, ARV_UV_USB_MODE_SYNC);
  if (!arv_camera_is_gv_device (camera))
    return TRUE;

  /* Aravis would go on without the ring, and say nothing. */
  if (uses_packet_ring && !gg_check_packet_ring (error))
    return FALSE;
  if (uses_packet_ring && !ARAVIS_HAS_PACKET_SOCKET)
    g_message ("This Aravis was built without -Dpacket-socket=enabled, so it has no packet ring");
  arv_camera_gv_set_stream_options (camera, uses_packet_ring
                                                ? ARV_GV_STREAM_OPTION_NONE
                                                : ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
  arv_camera_gv_set_packet_size_adjustment (camera, ARV_GV_PACKET_SIZE_ADJUSTMENT_NEVER);
  return TRUE;
}

/* Aravis does not give out its own. */
static GgSocket
find_socket (ArvStream *stream)
{
  return gg_udp_find (arv_gv_stream_get_port (ARV_GV_STREAM (stream)));
}

static void
tune (ArvStream *stream, gsize payload_bytes)
{
  /* Aravis's own setting waits for the first packet, which can cost the first frame. */
  if (!gg_socket_enlarge (find_socket (stream), payload_bytes))
    g_object_set (stream, "socket-buffer-size", (int) gg_socket_want_bytes (payload_bytes), NULL);
  /* The default of a quarter allows a frame of three packets no resend at all. */
  g_object_set (stream, "packet-request-ratio", 1.0, NULL);
}

static void
end_loan (gpointer data)
{
  gg_pool_unref (((Loan *) data)->pool);
  g_free (data);
}

static GgTransport *
aravis_open (const GgTransportSetup *setup, GError **error)
{
  GgPool *pool = setup->pool;
  GError *cause = NULL;

  if (!choose_options (setup->camera, setup->uses_packet_ring, error))
    return NULL;
  GgRetention *retention = gg_retention_new (setup->is_line_scan);
  ArvStream *stream =
      gg_arv_create_stream (setup->camera, gg_retention_follow_stream, retention, &cause);
  gg_retention_attach (retention, stream);
  if (!gg_arv_ok (cause, "Opening the stream channel", error))
    return NULL;
  if (ARV_IS_GV_STREAM (stream))
    tune (stream, pool->buffer_bytes);

  Aravis *self = g_new (Aravis, 1);
  *self = (Aravis){.base = {&gg_aravis_transport, .has_short_ids = ARV_IS_GV_STREAM (stream)},
                   .setup = *setup,
                   .stream = stream,
                   .retention = retention,
                   .buffers = g_new (ArvBuffer *, pool->count)};
  for (guint i = 0; i < pool->count; i++) {
    Loan *loan = g_new (Loan, 1);
    *loan = (Loan){gg_pool_ref (pool), i};
    self->buffers[i] =
        arv_buffer_new_full (pool->buffer_bytes, gg_pool_get_buffer (pool, i), loan, end_loan);
  }
  return &self->base;
}

static void
aravis_allow_for_exposure (GgTransport *transport, double exposure_us)
{
  gg_retention_set_usual (((Aravis *) transport)->retention, gg_find_patience_us (exposure_us));
}

static GgReception
aravis_look (GgTransport *transport)
{
  Aravis *self = (Aravis *) transport;

  if (!ARV_IS_GV_STREAM (self->stream))
    return GG_RECEPTION_FLOWING;
  guint64 n_ignored_bytes = get_statistic (self, "n_ignored_bytes");
  guint64 n_handled = get_statistic (self, "n_completed_buffers") +
                      get_statistic (self, "n_failures") + get_statistic (self, "n_underruns");
  /* Aravis discards frames whose ids have gone back. A few late duplicates are ignored too, but
   * never most of a frame. */
  GgReception reception =
      n_handled != self->n_handled ? GG_RECEPTION_FLOWING
      : n_ignored_bytes - self->n_ignored_bytes > self->setup.pool->buffer_bytes / 2
          ? GG_RECEPTION_STUCK
          : GG_RECEPTION_SILENT;

  self->n_ignored_bytes = n_ignored_bytes;
  self->n_handled = n_handled;
  return reception;
}

/* Until Aravis has attached its filter, the ring captures all the host's traffic, and another
 * camera's frame would pass for this one's. Without buffers, Aravis can make no frame of it. */
static void
discard_foreign_packets (Aravis *self)
{
  guint64 n_packets = 0;

  for (int i = 0; i < MAX_RING_WAITS; i++) {
    guint64 before = n_packets;

    g_usleep (RING_QUIET_US);
    n_packets = get_statistic (self, "n_received_packets");
    if (n_packets == before)
      break;
  }
  self->n_foreign_underruns = get_statistic (self, "n_underruns");
  /* The next look is to see only what has come since. */
  aravis_look (&self->base);
}

static void
lend_buffers (Aravis *self)
{
  g_signal_connect (self->stream, "new-buffer", G_CALLBACK (on_new_buffer), self);
  arv_stream_set_emit_signals (self->stream, TRUE);
  for (guint i = 0; i < self->setup.pool->count; i++)
    aravis_requeue (&self->base, i);
}

static gboolean
aravis_start (GgTransport *transport, GError **error)
{
  Aravis *self = (Aravis *) transport;
  gboolean has_ring = self->setup.uses_packet_ring && ARV_IS_GV_STREAM (self->stream);
  GError *cause = NULL;

  if (!has_ring)
    lend_buffers (self);
  if (gg_arv_start_receiving (self->stream, &cause) && has_ring) {
    discard_foreign_packets (self);
    lend_buffers (self);
  }
  return gg_arv_ok (cause, "Opening the stream channel", error);
}

static GgTransportFacts
aravis_survey (GgTransport *transport)
{
  Aravis *self = (Aravis *) transport;
  GgTransportFacts facts = {.is_on_usb = ARV_IS_UV_STREAM (self->stream), .copies_packets = TRUE};

  if (!ARV_IS_GV_STREAM (self->stream))
    return facts;
  facts.n_missing_packets = get_statistic (self, "n_missing_packets");
  facts.n_resent_packets = get_statistic (self, "n_resent_packets");
  /* With the packet ring, nobody reads the socket. */
  if (!self->setup.uses_packet_ring || !ARAVIS_HAS_PACKET_SOCKET)
    gg_socket_survey (find_socket (self->stream), self->setup.pool->buffer_bytes, &facts);
  return facts;
}

static void
aravis_stop (GgTransport *transport)
{
  Aravis *self = (Aravis *) transport;

  /* This waits for a handler that is running. */
  arv_stream_set_emit_signals (self->stream, FALSE);
  gg_retention_detach (self->retention);
}

static void
close_stream (gpointer stream)
{
  gg_arv_stop_receiving (stream);
  g_object_unref (stream);
}

static void
aravis_close (GgTransport *transport, gboolean is_lost)
{
  Aravis *self = (Aravis *) transport;

  if (is_lost)
    gg_cleanup_later (close_stream, self->stream);
  else
    close_stream (self->stream);
  for (guint i = 0; i < self->setup.pool->count; i++)
    g_object_unref (self->buffers[i]);
  g_free (self->buffers);
  g_free (self);
}

const GgTransportOps gg_aravis_transport = {.suits = aravis_suits,
                                            .open = aravis_open,
                                            .start = aravis_start,
                                            .requeue = aravis_requeue,
                                            .allow_for_exposure = aravis_allow_for_exposure,
                                            .look = aravis_look,
                                            .survey = aravis_survey,
                                            .stop = aravis_stop,
                                            .close = aravis_close};
