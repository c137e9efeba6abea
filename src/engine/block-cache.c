#include "engine/block-cache.h"

#include "base/lock.h"
#include "memory/pages.h"

struct GgBlockCache {
  GgDevice *device;
  GMutex lock; /* guards the spares */
  GSList *spares;
};

GgBlockCache *
gg_block_cache_new (GgDevice *device)
{
  GgBlockCache *cache = g_new0 (GgBlockCache, 1);
  cache->device = device;
  g_mutex_init (&cache->lock);
  return cache;
}

void
gg_block_cache_free (GgBlockCache *cache)
{
  g_slist_free_full (cache->spares, (GDestroyNotify) gg_block_free);
  g_mutex_clear (&cache->lock);
  g_free (cache);
}

GgDevice *
gg_block_cache_get_device (GgBlockCache *cache)
{
  return cache->device;
}

GgBlock *
gg_block_cache_take (GgBlockCache *cache, GgBlockKind kind, gsize size, GError **error)
{
  GgBlock *found = NULL;
  GSList *misfits = NULL;

  g_mutex_lock (&cache->lock);
  for (GSList *at = cache->spares; at != NULL && found == NULL; at = at->next) {
    GgBlock *block = at->data;
    if (block->kind == kind && block->size >= size && block->size <= 2 * gg_pages_round_up (size))
      found = block;
    else if (block->kind == kind)
      misfits = g_slist_prepend (misfits, block);
  }
  cache->spares = g_slist_remove (cache->spares, found);
  for (GSList *at = misfits; at != NULL && found == NULL; at = at->next)
    cache->spares = g_slist_remove (cache->spares, at->data);
  g_mutex_unlock (&cache->lock);

  if (found != NULL) {
    g_slist_free (misfits);
    return found;
  }
  g_slist_free_full (misfits, (GDestroyNotify) gg_block_free_later);
  return gg_block_new (cache->device, kind, size, error);
}

void
gg_block_cache_give (GgBlockCache *cache, GgBlock *block)
{
  GG_HOLD (&cache->lock);
  cache->spares = g_slist_prepend (cache->spares, block);
}
