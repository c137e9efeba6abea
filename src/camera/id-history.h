/* When the camera stamped its recent frames, which tells a late copy of one from a new frame with
 * an id that has restarted. Aravis itself only knows the last 100 ids. */
#pragma once

#include <glib.h>

#define GG_HISTORY_IDS 65536

typedef struct {
  guint64 latest_ns;
  gboolean does_clock_run;
  /* By the low bits of the id. A frame that never came has the time of the one before it. */
  guint64 stamps_ns[GG_HISTORY_IDS];
} GgIdHistory;

/* `n_skipped` frames were lost just before this one. */
void gg_id_history_add (GgIdHistory *history, guint64 wire_id, guint64 timestamp_ns,
                        guint64 n_skipped);

/* Whether the frame has been delivered or counted already. */
gboolean gg_id_history_is_past (const GgIdHistory *history, guint64 wire_id, guint64 timestamp_ns);
