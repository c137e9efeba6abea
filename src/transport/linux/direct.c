/* The direct receiver's socket and thread. */
#include "transport/transport.h"

#include "base/clock.h"
#include "base/lock.h"
#include "genicam/errors.h"
#include "platform/linux/sockets.h"
#include "platform/system.h"
#include "transport/linux/packet-batch.h"
#include "transport/socket.h"

#include <errno.h>
#include <netinet/udp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* How long after a packet it spins for the next: when it busy-waits, and near a frame's end. */
#define LINGER_NS 50000000
#define NEAR_END_SPIN_NS 200000

/* More than one thread can receive, so a stream that is any faster never leaves it idle. */
#define FASTEST_BYTES_PER_NS 4
#define SHORTEST_PAUSE_NS 50000
#define LONGEST_PAUSE_NS 250000

typedef struct {
  GgTransport base;
  GgTransportSetup setup;
  int fd;
  guint32 camera;
  guint64 ticks_per_second;
  gsize socket_bytes;
  GThread *thread;
  GgFlag stop_flag;
  gint is_stopping;
  gint patience_us; /* atomic, like the one above */
  guint64 n_packets_seen;

  /* For the thread. */
  GgAssembler *assembler;
  GgPacketBatch *batch;
  guint16 announced_port; /* from which the camera says it sends; 0 once that has proved true */
  guint16 command_id;
  gboolean is_end_near;

  GMutex lock; /* guards the rest */
  guint *free_buffers, n_free;
  GgPacketCounts counts;
} Direct;

static gboolean
direct_suits (ArvDevice *device)
{
  return ARV_IS_GV_DEVICE (device);
}

static void
direct_requeue (GgTransport *transport, guint buffer)
{
  Direct *self = (Direct *) transport;
  GG_HOLD (&self->lock);
  self->free_buffers[self->n_free++] = buffer;
}

/* The one that came back last, which may still be in a cache. */
static int
take_buffer (gpointer owner)
{
  Direct *self = owner;
  GG_HOLD (&self->lock);
  return self->n_free > 0 ? (int) self->free_buffers[--self->n_free] : -1;
}

static gboolean
is_past (gpointer owner, guint64 frame_id, guint64 ticks)
{
  Direct *self = owner;
  return self->setup.listener.is_past (self->setup.listener.data, frame_id,
                                       gg_convert_ticks (ticks, self->ticks_per_second));
}

static GgReceipt
describe (const Direct *self, guint buffer, const GgGvspBlock *block, gsize size)
{
  return (GgReceipt){.buffer = buffer,
                     .data = block->memory.data,
                     .chunks.has_big_endian_tags = TRUE,
                     .has_leader = block->has_leader,
                     .wire_id = block->frame_id,
                     .timestamp_ns = gg_convert_ticks (block->leader.ticks, self->ticks_per_second),
                     .payload = block->leader.payload,
                     .size = size,
                     .flaw = block->flaw,
                     .n_uncertain = 1};
}

static void
report_progress (gpointer owner, guint buffer, const GgGvspBlock *block)
{
  Direct *self = owner;
  GgReceipt receipt = describe (self, buffer, block, block->complete_bytes);

  self->is_end_near = self->setup.listener.progress (self->setup.listener.data, &receipt);
}

static void
finish_frame (gpointer owner, guint buffer, const GgGvspBlock *block, guint64 n_underruns)
{
  Direct *self = owner;
  GgReceipt receipt = describe (self, buffer, block, block->end_bytes);

  receipt.n_underruns = n_underruns;
  self->is_end_near = FALSE;
  self->setup.listener.receive (self->setup.listener.data, &receipt);
}

static void
request_resend (gpointer owner, const GgResendRequest *request)
{
  Direct *self = owner;
  struct sockaddr_in place = gg_make_place (self->camera, GG_GVCP_PORT);
  guint8 bytes[GG_RESEND_COMMAND_BYTES];

  self->command_id = self->command_id % G_MAXUINT16 + 1;
  /* One that cannot be sent is repeated like one that is lost. */
  sendto (self->fd, bytes, gg_gvsp_write_resend (request, self->command_id, bytes), MSG_DONTWAIT,
          (struct sockaddr *) &place, sizeof place);
}

/* The kernel then drops what others send. Port 0 stands for any. */
static gboolean
accept_only_camera (Direct *self, guint16 port)
{
  struct sockaddr_in place = gg_make_place (self->camera, port);
  return connect (self->fd, (struct sockaddr *) &place, sizeof place) == 0;
}

/* Waking for every few packets costs more than receiving them. So far from a frame's end, the
 * socket is left to fill for a moment. Returns 0 for no pause. */
static gint64
find_pause_ns (const Direct *self)
{
  gsize n_bytes = MIN (gg_assembler_forecast (self->assembler).n_bytes, self->socket_bytes / 4);
  gint64 pause_ns = (gint64) (n_bytes / FASTEST_BYTES_PER_NS);

  return pause_ns < SHORTEST_PAUSE_NS ? 0 : MIN (pause_ns, LONGEST_PAUSE_NS);
}

static void
wait_for_packets (Direct *self, gint64 due_ns)
{
  struct pollfd fds[] = {{self->fd, POLLIN, 0}, {gg_flag_get_fd (&self->stop_flag), POLLIN, 0}};
  gint64 wait_ns = CLAMP (due_ns - gg_now_ns (), 0, 3600 * GG_NS_PER_SECOND);

  ppoll (fds, G_N_ELEMENTS (fds),
         &(struct timespec){wait_ns / GG_NS_PER_SECOND, wait_ns % GG_NS_PER_SECOND}, NULL);
}

static void
publish_counts (Direct *self)
{
  GG_HOLD (&self->lock);
  self->counts = gg_assembler_get_counts (self->assembler);
}

static gpointer
receive (gpointer data)
{
  Direct *self = data;
  gint64 heard_ns = 0;
  gboolean may_pause = FALSE;

  while (!g_atomic_int_get (&self->is_stopping)) {
    GgPacketBatchResult result = gg_packet_batch_receive (self->batch, self->fd, self->assembler);
    gint64 due_ns = gg_assembler_update (self->assembler, result.time_ns,
                                         1000 * (gint64) g_atomic_int_get (&self->patience_us));

    if (result.n_packets > 0) {
      heard_ns = result.time_ns;
      may_pause = TRUE;
      if (self->announced_port != 0 && result.source_port == self->announced_port &&
          accept_only_camera (self, self->announced_port))
        self->announced_port = 0;
    }
    publish_counts (self);
    gint64 spin_ns = self->setup.is_busy_waiting ? LINGER_NS
                     : self->is_end_near         ? NEAR_END_SPIN_NS
                                                 : 0;
    if (!result.is_drained || result.time_ns - heard_ns < spin_ns)
      continue;

    gint64 pause_ns = may_pause ? find_pause_ns (self) : 0;
    may_pause = FALSE;
    if (pause_ns > 0)
      nanosleep (&(struct timespec){0, pause_ns}, NULL);
    else
      wait_for_packets (self, due_ns);
  }
  return NULL;
}

static ArvDevice *
get_device (const Direct *self)
{
  return arv_camera_get_device (self->setup.camera);
}

static gboolean
open_socket (Direct *self, struct sockaddr_in *place, GError **error)
{
  GgTransportFacts facts = {0};
  socklen_t length = sizeof *place;
  int on = 1;

  self->fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (self->fd < 0 || self->stop_flag.waitable < 0 ||
      bind (self->fd, (struct sockaddr *) place, length) != 0 || !accept_only_camera (self, 0) ||
      getsockname (self->fd, (struct sockaddr *) place, &length) != 0)
    return gg_fail (error, GG_ERROR_IO, "Cannot open a socket for the camera's frames: %s",
                    g_strerror (errno));
  /* Kernels before 5.0 cannot merge, and nothing depends on it. */
  if (self->setup.merges_packets)
    setsockopt (self->fd, SOL_UDP, UDP_GRO, &on, sizeof on);
  gg_socket_enlarge (self->fd, self->setup.pool->buffer_bytes);
  gg_socket_survey (self->fd, self->setup.pool->buffer_bytes, &facts);
  self->socket_bytes = facts.socket_bytes;
  return TRUE;
}

/* Those that a camera need not have read as 0. */
static guint32
read_optional_register (const Direct *self, guint32 address, GError **cause)
{
  g_autoptr (GError) refusal = NULL;
  guint32 value = 0;

  if (*cause != NULL || arv_device_read_register (get_device (self), address, &value, &refusal))
    return value;
  if (gg_arv_is_silence (refusal))
    *cause = g_steal_pointer (&refusal);
  return 0;
}

static gboolean
open_channel (Direct *self, const struct sockaddr_in *place, GError **error)
{
  ArvDevice *device = get_device (self);
  GError *cause = NULL;
  guint32 packet_size = 0;

  if (arv_device_read_register (device, GG_GVBS_PACKET_SIZE, &packet_size, &cause) &&
      arv_device_write_register (device, GG_GVBS_HOST_ADDRESS, g_ntohl (place->sin_addr.s_addr),
                                 &cause))
    arv_device_write_register (device, GG_GVBS_HOST_PORT, g_ntohs (place->sin_port), &cause);
  gboolean can_resend =
      (read_optional_register (self, GG_GVBS_CAPABILITIES, &cause) & GG_GVBS_CAN_RESEND) != 0;
  self->announced_port = (guint16) read_optional_register (self, GG_GVBS_SOURCE_PORT, &cause);
  if (!gg_arv_ok (cause, "Opening the stream channel", error))
    return FALSE;
  self->ticks_per_second =
      arv_gv_device_get_timestamp_tick_frequency (ARV_GV_DEVICE (device), NULL);

  packet_size &= G_MAXUINT16;
  if (packet_size <= GG_UDP_OVERHEAD + gg_gvsp_count_header_bytes (TRUE, TRUE))
    return gg_fail (
        error, GG_ERROR_CAMERA,
        "The camera's packets of %u bytes leave no room for data; set GevSCPSPacketSize",
        packet_size);
  GgAssemblerOutput output = {.take_buffer = take_buffer,
                              .is_past = is_past,
                              .progress = report_progress,
                              .finish = finish_frame,
                              .request = can_resend ? request_resend : NULL,
                              .owner = self};
  self->assembler = gg_assembler_new (self->setup.pool, packet_size - GG_UDP_OVERHEAD,
                                      self->setup.is_line_scan, &output);
  return TRUE;
}

static void
direct_close (GgTransport *transport, gboolean is_lost)
{
  Direct *self = (Direct *) transport;

  if (!is_lost)
    arv_device_write_register (get_device (self), GG_GVBS_HOST_PORT, 0, NULL);
  if (self->fd >= 0)
    close (self->fd);
  g_clear_pointer (&self->assembler, gg_assembler_free);
  gg_packet_batch_free (self->batch);
  gg_flag_clear (&self->stop_flag);
  g_mutex_clear (&self->lock);
  g_free (self->free_buffers);
  g_free (self);
}

static GgTransport *
direct_open (const GgTransportSetup *setup, GError **error)
{
  ArvGvDevice *device = ARV_GV_DEVICE (arv_camera_get_device (setup->camera));
  struct sockaddr_in place =
      gg_make_place (gg_get_ipv4 (arv_gv_device_get_interface_address (device)), 0);
  Direct *self = g_new (Direct, 1);

  *self = (Direct){.base = {&gg_direct_transport, .has_short_ids = TRUE},
                   .setup = *setup,
                   .camera = gg_get_ipv4 (arv_gv_device_get_device_address (device)),
                   .batch = gg_packet_batch_new (),
                   .free_buffers = g_new (guint, setup->pool->count)};
  g_mutex_init (&self->lock);
  gg_flag_init (&self->stop_flag);
  for (guint i = setup->pool->count; i > 0; i--)
    direct_requeue (&self->base, i - 1);
  if (open_socket (self, &place, error) && open_channel (self, &place, error))
    return &self->base;
  direct_close (&self->base, TRUE);
  return NULL;
}

static gboolean
direct_start (GgTransport *transport, GError **error)
{
  Direct *self = (Direct *) transport;
  g_autoptr (GError) cause = NULL;

  self->thread = g_thread_try_new ("gg-receive", receive, self, &cause);
  return cause == NULL || gg_fail (error, GG_ERROR_NO_MEMORY, "%s", cause->message);
}

static void
direct_allow_for_exposure (GgTransport *transport, double exposure_us)
{
  g_atomic_int_set (&((Direct *) transport)->patience_us, (gint) gg_find_patience_us (exposure_us));
}

static GgPacketCounts
get_counts (Direct *self)
{
  GG_HOLD (&self->lock);
  return self->counts;
}

static GgReception
direct_look (GgTransport *transport)
{
  Direct *self = (Direct *) transport;
  guint64 n_before = self->n_packets_seen;

  self->n_packets_seen = get_counts (self).n_packets;
  return self->n_packets_seen != n_before ? GG_RECEPTION_FLOWING : GG_RECEPTION_SILENT;
}

static GgTransportFacts
direct_survey (GgTransport *transport)
{
  Direct *self = (Direct *) transport;
  GgPacketCounts counts = get_counts (self);
  GgTransportFacts facts = {.n_missing_packets = counts.n_missing_packets,
                            .n_resent_packets = counts.n_resent_packets};

  gg_socket_survey (self->fd, self->setup.pool->buffer_bytes, &facts);
  return facts;
}

static void
direct_stop (GgTransport *transport)
{
  Direct *self = (Direct *) transport;

  g_atomic_int_set (&self->is_stopping, TRUE);
  gg_flag_set (&self->stop_flag, TRUE);
  if (self->thread != NULL)
    g_thread_join (self->thread);
}

const GgTransportOps gg_direct_transport = {.suits = direct_suits,
                                            .open = direct_open,
                                            .start = direct_start,
                                            .requeue = direct_requeue,
                                            .allow_for_exposure = direct_allow_for_exposure,
                                            .look = direct_look,
                                            .survey = direct_survey,
                                            .stop = direct_stop,
                                            .close = direct_close};
