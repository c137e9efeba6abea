/* Equal page-aligned buffers in one block of memory, which a stream lends to its source. */
#pragma once

#include <glib.h>

typedef struct {
  guint count;
  gsize buffer_bytes;
  guint8 *memory;
  GDestroyNotify release;
  gpointer owner;
} GgPool;

/* The size of the block that such a pool needs. */
gsize gg_pool_measure (guint count, gsize buffer_bytes);

/* The last unref calls `release (owner)`, on whichever thread that is. */
GgPool *gg_pool_new (gpointer memory, guint count, gsize buffer_bytes, GDestroyNotify release,
                     gpointer owner);
GgPool *gg_pool_ref (GgPool *pool);
void gg_pool_unref (GgPool *pool);

guint8 *gg_pool_get_buffer (const GgPool *pool, guint index);
