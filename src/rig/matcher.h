/* GgMatcher: sorts frames into sets. A frame goes by its own instant alone and never by its place
 * in a sequence, so nothing that one camera loses can shift a later set. Not thread-safe. */
#pragma once

#include "rig/set.h"

#define GG_MATCHER_MEMORY 256

typedef struct {
  gboolean has_seen;
  GgInstant last;
  guint64 last_id, last_timestamp_ns;
} GgProgress;

/* A set that has gone without some of its frames. */
typedef struct {
  GgInstant instant;
  guint64 members;
  gint64 opened_us;
} GgGone;

typedef struct {
  guint count;
  GgSetStock *stock;
  gboolean by_trigger;
  gint64 tolerance_ns; /* 0 follows the frame period */
  gint64 wait_us;
  guint64 last_fired, last_opened; /* of the rig's own triggers */
  gboolean by_recorded_set;
  guint64 n_sets, last_opened_lap;

  gint64 shortest_period_ns;
  GgProgress progress[GG_MAX_RIG_STREAMS];
  guint64 absent; /* a bit for each stream that is not waited for */
  GQueue open;    /* the earliest first */
  gboolean has_closed;
  GgInstant last_closed;
  GgGone gone[GG_MATCHER_MEMORY];
  guint n_gone;
} GgMatcher;

/* Takes the frame and returns the number of its set, or 0 if it is too late for that. */
guint64 gg_matcher_add (GgMatcher *matcher, guint index, GgFrame *frame, gint64 time_ns,
                        gint64 now_us);

/* The streams that the earliest open set is waiting for, as bits. */
guint64 gg_matcher_get_awaited (const GgMatcher *matcher);

/* Returns: (transfer full) (nullable): the earliest open set, if it waits for nothing. */
GgFrameSet *gg_matcher_close_next (GgMatcher *matcher);
