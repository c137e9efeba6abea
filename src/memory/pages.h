/* Whole pages of host memory. */
#pragma once

#include <glib.h>

static inline gsize
gg_round_up (gsize size, gsize unit)
{
  return (size + unit - 1) / unit * unit;
}

gsize gg_pages_round_up (gsize size);
guint64 gg_pages_get_ram_bytes (void);

/* Zeroed, and already faulted in so that the first frames do not pay for that. */
gpointer gg_pages_new (gsize size, GError **error);
void gg_pages_free (gpointer pages, gsize size);

/* For pages that DMA addresses physically. After a fork, a write would move the parent to a copy.
 */
void gg_pages_withhold_from_children (gpointer pages, gsize size);
