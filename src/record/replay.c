/* One thread plays for as long as the source lives. It keeps its own references to the sink and the
 * table, so that a stop need not wait for it, and it can restart its stream when the format
 * changes. */
#include "record/replay.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "record/recording.h"
#include "source/source.h"

#define MAX_DAMAGED 65536
#define NOWHERE G_MAXUINT64

/* Recordings that begin further apart than this were not made together. */
#define MAX_LEAD_NS (60 * GG_NS_PER_SECOND)

struct GgReplay {
  GgSource source;
  GgRecording *recording;
  GThread *player;
  guint64 restart_position; /* the player's, for its own restarts */
  gboolean is_of_rig;

  GMutex lock;
  GCond changed;
  gboolean is_paced, is_looped, is_closing, is_held;
  gint64 first_due_us; /* as a release has set it, or 0 */
  GArray *damaged;
  guint64 first, end; /* of the range */
  guint64 sought;     /* NOWHERE once the player has gone there */
  gint64 first_ns;    /* the host time of its first frame */
  guint64 start_position, lap;
  gint64 offered_ns, awaited_ns, due_us; /* recorded host times, and when the second is due */
  /* While started. */
  GgSink *sink;
  GgBufferTable *table;
  GQueue free;
  gboolean is_new_start;
};

/* The player's view of one start. */
typedef struct {
  GgReplay *replay;
  GgSink *sink;
  GgBufferTable *table;
  guint64 position, lap;           /* of the next frame */
  guint64 last_position, last_set; /* of the one before */
  guint run;
  gint64 due_us, recorded_ns; /* of the frame before; 0 at first */
} Play;

static GgRawFrame *
take_buffer (Play *play)
{
  GgReplay *replay = play->replay;
  GG_HOLD (&replay->lock);

  while (replay->table == play->table && (replay->free.length == 0 || replay->is_held))
    g_cond_wait (&replay->changed, &replay->lock);
  return replay->table == play->table ? g_queue_pop_head_link (&replay->free)->data : NULL;
}

static void
replay_requeue (GgSource *source, GgRawFrame *raw)
{
  GgReplay *replay = (GgReplay *) source;
  GG_HOLD (&replay->lock);

  if (raw->table == replay->table) {
    g_queue_push_tail_link (&replay->free, &raw->link);
    g_cond_signal (&replay->changed);
  }
}

/* After a consumer has held it up, it goes on at the recorded pace rather than in a burst. FALSE if
 * a seek has come between. */
static gboolean
wait_until_due (Play *play, const GgEntry *entry)
{
  GgReplay *replay = play->replay;
  GG_HOLD (&replay->lock);
  gint64 now_us = g_get_monotonic_time (), recorded_ns = entry->raw.host_time_ns;
  gint64 gap_us = recorded_ns >= play->recorded_ns && !entry->follows_pause
                      ? recorded_ns / 1000 - play->recorded_ns / 1000
                      : (gint64) (replay->recording->totals[GG_RECORDING_PERIOD_NS] / 1000);

  play->due_us = play->due_us == 0 || !replay->is_paced
                     ? MAX (now_us, replay->first_due_us)
                     : MAX (play->due_us + gap_us, now_us - 20 * G_TIME_SPAN_MILLISECOND);
  replay->awaited_ns = play->recorded_ns = recorded_ns;
  replay->due_us = play->due_us;
  replay->first_due_us = 0;
  while (replay->table == play->table && replay->is_paced && replay->sought == NOWHERE &&
         g_cond_wait_until (&replay->changed, &replay->lock, play->due_us))
    ;
  replay->due_us = 0;
  if (replay->sought == NOWHERE)
    replay->offered_ns = recorded_ns;
  return replay->sought == NOWHERE;
}

static void
note_damage (GgReplay *replay, guint64 position)
{
  GG_HOLD (&replay->lock);
  GArray *damaged = replay->damaged;
  guint place = damaged->len;

  while (place > 0 && g_array_index (damaged, guint64, place - 1) > position)
    place--;
  if (damaged->len < MAX_DAMAGED &&
      (place == 0 || g_array_index (damaged, guint64, place - 1) < position))
    g_array_insert_val (damaged, place, position);
}

/* None across a pause, a seek or what the cap has removed. */
static guint64
count_missed_sets (Play *play, const GgEntry *entry, guint64 position)
{
  const GgIndexBlock *first = &g_array_index (play->replay->recording->blocks, GgIndexBlock, 0);
  guint64 set = entry->raw.set_number, before = position == 0 ? 0 : play->last_set;
  gboolean follows = position == 0 ? first->start.segment <= 1
                                   : position == play->last_position + 1 && before != 0;

  play->last_position = position;
  play->last_set = set;
  return follows && !entry->follows_pause && set > before ? set - before - 1 : 0;
}

/* Takes the buffer. */
static void
play_frame (Play *play, GgRawFrame *raw)
{
  GgReplay *replay = play->replay;
  guint64 position = play->position++;
  guint8 *data = gg_pool_get_buffer (play->table->pool, raw->buffer);
  g_autoptr (GError) damage = NULL;
  GgEntry entry;
  gboolean is_intact = gg_recording_read_entry (replay->recording, position, &entry, data,
                                                play->table->pool->buffer_bytes, &damage);

  if (!is_intact) {
    note_damage (replay, position);
    play->sink->count_loss (play->sink, GG_COUNTER_INCOMPLETE, 1, damage->message);
    /* The next frame then waits for both, but not through a pause. */
    if (entry.follows_pause)
      play->recorded_ns = G_MAXINT64;
  } else if (wait_until_due (play, &entry)) {
    while (gg_source_is_tap_full (&replay->source) && !g_atomic_int_get (&play->sink->is_closed))
      g_usleep (500);
    entry.raw.data = data;
    entry.raw.lap = play->lap;
    entry.raw.n_sets_missed = count_missed_sets (play, &entry, position);
    gg_raw_frame_copy (raw, &entry.raw);
    raw = gg_source_offer (&replay->source, play->sink, raw, NULL);
    play->sink->push (play->sink);
  }
  if (raw != NULL)
    replay_requeue (&replay->source, raw);
}

/* A pause cancels the frames on their way, so there must be none. */
static void
restart (Play *play)
{
  GgPause *pause = play->sink->pause (play->sink, NULL);

  play->replay->restart_position = play->position;
  if (pause != NULL)
    pause->resume (&pause, NULL);
}

/* Follows a seek, the range and the loop. FALSE at the end. */
static gboolean
choose_position (Play *play)
{
  GgReplay *replay = play->replay;
  GG_HOLD (&replay->lock);

  if (replay->sought != NOWHERE && replay->table == play->table) {
    play->position = replay->sought;
    play->due_us = 0;
    replay->sought = NOWHERE;
  }
  if (play->position >= replay->end && replay->is_looped) {
    play->position = 0;
    replay->lap += replay->table == play->table;
  }
  play->position = MAX (play->position, replay->first);
  play->lap = replay->lap;
  return play->position < replay->end;
}

static gboolean
can_go_on (Play *play)
{
  return choose_position (play) &&
         gg_recording_find_run (play->replay->recording, play->position) == play->run;
}

static void
play_run (Play *play)
{
  for (GgRawFrame *raw;
       !g_atomic_int_get (&play->sink->is_closed) && (raw = take_buffer (play)) != NULL;) {
    if (can_go_on (play)) {
      play_frame (play, raw);
      continue;
    }
    replay_requeue (&play->replay->source, raw);
    if (!play->sink->drain (play->sink))
      return;
    /* The application may have sought at the last frame. */
    if (can_go_on (play))
      continue;
    if (choose_position (play))
      restart (play);
    else
      play->sink->finish (play->sink, NULL);
    return;
  }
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
  *play = (Play){replay, replay->sink, gg_buffer_table_ref (replay->table), replay->start_position,
                 .run = gg_recording_find_run (replay->recording, replay->start_position)};
  replay->offered_ns = 0;
  return TRUE;
}

static gpointer
run_player (gpointer replay)
{
  for (Play play; wait_for_start (replay, &play);) {
    play_run (&play);
    gg_buffer_table_unref (play.table);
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
  if (g_thread_self () == replay->player)
    replay->start_position = replay->restart_position;
  else
    replay->start_position = replay->lap = 0;
  replay->start_position =
      MAX (replay->sought != NOWHERE ? replay->sought : replay->start_position, replay->first);
  const GgFormatRun *run =
      &g_array_index (replay->recording->runs, GgFormatRun,
                      gg_recording_find_run (replay->recording, replay->start_position));
  *layout = run->layout;
  *payload_bytes = MAX (run->payload_bytes, gg_layout_get_bytes (layout));
  return TRUE;
}

static gboolean
replay_start (GgSource *source, GgPool *pool, GgSink *sink, GError **error G_GNUC_UNUSED)
{
  GgReplay *replay = (GgReplay *) source;
  GG_HOLD (&replay->lock);

  replay->sink = sink;
  replay->table = gg_buffer_table_new (pool, sizeof (GgRawFrame), replay);
  for (guint i = 0; i < pool->count; i++)
    g_queue_push_tail_link (&replay->free, gg_buffer_table_get (replay->table, i));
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
  g_clear_pointer (&replay->table, gg_buffer_table_unref);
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

static gint64
read_host_time_ns (GgRecording *recording, guint64 from)
{
  guint64 position = gg_recording_find (recording, GG_RECORDED_IS_DAMAGED, FALSE, FALSE, from);
  GG_HOLD (&recording->lock);
  return gg_recording_move_to (recording, position, NULL)
             ? recording->cursor->entry.raw.host_time_ns
             : G_MAXINT64;
}

GgSource *
gg_replay_open (const char *folder, const char *address, GError **error)
{
  GgRecording *recording = gg_recording_open (folder, error);
  if (recording == NULL)
    return NULL;
  if (recording->runs->len == 0) {
    if (recording->first_damage == NULL)
      gg_set_error (error, GG_ERROR_INVALID, "Cannot replay %s: It has no frame", folder);
    else
      gg_set_error (error, GG_ERROR_INVALID,
                    "Cannot replay %s: Every frame is damaged. Of the first, %s", folder,
                    recording->first_damage);
    gg_recording_free (recording);
    return NULL;
  }

  GgReplay *replay = gg_source_new (sizeof (GgReplay), &replay_ops, address);
  replay->source.replay = replay;
  replay->recording = recording;
  replay->is_paced = TRUE;
  replay->is_of_rig = gg_recording_find (recording, GG_RECORDED_SET_NUMBER, 1, G_MAXUINT64, 0) <
                      recording->totals[GG_RECORDING_FRAMES];
  replay->end = recording->totals[GG_RECORDING_FRAMES];
  replay->sought = NOWHERE;
  replay->first_ns = read_host_time_ns (recording, 0);
  replay->damaged = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_mutex_init (&replay->lock);
  g_cond_init (&replay->changed);
  replay->player = g_thread_new ("gg-replay", run_player, replay);
  return &replay->source;
}

void
gg_replay_hold (GgReplay *replay)
{
  set_flag (replay, &replay->is_held, TRUE);
}

void
gg_replays_release (GgReplay *const *replays, guint count)
{
  gint64 now_us = g_get_monotonic_time (), earliest_ns = G_MAXINT64;

  for (guint i = 0; i < count; i++)
    if (replays[i] != NULL) {
      GG_HOLD (&replays[i]->lock);
      earliest_ns = MIN (earliest_ns, replays[i]->first_ns);
    }
  for (guint i = 0; i < count; i++) {
    if (replays[i] == NULL)
      continue;
    GG_HOLD (&replays[i]->lock);
    gint64 lead_ns = replays[i]->first_ns - earliest_ns;
    replays[i]->first_due_us = now_us + (lead_ns < MAX_LEAD_NS ? lead_ns / 1000 : 0);
    replays[i]->is_held = FALSE;
    g_cond_signal (&replays[i]->changed);
  }
}

gboolean
gg_replay_is_silent (GgReplay *replay, gint64 taken_ns, gint64 since_ns, gint64 wait_us)
{
  GG_HOLD (&replay->lock);
  return replay->offered_ns == taken_ns && replay->awaited_ns - since_ns > 1000 * wait_us &&
         replay->due_us - g_get_monotonic_time () > wait_us;
}

gboolean
gg_replay_is_of_rig (GgReplay *replay)
{
  return replay->is_of_rig;
}

GgRecording *
gg_replay_get_recording (GgReplay *replay)
{
  g_return_val_if_fail (replay != NULL, NULL);
  return replay->recording;
}

void
gg_replay_set_range (GgReplay *replay, guint64 first, guint64 end)
{
  g_return_if_fail (replay != NULL);
  gint64 first_ns = read_host_time_ns (replay->recording, first);
  GG_HOLD (&replay->lock);

  replay->first = first;
  replay->end = MIN (end, replay->recording->totals[GG_RECORDING_FRAMES]);
  replay->first_ns = first_ns;
}

void
gg_replay_seek (GgReplay *replay, guint64 position)
{
  g_return_if_fail (replay != NULL);
  GG_HOLD (&replay->lock);

  replay->sought = MIN (position, replay->recording->totals[GG_RECORDING_FRAMES]);
  g_cond_signal (&replay->changed);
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
  return replay->recording->totals[GG_RECORDING_FRAMES];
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
