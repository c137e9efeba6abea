#include "base/affinity.h"

void
gg_affinity_narrow (GgAffinity *affinity, const char *list)
{
  g_auto (GStrv) spans = g_strsplit (list != NULL ? list : "", ",", 0);
  cpu_set_t near;

  if (sched_getaffinity (0, sizeof affinity->before, &affinity->before) != 0)
    return;
  CPU_ZERO (&near);
  for (char **span = spans; *span != NULL; span++) {
    char *end = NULL;
    guint64 first = g_ascii_strtoull (*span, &end, 10);
    guint64 last = *end == '-' ? g_ascii_strtoull (end + 1, NULL, 10) : first;

    for (guint64 cpu = first; end != *span && cpu <= last && cpu < CPU_SETSIZE; cpu++)
      if (CPU_ISSET (cpu, &affinity->before))
        CPU_SET (cpu, &near);
  }
  affinity->is_narrowed = CPU_COUNT (&near) > 0 && !CPU_EQUAL (&near, &affinity->before) &&
                          sched_setaffinity (0, sizeof near, &near) == 0;
}

void
gg_affinity_restore (GgAffinity *affinity)
{
  if (affinity->is_narrowed)
    sched_setaffinity (0, sizeof affinity->before, &affinity->before);
}
