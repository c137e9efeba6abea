#include "camera/id-history.h"

void
gg_id_history_add (GgIdHistory *history, guint64 wire_id, guint64 timestamp_ns, guint64 n_skipped)
{
  /* Short ids leave 0 out, so a gap across it has one more place. */
  n_skipped += n_skipped > 0 && n_skipped >= wire_id;
  for (guint64 back = 1; back <= MIN (n_skipped, GG_HISTORY_IDS - 1); back++)
    history->stamps_ns[(wire_id - back) % GG_HISTORY_IDS] = history->latest_ns;
  history->does_clock_run |= history->latest_ns != 0 && timestamp_ns > history->latest_ns;
  history->stamps_ns[wire_id % GG_HISTORY_IDS] = history->latest_ns = timestamp_ns;
}

gboolean
gg_id_history_is_past (const GgIdHistory *history, guint64 wire_id, guint64 timestamp_ns)
{
  guint64 earliest_ns = history->stamps_ns[wire_id % GG_HISTORY_IDS];

  if (earliest_ns == 0 || timestamp_ns < earliest_ns || timestamp_ns > history->latest_ns)
    return FALSE;
  if (timestamp_ns == earliest_ns)
    return history->does_clock_run;
  for (guint64 ahead = 1; ahead < GG_HISTORY_IDS; ahead++) {
    guint64 next_ns = history->stamps_ns[(wire_id + ahead) % GG_HISTORY_IDS];
    if (next_ns != earliest_ns && next_ns != 0)
      return timestamp_ns < next_ns;
  }
  return FALSE;
}
