/* The frames and notes that a track has, as each of its threads handles them. */
#include "record/track.h"

#define MAX_SPARE_COPIES 16

void
gg_pending_push (GgPendingQueue *queue, GgPending *pending)
{
  g_queue_push_tail_link (&queue->items, &pending->in_queue);
  g_cond_signal (&queue->changed);
}

GgPending *
gg_track_pop (GgTrack *track, GgPendingQueue *queue)
{
  while (queue->items.length == 0 && !queue->is_closed)
    g_cond_wait (&queue->changed, &track->lock);
  return queue->items.length > 0 ? g_queue_pop_head_link (&queue->items)->data : NULL;
}

void
gg_track_release_held (GgTrack *track, GgPending *pending)
{
  GgRawFrame *held = g_steal_pointer (&pending->held);

  if (held == NULL)
    return;
  g_mutex_unlock (&track->lock);
  gg_source_release_held (track->source, held);
  g_mutex_lock (&track->lock);
  track->n_held--;
}

void
gg_track_free_note (GgTrack *track, GgNote *note)
{
  track->n_notes--;
  g_free (note->text);
  g_free (note);
}

void
gg_track_queue_note (GgTrack *track, GgPending *pending, const GgRawFrame *raw, const char *text)
{
  GgNote note = {raw->id, raw->host_time_ns, g_strdup (text)};

  track->n_notes++;
  g_queue_push_tail (pending != NULL ? &pending->notes : &track->notes,
                     g_memdup2 (&note, sizeof note));
  g_cond_signal (&track->to_list.changed);
}

static void
free_pending (GgPending *pending)
{
  g_free (pending->copy);
  g_free (pending);
}

void
gg_track_recycle (GgTrack *track, GgPending *pending)
{
  while (pending->notes.length > 0)
    gg_track_free_note (track, g_queue_pop_head (&pending->notes));
  if (pending->copy != NULL && pending->entry.raw.data == pending->copy)
    track->history.n_bytes -= pending->copy_capacity + sizeof *pending;
  g_queue_unlink (&track->all, &pending->by_age);
  /* An event leaves far more copies than the history then needs. */
  if (pending->copy != NULL && track->spare.length >= MAX_SPARE_COPIES)
    free_pending (pending);
  else
    g_queue_push_head_link (&track->spare, &pending->in_queue);
}

void
gg_track_note_failure (GgTrack *track, guint64 number, GError *failure)
{
  if (failure == NULL)
    return;
  track->first_failure = MIN (track->first_failure, number);
  if (track->error == NULL)
    track->error = failure;
  else
    g_error_free (failure);
}

gboolean
gg_track_is_done (const GgTrack *track)
{
  return track->frame_limit != 0 && track->n_taken >= track->frame_limit;
}

void
gg_track_take (GgTrack *track, GgPending *pending)
{
  if (gg_track_is_done (track)) {
    gg_track_recycle (track, pending);
    return;
  }
  pending->number = track->n_taken++;
  pending->entry.follows_pause = track->history.has_skipped;
  track->history.has_skipped = FALSE;
  gg_pending_push (&track->to_write, pending);
}

void
gg_track_free_spare (GgTrack *track)
{
  while (track->spare.length > 0)
    free_pending (g_queue_pop_head_link (&track->spare)->data);
}
