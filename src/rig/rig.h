/* A rig has two threads for each stream, so that a camera that is slow or dead blocks only its own:
 * one takes frames (lane.c) and one sends triggers and reads the clock (control.c). A further
 * thread gives up on sets that wait too long (delivery.c), and a batched rig has two more
 * (batcher.h). */
#pragma once

#include "base/mailbox.h"
#include "base/state-changes.h"
#include "rig/actions.h"
#include "rig/batcher.h"
#include "rig/clock.h"
#include "rig/matcher.h"

typedef struct {
  GgRig *rig;
  guint index;
  GgStream *stream;
  GgCamera *camera; /* NULL for a feed or a replay */
  GgReplay *replay; /* NULL unless it plays a camera of a recorded rig */
  GThread *taker, *controller;

  /* Under the rig's lock. */
  gboolean has_ended;
  gint64 taken_ns; /* the host time of its last frame */
  GgClock by_latch, by_arrival;
  gint64 latched_us, last_reading_ns;
  GCond has_order;
  gboolean is_busy;
  guint64 ordered_trigger, handled_trigger;
  gint64 order_deadline_us;
  GError *trigger_error; /* of the last one handled */
} GgLane;

typedef struct {
  GgMatch match;
  GgPolicy policy;
  gint64 tolerance_ns, wait_us;
  gboolean is_complete_only, is_wait_given;
  guint batch_length; /* each stream's frames in a batch; 0 if there are no batches */
} GgRigSettings;

/* A g_atomic_rc_box, which the callback holds on to; `refs` counts the application's references. */
struct GgRig {
  gint refs;
  guint count;
  GgLane *lanes;
  GgSetStock *stock;

  GMutex start_lock; /* held through a start, and guards the threads */
  GThread *timer;
  GMutex trigger_lock;   /* held through a trigger, and guards the actions */
  GgRigActions *actions; /* NULL while triggers go by software */

  GMutex lock; /* guards the rest */
  GgRigSettings settings, next_settings;
  GgState state;
  GError *error; /* the first of a stream */
  guint n_running;
  guint64 n_stops;
  GgMatcher matcher;
  GgBatcher batcher;
  GgMailbox mailbox;
  GgStateChanges state_changes;
  GCond timer_has_work, has_triggered;
  gboolean is_timer_asleep;
  guint64 counters[GG_RIG_LATE_FRAMES + 1], n_triggers;
  gint64 triggered_us;      /* by software */
  gboolean is_trigger_held; /* until the clocks have been read */
};

/* What the files offer each other. Each uses only those before it, and each thread's function
 * returns when the state is no longer GG_STATE_RUNNING. */

/* rig.c */

void gg_rig_release_struct (GgRig *rig);

/* control.c */

gpointer gg_lane_control (gpointer data);

/* Reads the camera's clock, up to `n_tries` times for a quick answer. Blocks; needs the lock free.
 */
void gg_lane_latch (GgLane *lane, guint n_tries);

/* delivery.c. All but the thread's function need the lock. */

gpointer gg_rig_keep_time (gpointer data);
void gg_rig_deliver (GgRig *rig);
void gg_rig_set_state (GgRig *rig, GgState state);
void gg_rig_cancel_sets (GgRig *rig);
void gg_rig_fail (GgRig *rig, const GError *error);

/* Counts a finished set, and posts or drops it. */
void gg_rig_hand_over (GgRig *rig, GgFrameSet *set);

/* Says what became of the frame at that place of a set. */
void gg_rig_account (GgRig *rig, guint place, GgCounter counter);

/* Whether the application keeps one of those streams, given as bits, from going on. */
gboolean gg_rig_is_held_up (GgRig *rig, guint64 awaited);

/* lane.c */

gpointer gg_lane_take_frames (gpointer data);

/* life-cycle.c */

/* gg_rig_start(), unless the rig has been stopped since gg_rig_count_stops() gave `n_stops`. */
guint64 gg_rig_count_stops (GgRig *rig);
gboolean gg_rig_start_since (GgRig *rig, guint64 n_stops, GError **error);
