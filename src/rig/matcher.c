#include "rig/matcher.h"

#include "frame/frame.h"

#define FIRST_TOLERANCE_NS 500000
#define MAX_TOLERANCE_NS 20000000
#define MAX_EMPTY_SETS 4096

/* Sets of one number that lie further apart are of different recordings. */
#define MAX_RECORDED_SPREAD_NS G_GINT64_CONSTANT (60000000000)

#define BIT(index) (G_GUINT64_CONSTANT (1) << (index))

static gint64
get_tolerance_ns (const GgMatcher *matcher)
{
  if (matcher->tolerance_ns != 0)
    return matcher->tolerance_ns;
  return matcher->shortest_period_ns != 0 ? MIN (matcher->shortest_period_ns / 2, MAX_TOLERANCE_NS)
                                          : FIRST_TOLERANCE_NS;
}

static gboolean
have_triggers (const GgMatcher *matcher, const GgInstant *a, const GgInstant *b)
{
  return matcher->by_trigger && a->trigger_number != 0 && b->trigger_number != 0;
}

/* How far the two would spread as one set; G_MAXINT64 if they cannot be one. */
static gint64
measure_spread (const GgMatcher *matcher, const GgInstant *a, const GgInstant *b)
{
  gint64 spread_ns = MAX (a->latest_ns, b->latest_ns) - MIN (a->earliest_ns, b->earliest_ns);

  if (a->lap != b->lap)
    return G_MAXINT64;
  if (a->recorded_set != 0 && b->recorded_set != 0)
    return a->recorded_set == b->recorded_set &&
                   ABS (a->earliest_ns - b->earliest_ns) < MAX_RECORDED_SPREAD_NS
               ? 0
               : G_MAXINT64;
  if (have_triggers (matcher, a, b))
    return a->trigger_number == b->trigger_number ? 0 : G_MAXINT64;
  return spread_ns <= get_tolerance_ns (matcher) ? spread_ns : G_MAXINT64;
}

static gboolean
is_before (const GgMatcher *matcher, const GgInstant *a, const GgInstant *b)
{
  if (a->lap != b->lap)
    return a->lap < b->lap;
  return have_triggers (matcher, a, b) ? a->trigger_number < b->trigger_number
                                       : a->earliest_ns < b->earliest_ns;
}

/* One period that seems too short would narrow the tolerance for the rest of the run. A translated
 * time jumps when the estimate of the clock is corrected, so the timestamps must agree. */
static void
note_progress (GgMatcher *matcher, guint index, const GgInstant *instant, GgFrame *frame)
{
  GgProgress *progress = &matcher->progress[index];
  guint64 id = gg_frame_get_id (frame), timestamp_ns = gg_frame_get_timestamp_ns (frame);
  gint64 period_ns = MAX (instant->earliest_ns - progress->last.earliest_ns,
                          (gint64) (timestamp_ns - progress->last_timestamp_ns));

  if (progress->has_seen && id == progress->last_id + 1 && period_ns > 1 &&
      (matcher->shortest_period_ns == 0 || period_ns < matcher->shortest_period_ns))
    matcher->shortest_period_ns = period_ns;
  *progress = (GgProgress){TRUE, *instant, id, timestamp_ns};
}

static GgFrameSet *
find_open (const GgMatcher *matcher, guint index, const GgInstant *instant)
{
  GgFrameSet *nearest = NULL;
  gint64 least_ns = G_MAXINT64;

  for (GList *at = matcher->open.head; at != NULL; at = at->next) {
    GgFrameSet *set = at->data;
    gint64 spread_ns = measure_spread (matcher, &set->instant, instant);
    if (set->frames[index] == NULL && spread_ns < least_ns) {
      nearest = set;
      least_ns = spread_ns;
    }
  }
  return nearest;
}

static GgGone *
find_gone (GgMatcher *matcher, guint index, const GgInstant *instant)
{
  for (GgGone *gone = matcher->gone;
       gone < matcher->gone + MIN (matcher->n_gone, GG_MATCHER_MEMORY); gone++)
    if ((gone->members & BIT (index)) == 0 &&
        measure_spread (matcher, &gone->instant, instant) != G_MAXINT64)
      return gone;
  return NULL;
}

static GgFrameSet *
open_set (GgMatcher *matcher, const GgInstant *instant, gint64 now_us)
{
  GgFrameSet *set = gg_set_stock_take (matcher->stock);
  GList *before = matcher->open.tail;

  set->instant = *instant;
  set->number = ++matcher->n_sets;
  set->opened_us = now_us;
  while (before != NULL && is_before (matcher, instant, &((GgFrameSet *) before->data)->instant))
    before = before->prev;
  g_queue_insert_after_link (&matcher->open, before, &set->link);
  return set;
}

/* A trigger that every camera has lost must show too. Its set cannot be opened when it is fired, as
 * a long exposure would use up the wait. */
static void
open_skipped_triggers (GgMatcher *matcher, const GgInstant *instant, guint64 most, gint64 now_us)
{
  guint64 number = instant->trigger_number;

  if (instant->lap > matcher->last_opened_lap) {
    matcher->last_opened_lap = instant->lap;
    matcher->last_opened = 0;
  }
  if (!matcher->by_trigger || instant->lap < matcher->last_opened_lap ||
      number <= matcher->last_opened ||
      (number > matcher->last_fired && instant->recorded_set == 0))
    return;
  for (guint64 back = MIN (number - matcher->last_opened - 1, MIN (most, MAX_EMPTY_SETS)); back > 0;
       back--)
    open_set (
        matcher,
        &(GgInstant){number - back, instant->earliest_ns, instant->latest_ns, instant->lap, 0},
        now_us);
  matcher->last_opened = number;
}

guint64
gg_matcher_add (GgMatcher *matcher, guint index, GgFrame *frame, gint64 time_ns, gint64 now_us)
{
  GgInstant instant = {gg_frame_get_trigger_number (frame), time_ns, time_ns,
                       frame->raw.set_time_ns != 0 ? frame->raw.lap : 0,
                       matcher->by_recorded_set ? frame->raw.set_number : 0};

  note_progress (matcher, index, &instant, frame);
  open_skipped_triggers (matcher, &instant,
                         instant.recorded_set != 0 ? frame->raw.n_sets_missed : G_MAXUINT64,
                         now_us);
  GgFrameSet *set = find_open (matcher, index, &instant);
  GgGone *gone = set == NULL ? find_gone (matcher, index, &instant) : NULL;

  /* A stream is waited for again once waiting would have been worth it. */
  if (gone != NULL ? now_us - gone->opened_us <= matcher->wait_us
                   : set != NULL || !matcher->has_closed ||
                         !is_before (matcher, &instant, &matcher->last_closed))
    matcher->absent &= ~BIT (index);
  if (gone != NULL) {
    gone->members |= BIT (index);
    return 0;
  }

  if (set == NULL)
    set = open_set (matcher, &instant, now_us);
  set->frames[index] = frame;
  set->members |= BIT (index);
  set->instant =
      (GgInstant){MAX (set->instant.trigger_number, instant.trigger_number),
                  MIN (set->instant.earliest_ns, time_ns), MAX (set->instant.latest_ns, time_ns),
                  instant.lap, MAX (set->instant.recorded_set, instant.recorded_set)};
  return set->number;
}

/* A stream's frames come in order, so one from later on means that the set's is lost. Not so one
 * that has gone with an earlier set, and is later by no more than the clocks may be wrong. */
static gboolean
has_passed (const GgMatcher *matcher, guint index, const GgFrameSet *set)
{
  const GgProgress *progress = &matcher->progress[index];

  if (!progress->has_seen || !is_before (matcher, &set->instant, &progress->last))
    return FALSE;
  for (const GList *at = matcher->open.head; at != NULL; at = at->next)
    if (((const GgFrameSet *) at->data)->frames[index] != NULL)
      return TRUE;
  return measure_spread (matcher, &set->instant, &progress->last) == G_MAXINT64;
}

guint64
gg_matcher_get_awaited (const GgMatcher *matcher)
{
  const GgFrameSet *set = matcher->open.head != NULL ? matcher->open.head->data : NULL;
  guint64 awaited = 0;

  for (guint i = 0; set != NULL && i < matcher->count; i++)
    if (set->frames[i] == NULL && !has_passed (matcher, i, set))
      awaited |= BIT (i);
  return awaited & ~matcher->absent;
}

GgFrameSet *
gg_matcher_close_next (GgMatcher *matcher)
{
  if (matcher->open.length == 0 || gg_matcher_get_awaited (matcher) != 0)
    return NULL;

  GgFrameSet *set = g_queue_pop_head_link (&matcher->open)->data;
  if (!matcher->has_closed || is_before (matcher, &matcher->last_closed, &set->instant) ||
      gg_frame_set_is_complete (set))
    matcher->last_closed = set->instant;
  matcher->has_closed = TRUE;
  if (!gg_frame_set_is_complete (set))
    matcher->gone[matcher->n_gone++ % GG_MATCHER_MEMORY] =
        (GgGone){set->instant, set->members, set->opened_us};
  return set;
}
