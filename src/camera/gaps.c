#include "camera/gaps.h"

#define N_SHORT_IDS 65535

/* No camera sends frames closer together than this. */
#define SHORTEST_PERIOD_NS 1000

gboolean
gg_gaps_add_nameless (GgGaps *gaps, guint64 n_underruns)
{
  gboolean is_damaged = n_underruns == gaps->n_underruns && gaps->n_after_underrun == 0;

  gaps->n_nameless += (guint64) is_damaged;
  return is_damaged;
}

/* How far the ids have moved on, or 0 if they have restarted. */
static guint64
measure_step (const GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns)
{
  if (!gaps->has_seen || timestamp_ns < gaps->last_timestamp_ns)
    return 0;

  guint64 step = wire_id > gaps->last_wire_id ? wire_id - gaps->last_wire_id
                 : gaps->ids_wrap             ? wire_id + N_SHORT_IDS - gaps->last_wire_id
                                              : 0;
  gboolean is_back = wire_id <= gaps->last_wire_id;
  /* A jump is a restart if there was no time for that many frames. A long step over the wrap is far
   * likelier to be one, so it must also suit the pace so far. */
  guint64 period_ns =
      MAX (is_back && step > 100 ? gaps->shortest_period_ns / 4 : 0, SHORTEST_PERIOD_NS);

  if ((is_back && step > N_SHORT_IDS / 2) ||
      (step > 1 && timestamp_ns != 0 &&
       (timestamp_ns - gaps->last_timestamp_ns) / period_ns < step - 1))
    return 0;
  return step;
}

GgGap
gg_gaps_add (GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns, guint64 n_underruns,
             guint n_filling)
{
  gaps->ids_wrap = gaps->ids_wrap && wire_id <= N_SHORT_IDS;
  /* While frames wait for resends, an underrun may lie before this one, any that is being filled,
   * or the next one to begin. */
  if (n_underruns != gaps->n_underruns)
    gaps->n_after_underrun = n_filling + 2;
  gaps->n_underruns = n_underruns;

  guint64 step = measure_step (gaps, wire_id, timestamp_ns);
  GgGap gap = {.id = step > 0 ? gaps->last_id + step : wire_id, .length = step > 0 ? step - 1 : 0};
  guint64 n_uncounted = gap.length - MIN (gaps->n_nameless, gap.length);
  if (gaps->n_after_underrun > 0)
    gap.starved = n_uncounted;
  else
    gap.missed = n_uncounted;

  guint64 period_ns = timestamp_ns - gaps->last_timestamp_ns;
  if (step == 1 && (gaps->shortest_period_ns == 0 || period_ns < gaps->shortest_period_ns))
    gaps->shortest_period_ns = period_ns;
  gaps->n_after_underrun -= gaps->n_after_underrun > 0;
  gaps->has_seen = TRUE;
  gaps->last_wire_id = wire_id;
  gaps->last_id = gap.id;
  gaps->last_timestamp_ns = timestamp_ns;
  gaps->n_nameless = 0;
  return gap;
}
