#include "memory/pool.h"

#include "memory/pages.h"

gsize
gg_pool_measure (guint count, gsize buffer_bytes)
{
  return count * gg_pages_round_up (buffer_bytes);
}

GgPool *
gg_pool_new (gpointer memory, guint count, gsize buffer_bytes, GDestroyNotify release,
             gpointer owner)
{
  GgPool *pool = g_atomic_rc_box_new (GgPool);
  *pool = (GgPool){count, buffer_bytes, memory, release, owner};
  return pool;
}

GgPool *
gg_pool_ref (GgPool *pool)
{
  return g_atomic_rc_box_acquire (pool);
}

static void
release_memory (gpointer data)
{
  GgPool *pool = data;
  pool->release (pool->owner);
}

void
gg_pool_unref (GgPool *pool)
{
  g_atomic_rc_box_release_full (pool, release_memory);
}

guint8 *
gg_pool_get_buffer (const GgPool *pool, guint index)
{
  return pool->memory + gg_pool_measure (index, pool->buffer_bytes);
}
