#include "camera/gaps.h"

#include <math.h>

#define N_SHORT_IDS 65535

/* No camera sends frames closer together than this. */
#define SHORTEST_PERIOD_NS 1000

/* No stream goes unheard for a week while its camera answers. Its clock has been set, as by PTP. */
#define LONGEST_GAP_NS ((guint64) 7 * G_TIME_SPAN_DAY * 1000)

/* Ids up to here are where a camera that restarts them will be when it is next heard. */
#define RESTART_IDS 100

void
gg_gaps_add_nameless (GgGaps *gaps, guint64 n_underruns)
{
  /* One that may have begun while no buffer was free is left to the next gap. */
  gaps->n_nameless += n_underruns == gaps->n_underruns && gaps->n_after_underrun == 0;
}

guint64
gg_gaps_settle_nameless (GgGaps *gaps)
{
  guint64 n_new = gaps->n_nameless - gaps->n_counted;

  gaps->n_counted = gaps->n_nameless;
  return n_new;
}

/* The step, with as many whole rounds of short ids as come nearest to the time that has passed.
 * `*is_in_time` says whether that is just what the pace predicts. */
static guint64
add_rounds (const GgGaps *gaps, guint64 step, guint64 elapsed_ns, gboolean *is_in_time)
{
  double period_ns = gg_pace_get_period_ns (&gaps->pace);
  double expected = period_ns >= SHORTEST_PERIOD_NS ? (double) elapsed_ns / period_ns : 0;
  double n_rounds = MAX (round ((expected - (double) step) / N_SHORT_IDS), 0);

  step += (guint64) n_rounds * N_SHORT_IDS;
  *is_in_time = expected > 0 &&
                fabs (expected - (double) step) <= MIN (2 + expected / 1000, N_SHORT_IDS / 200.0);
  return step;
}

/* How far the ids have moved on, or 0 if they have restarted. */
static guint64
measure_step (const GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns)
{
  gboolean is_back = wire_id <= gaps->last_wire_id, is_in_time = FALSE;

  if (!gaps->has_seen || timestamp_ns < gaps->last_timestamp_ns || (is_back && !gaps->ids_wrap))
    return 0;
  guint64 step = wire_id + (is_back ? N_SHORT_IDS : 0) - gaps->last_wire_id;
  guint64 elapsed_ns = timestamp_ns - gaps->last_timestamp_ns;
  if (step == 1 || timestamp_ns == 0 || elapsed_ns > LONGEST_GAP_NS)
    return is_back && step > N_SHORT_IDS / 2 ? 0 : step;

  guint64 by_clock = gaps->ids_wrap ? add_rounds (gaps, step, elapsed_ns, &is_in_time) : step;
  if (is_in_time)
    return by_clock;
  /* A jump is a restart if there was no time for that many frames. A long step over the wrap is far
   * likelier to be one, so it must also suit the pace so far. */
  guint64 period_ns =
      MAX (is_back && step > RESTART_IDS ? gaps->shortest_period_ns / 4 : 0, SHORTEST_PERIOD_NS);
  if (elapsed_ns / period_ns < step - 1 ||
      (is_back && step > N_SHORT_IDS / 2 && wire_id <= RESTART_IDS))
    return 0;
  return gaps->is_triggered || (is_back && wire_id <= RESTART_IDS) ? step : by_clock;
}

static void
note_period (GgGaps *gaps, guint64 period_ns)
{
  if (gaps->shortest_period_ns == 0 || period_ns < gaps->shortest_period_ns)
    gaps->shortest_period_ns = period_ns;
  gg_pace_add (&gaps->pace, period_ns);
}

GgGap
gg_gaps_add (GgGaps *gaps, guint64 wire_id, guint64 timestamp_ns, guint64 n_underruns,
             guint n_uncertain)
{
  gaps->ids_wrap = gaps->ids_wrap && wire_id <= N_SHORT_IDS;
  if (n_underruns != gaps->n_underruns)
    gaps->n_after_underrun = n_uncertain;
  gaps->n_underruns = n_underruns;

  guint64 step = measure_step (gaps, wire_id, timestamp_ns);
  GgGap gap = {.id = step > 0 ? gaps->last_id + step : wire_id, .length = step > 0 ? step - 1 : 0};
  guint64 n_nameless = step > 0 ? MIN (gaps->n_nameless, gap.length) : gaps->n_nameless;
  guint64 n_uncounted = gap.length - MIN (n_nameless, gap.length);
  gap.nameless = n_nameless - MIN (gaps->n_counted, n_nameless);
  if (gaps->n_after_underrun > 0)
    gap.starved = n_uncounted;
  else
    gap.missed = n_uncounted;

  if (step == 1 && timestamp_ns - gaps->last_timestamp_ns <= LONGEST_GAP_NS)
    note_period (gaps, timestamp_ns - gaps->last_timestamp_ns);
  gaps->n_after_underrun -= gaps->n_after_underrun > 0;
  gaps->has_seen = TRUE;
  gaps->last_wire_id = wire_id;
  gaps->last_id = gap.id;
  gaps->last_timestamp_ns = timestamp_ns;
  gaps->n_nameless = gaps->n_counted = 0;
  return gap;
}
