/* From a track's queue to the disk. These threads hold its lock except while they work. */
#include "record/track.h"

#include "base/clock.h"
#include "base/lock.h"
#include "record/compression.h"

/* A power cut takes this, and the time of two syncs. */
#define SYNC_PERIOD_US (400 * G_TIME_SPAN_MILLISECOND)

/* So that compression and a rig's matching add little to that. */
#define MAX_DELAY_NS (GG_NS_PER_SECOND / 10)

/* A pipeline's first frame takes longer, and until it is matched the camera's clock is unknown. */
#define MAX_FIRST_DELAY_NS (GG_NS_PER_SECOND / 2)

#define MAX_REPLAY_DELAY_NS (10 * GG_NS_PER_SECOND)
#define MAX_OPEN_SEGMENTS 4

/* A replay waits. */
static gboolean
is_behind (const GgTrack *track, const GgPending *pending, gint64 patience_ns)
{
  if (track->source->replay != NULL)
    return FALSE;
  if (track->options.waits_for_events)
    return track->history.n_bytes > track->options.history_bytes / 4 * 3;
  return 2 * track->n_held > track->quota + 1 ||
         gg_now_ns () - pending->entry.raw.offered_ns >= patience_ns;
}

/* If it is the disk that is behind, plain frames would make that worse. */
static gboolean
has_time_to_compress (const GgTrack *track, const GgPending *pending)
{
  return !is_behind (track, pending, MAX_DELAY_NS) ||
         track->compress_ns_per_byte / track->n_writers <= track->write_ns_per_byte;
}

/* Returns the bytes to store. */
static const guint8 *
compress (GgTrack *track, GgCodec *codec, GgPending *pending)
{
  GgEntry *entry = &pending->entry;

  entry->stored_bytes = entry->raw.size;
  if (!track->options.compresses || pending->number >= track->first_failure)
    return entry->raw.data;
  if (!has_time_to_compress (track, pending)) {
    track->counters[GG_RECORDER_STORED_PLAIN]++;
    return entry->raw.data;
  }
  g_mutex_unlock (&track->lock);
  gint64 start_ns = gg_now_ns ();
  const guint8 *stored = gg_compress (codec, &entry->raw.layout, entry->raw.data, entry->raw.size,
                                      &entry->stored_bytes);
  double duration_ns = (double) (gg_now_ns () - start_ns);
  g_mutex_lock (&track->lock);
  track->compress_ns_per_byte = duration_ns / (double) MAX (entry->raw.size, 1);
  return stored != NULL ? stored : entry->raw.data;
}

/* This one and the next are called without the lock. */
static gboolean
begin_segment (GgTrack *track, guint number, GError **error)
{
  GgSegment *segment = gg_segment_open (track->folder, track->camera, number, error);
  GG_HOLD (&track->lock);

  if (segment == NULL)
    return FALSE;
  while (track->segments.length >= MAX_OPEN_SEGMENTS)
    g_cond_wait (&track->has_turn, &track->lock);
  g_queue_push_tail (&track->segments, track->writing = segment);
  return TRUE;
}

static gboolean
write_data (GgTrack *track, GgEntry *entry, const guint8 *stored, GError **error)
{
  guint number = gg_folder_place (track->folder, entry->stored_bytes, entry->raw.host_time_ns);

  return (number == track->writing->number || begin_segment (track, number, error)) &&
         gg_segment_write_data (track->writing, entry, stored, error);
}

/* Several compress side by side, and write in turn. */
gpointer
gg_track_write_frames (gpointer data)
{
  GgTrack *track = data;
  g_autoptr (GgCodec) codec = gg_codec_new ();
  GG_HOLD (&track->lock);

  for (GgPending *pending; (pending = gg_track_pop (track, &track->to_write)) != NULL;) {
    const guint8 *stored = compress (track, codec, pending);
    GError *failure = NULL;

    while (track->n_written != pending->number)
      g_cond_wait (&track->has_turn, &track->lock);
    if (pending->number < track->first_failure) {
      g_mutex_unlock (&track->lock);
      gint64 start_ns = gg_now_ns ();
      write_data (track, &pending->entry, stored, &failure);
      double duration_ns = (double) (gg_now_ns () - start_ns);
      g_mutex_lock (&track->lock);
      track->write_ns_per_byte = duration_ns / (double) MAX (pending->entry.stored_bytes, 1);
    }
    gg_track_note_failure (track, pending->number, failure);
    pending->segment = track->writing;
    track->n_written++;
    g_cond_broadcast (&track->has_turn);
    gg_pending_push (&track->to_list, pending);
  }
  return NULL;
}

/* The rig sees a frame only after its pipeline. If that is too slow or drops the frame, its time is
 * carried on from the last one that was matched. Returns whether the frame limit, which for a rig
 * counts sets, lets it in. */
static gboolean
find_set (GgTrack *track, GgPending *pending)
{
  GgRawFrame *raw = &pending->entry.raw;
  const GgLastSet *last = &track->last_set;
  gint64 patience_ns = track->source->replay != NULL ? MAX_REPLAY_DELAY_NS
                       : last->time_ns != 0          ? MAX_DELAY_NS
                                                     : MAX_FIRST_DELAY_NS;

  while (raw->set_time_ns == 0 && last->host_time_ns < raw->host_time_ns &&
         !track->to_list.is_closed && !is_behind (track, pending, patience_ns) &&
         g_cond_wait_until (&track->to_list.changed, &track->lock,
                            (raw->offered_ns + patience_ns) / 1000))
    ;
  if (raw->set_time_ns == 0) {
    gint64 by_host_ns = raw->host_time_ns - last->host_time_ns;
    guint64 by_camera_ns = raw->timestamp_ns - last->timestamp_ns;
    gboolean has_same_clock =
        last->time_ns != 0 &&
        by_camera_ns - (guint64) by_host_ns + GG_NS_PER_SECOND < 2 * GG_NS_PER_SECOND;
    raw->set_time_ns = CLAMP (last->time_ns + (has_same_clock ? (gint64) by_camera_ns : by_host_ns),
                              1, G_MAXINT64 / 2);
  }
  if (track->frame_limit == 0 || track->options.waits_for_events)
    return TRUE;
  return raw->set_number != 0
             ? raw->set_number <= track->frame_limit
             : last->number < track->frame_limit || raw->host_time_ns < last->host_time_ns;
}

static void
list_frame (GgTrack *track, GgPending *pending)
{
  GgEntry *entry = &pending->entry;
  gboolean is_wanted = !track->folder->is_rig || find_set (track, pending), is_listed = FALSE;
  GError *failure = NULL;

  if (track->listing != pending->segment)
    g_cond_signal (&track->has_sync_work);
  track->listing = pending->segment;
  if (is_wanted && pending->number < track->first_failure) {
    g_mutex_unlock (&track->lock);
    entry->checksum = gg_recording_checksum (entry->raw.data, entry->raw.size);
    is_listed = gg_segment_list (pending->segment, entry, &failure);
    g_mutex_lock (&track->lock);
  }
  gg_track_release_held (track, pending);
  gg_track_note_failure (track, pending->number, failure);
  track->counters[is_listed ? GG_RECORDER_WRITTEN : GG_RECORDER_LOST] += (guint64) is_wanted;
  if (is_listed) {
    track->counters[GG_RECORDER_BYTES] += entry->raw.size;
    track->counters[GG_RECORDER_STORED_BYTES] += entry->stored_bytes;
    gg_raw_frame_copy (&track->last_listed, &entry->raw);
    while (pending->notes.length > 0)
      g_queue_push_tail_link (&track->notes, g_queue_pop_head_link (&pending->notes));
  }
  gg_track_recycle (track, pending);
}

static void
list_note (GgTrack *track, GgNote *note)
{
  GError *failure = NULL;

  if (track->error == NULL) {
    g_mutex_unlock (&track->lock);
    gg_segment_add_note (track->listing, note, &failure);
    g_mutex_lock (&track->lock);
  }
  gg_track_note_failure (track, track->n_taken, failure);
  gg_track_free_note (track, note);
}

gpointer
gg_track_list_frames (gpointer data)
{
  GgTrack *track = data;
  GgPendingQueue *queue = &track->to_list;
  GG_HOLD (&track->lock);

  while (track->notes.length > 0 || queue->items.length > 0 || !queue->is_closed) {
    if (track->notes.length == 0 && queue->items.length == 0) {
      g_cond_wait (&queue->changed, &track->lock);
      continue;
    }
    /* Those that are there now, so that a flood of them cannot hold up the frames. */
    for (guint count = track->notes.length; count > 0; count--)
      list_note (track, g_queue_pop_head (&track->notes));
    if (queue->items.length > 0)
      list_frame (track, gg_track_pop (track, queue));
    track->n_changes++;
  }
  track->listing = NULL;
  g_cond_signal (&track->has_sync_work);
  return NULL;
}

/* Closes each segment that the lister has left, and ends with the last. */
gpointer
gg_track_sync_files (gpointer data)
{
  GgTrack *track = data;
  GG_HOLD (&track->lock);
  gint64 due_us = g_get_monotonic_time () + SYNC_PERIOD_US;

  for (guint64 n_synced = 0; track->segments.length > 0;) {
    GgSegment *oldest = g_queue_peek_head (&track->segments);
    gboolean is_left = oldest != track->listing;
    GError *failure = NULL;

    if (!is_left) {
      if (g_cond_wait_until (&track->has_sync_work, &track->lock, due_us) ||
          oldest != track->listing)
        continue;
      due_us = g_get_monotonic_time () + SYNC_PERIOD_US;
      if (n_synced == track->n_changes)
        continue;
      n_synced = track->n_changes;
    }
    g_mutex_unlock (&track->lock);
    (is_left ? gg_segment_close : gg_segment_sync) (oldest, &failure);
    g_mutex_lock (&track->lock);
    gg_track_note_failure (track, track->n_taken, failure);
    if (is_left) {
      g_queue_pop_head (&track->segments);
      g_cond_broadcast (&track->has_turn);
    }
  }
  return NULL;
}
