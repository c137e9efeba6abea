/* Counting lost frames from the gaps between ids. Aravis's own statistics count packets or gaps. */
#pragma once

#include <glib.h>

typedef struct {
  gboolean ids_wrap; /* GigE Vision: 1 to 65535, unless a larger one shows that they are extended */
  gboolean has_seen;
  guint64 last_wire_id, last_id, last_timestamp_ns;
  guint64 shortest_period_ns; /* 0 until two frames have come in a row */
  guint64 n_nameless;         /* frames counted without an id, since the last id */
  guint64 n_underruns;
  guint n_after_underrun; /* frames still to come whose gap an underrun may explain */
} GgGaps;

typedef struct {
  guint64 id;     /* counted on past a wrap */
  guint64 length; /* of which the nameless frames have been counted already */
  guint64 starved, missed;
} GgGap;

/* A frame whose leader never came. TRUE if it counts as incomplete; FALSE if it may have begun
 * while no buffer was free, and is left to the next gap. */
gboolean gg_gaps_add_nameless (GgGaps *gaps, guint64 n_underruns);

/* A buffer with an id, whole or not. Returns what was lost since the one before; nothing if the
 * camera has restarted its ids. `n_underruns` is Aravis's running total, and `n_filling` how
 * many later frames it has begun. */
GgGap gg_gaps_add (GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns, guint64 n_underruns,
                   guint n_filling);
