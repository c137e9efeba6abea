/* Small tools for all rows. */
#include "cli/bench/bench.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

Setup bench_setup;

gboolean
has_key (const Work *work, const char *text)
{
  return strstr (work->pipeline, text) != NULL;
}

void
fill_randomly (guint8 *bytes, gsize size)
{
  guint64 state = g_random_int () | 1;

  for (gsize at = 0; at < size; at += sizeof state) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    memcpy (bytes + at, &state, MIN (sizeof state, size - at));
  }
}

void
note_uploads (Figures *figures, guint n_mapped, guint n_turns)
{
  g_snprintf (figures->note, sizeof figures->note,
              "both sides read mapped memory in %u of %u turns, and copy by DMA otherwise",
              n_mapped, n_turns);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
find_quantile (double *values, guint count, double share)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[MIN ((guint) (share * count), count - 1)];
}

double
get_cpu_seconds (void)
{
  struct timespec used;
  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &used);
  return (double) used.tv_sec + (double) used.tv_nsec / 1e9;
}
