/* What gpugrab needs of the operating system and GLib does not offer. Each header in this folder is
 * implemented once in linux/ and once in windows/. Paths and text are UTF-8, and a function that
 * fails without a GError leaves the cause in errno. */
#pragma once

#include <glib.h>

/* Clocks. */

/* That of g_get_monotonic_time(). */
gint64 gg_now_ns (void);
gint64 gg_now_utc_ns (void);

/* Memory. */

gsize gg_get_page_bytes (void);
guint64 gg_get_ram_bytes (void);

/* Zeroed, or NULL. */
gpointer gg_map_pages (gsize size);
void gg_unmap_pages (gpointer pages, gsize size);

/* For pages that DMA addresses physically. After a fork, a write would move the parent to a copy.
 */
void gg_withhold_from_children (gpointer pages, gsize size);

/* A boolean that a main loop can wait for. The owner's lock guards it. */

typedef struct {
  gintptr waitable; /* as in a GPollFD, or -1 if the process has none left */
  gboolean raised;
} GgFlag;

void gg_flag_init (GgFlag *flag);
void gg_flag_clear (GgFlag *flag);
void gg_flag_set (GgFlag *flag, gboolean raised);

/* A system has only one of the two. The other is -1 or NULL. */
int gg_flag_get_fd (const GgFlag *flag);
gpointer gg_flag_get_handle (const GgFlag *flag);

/* Keeping work near a device. Threads inherit the CPUs of the thread that makes them, and pages
 * come from the NUMA node of the thread that first touches them, so one narrowing places both. */

typedef struct GgAffinity GgAffinity;

/* Keeps the calling thread to those of its CPUs that are in `list`, such as "0-15,32-47". Returns
 * NULL and changes nothing if that is NULL or would leave none. */
GgAffinity *gg_affinity_narrow (const char *list);
void gg_affinity_restore (GgAffinity *affinity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgAffinity, gg_affinity_restore)

/* Those that the calling thread may run on; at least 1. */
guint gg_count_allowed_cpus (void);

/* Shared libraries. */

extern const char gg_cuda_driver_name[];

/* For good: its threads and kernels may outlive every use. A name without a folder is looked up
 * where the system keeps libraries. Returns NULL and sets `cause` (transfer full) on failure. */
gpointer gg_library_load (const char *path, char **cause);
gpointer gg_library_find (gpointer library, const char *symbol);

typedef enum {
  GG_LIBRARY_UNSUSPECTED,
  GG_LIBRARY_FOR_32_BITS,
  GG_LIBRARY_CUT_SHORT,
} GgLibraryFlaw;

/* Those that the loader would crash on or explain badly. */
GgLibraryFlaw gg_library_find_flaw (const guint8 *contents, gsize size);

/* The process. */

/* As g_getenv(), but NULL if the process has privileges that its user lacks. */
const char *gg_get_trusted_variable (const char *name);

/* As atexit(), while the other threads still run. */
gboolean gg_call_at_exit (void (*func) (void));
