/* Whole pages of host memory. */
#pragma once

#include "platform/system.h"

static inline gsize
gg_round_up (gsize size, gsize unit)
{
  return (size + unit - 1) / unit * unit;
}

gsize gg_pages_round_up (gsize size);

/* Zeroed, and already faulted in so that the first frames do not pay for that. */
gpointer gg_pages_new (gsize size, GError **error);
void gg_pages_free (gpointer pages, gsize size);
