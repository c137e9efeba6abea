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

typedef struct {
  GMutex lock;
  GCond changed;
  GgFlag readable;
  gboolean is_end_unreported;

  GgRun *run; /* the one that has not ended, if any */
  GgState state;
  GError *error;
  guint64 n_state_changes;
  GQueue ready;
  guint64 counters[GG_N_COUNTERS];
  guint n_reconnects;
  char incomplete_reason[256];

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

/* Waits for a frame, and counts it as delivered. */
GgFrame *gg_outlet_pop (GgOutlet *outlet, gint64 timeout_us, GError **error);

void gg_state_change_free (GgStateChange *change);
