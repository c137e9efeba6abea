/* GgStatus: all that the application can see of a stream: its state, its counters, and the frames
 * that are ready. Functions need its lock held, but for init and clear. */
#pragma once

#include "base/mailbox.h"
#include "base/state-changes.h"
#include "engine/owner.h"

#define GG_N_COUNTERS (GG_COUNTER_CANCELLED + 1)

/* From one start on, through pauses and reconnections. */
typedef struct {
  guint64 frames[GG_N_COUNTERS];
  guint64 starved_by[GG_N_BOTTLENECKS];
  guint n_reconnects;
  char incomplete_reason[256];
} GgCounters;

/* What the latest launch chose. */
typedef struct {
  char *device_description; /* NULL before the first */
  GgBackend backend;
  GgMemory memory;
  GgUpload upload;
} GgChoices;

typedef struct {
  GMutex lock; /* guards the rest */
  GgState state;
  GError *error;
  GgRun *run; /* the one that has not ended, if any */
  gboolean is_run_launched;
  GgRun *stopping_run; /* whose teardown makes the state idle */

  GgMailbox mailbox;
  GgCounters counters;
  guint n_borrowed; /* by a rig, and in no counter yet */
  GgChoices choices;
  char *plain_copy_reason;

  GgStateChanges state_changes;
} GgStatus;

void gg_status_init (GgStatus *status);
void gg_status_clear (GgStatus *status);

void gg_status_set_state (GgStatus *status, GgState state, const GError *error);

/* Makes `run` the stream's, with counters from zero. */
void gg_status_begin (GgStatus *status, GgRun *run, GgPolicy policy);

/* Returns the frames that the application has not taken, which count as cancelled. */
GQueue gg_status_end_run (GgStatus *status, const GgEnding *ending);

/* Waits for a frame, which the caller must count. */
GgFrame *gg_status_pop_frame (GgStatus *status, gint64 timeout_us, GError **error);
