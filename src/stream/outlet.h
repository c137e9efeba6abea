/* GgOutlet: the application's side of a stream. It holds the state, the counters and the frames
 * that are ready. Runs keep it alive, as they can outlast their stream.
 *
 * Its lock guards the stream's settings and its runs' queues too. Except for new, ref and unref,
 * the functions here need it held. */
#pragma once

#include "base/flag.h"

#include <gpugrab/stream.h>

#define GG_N_COUNTERS (GG_COUNTER_CANCELLED + 1)

typedef struct GgRun GgRun;

typedef struct {
  GgState state;
  GError *error;
} GgStateChange;

/* What a stream that starves is short of. */
typedef enum {
  GG_BOTTLENECK_BUFFERS,
  GG_BOTTLENECK_DEVICE,
  GG_BOTTLENECK_CONSUMER,
  GG_N_BOTTLENECKS
} GgBottleneck;

typedef struct {
  GMutex lock;
  GCond changed;
  guint n_sleepers;
  gint n_signals; /* atomic, for those who spin */
  gboolean is_worth_spinning;
  GgFlag readable;
  gboolean is_polled; /* until then the flag, which costs system calls, is left alone */
  gboolean is_end_unreported;

  GgRun *run; /* the one that has not ended, if any */
  GgState state;
  GError *error;
  guint64 n_state_changes;
  GQueue ready;
  guint64 counters[GG_N_COUNTERS];
  guint n_borrowed; /* by a rig, and in no counter yet */
  guint n_reconnects;
  char incomplete_reason[256];
  char *plain_copy_reason;
  GgBottleneck bottleneck;
  guint64 starved_by[GG_N_BOTTLENECKS];

  GSource *state_source;
  GQueue state_changes; /* that the state source has yet to dispatch */
} GgOutlet;

GgOutlet *gg_outlet_new (void);
GgOutlet *gg_outlet_ref (GgOutlet *outlet);
void gg_outlet_unref (GgOutlet *outlet);

void gg_outlet_set_state (GgOutlet *outlet, GgState state, const GError *error);
void gg_outlet_count_loss (GgOutlet *outlet, GgCounter counter, guint64 n_frames,
                           const char *reason);

/* Wakes pullers and updates the descriptor after `ready` has changed. */
void gg_outlet_signal (GgOutlet *outlet);

/* Sleeps until the next signal. FALSE once the deadline has passed. */
gboolean gg_outlet_wait (GgOutlet *outlet, gint64 deadline_us);

/* The same without sleeping, not even for the lock. */
gboolean gg_outlet_spin (GgOutlet *outlet, gint64 deadline_us);

/* Ends such spins, and wakes nobody. */
void gg_outlet_nudge (GgOutlet *outlet);

/* For a new start. */
void gg_outlet_clear_counters (GgOutlet *outlet);

/* Waits for a frame, which the caller must count. */
GgFrame *gg_outlet_pop (GgOutlet *outlet, gint64 timeout_us, GError **error);

void gg_state_change_free (GgStateChange *change);
