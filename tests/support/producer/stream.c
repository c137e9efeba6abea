/* Buffers on their way round. A frame is taken when it is due and somebody waits for one. */
#include "support/producer/producer.h"

#include "base/clock.h"

#include <string.h>

static Camera *
enter (GgGcHandle stream)
{
  const Port *port = stream;

  MUST (port->kind == STREAM && port->is_open);
  return port->camera;
}

static gsize
get_payload_bytes (const Camera *camera)
{
  return gg_model_get_payload_bytes (camera->model) + camera->settings[EXTRA_PAYLOAD];
}

GgGcStatus
DSGetInfo (GgGcHandle stream, GG_GC_QUERY)
{
  GG_HOLD (&producer_lock);
  const Camera *camera = enter (stream);

  switch (camera->settings[ANSWERS_LITTLE] ? -1 : command) {
  case GG_GC_STREAM_N_UNDERRUNS:
    return answer_number (camera->n_underruns, sizeof (guint64), answer, size);
  case GG_GC_STREAM_N_AWAITING_DELIVERY:
    return answer_number (0, sizeof (gsize), answer, size);
  case GG_GC_STREAM_DEFINES_PAYLOAD_SIZE:
    return answer_number (camera->settings[EXTRA_PAYLOAD] > 0, 1, answer, size);
  case GG_GC_STREAM_PAYLOAD_SIZE:
    return answer_number (camera->settings[EXTRA_PAYLOAD] > 0 ? get_payload_bytes (camera) : 1,
                          sizeof (gsize), answer, size);
  case GG_GC_STREAM_LEAST_BUFFERS:
    return answer_number (camera->settings[LEAST_BUFFERS], sizeof (gsize), answer, size);
  case GG_GC_STREAM_ALIGNMENT:
    return answer_number (camera->settings[ALIGNMENT], sizeof (gsize), answer, size);
  default:
    return GG_GC_NOT_IMPLEMENTED;
  }
}

static GgGcStatus
announce (Camera *camera, Buffer buffer, GgGcHandle *handle)
{
  MUST (buffer.size >= get_payload_bytes (camera) &&
        buffer.size % camera->settings[ALIGNMENT] == 0);
  *handle = g_memdup2 (&buffer, sizeof buffer);
  g_ptr_array_add (camera->buffers, *handle);
  camera->settings[N_ANNOUNCED]++;
  return GG_GC_SUCCESS;
}

/* The refusal comes late, as when a board runs out of room for its descriptors. */
GgGcStatus
DSAnnounceBuffer (GgGcHandle stream, void *memory, gsize size, void *user_data, GgGcHandle *buffer)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (stream);

  MUST ((guintptr) memory % camera->settings[ALIGNMENT] == 0);
  if (camera->settings[REFUSES_MEMORY] && camera->buffers->len > 0)
    return refuse (GG_GC_NOT_IMPLEMENTED, "The board needs memory of its own");
  return announce (camera, (Buffer){.data = memory, .size = size, .user_data = user_data}, buffer);
}

GgGcStatus
DSAllocAndAnnounceBuffer (GgGcHandle stream, gsize size, void *user_data, GgGcHandle *buffer)
{
  GG_HOLD (&producer_lock);
  return announce (
      enter (stream),
      (Buffer){.data = g_malloc (size), .size = size, .user_data = user_data, .is_own = TRUE},
      buffer);
}

GgGcStatus
DSRevokeBuffer (GgGcHandle stream, GgGcHandle handle, void **memory, void **user_data)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (stream);
  Buffer *buffer = handle;

  MUST (g_queue_find (&camera->queue, buffer) == NULL &&
        g_ptr_array_remove (camera->buffers, buffer));
  camera->settings[N_ANNOUNCED]--;
  /* Whoever still reads it must notice. */
  if (buffer->is_own)
    g_free (memset (buffer->data, 0xEE, buffer->size));
  g_free (buffer);
  return GG_GC_SUCCESS;
}

GgGcStatus
DSQueueBuffer (GgGcHandle stream, GgGcHandle buffer)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (stream);

  MUST (g_ptr_array_find (camera->buffers, buffer, NULL) &&
        g_queue_find (&camera->queue, buffer) == NULL);
  g_queue_push_tail (&camera->queue, buffer);
  if (camera->settings[IS_STILL])
    g_cond_broadcast (&producer_changed);
  return GG_GC_SUCCESS;
}

GgGcStatus
DSFlushQueue (GgGcHandle stream, gint32 operation)
{
  GG_HOLD (&producer_lock);
  MUST (operation == GG_GC_DISCARD_ALL);
  g_queue_clear (&enter (stream)->queue);
  return GG_GC_SUCCESS;
}

GgGcStatus
DSStartAcquisition (GgGcHandle stream, gint32 flags, guint64 n_frames)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (stream);

  MUST (!camera->is_grabbing && camera->buffers->len >= camera->settings[LEAST_BUFFERS]);
  camera->is_grabbing = TRUE;
  camera->n_underruns = 0;
  return GG_GC_SUCCESS;
}

GgGcStatus
DSStopAcquisition (GgGcHandle stream, gint32 flags)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (stream);

  MUST (camera->is_grabbing);
  camera->is_grabbing = FALSE;
  g_clear_pointer (&camera->still, g_bytes_unref);
  return GG_GC_SUCCESS;
}

GgGcStatus
GCRegisterEvent (GgGcHandle source, gint32 kind, GgGcHandle *event)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (source);

  MUST (kind == GG_GC_EVENT_NEW_BUFFER && !camera->has_event);
  camera->has_event = TRUE;
  camera->is_killed = FALSE;
  *event = source;
  return GG_GC_SUCCESS;
}

GgGcStatus
GCUnregisterEvent (GgGcHandle source, gint32 kind)
{
  GG_HOLD (&producer_lock);
  MUST (enter (source)->has_event);
  enter (source)->has_event = FALSE;
  return GG_GC_SUCCESS;
}

GgGcStatus
EventKill (GgGcHandle event)
{
  GG_HOLD (&producer_lock);
  enter (event)->is_killed = TRUE;
  g_cond_broadcast (&producer_changed);
  return GG_GC_SUCCESS;
}

static void
copy_image (const Camera *camera, Buffer *buffer, const guint8 *image, gsize size)
{
  guint8 *place = buffer->data + buffer->image_offset;

  if (!camera->settings[IS_BIG_ENDIAN])
    memcpy (place, image, size);
  for (gsize i = 0; camera->settings[IS_BIG_ENDIAN] && i < size; i++)
    place[i] = image[i ^ 1];
}

static void
fill (Camera *camera, Buffer *buffer, const GgShot *shot)
{
  guint64 every = camera->settings[INCOMPLETE_EVERY];

  buffer->shot = *shot;
  buffer->is_multipart = gg_model_get (camera->model, GG_SIM_PAYLOAD) == GG_SIM_PAYLOAD_MULTIPART;
  buffer->image_offset =
      buffer->is_multipart ? GG_SIM_PREAMBLE_BYTES : camera->settings[EXTRA_PAYLOAD];
  buffer->filled = buffer->image_offset + shot->image_bytes + shot->chunk_bytes;
  buffer->is_incomplete = every > 0 && shot->id % every == 0;
  buffer->wrong_size = shot->id % 2 == 0 ? (WrongSize) camera->settings[WRONG_SIZE] : SIZES_RIGHT;
  MUST (buffer->filled <= buffer->size);

  if (camera->settings[IS_STILL]) {
    if (camera->still == NULL)
      camera->still = g_bytes_new (shot->image, shot->image_bytes);
    if (!buffer->has_been_filled)
      copy_image (camera, buffer, g_bytes_get_data (camera->still, NULL), shot->image_bytes);
    buffer->has_been_filled = TRUE;
    return;
  }
  copy_image (camera, buffer, shot->image, shot->image_bytes / (buffer->is_incomplete ? 2 : 1));
  guint8 *chunks = buffer->data + buffer->image_offset + shot->image_bytes;
  memcpy (chunks, shot->chunks, shot->chunk_bytes);
  if (camera->settings[LISTS_CHUNKS] && shot->chunk_bytes > 0)
    memset (chunks + shot->chunk_bytes - 8, 0, 8);
}

/* NULL if the frame was lost. */
static Buffer *
take_frame (Camera *camera)
{
  GgShot shot;
  gg_model_shoot (camera->model, &shot);
  g_autoptr (GBytes) owner G_GNUC_UNUSED = shot.owner;
  Buffer *buffer = shot.is_lost ? NULL : g_queue_pop_head (&camera->queue);

  camera->n_underruns += buffer == NULL && !shot.is_lost;
  if (buffer != NULL)
    fill (camera, buffer, &shot);
  return buffer;
}

static gint64
get_due_us (const Camera *camera)
{
  if (!camera->is_grabbing || is_gone (camera) ||
      (camera->settings[IS_STILL] && camera->queue.length == 0))
    return G_MAXINT64;
  return gg_model_get_due_ns (camera->model) / 1000;
}

static GgGcStatus
wait_for_frame (GgGcHandle event, GgGcNewBuffer *news, gint64 deadline_us, guint64 *hang_ms)
{
  GG_HOLD (&producer_lock);
  Camera *camera = enter (event);

  while (!camera->is_killed && camera->settings[HANG_MS] == 0) {
    gint64 now_us = g_get_monotonic_time (), due_us = get_due_us (camera);
    Buffer *buffer = now_us >= due_us ? take_frame (camera) : NULL;

    if (buffer != NULL) {
      *news = (GgGcNewBuffer){buffer, camera->settings[ANSWERS_LITTLE] ? NULL : buffer->user_data};
      return GG_GC_SUCCESS;
    }
    if (now_us >= deadline_us)
      return is_gone (camera) ? GG_GC_IO : GG_GC_TIMEOUT;
    g_cond_wait_until (&producer_changed, &producer_lock, MIN (due_us, deadline_us));
  }
  *hang_ms = camera->settings[HANG_MS];
  camera->settings[HANG_MS] = 0;
  camera->is_killed = FALSE;
  return GG_GC_ABORT;
}

GgGcStatus
EventGetData (GgGcHandle event, void *data, gsize *size, guint64 timeout_ms)
{
  guint64 hang_ms = 0;
  GgGcStatus status = wait_for_frame (
      event, data, g_get_monotonic_time () + 1000 * (gint64) MIN (timeout_ms, G_MAXINT), &hang_ms);

  if (hang_ms > 0)
    g_usleep (1000 * hang_ms);
  return status;
}
