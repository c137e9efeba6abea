#include "record/track.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"

static guint
want_buffers (GgTap *tap, gsize payload_bytes)
{
  GgTrack *track = (GgTrack *) tap;
  GG_HOLD (&track->lock);
  return track->n_buffers != 0 ? track->n_buffers
                               : (guint) CLAMP ((256u << 20) / payload_bytes, 4, 256);
}

static gboolean
is_full (GgTap *tap, guint quota)
{
  GgTrack *track = (GgTrack *) tap;
  GG_HOLD (&track->lock);
  return !gg_track_is_done (track) && track->n_held >= quota;
}

static void
lose (GgTrack *track, guint64 n_frames)
{
  if (track->options.waits_for_events)
    gg_history_note_loss (track, gg_now_ns (), n_frames);
  else
    track->counters[GG_RECORDER_LOST] += n_frames;
}

static void
count_lost (GgTap *tap, guint64 n_frames)
{
  GgTrack *track = (GgTrack *) tap;
  GG_HOLD (&track->lock);

  /* A gap before its first frame is not in the recording. */
  if ((track->n_taken > 0 || track->all.length > 0) && !gg_track_is_done (track))
    lose (track, n_frames);
}

static void
show (GgTap *tap, GgRawFrame *raw, guint quota)
{
  GgTrack *track = (GgTrack *) tap;
  GG_HOLD (&track->lock);

  track->quota = quota;
  if (gg_track_is_done (track))
    return;
  if (track->error != NULL || track->n_held >= quota) {
    lose (track, 1);
    return;
  }

  GgPending *pending =
      track->spare.length > 0 ? g_queue_pop_head_link (&track->spare)->data : g_new0 (GgPending, 1);
  pending->by_age.data = pending->in_queue.data = pending;
  gg_raw_frame_copy (&pending->entry.raw, raw);
  pending->entry.raw.set_number = 0;
  pending->entry.raw.set_time_ns = 0;
  gg_raw_frame_hold (pending->held = raw);
  track->n_held++;
  g_queue_push_tail_link (&track->all, &pending->by_age);
  if (track->history.marks_next)
    gg_track_queue_note (track, pending, raw, NULL);
  track->history.marks_next = FALSE;
  if (track->options.waits_for_events)
    gg_pending_push (&track->to_copy, pending);
  else
    gg_track_take (track, pending);
}

/* `raw` is the stream's copy of the frame. */
static GgPending *
find_pending (GgTrack *track, const GgRawFrame *raw)
{
  for (GList *at = track->all.tail; at != NULL; at = at->prev) {
    const GgRawFrame *own = &((GgPending *) at->data)->entry.raw;
    if (own->offered_ns == raw->offered_ns && own->id == raw->id)
      return at->data;
    if (own->offered_ns < raw->offered_ns)
      break;
  }
  return NULL;
}

static void
note_set (GgTap *tap, const GgRawFrame *raw, guint64 set_number, gint64 time_ns)
{
  GgTrack *track = (GgTrack *) tap;
  GG_HOLD (&track->lock);
  GgPending *pending = find_pending (track, raw);

  if (!track->folder->is_rig)
    return;
  track->last_set =
      (GgLastSet){set_number > track->n_sets_before ? set_number - track->n_sets_before : 0,
                  raw->timestamp_ns, MAX (time_ns, 1), raw->host_time_ns};
  /* One that has a time is being listed. */
  if (pending != NULL && pending->entry.raw.set_time_ns == 0) {
    pending->entry.raw.set_number = track->last_set.number;
    pending->entry.raw.set_time_ns = track->last_set.time_ns;
  }
  g_cond_signal (&track->to_list.changed);
}

gboolean
gg_track_add_note (GgTrack *track, const GgRawFrame *raw, const char *text, GError **error)
{
  GG_HOLD (&track->lock);
  GgPending *pending = find_pending (track, raw);

  if (track->error != NULL) {
    g_propagate_error (error, g_error_copy (track->error));
    return FALSE;
  }
  if (track->to_copy.is_closed)
    return gg_fail (error, GG_ERROR_NOT_RUNNING, "The recording has been finished");
  if (track->n_notes >= GG_MAX_WAITING_NOTES)
    return gg_fail (error, GG_ERROR_LIMIT, "%d marks and notes are waiting for the disk already",
                    GG_MAX_WAITING_NOTES);
  /* A later frame than all that are listed has been passed over. */
  if (pending != NULL || raw->offered_ns <= track->last_listed.offered_ns)
    gg_track_queue_note (track, pending, raw, text);
  return TRUE;
}

GgTrack *
gg_track_new (GgSource *source, GgFolder *folder, guint camera, const GgRecorderOptions *options,
              guint64 n_sets_before, GError **error)
{
  GgSegment *first = gg_segment_open (folder, camera, folder->current, error);

  if (first == NULL)
    return NULL;
  if (!gg_segment_sync (first, error)) {
    gg_segment_close (first, NULL);
    return NULL;
  }

  GgTrack *track = g_new (GgTrack, 1);
  /* With two or more, one compresses while another waits for the disk. */
  guint n_compressors =
      CLAMP (g_get_num_processors () / folder->camera_paths->len, 2, GG_MAX_WRITERS);
  *track = (GgTrack){{show, is_full, count_lost, want_buffers, note_set},
                     gg_source_ref (source),
                     folder,
                     camera,
                     *options,
                     n_sets_before,
                     .n_writers = options->compresses ? n_compressors : 1,
                     .writing = first,
                     .listing = first,
                     .first_failure = G_MAXUINT64};
  g_queue_push_tail (&track->segments, first);
  g_mutex_init (&track->lock);
  g_cond_init (&track->to_copy.changed);
  g_cond_init (&track->to_write.changed);
  g_cond_init (&track->to_list.changed);
  g_cond_init (&track->has_turn);
  g_cond_init (&track->has_sync_work);
  track->syncer = g_thread_new ("gg-sync", gg_track_sync_files, track);
  track->lister = g_thread_new ("gg-index", gg_track_list_frames, track);
  for (guint i = 0; i < track->n_writers; i++)
    track->writers[i] = g_thread_new ("gg-record", gg_track_write_frames, track);
  if (options->waits_for_events)
    track->copier = g_thread_new ("gg-history", gg_track_copy_frames, track);
  return track;
}

static void
close_queue (GgTrack *track, GgPendingQueue *queue)
{
  GG_HOLD (&track->lock);
  queue->is_closed = TRUE;
  g_cond_broadcast (&queue->changed);
}

void
gg_track_finish (GgTrack *track)
{
  close_queue (track, &track->to_copy);
  if (track->copier != NULL)
    g_thread_join (track->copier);
  close_queue (track, &track->to_write);
  for (guint i = 0; i < track->n_writers; i++)
    g_thread_join (track->writers[i]);
  close_queue (track, &track->to_list);
  g_thread_join (track->lister);
  g_thread_join (track->syncer);

  GG_HOLD (&track->lock);
  gg_history_forget (track, G_MAXINT64);
  gg_track_free_spare (track);
}

void
gg_track_free (GgTrack *track)
{
  gg_source_unref (track->source);
  g_clear_error (&track->error);
  g_cond_clear (&track->has_sync_work);
  g_cond_clear (&track->has_turn);
  g_cond_clear (&track->to_list.changed);
  g_cond_clear (&track->to_write.changed);
  g_cond_clear (&track->to_copy.changed);
  g_mutex_clear (&track->lock);
  g_free (track);
}
