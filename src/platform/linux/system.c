#include "platform/system.h"

#include <dlfcn.h>
#include <elf.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static gint64
read_clock_ns (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

gint64
gg_now_ns (void)
{
  return read_clock_ns (CLOCK_MONOTONIC);
}

gint64
gg_now_utc_ns (void)
{
  return read_clock_ns (CLOCK_REALTIME);
}

gsize
gg_get_page_bytes (void)
{
  return (gsize) sysconf (_SC_PAGESIZE);
}

guint64
gg_get_ram_bytes (void)
{
  return (guint64) sysconf (_SC_PHYS_PAGES) * gg_get_page_bytes ();
}

gpointer
gg_map_pages (gsize size)
{
  gpointer pages = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (pages == MAP_FAILED)
    return NULL;
  /* Huge pages pin faster. */
  madvise (pages, size, MADV_HUGEPAGE);
  return pages;
}

void
gg_unmap_pages (gpointer pages, gsize size)
{
  munmap (pages, size);
}

void
gg_withhold_from_children (gpointer pages, gsize size)
{
  madvise (pages, size, MADV_DONTFORK);
}

void
gg_flag_init (GgFlag *flag)
{
  *flag = (GgFlag){.waitable = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK)};
}

void
gg_flag_clear (GgFlag *flag)
{
  if (flag->waitable >= 0)
    close (gg_flag_get_fd (flag));
}

void
gg_flag_set (GgFlag *flag, gboolean raised)
{
  eventfd_t ignored = 0;

  if (raised == flag->raised)
    return;
  flag->raised = raised;
  if (raised)
    eventfd_write (gg_flag_get_fd (flag), 1);
  else
    eventfd_read (gg_flag_get_fd (flag), &ignored);
}

int
gg_flag_get_fd (const GgFlag *flag)
{
  return (int) flag->waitable;
}

gpointer
gg_flag_get_handle (const GgFlag *flag G_GNUC_UNUSED)
{
  return NULL;
}

struct GgAffinity {
  cpu_set_t before;
};

GgAffinity *
gg_affinity_narrow (const char *list)
{
  g_auto (GStrv) spans = g_strsplit (list != NULL ? list : "", ",", 0);
  GgAffinity affinity;
  cpu_set_t near;

  if (sched_getaffinity (0, sizeof affinity.before, &affinity.before) != 0)
    return NULL;
  CPU_ZERO (&near);
  for (char **span = spans; *span != NULL; span++) {
    char *end = NULL;
    guint64 first = g_ascii_strtoull (*span, &end, 10);
    guint64 last = *end == '-' ? g_ascii_strtoull (end + 1, NULL, 10) : first;

    for (guint64 cpu = first; end != *span && cpu <= last && cpu < CPU_SETSIZE; cpu++)
      if (CPU_ISSET (cpu, &affinity.before))
        CPU_SET (cpu, &near);
  }
  return CPU_COUNT (&near) > 0 && !CPU_EQUAL (&near, &affinity.before) &&
                 sched_setaffinity (0, sizeof near, &near) == 0
             ? g_memdup2 (&affinity, sizeof affinity)
             : NULL;
}

void
gg_affinity_restore (GgAffinity *affinity)
{
  sched_setaffinity (0, sizeof affinity->before, &affinity->before);
  g_free (affinity);
}

/* GLib's own count heeds the affinity only in its later versions. */
guint
gg_count_allowed_cpus (void)
{
  cpu_set_t cpus;

  return sched_getaffinity (0, sizeof cpus, &cpus) == 0 ? (guint) CPU_COUNT (&cpus)
                                                        : g_get_num_processors ();
}

const char gg_cuda_driver_name[] = "libcuda.so.1";

gpointer
gg_library_load (const char *path, char **cause)
{
  gpointer library = dlopen (path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);

  if (library == NULL)
    *cause = g_strdup (dlerror ());
  return library;
}

gpointer
gg_library_find (gpointer library, const char *symbol)
{
  return dlsym (library, symbol);
}

/* The loader would map what a file that is cut short lacks, and crash on reading it. */
GgLibraryFlaw
gg_library_find_flaw (const guint8 *contents, gsize size)
{
  const Elf64_Ehdr *header = (gconstpointer) contents;

  if (size < sizeof *header || memcmp (header->e_ident, ELFMAG, SELFMAG) != 0)
    return GG_LIBRARY_UNSUSPECTED;
  if (header->e_ident[EI_CLASS] == ELFCLASS32)
    return GG_LIBRARY_FOR_32_BITS;
  return header->e_shoff > size ? GG_LIBRARY_CUT_SHORT : GG_LIBRARY_UNSUSPECTED;
}

const char *
gg_get_trusted_variable (const char *name)
{
  return secure_getenv (name);
}

gboolean
gg_call_at_exit (void (*func) (void))
{
  return atexit (func) == 0;
}
