#include "camera/pace.h"

void
gg_pace_add (GgPace *pace, guint64 period_ns)
{
  pace->periods_ns[pace->n_added++ % GG_PACE_PERIODS] = period_ns;
}

static gboolean
recurs (const guint64 *periods_ns, guint count, guint index)
{
  guint64 own_ns = periods_ns[index];

  for (guint i = 0; i < count; i++)
    if (i != index && MAX (periods_ns[i], own_ns) - MIN (periods_ns[i], own_ns) <= own_ns / 100)
      return TRUE;
  return FALSE;
}

/* A sequencer's long exposure comes again and a pause does not. A median would drop both. */
double
gg_pace_get_period_ns (const GgPace *pace)
{
  guint count = (guint) MIN (pace->n_added, GG_PACE_PERIODS), n_regular = 0;
  double all_ns = 0, regular_ns = 0;

  for (guint i = 0; i < count; i++) {
    all_ns += (double) pace->periods_ns[i];
    if (recurs (pace->periods_ns, count, i)) {
      regular_ns += (double) pace->periods_ns[i];
      n_regular++;
    }
  }
  return n_regular > 0 ? regular_ns / n_regular : all_ns / MAX (count, 1);
}
