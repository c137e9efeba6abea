/* Counting lost frames from the gaps between ids. Aravis's own statistics count packets or gaps. */
#pragma once

#include "camera/pace.h"

typedef struct {
  gboolean ids_wrap; /* GigE Vision: 1 to 65535, unless a larger one shows that they are extended */
  gboolean has_seen;
  guint64 last_wire_id, last_id, last_timestamp_ns;
  guint64 shortest_period_ns; /* 0 until two frames have come in a row */
  GgPace pace;                /* of those, since the settings last changed it */
  gboolean is_triggered;      /* so that time may pass without frames */
  guint64 n_nameless;         /* frames without an id, since the last id */
  guint64 n_counted;          /* those of them that have been counted */
  guint64 n_underruns;
  guint n_after_underrun; /* frames still to come whose gap an underrun may explain */
} GgGaps;

typedef struct {
  guint64 id; /* counted on past a wrap */
  guint64 length;
  guint64 starved, missed, nameless; /* what of it has yet to be counted */
} GgGap;

/* Packets without a leader: a damaged frame, or late copies from an old one. Only the next gap
 * tells which. */
void gg_gaps_add_nameless (GgGaps *gaps, guint64 n_underruns);

/* For when no id has come for a while. Returns how many to count as damaged frames. */
guint64 gg_gaps_settle_nameless (GgGaps *gaps);

/* A buffer with an id, whole or not. Returns what was lost since the one before; nothing if the
 * camera has restarted its ids. `n_underruns` and `n_uncertain` are those of a GgReceipt. */
GgGap gg_gaps_add (GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns, guint64 n_underruns,
                   guint n_uncertain);
