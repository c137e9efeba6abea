#include "memory/pages.h"

#include "base/error.h"

#include <errno.h>

gsize
gg_pages_round_up (gsize size)
{
  return gg_round_up (size, gg_get_page_bytes ());
}

gpointer
gg_pages_new (gsize size, GError **error)
{
  gpointer pages = gg_map_pages (size);

  if (pages == NULL) {
    gg_set_error (error, GG_ERROR_NO_MEMORY,
                  "Cannot allocate %zu MiB of host memory (%s); use fewer buffers or slots",
                  size >> 20, g_strerror (errno));
    return NULL;
  }

  gsize page_size = gg_get_page_bytes ();
  for (gsize at = 0; at < size; at += page_size)
    ((volatile guint8 *) pages)[at] = 0;
  return pages;
}

void
gg_pages_free (gpointer pages, gsize size)
{
  gg_unmap_pages (pages, size);
}
