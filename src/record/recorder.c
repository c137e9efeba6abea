/* A frame passes two threads, so that its checksum costs the disk no time: the first writes its
 * data, and the second lists it and gives its buffer back. */
#include <gpugrab/recorder.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/folder.h"
#include "source/source.h"

#define MAX_BUFFERS 4096

struct GgRecorder {
  GgTap tap;
  GgSource *source;
  GgFolder folder;

  GMutex finish_lock;
  GThread *writer, *lister;

  GMutex lock;
  GCond has_taken, has_written;
  guint n_buffers;
  guint64 frame_limit;
  /* A ring. Each count is of the frames that have got that far, with or without success. */
  GgRawFrame *frames[MAX_BUFFERS];
  guint64 n_taken, n_written, n_released;
  guint64 first_failure; /* no frame from this one on may be listed */
  gboolean is_finishing;
  guint64 counters[GG_RECORDER_BYTES + 1];
  GError *error;
};

static guint
want_buffers (GgTap *tap, gsize payload_bytes)
{
  GgRecorder *recorder = (GgRecorder *) tap;
  GG_HOLD (&recorder->lock);
  return recorder->n_buffers != 0 ? recorder->n_buffers
                                  : (guint) CLAMP ((256u << 20) / payload_bytes, 4, 256);
}

static void
show (GgTap *tap, GgRawFrame *raw, guint quota)
{
  GgRecorder *recorder = (GgRecorder *) tap;
  GG_HOLD (&recorder->lock);

  if (recorder->frame_limit != 0 && recorder->n_taken >= recorder->frame_limit)
    return;
  if (recorder->error != NULL || recorder->n_taken - recorder->n_released >= quota) {
    recorder->counters[GG_RECORDER_LOST]++;
    return;
  }
  gg_raw_frame_hold (raw);
  recorder->frames[recorder->n_taken++ % MAX_BUFFERS] = raw;
  g_cond_signal (&recorder->has_taken);
}

/* Frame `number`, once `*n_ready` has passed it; NULL at the end. */
static GgRawFrame *
wait_for_frame (GgRecorder *recorder, GCond *changed, const guint64 *n_ready, guint64 number,
                gboolean *is_wanted)
{
  GG_HOLD (&recorder->lock);

  while (*n_ready == number && !(recorder->is_finishing && recorder->n_taken == number))
    g_cond_wait (changed, &recorder->lock);
  *is_wanted = number < recorder->first_failure;
  return *n_ready > number ? recorder->frames[number % MAX_BUFFERS] : NULL;
}

/* Needs the lock, and takes `failure`, which may be NULL. */
static void
note_failure (GgRecorder *recorder, guint64 number, GError *failure)
{
  if (failure == NULL)
    return;
  recorder->first_failure = MIN (recorder->first_failure, number);
  if (recorder->error == NULL)
    recorder->error = failure;
  else
    g_error_free (failure);
}

static gpointer
write_frames (gpointer data)
{
  GgRecorder *recorder = data;
  gboolean is_wanted = FALSE;
  GgRawFrame *raw = NULL;

  for (guint64 number = 0; (raw = wait_for_frame (recorder, &recorder->has_taken,
                                                  &recorder->n_taken, number, &is_wanted)) != NULL;
       number++) {
    GError *failure = NULL;
    if (is_wanted)
      gg_folder_write_data (&recorder->folder, raw, &failure);

    GG_HOLD (&recorder->lock);
    note_failure (recorder, number, failure);
    recorder->n_written++;
    g_cond_signal (&recorder->has_written);
  }
  return NULL;
}

static gpointer
list_frames (gpointer data)
{
  GgRecorder *recorder = data;
  gboolean is_wanted = FALSE;
  GgRawFrame *raw = NULL;

  for (guint64 number = 0;
       (raw = wait_for_frame (recorder, &recorder->has_written, &recorder->n_written, number,
                              &is_wanted)) != NULL;
       number++) {
    GError *failure = NULL;
    gboolean is_listed = is_wanted && gg_folder_list (&recorder->folder, raw, &failure);
    gg_source_release_held (recorder->source, raw);

    GG_HOLD (&recorder->lock);
    note_failure (recorder, number, failure);
    recorder->counters[is_listed ? GG_RECORDER_WRITTEN : GG_RECORDER_LOST]++;
    recorder->counters[GG_RECORDER_BYTES] = recorder->folder.listed_bytes;
    recorder->n_released++;
  }
  return NULL;
}

static void
destroy (gpointer data)
{
  GgRecorder *recorder = data;

  gg_recorder_finish (recorder, NULL);
  gg_source_unref (recorder->source);
  g_clear_error (&recorder->error);
  g_cond_clear (&recorder->has_written);
  g_cond_clear (&recorder->has_taken);
  g_mutex_clear (&recorder->lock);
  g_mutex_clear (&recorder->finish_lock);
  g_free (recorder);
}

GgRecorder *
gg_recorder_new (GgSource *source, const char *folder, GError **error)
{
  g_return_val_if_fail (source != NULL && folder != NULL, NULL);
  GgRecorder *recorder = g_new0 (GgRecorder, 1);

  if (!gg_folder_open (&recorder->folder, folder, source, error)) {
    g_free (recorder);
    return NULL;
  }
  recorder->tap = (GgTap){show, want_buffers};
  recorder->source = gg_source_ref (source);
  recorder->first_failure = G_MAXUINT64;
  g_mutex_init (&recorder->finish_lock);
  g_mutex_init (&recorder->lock);
  g_cond_init (&recorder->has_taken);
  g_cond_init (&recorder->has_written);
  recorder->writer = g_thread_new ("gg-record", write_frames, recorder);
  recorder->lister = g_thread_new ("gg-index", list_frames, recorder);
  if (gg_source_add_tap (source, &recorder->tap))
    return recorder;

  gg_set_error (error, GG_ERROR_BUSY, "%s is being recorded already", source->address);
  destroy (recorder);
  return NULL;
}

void
gg_recorder_free (GgRecorder *recorder)
{
  g_return_if_fail (recorder != NULL);
  gg_source_remove_tap (recorder->source, &recorder->tap);
  gg_cleanup_later (destroy, recorder);
}

void
gg_recorder_set_buffer_count (GgRecorder *recorder, guint count)
{
  g_return_if_fail (recorder != NULL);
  GG_HOLD (&recorder->lock);
  recorder->n_buffers = MIN (count, MAX_BUFFERS);
}

void
gg_recorder_set_frame_limit (GgRecorder *recorder, guint64 n_frames)
{
  g_return_if_fail (recorder != NULL);
  GG_HOLD (&recorder->lock);
  recorder->frame_limit = n_frames;
}

static void
write_the_rest (GgRecorder *recorder)
{
  GError *failure = NULL;

  gg_source_remove_tap (recorder->source, &recorder->tap);
  g_mutex_lock (&recorder->lock);
  recorder->is_finishing = TRUE;
  g_cond_signal (&recorder->has_taken);
  g_cond_signal (&recorder->has_written);
  g_mutex_unlock (&recorder->lock);
  g_thread_join (g_steal_pointer (&recorder->writer));
  g_thread_join (g_steal_pointer (&recorder->lister));
  gg_folder_close (&recorder->folder, &failure);

  GG_HOLD (&recorder->lock);
  note_failure (recorder, recorder->n_taken, failure);
}

gboolean
gg_recorder_finish (GgRecorder *recorder, GError **error)
{
  g_return_val_if_fail (recorder != NULL, FALSE);
  GG_HOLD (&recorder->finish_lock);

  if (recorder->writer != NULL)
    write_the_rest (recorder);
  if (recorder->error != NULL)
    g_propagate_error (error, g_error_copy (recorder->error));
  return recorder->error == NULL;
}

guint64
gg_recorder_get_counter (GgRecorder *recorder, GgRecorderCounter counter)
{
  g_return_val_if_fail (recorder != NULL && counter <= GG_RECORDER_BYTES, 0);
  GG_HOLD (&recorder->lock);
  return recorder->counters[counter];
}

GError *
gg_recorder_dup_error (GgRecorder *recorder)
{
  g_return_val_if_fail (recorder != NULL, NULL);
  GG_HOLD (&recorder->lock);
  return recorder->error != NULL ? g_error_copy (recorder->error) : NULL;
}
