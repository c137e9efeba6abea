/* Which software trigger caused which frame. Frames say nothing of it, a camera ignores triggers
 * while it is busy, and frames get lost; so order alone would slip for good. The camera's clock
 * puts it right. Not thread-safe. */
#pragma once

#include <glib.h>

#define GG_MAX_PENDING_TRIGGERS 256

typedef struct {
  guint64 number;
  /* The camera got the trigger between these times on its clock. Both are 0 if that is unknown. */
  gint64 earliest_ns, latest_ns;
} GgTrigger;

typedef struct {
  GgTrigger pending[GG_MAX_PENDING_TRIGGERS];
  guint first, count;
} GgTriggers;

/* Before the command goes out, as its frame may come before its acknowledgement. */
void gg_triggers_add (GgTriggers *triggers, guint64 number, gint64 earliest_ns);
void gg_triggers_confirm (GgTriggers *triggers, guint64 number, gint64 latest_ns);

/* The trigger of the frame exposed at `timestamp_ns`, after `n_lost` lost ones; 0 if none. */
guint64 gg_triggers_match (GgTriggers *triggers, guint64 timestamp_ns, guint64 n_lost);
