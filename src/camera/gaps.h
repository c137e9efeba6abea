/* Counting lost frames from the gaps between ids. Aravis's own statistics count packets or gaps. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean ids_wrap; /* GigE Vision: 1 to 65535, unless a larger one shows that they are extended */
  gboolean has_seen;
  guint64 last_wire_id, last_id, last_timestamp_ns;
  guint64 shortest_period_ns; /* 0 until two frames have come in a row */
  guint64 n_nameless;         /* failed buffers without a leader, since the last id */
  guint64 n_underruns;
  guint n_after_underrun; /* frames still to come whose gap an underrun may explain */
} GgGaps;

typedef struct {
  guint64 id; /* counted on past a wrap */
  guint64 incomplete, starved, missed;
} GgGap;

/* A buffer whose leader never came. It is counted once the next id shows that there was a gap. */
void gg_gaps_add_nameless (GgGaps *gaps);

/* A buffer with an id, whole or not. Returns what was lost since the one before; nothing if the
 * camera has restarted its ids. `n_underruns` is Aravis's running total, and `n_filling` how
 * many later frames it has begun. */
GgGap gg_gaps_add (GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns, guint64 n_underruns,
                   guint n_filling);
