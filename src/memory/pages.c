#include "memory/pages.h"

#include "base/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

gsize
gg_pages_round_up (gsize size)
{
  return gg_round_up (size, (gsize) sysconf (_SC_PAGESIZE));
}

guint64
gg_pages_get_ram_bytes (void)
{
  return (guint64) sysconf (_SC_PHYS_PAGES) * (guint64) sysconf (_SC_PAGESIZE);
}

gpointer
gg_pages_new (gsize size, GError **error)
{
  gpointer pages = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (pages == MAP_FAILED) {
    gg_set_error (error, GG_ERROR_NO_MEMORY,
                  "Cannot allocate %zu MiB of host memory (%s); use fewer buffers or slots",
                  size >> 20, g_strerror (errno));
    return NULL;
  }
  /* Huge pages pin faster. */
  madvise (pages, size, MADV_HUGEPAGE);

  gsize page_size = gg_pages_round_up (1);
  for (gsize at = 0; at < size; at += page_size)
    ((volatile guint8 *) pages)[at] = 0;
  return pages;
}

void
gg_pages_free (gpointer pages, gsize size)
{
  munmap (pages, size);
}

void
gg_pages_withhold_from_children (gpointer pages, gsize size)
{
  madvise (pages, size, MADV_DONTFORK);
}
