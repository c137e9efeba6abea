#include "camera/receiver.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "camera/camera.h"
#include "camera/chunks.h"
#include "camera/compat.h"
#include "camera/errors.h"
#include "camera/gaps.h"
#include "camera/gige.h"
#include "camera/latch.h"
#include "camera/payload.h"
#include "camera/triggers.h"

/* An ArvBuffer's user data. It keeps the memory for as long as Aravis may write to it. */
typedef struct {
  GgPool *pool;
  guint index;
} Loan;

struct GgReceiver {
  ArvCamera *camera;
  ArvStream *stream;
  GgSource *source;
  GgPool *pool;
  GgShelf *shelf;
  GgSink *sink;
  ArvBuffer **buffers;
  gint n_lent; /* atomic: the buffers that Aravis has */
  gboolean is_acquiring, runs_freely;
  GgLatch latch;
  guint64 n_ignored_bytes, n_handled;

  /* For Aravis's thread. */
  GgPayloadRules rules;
  GgChunkReader *chunks;
  GgGaps gaps;
  guint64 n_failures;

  GMutex triggers_lock;
  GgTriggers triggers;
};

static void
end_loan (gpointer data)
{
  gg_pool_unref (((Loan *) data)->pool);
  g_free (data);
}

GgReceiver *
gg_receiver_new (GgSource *source, ArvCamera *camera, GgPool *pool, GgSink *sink)
{
  GgReceiver *receiver = g_new0 (GgReceiver, 1);

  receiver->camera = g_object_ref (camera);
  receiver->source = source;
  receiver->pool = pool;
  receiver->shelf = gg_shelf_new (pool, sizeof (GgRawFrame), receiver);
  receiver->sink = sink;
  receiver->gaps.ids_wrap = arv_camera_is_gv_device (camera);
  g_mutex_init (&receiver->triggers_lock);
  receiver->buffers = g_new (ArvBuffer *, pool->count);
  for (guint i = 0; i < pool->count; i++) {
    Loan *loan = g_new (Loan, 1);
    *loan = (Loan){gg_pool_ref (pool), i};
    receiver->buffers[i] =
        arv_buffer_new_full (pool->buffer_bytes, gg_pool_get_buffer (pool, i), loan, end_loan);
  }
  return receiver;
}

void
gg_receiver_requeue (GgReceiver *receiver, guint buffer)
{
  /* A buffer keeps its old status, id and pixels if no leader reaches it; this shows that. */
  arv_buffer_set_system_timestamp (receiver->buffers[buffer], 0);
  g_atomic_int_inc (&receiver->n_lent);
  arv_stream_push_buffer (receiver->stream, g_object_ref (receiver->buffers[buffer]));
}

static guint64
get_statistic (GgReceiver *receiver, const char *name)
{
  return arv_stream_get_info_uint64_by_name (receiver->stream, name);
}

/* Counts what was lost before this buffer, and gives the frame its id and trigger. */
static void
place_in_sequence (GgReceiver *receiver, ArvBuffer *buffer, GgRawFrame *raw)
{
  GgSink *sink = receiver->sink;
  int n_empty = gg_arv_count_empty_buffers (receiver->stream);
  int n_filling = g_atomic_int_get (&receiver->n_lent) - n_empty;
  GgGap gap = gg_gaps_add (&receiver->gaps, arv_buffer_get_frame_id (buffer), raw->timestamp_ns,
                           get_statistic (receiver, "n_underruns"), (guint) MAX (n_filling, 0));

  if (gap.starved > 0)
    sink->count_loss (sink, GG_COUNTER_STARVED, gap.starved, NULL);
  if (gap.missed > 0)
    sink->count_loss (sink, GG_COUNTER_MISSED, gap.missed, NULL);
  raw->id = gap.id;

  g_mutex_lock (&receiver->triggers_lock);
  raw->trigger_number = gg_triggers_match (&receiver->triggers, raw->timestamp_ns, gap.length);
  g_mutex_unlock (&receiver->triggers_lock);
}

/* Returns the buffer that is free again, if any. */
static GgRawFrame *
judge (GgReceiver *receiver, ArvBuffer *buffer)
{
  GgSink *sink = receiver->sink;
  GgRawFrame *raw =
      gg_shelf_get (receiver->shelf, ((const Loan *) arv_buffer_get_user_data (buffer))->index);
  g_autoptr (GError) flaw = NULL;
  /* For a payload that it does not know, Aravis also hands back a buffer that it never used. */
  guint64 n_failures = get_statistic (receiver, "n_failures");
  gboolean was_used = n_failures != receiver->n_failures;

  raw->timestamp_ns = arv_buffer_get_timestamp (buffer);
  raw->host_time_ns = gg_now_ns ();
  raw->n_chunks = 0;
  receiver->n_failures = n_failures;
  g_atomic_int_add (&receiver->n_lent, -1);
  if (arv_buffer_get_system_timestamp (buffer) == 0) {
    if (was_used && gg_gaps_add_nameless (&receiver->gaps, get_statistic (receiver, "n_underruns")))
      sink->count_loss (sink, GG_COUNTER_INCOMPLETE, 1,
                        "A frame's leader was lost, or announced a payload that Aravis cannot "
                        "receive, such as JPEG or GenDC");
    return raw;
  }

  place_in_sequence (receiver, buffer, raw);
  if (!gg_payload_find_image (buffer, &receiver->rules, raw, &flaw)) {
    sink->count_loss (sink, GG_COUNTER_INCOMPLETE, 1, flaw->message);
    return raw;
  }
  if (receiver->chunks != NULL) {
    gsize size = 0;
    const guint8 *payload = arv_buffer_get_data (buffer, &size);
    gg_chunk_reader_read (receiver->chunks, payload, MIN (size, receiver->pool->buffer_bytes), raw);
  }
  return gg_source_offer (receiver->source, sink, raw);
}

static void
on_new_buffer (ArvStream *stream, gpointer data)
{
  g_autoptr (ArvBuffer) buffer = arv_stream_try_pop_buffer (stream);
  GgReceiver *receiver = data;
  GgRawFrame *returned = buffer != NULL ? judge (receiver, buffer) : NULL;

  if (returned != NULL)
    gg_receiver_requeue (receiver, returned->buffer);
  receiver->sink->push (receiver->sink);
}

static void
lock_parameters (GgReceiver *receiver, gboolean is_locked)
{
  /* Aravis never sets it, though some cameras stream only with it. */
  arv_camera_set_integer (receiver->camera, "TLParamsLocked", is_locked, NULL);
}

/* Noted beforehand, as a trigger must not wait for a question. */
static void
note_trigger_mode (GgReceiver *receiver)
{
  receiver->runs_freely =
      g_strcmp0 (arv_camera_get_string (receiver->camera, "TriggerMode", NULL), "Off") == 0;
}

gboolean
gg_receiver_start (GgReceiver *receiver, const GgTree *tree, GError **error)
{
  ArvCamera *camera = receiver->camera;
  const char *vendor = arv_camera_get_vendor_name (camera, NULL);
  GError *cause = NULL;

  receiver->rules = (GgPayloadRules){
      .vendor = g_strdup (vendor != NULL ? vendor : ""),
      .is_line_scan =
          g_strcmp0 (arv_camera_get_string (camera, "DeviceScanType", NULL), "Linescan") == 0,
      .buffer_bytes = receiver->pool->buffer_bytes};
  note_trigger_mode (receiver);
  receiver->chunks = gg_chunk_reader_new (camera, tree);
  /* In every version, the asynchronous mode can lose a buffer that is given back promptly. */
  if (arv_camera_is_uv_device (camera))
    arv_camera_uv_set_usb_mode (camera, ARV_UV_USB_MODE_SYNC);

  receiver->stream = gg_arv_create_stream (camera, &cause);
  if (!gg_arv_ok (cause, "Opening the stream channel", error))
    return FALSE;
  if (ARV_IS_GV_STREAM (receiver->stream)) {
    gg_gige_tune (receiver->stream, receiver->pool->buffer_bytes);
    gg_gige_allow_for_exposure (receiver->stream, camera);
  }
  g_signal_connect (receiver->stream, "new-buffer", G_CALLBACK (on_new_buffer), receiver);
  arv_stream_set_emit_signals (receiver->stream, TRUE);
  for (guint i = 0; i < receiver->pool->count; i++)
    gg_receiver_requeue (receiver, i);

  lock_parameters (receiver, TRUE);
  receiver->is_acquiring = TRUE;
  if (gg_arv_start_receiving (receiver->stream, &cause))
    arv_camera_execute_command (camera, "AcquisitionStart", &cause);
  return gg_arv_ok (cause, "AcquisitionStart", error);
}

static void
close_stream (gpointer stream)
{
  gg_arv_stop_receiving (stream);
  g_object_unref (stream);
}

void
gg_receiver_free (GgReceiver *receiver, gboolean is_lost)
{
  g_autoptr (GError) cause = NULL;

  gg_shelf_close (receiver->shelf);
  /* This waits for a handler that is running. */
  if (receiver->stream != NULL)
    arv_stream_set_emit_signals (receiver->stream, FALSE);
  if (receiver->is_acquiring && !is_lost) {
    arv_camera_execute_command (receiver->camera, "AcquisitionStop", &cause);
    if (!g_error_matches (cause, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_TIMEOUT))
      lock_parameters (receiver, FALSE);
  }
  if (receiver->stream != NULL && is_lost)
    gg_cleanup_later (close_stream, receiver->stream);
  else if (receiver->stream != NULL)
    close_stream (receiver->stream);

  g_clear_pointer (&receiver->chunks, gg_chunk_reader_free);
  for (guint i = 0; i < receiver->pool->count; i++)
    g_object_unref (receiver->buffers[i]);
  g_free (receiver->buffers);
  gg_shelf_unref (receiver->shelf);
  g_free (receiver->rules.vendor);
  g_mutex_clear (&receiver->triggers_lock);
  if (is_lost)
    gg_cleanup_later (g_object_unref, receiver->camera);
  else
    g_object_unref (receiver->camera);
  g_free (receiver);
}

gboolean
gg_receiver_follow_settings (GgReceiver *receiver)
{
  g_autoptr (GError) cause = NULL;

  note_trigger_mode (receiver);
  if (ARV_IS_GV_STREAM (receiver->stream))
    gg_gige_allow_for_exposure (receiver->stream, receiver->camera);
  return arv_camera_get_payload (receiver->camera, &cause) == receiver->pool->buffer_bytes ||
         cause != NULL;
}

gboolean
gg_receiver_trigger (GgReceiver *receiver, guint64 number, GError **error)
{
  GError *cause = NULL;

  if (receiver->runs_freely)
    return gg_fail (
        error, GG_ERROR_INVALID,
        "The camera runs freely, and takes no trigger; set its trigger source to Software");
  gg_latch_refresh (&receiver->latch, receiver->camera);
  g_mutex_lock (&receiver->triggers_lock);
  gg_triggers_add (&receiver->triggers, number, gg_latch_get_earliest_now_ns (&receiver->latch));
  g_mutex_unlock (&receiver->triggers_lock);

  arv_camera_software_trigger (receiver->camera, &cause);

  g_mutex_lock (&receiver->triggers_lock);
  gg_triggers_confirm (&receiver->triggers, number, gg_latch_get_latest_now_ns (&receiver->latch));
  g_mutex_unlock (&receiver->triggers_lock);
  return gg_arv_ok (cause, "TriggerSoftware", error);
}

gboolean
gg_receiver_is_discarding (GgReceiver *receiver)
{
  if (!ARV_IS_GV_STREAM (receiver->stream))
    return FALSE;

  guint64 n_ignored_bytes = get_statistic (receiver, "n_ignored_bytes");
  guint64 n_handled = get_statistic (receiver, "n_completed_buffers") +
                      get_statistic (receiver, "n_failures") +
                      get_statistic (receiver, "n_underruns");
  /* A few late duplicates are ignored too, but never most of a frame. */
  gboolean is_discarding =
      n_handled == receiver->n_handled &&
      n_ignored_bytes - receiver->n_ignored_bytes > receiver->pool->buffer_bytes / 2;

  receiver->n_ignored_bytes = n_ignored_bytes;
  receiver->n_handled = n_handled;
  return is_discarding;
}

GgLinkFacts
gg_receiver_survey (GgReceiver *receiver)
{
  GgLinkFacts facts = {.payload_bytes = receiver->pool->buffer_bytes,
                       .n_buffers = receiver->pool->count};

  if (receiver->stream != NULL && ARV_IS_GV_STREAM (receiver->stream)) {
    facts.n_missing_packets = get_statistic (receiver, "n_missing_packets");
    facts.n_resent_packets = get_statistic (receiver, "n_resent_packets");
    /* With the packet ring, nobody reads the socket. */
    if (!g_atomic_int_get (&receiver->source->camera->wants_packet_ring))
      gg_gige_survey_socket (receiver->stream, &facts);
  }
  return facts;
}
