#include "stream/stream.h"

#include "base/lock.h"

GgStream *
gg_stream_new (GgSource *source, GgPipeline *pipeline)
{
  g_return_val_if_fail (source != NULL, NULL);
  GgStream *stream = g_atomic_rc_box_new0 (GgStream);

  stream->refs = 1;
  stream->source = gg_source_ref (source);
  gg_status_init (&stream->status);
  g_mutex_init (&stream->settings_lock);
  stream->settings = (GgSettings){.open_device = gg_backend_get_opener (GG_BACKEND_AUTO),
                                  .gpu = -1,
                                  .has_timing = TRUE,
                                  .stage_limit_us = 10 * G_TIME_SPAN_SECOND};
  g_mutex_init (&stream->pipelines_lock);
  stream->pipelines = (GgPipelineSet){
      1,
      {g_strdup (GG_MAIN_PIPELINE)},
      {pipeline != NULL ? gg_pipeline_ref (pipeline) : gg_pipeline_parse ("", NULL)},
      .disabled_stages = g_ptr_array_new ()};
  return stream;
}

GgStream *
gg_stream_ref (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  g_atomic_int_inc (&stream->refs);
  return stream;
}

void
gg_pipeline_set_release_members (GgPipelineSet *set)
{
  for (guint i = 0; i < set->count; i++) {
    g_free (set->names[i]);
    gg_pipeline_unref (set->pipelines[i]);
    g_clear_pointer (&set->balances[i], g_atomic_rc_box_release);
  }
}

static void
clear_stream (gpointer data)
{
  GgStream *stream = data;

  gg_pipeline_set_release_members (&stream->pipelines);
  g_ptr_array_unref (stream->pipelines.disabled_stages);
  g_mutex_clear (&stream->pipelines_lock);
  g_mutex_clear (&stream->settings_lock);
  gg_status_clear (&stream->status);
}

void
gg_stream_release_struct (GgStream *stream)
{
  g_atomic_rc_box_release_full (stream, clear_stream);
}

GgSource *
gg_stream_get_source (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  return stream->source;
}

GgRun *
gg_stream_dup_run (GgStream *stream)
{
  GG_HOLD (&stream->status.lock);
  return stream->status.run != NULL ? gg_run_ref (stream->status.run) : NULL;
}

GgState
gg_stream_get_state (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_STATE_IDLE);
  GG_HOLD (&stream->status.lock);
  return stream->status.state;
}

GError *
gg_stream_dup_error (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->status.lock);
  return stream->status.error != NULL ? g_error_copy (stream->status.error) : NULL;
}

guint64
gg_stream_get_counter (GgStream *stream, GgCounter counter)
{
  g_return_val_if_fail (stream != NULL && counter < GG_N_COUNTERS, 0);
  GG_HOLD (&stream->status.lock);
  const GgStatus *status = &stream->status;
  gboolean has_stopped = status->state == GG_STATE_IDLE || status->state == GG_STATE_STOPPING;

  /* A rig that has been stopped is about to cancel what it still has. */
  return status->counters.frames[counter] +
         (counter == GG_COUNTER_CANCELLED && has_stopped ? status->n_borrowed : 0);
}

guint
gg_stream_get_reconnect_count (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, 0);
  GG_HOLD (&stream->status.lock);
  return stream->status.counters.n_reconnects;
}

char *
gg_stream_dup_incomplete_reason (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->status.lock);
  const char *reason = stream->status.counters.incomplete_reason;
  return reason[0] != '\0' ? g_strdup (reason) : NULL;
}

/* Before the first start, what was asked for. */
static GgChoices
get_choices (GgStream *stream)
{
  g_mutex_lock (&stream->settings_lock);
  GgChoices wanted = {.backend = stream->backend, .upload = stream->settings.upload};
  g_mutex_unlock (&stream->settings_lock);

  GG_HOLD (&stream->status.lock);
  return stream->status.choices.device_description != NULL ? stream->status.choices : wanted;
}

GgBackend
gg_stream_get_backend (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_BACKEND_AUTO);
  return get_choices (stream).backend;
}

char *
gg_stream_dup_device_description (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->status.lock);
  return g_strdup (stream->status.choices.device_description);
}

GgMemory
gg_stream_get_memory (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_MEMORY_PAGEABLE);
  GG_HOLD (&stream->status.lock);
  return stream->status.plain_copy_reason != NULL ? GG_MEMORY_PAGEABLE
                                                  : stream->status.choices.memory;
}

char *
gg_stream_dup_plain_copy_reason (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  GG_HOLD (&stream->status.lock);
  return g_strdup (stream->status.plain_copy_reason);
}

GgUpload
gg_stream_get_upload (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, GG_UPLOAD_AUTO);
  return get_choices (stream).upload;
}
