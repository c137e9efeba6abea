/* Settings, which count from the next start on. */
#include "stream/stream.h"

#include "base/lock.h"

void
gg_stream_set_device_opener (GgStream *stream, GgDeviceOpener open_device)
{
  GG_HOLD (&stream->settings_lock);
  stream->settings.open_device = open_device;
}

void
gg_stream_set_backend (GgStream *stream, GgBackend backend)
{
  g_return_if_fail (stream != NULL && backend <= GG_BACKEND_CPU);
  GG_HOLD (&stream->settings_lock);
  stream->settings.open_device = gg_backend_get_opener (backend);
  stream->backend = backend;
}

void
gg_stream_set_gpu (GgStream *stream, guint index)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.gpu = (int) MIN (index, G_MAXINT);
}

void
gg_stream_set_policy (GgStream *stream, GgPolicy policy)
{
  g_return_if_fail (stream != NULL && policy <= GG_POLICY_LATEST);
  GG_HOLD (&stream->settings_lock);
  stream->settings.policy = policy;
}

void
gg_stream_set_buffer_count (GgStream *stream, guint count)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.n_buffers = count;
}

void
gg_stream_set_slot_count (GgStream *stream, guint count)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.n_slots = count;
}

void
gg_stream_set_host_copy (GgStream *stream, gboolean host_copy)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.has_host_copy = host_copy;
}

void
gg_stream_set_timing (GgStream *stream, gboolean timing)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.has_timing = timing;
}

void
gg_stream_set_upload (GgStream *stream, GgUpload upload)
{
  g_return_if_fail (stream != NULL && upload <= GG_UPLOAD_MAPPED);
  GG_HOLD (&stream->settings_lock);
  stream->settings.upload = upload;
}

void
gg_stream_set_priority (GgStream *stream, GgPriority priority)
{
  g_return_if_fail (stream != NULL && priority <= GG_PRIORITY_NORMAL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.priority = priority;
}

void
gg_stream_set_busy_wait (GgStream *stream, gboolean busy_wait)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.is_busy_waiting = busy_wait;
}

void
gg_stream_set_stage_limit_us (GgStream *stream, gint64 limit_us)
{
  g_return_if_fail (stream != NULL);
  GG_HOLD (&stream->settings_lock);
  stream->settings.stage_limit_us = limit_us;
}

gboolean
gg_stream_take_turn (GgStream *stream, guint turn)
{
  GG_HOLD (&stream->settings_lock);
  stream->settings.turn = turn;
  return stream->settings.gpu < 0;
}

int
gg_stream_get_chosen_gpu (GgStream *stream)
{
  GG_HOLD (&stream->settings_lock);
  return stream->settings.gpu;
}

void
gg_stream_set_batch_length (GgStream *stream, guint n_frames)
{
  GG_HOLD (&stream->settings_lock);
  stream->settings.batch_length = n_frames;
}
