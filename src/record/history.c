/* The last seconds before an event. They are copies in ordinary memory, as the rate is not known
 * when the page-locked pool is made, and seconds of frames would exceed its budget. */
#include "record/track.h"

#include "base/lock.h"

#include <string.h>

typedef struct {
  gint64 time_ns;
  guint64 n_frames;
} Loss;

static gint64
get_time_ns (const GgPending *pending)
{
  return pending->entry.raw.offered_ns;
}

static void
forget_losses (GgHistory *history, gint64 before_ns)
{
  while (history->losses.length > 0 && ((Loss *) history->losses.head->data)->time_ns < before_ns) {
    g_free (g_queue_pop_head (&history->losses));
    history->has_skipped = TRUE;
  }
}

void
gg_history_note_loss (GgTrack *track, gint64 time_ns, guint64 n_frames)
{
  GgHistory *history = &track->history;

  forget_losses (history, time_ns - track->options.before_ns);
  if (time_ns <= history->until_ns)
    track->counters[GG_RECORDER_LOST] += n_frames;
  else
    g_queue_push_tail (&history->losses, g_memdup2 (&(Loss){time_ns, n_frames}, sizeof (Loss)));
}

void
gg_history_forget (GgTrack *track, gint64 before_ns)
{
  GgHistory *history = &track->history;

  forget_losses (history, before_ns);
  while (history->frames.length > 0 && get_time_ns (history->frames.head->data) < before_ns) {
    gg_track_recycle (track, g_queue_pop_head_link (&history->frames)->data);
    history->has_skipped = TRUE;
  }
}

static void
lose (GgTrack *track, GgPending *pending)
{
  gg_history_note_loss (track, get_time_ns (pending), 1);
  gg_track_recycle (track, pending);
}

/* At the cost of the oldest frames that no event has asked for. */
static gboolean
make_room (GgTrack *track, gsize bytes)
{
  GgHistory *history = &track->history;

  while (history->n_bytes + bytes > track->options.history_bytes && history->frames.length > 0)
    lose (track, g_queue_pop_head_link (&history->frames)->data);
  return history->n_bytes + bytes <= track->options.history_bytes;
}

/* Lets go of the lock meanwhile. */
static gboolean
make_copy (GgTrack *track, GgPending *pending)
{
  GgRawFrame *raw = &pending->entry.raw;

  if (!make_room (track, MAX (raw->size, pending->copy_capacity) + sizeof *pending))
    return FALSE;
  g_mutex_unlock (&track->lock);
  if (pending->copy == NULL || pending->copy_capacity < raw->size) {
    g_free (pending->copy);
    pending->copy = g_try_malloc (MAX (raw->size, 1));
    pending->copy_capacity = pending->copy != NULL ? raw->size : 0;
  }
  if (pending->copy != NULL)
    raw->data = memcpy (pending->copy, raw->data, raw->size);
  g_mutex_lock (&track->lock);
  track->history.n_bytes += pending->copy != NULL ? pending->copy_capacity + sizeof *pending : 0;
  return pending->copy != NULL;
}

gpointer
gg_track_copy_frames (gpointer data)
{
  GgTrack *track = data;
  GG_HOLD (&track->lock);

  for (GgPending *pending; (pending = gg_track_pop (track, &track->to_copy)) != NULL;) {
    gg_history_forget (track, get_time_ns (pending) - track->options.before_ns);
    gboolean is_copied = make_copy (track, pending);

    gg_track_release_held (track, pending);
    if (!is_copied)
      lose (track, pending);
    else if (get_time_ns (pending) <= track->history.until_ns)
      gg_track_take (track, pending);
    else
      g_queue_push_tail_link (&track->history.frames, &pending->in_queue);
  }
  return NULL;
}

/* The newest frame that the recording has or will have, or else the next. */
static void
mark_event (GgTrack *track, gint64 earliest_ns)
{
  GgPending *newest = g_queue_peek_tail (&track->all);
  const GgRawFrame *raw = newest != NULL ? &newest->entry.raw : &track->last_listed;

  if (raw->offered_ns != 0 && raw->offered_ns >= earliest_ns)
    gg_track_queue_note (track, newest, raw, NULL);
  else
    track->history.marks_next = TRUE;
}

void
gg_track_save_event (GgTrack *track, gint64 now_ns)
{
  GG_HOLD (&track->lock);
  GgHistory *history = &track->history;
  gint64 earliest_ns = track->options.waits_for_events ? now_ns - track->options.before_ns : 0;

  if (track->to_copy.is_closed)
    return;
  gg_history_forget (track, earliest_ns);
  if (track->n_notes < GG_MAX_WAITING_NOTES)
    mark_event (track, earliest_ns);
  history->until_ns = MAX (history->until_ns, now_ns + track->options.after_ns);
  for (Loss *loss; (loss = g_queue_pop_head (&history->losses)) != NULL; g_free (loss))
    track->counters[GG_RECORDER_LOST] += loss->time_ns >= earliest_ns ? loss->n_frames : 0;
  while (history->frames.length > 0)
    gg_track_take (track, g_queue_pop_head_link (&history->frames)->data);
}
