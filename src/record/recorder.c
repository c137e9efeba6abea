/* A folder, and a track for each camera. */
#include "record/recorder.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "memory/pages.h"
#include "record/track.h"

#include <string.h>

#define MAX_BUFFERS 4096

struct GgRecorder {
  GgFolder folder;
  GgTrack *tracks[GG_MAX_RECORDED_CAMERAS];
  guint count;

  GMutex finish_lock; /* held through the finish */
  gboolean is_finished;
};

static void
destroy (gpointer data)
{
  GgRecorder *recorder = data;

  gg_recorder_finish (recorder, NULL);
  for (guint i = 0; i < recorder->count; i++)
    gg_track_free (recorder->tracks[i]);
  g_mutex_clear (&recorder->finish_lock);
  g_free (recorder);
}

static GgRecorder *
create (GgSource *const *sources, guint count, gboolean is_rig, guint64 n_sets_before,
        const char *folder, const GgRecorderOptions *given, GError **error)
{
  GgRecorder *recorder = g_new0 (GgRecorder, 1);
  GgRecorderOptions options = given != NULL ? *given : (GgRecorderOptions){0};

  g_mutex_init (&recorder->finish_lock);
  options.history_bytes =
      (options.history_bytes != 0 ? options.history_bytes : gg_get_ram_bytes () / 4) / count;
  gboolean ok = gg_folder_open (&recorder->folder, folder, sources, count, is_rig, &options, error);
  for (guint i = 0; ok && i < count; i++) {
    recorder->tracks[i] =
        gg_track_new (sources[i], &recorder->folder, i, &options, n_sets_before, error);
    ok = recorder->tracks[i] != NULL;
    recorder->count += (guint) ok;
  }
  for (guint i = 0; ok && i < count; i++)
    ok = gg_source_add_tap (sources[i], &recorder->tracks[i]->tap) ||
         gg_fail (error, GG_ERROR_BUSY, "%s is being recorded already", sources[i]->address);
  if (!ok)
    g_clear_pointer (&recorder, destroy);
  return recorder;
}

GgRecorder *
gg_recorder_new (GgSource *source, const char *folder, GError **error)
{
  return gg_recorder_new_with_options (source, folder, NULL, error);
}

GgRecorder *
gg_recorder_new_with_options (GgSource *source, const char *folder,
                              const GgRecorderOptions *options, GError **error)
{
  g_return_val_if_fail (source != NULL && folder != NULL, NULL);
  return create (&source, 1, FALSE, 0, folder, options, error);
}

GgRecorder *
gg_recorder_new_for_sets (GgSource *const *sources, guint count, guint64 n_sets_before,
                          const char *folder, const GgRecorderOptions *options, GError **error)
{
  return create (sources, count, TRUE, n_sets_before, folder, options, error);
}

static void
remove_taps (GgRecorder *recorder)
{
  for (guint i = 0; i < recorder->count; i++)
    gg_source_remove_tap (recorder->tracks[i]->source, &recorder->tracks[i]->tap);
}

void
gg_recorder_free (GgRecorder *recorder)
{
  g_return_if_fail (recorder != NULL);
  remove_taps (recorder);
  gg_cleanup_later (destroy, recorder);
}

void
gg_recorder_set_buffer_count (GgRecorder *recorder, guint count)
{
  g_return_if_fail (recorder != NULL);
  for (guint i = 0; i < recorder->count; i++) {
    GG_HOLD (&recorder->tracks[i]->lock);
    recorder->tracks[i]->n_buffers = MIN (count, MAX_BUFFERS);
  }
}

void
gg_recorder_set_frame_limit (GgRecorder *recorder, guint64 n_frames)
{
  g_return_if_fail (recorder != NULL);
  for (guint i = 0; i < recorder->count; i++) {
    GG_HOLD (&recorder->tracks[i]->lock);
    recorder->tracks[i]->frame_limit = n_frames;
  }
}

void
gg_recorder_save_event (GgRecorder *recorder)
{
  g_return_if_fail (recorder != NULL);
  gint64 now_ns = gg_now_ns ();

  for (guint i = 0; i < recorder->count; i++)
    gg_track_save_event (recorder->tracks[i], now_ns);
}

gboolean
gg_recorder_add_raw_note (GgRecorder *recorder, const GgRawFrame *raw, const char *text,
                          GError **error)
{
  if (text != NULL && strnlen (text, GG_MAX_NOTE_BYTES + 1) > GG_MAX_NOTE_BYTES)
    return gg_fail (error, GG_ERROR_LIMIT, "A note has at most %d bytes", GG_MAX_NOTE_BYTES);
  if (text != NULL && !g_utf8_validate (text, -1, NULL))
    return gg_fail (error, GG_ERROR_INVALID, "A note must be UTF-8");
  for (guint i = 0; i < recorder->count; i++)
    if (recorder->tracks[i]->source == raw->source)
      return gg_track_add_note (recorder->tracks[i], raw, text, error);
  return gg_fail (error, GG_ERROR_INVALID,
                  "That frame is not of a source that this recorder records");
}

gboolean
gg_recorder_finish (GgRecorder *recorder, GError **error)
{
  g_return_val_if_fail (recorder != NULL, FALSE);
  GG_HOLD (&recorder->finish_lock);

  if (!recorder->is_finished) {
    remove_taps (recorder);
    for (guint i = 0; i < recorder->count; i++)
      gg_track_finish (recorder->tracks[i]);
    gg_folder_close (&recorder->folder,
                     gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) > 0);
    recorder->is_finished = TRUE;
  }

  GError *failure = gg_recorder_dup_error (recorder);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

guint64
gg_recorder_get_counter (GgRecorder *recorder, GgRecorderCounter counter)
{
  g_return_val_if_fail (recorder != NULL && counter <= GG_RECORDER_STORED_PLAIN, 0);
  guint64 sum = 0;

  for (guint i = 0; i < recorder->count; i++) {
    GG_HOLD (&recorder->tracks[i]->lock);
    sum += recorder->tracks[i]->counters[counter];
  }
  return sum;
}

GError *
gg_recorder_dup_error (GgRecorder *recorder)
{
  g_return_val_if_fail (recorder != NULL, NULL);

  for (guint i = 0; i < recorder->count; i++) {
    GG_HOLD (&recorder->tracks[i]->lock);
    if (recorder->tracks[i]->error != NULL)
      return g_error_copy (recorder->tracks[i]->error);
  }
  return NULL;
}
