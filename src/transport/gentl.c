/* A GenTL producer's data stream: its buffers, and the thread that waits for them. */
#include "transport/transport.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "memory/pages.h"
#include "transport/gentl-buffer.h"

/* The thread asks for no longer wait than this. One that takes many times as long is stuck. */
#define WAIT_MS 100
#define STUCK_US (2 * G_TIME_SPAN_SECOND)
#define STOP_PATIENCE_US (50 * G_TIME_SPAN_MILLISECOND)
#define PAUSE_AFTER_FAILURE_US (10 * G_TIME_SPAN_MILLISECOND)

#define MAX_ALIGNMENT ((gsize) 1 << 30)

/* A g_atomic_rc_box. The thread has a reference, as it may come back from the producer long after
 * the transport has closed. */
typedef struct {
  GgTransport base;
  GgTransportSetup setup;
  ArvDevice *camera;
  GgGentlDevice *device;
  GgProducer *producer;
  GgGentlBuffer *buffers;
  guint n_announced, n_registered;
  gboolean is_producers_memory, is_started;
  GgGcHandle event;
  guint64 n_frames_seen;

  GMutex lock; /* guards the rest, and is held while a buffer is read and handed over */
  GCond has_ended;
  gboolean is_stopping, is_thread_running;
  gint64 waiting_since_us;
  GgGentlReader reader;
} Gentl;

static gboolean
gentl_suits (ArvDevice *device)
{
  return gg_gentl_device_of (device) != NULL;
}

static gsize
get_alignment (const GgGentlDevice *device)
{
  guint64 alignment = gg_gentl_ask_stream (device, GG_GC_STREAM_ALIGNMENT, 1);
  return CLAMP (alignment, 1, MAX_ALIGNMENT);
}

/* The pool's buffers begin and end on pages. For any other alignment, both ends need room. */
static gsize
count_spare_bytes (gsize alignment)
{
  return gg_pages_round_up (1) % alignment == 0 ? 0 : 2 * alignment;
}

static gboolean
gentl_state_needs (ArvDevice *camera, GgBufferNeeds *needs, GError **error)
{
  const GgGentlDevice *device = gg_gentl_device_of (camera);

  if (device->stream == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The producer gives no frames of this device: %s",
                    device->stream_failure->message);
  guint64 count = gg_gentl_ask_stream (device, GG_GC_STREAM_LEAST_BUFFERS, 0);
  needs->least_count = (guint) MIN (count, G_MAXUINT);
  needs->spare_bytes = count_spare_bytes (get_alignment (device));
  if ((guint8) gg_gentl_ask_stream (device, GG_GC_STREAM_DEFINES_PAYLOAD_SIZE, FALSE))
    needs->payload_bytes = gg_gentl_ask_stream (device, GG_GC_STREAM_PAYLOAD_SIZE, 0);
  return TRUE;
}

static gboolean
check (const Gentl *self, GgGcStatus status, const char *call, GError **error)
{
  return gg_producer_check (self->producer, status, call, error);
}

static void
revoke_buffers (Gentl *self)
{
  const GgGcFunctions *call = &self->producer->call;

  call->DSFlushQueue (self->device->stream, GG_GC_DISCARD_ALL);
  while (self->n_announced > 0) {
    gpointer memory = NULL, user_data = NULL;
    call->DSRevokeBuffer (self->device->stream, self->buffers[--self->n_announced].handle, &memory,
                          &user_data);
  }
}

static gboolean
announce_pool (Gentl *self, gsize size, gsize alignment, GError **error)
{
  GgPool *pool = self->setup.pool;

  for (; self->n_announced < pool->count; self->n_announced++) {
    GgGentlBuffer *buffer = &self->buffers[self->n_announced];
    guint8 *start = gg_pool_get_buffer (pool, self->n_announced);

    buffer->data = start + (gg_round_up ((gsize) start, alignment) - (gsize) start);
    if (!check (self,
                self->producer->call.DSAnnounceBuffer (self->device->stream, buffer->data, size,
                                                       buffer, &buffer->handle),
                "DSAnnounceBuffer", error))
      return FALSE;
  }
  return TRUE;
}

/* Memory that cannot be page-locked goes by a plain copy. */
static gboolean
let_producer_allocate (Gentl *self, gsize size, GError **error)
{
  const GgGcFunctions *call = &self->producer->call;
  GgGcHandle stream = self->device->stream;

  self->is_producers_memory = TRUE;
  while (self->n_announced < self->setup.pool->count) {
    GgGentlBuffer *buffer = &self->buffers[self->n_announced];
    GgGcAnswer base = GG_GC_NO_ANSWER;

    if (!check (self, call->DSAllocAndAnnounceBuffer (stream, size, buffer, &buffer->handle),
                "DSAllocAndAnnounceBuffer", error))
      return FALSE;
    self->n_announced++;
    if (!check (
            self,
            call->DSGetBufferInfo (stream, buffer->handle, GG_GC_BUFFER_BASE, GG_GC_INTO (base)),
            "Asking where a buffer is", error) ||
        !gg_ranges_add (self->setup.ranges, buffer->data = base.address, size, error))
      return FALSE;
    self->n_registered++;
  }
  return TRUE;
}

static gboolean
provide_buffers (Gentl *self, GError **error)
{
  gsize alignment = get_alignment (self->device);
  gsize payload_bytes = self->setup.pool->buffer_bytes - count_spare_bytes (alignment);
  gsize size = gg_round_up (payload_bytes, alignment);
  g_autoptr (GError) refusal = NULL;

  if (self->setup.pool->buffer_bytes <= count_spare_bytes (alignment))
    return gg_fail (error, GG_ERROR_CAMERA, "The producer has changed its alignment");
  gg_gentl_reader_init (&self->reader, self->device, payload_bytes, self->setup.pool->count);
  self->reader.wants_chunks = self->setup.has_chunks;
  if (announce_pool (self, size, alignment, &refusal))
    return TRUE;

  revoke_buffers (self);
  if (self->producer->call.DSAllocAndAnnounceBuffer == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "%s", refusal->message);
  g_debug ("%s allocates its own buffers: %s", self->device->address, refusal->message);
  return let_producer_allocate (self, size, error);
}

static void
gentl_requeue (GgTransport *transport, guint buffer)
{
  Gentl *self = (Gentl *) transport;
  self->producer->call.DSQueueBuffer (self->device->stream, self->buffers[buffer].handle);
}

/* By its handle, as not every producer gives the user's pointer back. */
static void
hand_over (Gentl *self, GgGcHandle handle)
{
  for (guint i = 0; i < self->n_announced; i++)
    if (self->buffers[i].handle == handle) {
      GgReceipt receipt = gg_gentl_read_buffer (&self->reader, &self->buffers[i]);

      receipt.buffer = i;
      receipt.is_foreign = self->is_producers_memory;
      self->setup.listener.receive (self->setup.listener.data, &receipt);
      return;
    }
}

static void
clear_gentl (gpointer data)
{
  Gentl *self = data;

  gg_producer_unref (self->producer);
  g_cond_clear (&self->has_ended);
  g_mutex_clear (&self->lock);
}

static gpointer
receive (gpointer data)
{
  Gentl *self = data;
  GgGcHandle event = self->event;

  g_mutex_lock (&self->lock);
  while (!self->is_stopping) {
    GgGcNewBuffer news = {0};
    gsize size = sizeof news;

    self->waiting_since_us = g_get_monotonic_time ();
    g_mutex_unlock (&self->lock);
    GgGcStatus status = self->producer->call.EventGetData (event, &news, &size, WAIT_MS);
    /* Whether the device is gone is found out elsewhere. */
    if (status != GG_GC_SUCCESS && status != GG_GC_TIMEOUT && status != GG_GC_ABORT)
      g_usleep (PAUSE_AFTER_FAILURE_US);
    g_mutex_lock (&self->lock);
    if (status == GG_GC_SUCCESS && !self->is_stopping)
      hand_over (self, news.buffer);
  }
  self->is_thread_running = FALSE;
  g_cond_signal (&self->has_ended);
  g_mutex_unlock (&self->lock);
  g_atomic_rc_box_release_full (self, clear_gentl);
  return NULL;
}

static void
shut_down (gpointer data)
{
  Gentl *self = data;
  const GgGcFunctions *call = &self->producer->call;
  GgGcHandle stream = self->device->stream;

  /* Not every producer can stop at once. */
  if (self->is_started && call->DSStopAcquisition (stream, GG_GC_STOP_AT_ONCE) != GG_GC_SUCCESS)
    call->DSStopAcquisition (stream, 0);
  if (self->event != NULL)
    call->GCUnregisterEvent (stream, GG_GC_EVENT_NEW_BUFFER);
  revoke_buffers (self);
  g_free (self->buffers);
  gg_pool_unref (self->setup.pool);
  g_object_unref (self->camera);
  g_atomic_rc_box_release_full (self, clear_gentl);
}

static void
gentl_close (GgTransport *transport, gboolean is_lost)
{
  Gentl *self = (Gentl *) transport;

  for (guint i = 0; i < self->n_registered; i++)
    gg_ranges_remove (self->setup.ranges, self->buffers[i].data, NULL);
  if (is_lost)
    gg_cleanup_later (shut_down, self);
  else
    shut_down (self);
}

static GgTransport *
gentl_open (const GgTransportSetup *setup, GError **error)
{
  Gentl *self = g_atomic_rc_box_new0 (Gentl);

  self->base.ops = &gg_gentl_transport;
  self->setup = *setup;
  self->camera = g_object_ref (arv_camera_get_device (setup->camera));
  self->device = gg_gentl_device_of (self->camera);
  self->producer = gg_producer_ref (self->device->producer);
  self->buffers = g_new0 (GgGentlBuffer, gg_pool_ref (setup->pool)->count);
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_ended);

  if (!provide_buffers (self, error)) {
    gentl_close (&self->base, FALSE);
    return NULL;
  }
  self->base.has_foreign_buffers = self->is_producers_memory;
  self->base.has_short_ids = g_str_equal (self->device->link_type, "GEV");
  return &self->base;
}

static gboolean
gentl_start (GgTransport *transport, GError **error)
{
  Gentl *self = (Gentl *) transport;
  const GgGcFunctions *call = &self->producer->call;
  GgGcHandle stream = self->device->stream, event = NULL;

  for (guint i = 0; i < self->n_announced; i++)
    if (!check (self, call->DSQueueBuffer (stream, self->buffers[i].handle), "DSQueueBuffer",
                error))
      return FALSE;
  if (!check (self, call->GCRegisterEvent (stream, GG_GC_EVENT_NEW_BUFFER, &event),
              "GCRegisterEvent", error))
    return FALSE;
  self->event = event;
  self->is_started = check (self, call->DSStartAcquisition (stream, 0, GG_GC_INFINITE),
                            "DSStartAcquisition", error);
  if (!self->is_started)
    return FALSE;

  self->is_thread_running = TRUE;
  self->waiting_since_us = g_get_monotonic_time ();
  g_thread_unref (g_thread_new ("gg-gentl", receive, g_atomic_rc_box_acquire (self)));
  return TRUE;
}

static void
gentl_allow_for_exposure (GgTransport *transport G_GNUC_UNUSED, double exposure_us G_GNUC_UNUSED)
{
}

static GgReception
gentl_look (GgTransport *transport)
{
  Gentl *self = (Gentl *) transport;

  g_mutex_lock (&self->lock);
  guint64 n_before = self->n_frames_seen;
  gboolean is_stuck = g_get_monotonic_time () - self->waiting_since_us > STUCK_US;
  self->n_frames_seen = self->reader.n_frames;
  g_mutex_unlock (&self->lock);

  if (self->n_frames_seen != n_before)
    return GG_RECEPTION_FLOWING;
  return gg_gentl_port_probe (GG_GENTL_PORT (self->camera)) && is_stuck ? GG_RECEPTION_STUCK
                                                                        : GG_RECEPTION_SILENT;
}

static GgTransportFacts
gentl_survey (GgTransport *transport G_GNUC_UNUSED)
{
  return (GgTransportFacts){0};
}

/* A thread that the producer does not let go is left behind. It touches nothing when it comes back.
 */
static void
gentl_stop (GgTransport *transport)
{
  Gentl *self = (Gentl *) transport;
  GG_HOLD (&self->lock);

  self->is_stopping = TRUE;
  if (self->is_thread_running && self->producer->call.EventKill != NULL)
    self->producer->call.EventKill (self->event);
  gint64 deadline_us = gg_deadline_us (STOP_PATIENCE_US + 1000 * WAIT_MS);
  while (self->is_thread_running && g_cond_wait_until (&self->has_ended, &self->lock, deadline_us))
    ;
}

const GgTransportOps gg_gentl_transport = {.suits = gentl_suits,
                                           .state_needs = gentl_state_needs,
                                           .open = gentl_open,
                                           .start = gentl_start,
                                           .requeue = gentl_requeue,
                                           .allow_for_exposure = gentl_allow_for_exposure,
                                           .look = gentl_look,
                                           .survey = gentl_survey,
                                           .stop = gentl_stop,
                                           .close = gentl_close};
