#include "stream/stream.h"

#include "base/error.h"
#include "base/lock.h"

GgStream *
gg_stream_new (GgSource *source, GgPipeline *pipeline)
{
  g_return_val_if_fail (source != NULL, NULL);
  GgStream *stream = g_atomic_rc_box_new0 (GgStream);

  stream->refs = 1;
  stream->source = gg_source_ref (source);
  stream->outlet = gg_outlet_new ();
  stream->settings = (GgSettings){.open_device = gg_backend_get_opener (GG_BACKEND_AUTO),
                                  .gpu = -1,
                                  .has_timing = TRUE,
                                  .stage_limit_us = 10 * G_TIME_SPAN_SECOND};
  g_mutex_init (&stream->pipelines_lock);
  stream->pipelines = (GgPipelineSet){
      1,
      {g_strdup (GG_MAIN_PIPELINE)},
      {pipeline != NULL ? gg_pipeline_ref (pipeline) : gg_pipeline_parse ("", NULL)},
      g_ptr_array_new ()};
  return stream;
}

GgStream *
gg_stream_ref (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  g_atomic_int_inc (&stream->refs);
  return stream;
}

static void
clear_stream (gpointer data)
{
  GgStream *stream = data;

  for (guint i = 0; i < stream->pipelines.count; i++) {
    g_free (stream->pipelines.names[i]);
    gg_pipeline_unref (stream->pipelines.pipelines[i]);
  }
  g_ptr_array_unref (stream->pipelines.disabled_stages);
  g_mutex_clear (&stream->pipelines_lock);
  g_free (stream->device_description);
  gg_outlet_unref (stream->outlet);
}

void
gg_stream_release_struct (GgStream *stream)
{
  g_atomic_rc_box_release_full (stream, clear_stream);
}

void
gg_stream_unref (GgStream *stream)
{
  g_return_if_fail (stream != NULL);
  if (!g_atomic_int_dec_and_test (&stream->refs))
    return;

  gg_stream_attach (stream, NULL, NULL, NULL, NULL);
  gg_stream_attach_state (stream, NULL, NULL, NULL, NULL);
  gg_stream_stop (stream);
  gg_source_unref (stream->source);
  gg_stream_release_struct (stream);
}

void
gg_stream_set_device_opener (GgStream *stream, GgDeviceOpener open_device)
{
  GG_HOLD (&stream->outlet->lock);
  stream->settings.open_device = open_device;
}

void
gg_stream_set_backend (GgStream *stream, GgBackend backend)
{
  g_return_if_fail (stream != NULL && backend <= GG_BACKEND_CPU);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.open_device = gg_backend_get_opener (backend);
  if (stream->device_description == NULL)
    stream->backend = backend;
}

void
gg_stream_set_gpu (GgStream *stream, guint index)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.gpu = (int) MIN (index, G_MAXINT);
}

void
gg_stream_set_policy (GgStream *stream, GgPolicy policy)
{
  g_return_if_fail (stream != NULL && policy <= GG_POLICY_LATEST);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.policy = policy;
}

void
gg_stream_set_buffer_count (GgStream *stream, guint count)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.n_buffers = count;
}

void
gg_stream_set_slot_count (GgStream *stream, guint count)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.n_slots = count;
}

void
gg_stream_set_host_copy (GgStream *stream, gboolean host_copy)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.has_host_copy = host_copy;
}

void
gg_stream_set_timing (GgStream *stream, gboolean timing)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.has_timing = timing;
}

void
gg_stream_set_upload (GgStream *stream, GgUpload upload)
{
  g_return_if_fail (stream != NULL && upload <= GG_UPLOAD_MAPPED);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.upload = upload;
  if (stream->device_description == NULL)
    stream->upload = upload;
}

void
gg_stream_set_busy_wait (GgStream *stream, gboolean busy_wait)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.is_busy_waiting = busy_wait;
}

void
gg_stream_set_stage_limit_us (GgStream *stream, gint64 limit_us)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->outlet->lock);
  stream->settings.stage_limit_us = limit_us;
}

GgRun *
gg_stream_dup_run (GgStream *stream)
{
  GG_HOLD (&stream->outlet->lock);
  return stream->outlet->run != NULL ? gg_run_ref (stream->outlet->run) : NULL;
}

static guint
count_spare_slots (const GgOutlet *outlet)
{
  const GgRun *run = outlet->run;
  return run != NULL && run->is_launched
             ? run->free.length + run->n_on_device + outlet->ready.length
             : G_MAXUINT;
}

guint
gg_stream_get_spare_slot_count (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, 0);
  GG_HOLD (&stream->outlet->lock);
  return count_spare_slots (stream->outlet);
}

GgFrame *
gg_stream_pop_frame (GgStream *stream, gint64 timeout_us, GError **error)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->outlet->lock);
  GgFrame *frame = gg_outlet_pop (stream->outlet, timeout_us, error);

  stream->outlet->counters[GG_COUNTER_DELIVERED] += frame != NULL;
  if (frame == NULL && count_spare_slots (stream->outlet) == 0)
    gg_prefix_error (error, "The application holds all %u slots; release frames or add slots. ",
                     stream->outlet->run->n_slots);
  return frame;
}

GgFrame *
gg_stream_borrow_frame (GgStream *stream, GError **error)
{
  GG_HOLD (&stream->outlet->lock);
  GgFrame *frame = gg_outlet_pop (stream->outlet, GG_WAIT_FOREVER, error);

  stream->outlet->n_borrowed += frame != NULL;
  return frame;
}

void
gg_stream_account (GgStream *stream, GgCounter counter)
{
  GG_HOLD (&stream->outlet->lock);
  stream->outlet->n_borrowed--;
  stream->outlet->counters[counter]++;
}

gboolean
gg_stream_take_turn (GgStream *stream, guint turn)
{
  GG_HOLD (&stream->outlet->lock);
  stream->settings.turn = turn;
  return stream->settings.gpu < 0;
}

int
gg_stream_get_fd (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, -1);
  GG_HOLD (&stream->outlet->lock);
  stream->outlet->is_polled = TRUE;
  gg_outlet_signal (stream->outlet);
  return stream->outlet->readable.fd;
}

GgState
gg_stream_get_state (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_STATE_IDLE);
  GG_HOLD (&stream->outlet->lock);
  return stream->outlet->state;
}

GError *
gg_stream_dup_error (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->outlet->lock);
  return stream->outlet->error != NULL ? g_error_copy (stream->outlet->error) : NULL;
}

guint64
gg_stream_get_counter (GgStream *stream, GgCounter counter)
{
  g_return_val_if_fail (stream != NULL && counter < GG_N_COUNTERS, 0);
  GG_HOLD (&stream->outlet->lock);
  const GgOutlet *outlet = stream->outlet;
  gboolean has_stopped = outlet->state == GG_STATE_IDLE || outlet->state == GG_STATE_STOPPING;

  /* A rig that has been stopped is about to cancel what it still has. */
  return outlet->counters[counter] +
         (counter == GG_COUNTER_CANCELLED && has_stopped ? outlet->n_borrowed : 0);
}

guint
gg_stream_get_reconnect_count (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, 0);
  GG_HOLD (&stream->outlet->lock);
  return stream->outlet->n_reconnects;
}

char *
gg_stream_dup_incomplete_reason (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->outlet->lock);
  const char *reason = stream->outlet->incomplete_reason;
  return reason[0] != '\0' ? g_strdup (reason) : NULL;
}

GgBackend
gg_stream_get_backend (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_BACKEND_AUTO);
  GG_HOLD (&stream->outlet->lock);
  return stream->backend;
}

char *
gg_stream_dup_device_description (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->outlet->lock);
  return g_strdup (stream->device_description);
}

GgMemory
gg_stream_get_memory (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_MEMORY_PAGEABLE);
  GG_HOLD (&stream->outlet->lock);
  return stream->outlet->plain_copy_reason != NULL ? GG_MEMORY_PAGEABLE : stream->memory;
}

char *
gg_stream_dup_plain_copy_reason (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->outlet->lock);
  return g_strdup (stream->outlet->plain_copy_reason);
}

GgUpload
gg_stream_get_upload (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_UPLOAD_AUTO);
  GG_HOLD (&stream->outlet->lock);
  return stream->upload;
}
