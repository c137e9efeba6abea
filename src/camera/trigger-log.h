/* Which trigger caused which frame. Frames say nothing of it, a camera ignores triggers while it is
 * busy, and frames get lost; so order alone would slip for good. The camera's clock puts it right.
 * Any thread may call these, and none blocks. */
#pragma once

#include "camera/timing.h"

#define GG_MAX_PENDING_TRIGGERS 256

typedef struct {
  guint64 number;
  /* The exposure is due between these times on the camera's clock. Both are 0 if that is unknown.
   */
  gint64 earliest_ns, latest_ns;
} GgTrigger;

typedef struct {
  GMutex lock;
  GgTrigger pending[GG_MAX_PENDING_TRIGGERS];
  guint first, count;
  gint64 delay_ns;
  guint burst, n_burst_frames; /* frames for each trigger, and those still to come of the last */
  GgClockReading clock;        /* its camera time is 0 if the clock cannot be read */
} GgTriggerLog;

/* For a new acquisition. */
void gg_trigger_log_empty (GgTriggerLog *log);
void gg_trigger_log_configure (GgTriggerLog *log, gint64 delay_ns, guint burst);

void gg_trigger_log_note_clock (GgTriggerLog *log, const GgClockReading *reading);
gboolean gg_trigger_log_needs_clock (GgTriggerLog *log);

/* What the camera's clock reads at the least just now, or 0. */
gint64 gg_trigger_log_get_now_ns (GgTriggerLog *log);

/* Before the command goes out, as its frame may come before its acknowledgement. `due_ns` is on the
 * camera's clock, or 0 for at once. */
void gg_trigger_log_add (GgTriggerLog *log, guint64 number, gint64 due_ns);
void gg_trigger_log_confirm (GgTriggerLog *log, guint64 number);

/* The trigger of the frame exposed at `timestamp_ns`, after `n_lost` lost ones; 0 if none. */
guint64 gg_trigger_log_match (GgTriggerLog *log, guint64 timestamp_ns, guint64 n_lost);
