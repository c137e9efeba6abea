/* Keeping work near a device. Threads inherit the CPUs of the thread that makes them, and pages
 * come from the NUMA node of the thread that first touches them, so one narrowing places both. */
#pragma once

#include <glib.h>
#include <sched.h>

typedef struct {
  gboolean is_narrowed;
  cpu_set_t before;
} GgAffinity;

/* Keeps the calling thread to those of its CPUs that are in `list`, such as "0-15,32-47". Nothing
 * changes if that is NULL or would leave none. */
void gg_affinity_narrow (GgAffinity *affinity, const char *list);
void gg_affinity_restore (GgAffinity *affinity);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgAffinity, gg_affinity_restore)
