/* One thread plays for as long as the source lives. It keeps its own references to the sink and the
 * shelf, so that a stop need not wait for it, and it can restart its stream when the format
 * changes. */
#include "record/replay.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/recording.h"
#include "source/source.h"

#define MAX_DAMAGED 65536

struct GgReplay {
  GgSource source;
  GgRecording *recording;
  GThread *player;
  guint next_segment; /* the player's, for its own restarts */

  GMutex lock;
  GCond changed;
  gboolean is_paced, is_looped, is_closing;
  GArray *damaged;
  guint segment;
  /* While started. */
  GgSink *sink;
  GgShelf *shelf;
  GQueue free;
  gboolean is_new_start;
};

/* The player's view of one start. */
typedef struct {
  GgReplay *replay;
  GgSink *sink;
  GgShelf *shelf;
  guint segment;
  gint64 due_us, recorded_ns; /* of the frame before; 0 at first */
} Play;

static GgRawFrame *
take_buffer (Play *play)
{
  GgReplay *replay = play->replay;
  GG_HOLD (&replay->lock);

  while (replay->shelf == play->shelf && replay->free.length == 0)
    g_cond_wait (&replay->changed, &replay->lock);
  return replay->shelf == play->shelf ? g_queue_pop_head_link (&replay->free)->data : NULL;
}

static void
replay_requeue (GgSource *source, GgRawFrame *raw)
{
  GgReplay *replay = (GgReplay *) source;
  GG_HOLD (&replay->lock);

  if (raw->shelf == replay->shelf) {
    g_queue_push_tail_link (&replay->free, &raw->link);
    g_cond_signal (&replay->changed);
  }
}

/* After a consumer has held it up, it goes on at the recorded pace rather than in a burst. */
static void
wait_until_due (Play *play, gint64 recorded_ns)
{
  GgReplay *replay = play->replay;
  GG_HOLD (&replay->lock);
  gint64 now_us = g_get_monotonic_time ();
  gint64 gap_us = recorded_ns >= play->recorded_ns ? recorded_ns / 1000 - play->recorded_ns / 1000
                                                   : replay->recording->mean_period_ns / 1000;

  play->due_us = play->due_us == 0 || !replay->is_paced
                     ? now_us
                     : MAX (play->due_us + gap_us, now_us - 20 * G_TIME_SPAN_MILLISECOND);
  play->recorded_ns = recorded_ns;
  while (replay->shelf == play->shelf && replay->is_paced &&
         g_cond_wait_until (&replay->changed, &replay->lock, play->due_us))
    ;
}

static void
report_damage (Play *play, const GgEntry *entry, const GError *damage)
{
  GgReplay *replay = play->replay;
  guint64 number = replay->recording->next - 1;
  g_autofree char *reason = g_strdup_printf (
      "Frame %" G_GUINT64_FORMAT " of the recording (id %" G_GUINT64_FORMAT ") is damaged: %s",
      number, entry->raw.id, damage->message);

  g_mutex_lock (&replay->lock);
  GArray *damaged = replay->damaged;
  if (damaged->len == 0 ||
      (damaged->len < MAX_DAMAGED && g_array_index (damaged, guint64, damaged->len - 1) < number))
    g_array_append_val (damaged, number);
  g_mutex_unlock (&replay->lock);
  play->sink->count_loss (play->sink, GG_COUNTER_INCOMPLETE, 1, reason);
}

/* FALSE once the stream has ended. */
static gboolean
play_frame (Play *play)
{
  GgReplay *replay = play->replay;
  GgRawFrame *raw = take_buffer (play), *returned = raw;
  g_autoptr (GError) error = NULL;
  GgEntry entry;

  if (raw == NULL)
    return FALSE;
  if (!gg_recording_read_entry (replay->recording, &entry, &error)) {
    play->sink->finish (play->sink, error);
    return FALSE;
  }
  guint8 *data = gg_pool_get_buffer (play->shelf->pool, raw->buffer);
  gboolean is_intact = gg_recording_read_data (replay->recording, &entry, data,
                                               play->shelf->pool->buffer_bytes, &error);

  wait_until_due (play, entry.raw.host_time_ns);
  if (is_intact) {
    entry.raw.data = data;
    gg_raw_frame_copy (raw, &entry.raw);
    returned = gg_source_offer (&replay->source, play->sink, raw);
    play->sink->push (play->sink);
  } else {
    report_damage (play, &entry, error);
  }
  if (returned != NULL)
    replay_requeue (&replay->source, returned);
  return !g_atomic_int_get (&play->sink->is_closed);
}

/* A pause cancels the frames on their way, so there must be none. */
static void
restart_at (Play *play, guint segment)
{
  GgPause *pause = play->sink->drain (play->sink) ? play->sink->pause (play->sink, NULL) : NULL;

  play->replay->next_segment = segment;
  if (pause != NULL)
    pause->resume (&pause, NULL);
}

static gboolean
is_looped (GgReplay *replay)
{
  GG_HOLD (&replay->lock);
  return replay->is_looped;
}

static void
play_segment (Play *play)
{
  GgRecording *recording = play->replay->recording;
  gboolean is_last = play->segment + 1 == recording->segments->len;
  guint64 end = is_last ? recording->n_frames
                        : g_array_index (recording->segments, GgSegment, play->segment + 1).first;

  do {
    gg_recording_seek (recording, play->segment);
    while (recording->next < end)
      if (!play_frame (play))
        return;
  } while (recording->segments->len == 1 && is_looped (play->replay));

  if (!is_last || is_looped (play->replay))
    restart_at (play, is_last ? 0 : play->segment + 1);
  else if (play->sink->drain (play->sink))
    play->sink->finish (play->sink, NULL);
}

static gboolean
wait_for_start (GgReplay *replay, Play *play)
{
  GG_HOLD (&replay->lock);

  while (!replay->is_new_start && !replay->is_closing)
    g_cond_wait (&replay->changed, &replay->lock);
  if (replay->is_closing)
    return FALSE;
  replay->is_new_start = FALSE;
  replay->sink->ref (replay->sink);
  *play = (Play){replay, replay->sink, gg_shelf_ref (replay->shelf), .segment = replay->segment};
  return TRUE;
}

static gpointer
run_player (gpointer replay)
{
  for (Play play; wait_for_start (replay, &play);) {
    play_segment (&play);
    gg_shelf_unref (play.shelf);
    play.sink->unref (play.sink);
  }
  return NULL;
}

static gboolean
replay_describe (GgSource *source, GgLayout *layout, gsize *payload_bytes,
                 GError **error G_GNUC_UNUSED)
{
  GgReplay *replay = (GgReplay *) source;
  GG_HOLD (&replay->lock);

  /* A start on any other thread is the application's, and begins at the beginning. */
  replay->segment = g_thread_self () == replay->player ? replay->next_segment : 0;
  const GgSegment *segment =
      &g_array_index (replay->recording->segments, GgSegment, replay->segment);
  *layout = segment->layout;
  *payload_bytes = MAX (segment->payload_bytes, gg_layout_get_bytes (layout));
  return TRUE;
}

static gboolean
replay_start (GgSource *source, GgPool *pool, GgSink *sink, GError **error G_GNUC_UNUSED)
{
  GgReplay *replay = (GgReplay *) source;
  GG_HOLD (&replay->lock);

  replay->sink = sink;
  replay->shelf = gg_shelf_new (pool, sizeof (GgRawFrame), replay);
  for (guint i = 0; i < pool->count; i++)
    g_queue_push_tail_link (&replay->free, gg_shelf_get (replay->shelf, i));
  replay->is_new_start = TRUE;
  g_cond_signal (&replay->changed);
  return TRUE;
}

static void
replay_stop (GgSource *source)
{
  GgReplay *replay = (GgReplay *) source;
  GG_HOLD (&replay->lock);

  replay->sink = NULL;
  replay->is_new_start = FALSE;
  g_queue_init (&replay->free);
  g_clear_pointer (&replay->shelf, gg_shelf_unref);
  g_cond_signal (&replay->changed);
}

static void
set_flag (GgReplay *replay, gboolean *flag, gboolean value)
{
  GG_HOLD (&replay->lock);
  *flag = value;
  g_cond_signal (&replay->changed);
}

static void
replay_finalize (GgSource *source)
{
  GgReplay *replay = (GgReplay *) source;

  set_flag (replay, &replay->is_closing, TRUE);
  g_thread_join (replay->player);
  gg_recording_free (replay->recording);
  g_array_unref (replay->damaged);
  g_cond_clear (&replay->changed);
  g_mutex_clear (&replay->lock);
}

static const GgSourceOps replay_ops = {replay_describe, replay_start, replay_requeue, replay_stop,
                                       replay_finalize};

GgSource *
gg_replay_open (const char *folder, const char *address, GError **error)
{
  GgRecording *recording = gg_recording_open (folder, error);
  if (recording == NULL)
    return NULL;

  GgReplay *replay = gg_source_new (sizeof (GgReplay), &replay_ops, address);
  replay->source.replay = replay;
  replay->recording = recording;
  replay->is_paced = TRUE;
  replay->damaged = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_mutex_init (&replay->lock);
  g_cond_init (&replay->changed);
  replay->player = g_thread_new ("gg-replay", run_player, replay);
  return &replay->source;
}

void
gg_replay_set_paced (GgReplay *replay, gboolean paced)
{
  g_return_if_fail (replay != NULL);
  set_flag (replay, &replay->is_paced, paced);
}

void
gg_replay_set_loop (GgReplay *replay, gboolean loop)
{
  g_return_if_fail (replay != NULL);
  set_flag (replay, &replay->is_looped, loop);
}

guint64
gg_replay_get_frame_count (GgReplay *replay)
{
  g_return_val_if_fail (replay != NULL, 0);
  return replay->recording->n_frames;
}

guint
gg_replay_get_damaged_count (GgReplay *replay)
{
  g_return_val_if_fail (replay != NULL, 0);
  GG_HOLD (&replay->lock);
  return replay->damaged->len;
}

guint64
gg_replay_get_damaged_position (GgReplay *replay, guint index)
{
  g_return_val_if_fail (index < gg_replay_get_damaged_count (replay), 0);
  GG_HOLD (&replay->lock);
  return g_array_index (replay->damaged, guint64, index);
}
