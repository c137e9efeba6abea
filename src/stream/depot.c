#include "stream/depot.h"

#include "base/lock.h"
#include "memory/pages.h"

struct GgDepot {
  GgDevice *device;
  GMutex lock;
  GSList *spares;
};

GgDepot *
gg_depot_new (GgDevice *device)
{
  GgDepot *depot = g_new0 (GgDepot, 1);
  depot->device = device;
  g_mutex_init (&depot->lock);
  return depot;
}

void
gg_depot_free (GgDepot *depot)
{
  g_slist_free_full (depot->spares, (GDestroyNotify) gg_block_free);
  g_mutex_clear (&depot->lock);
  g_free (depot);
}

GgDevice *
gg_depot_get_device (GgDepot *depot)
{
  return depot->device;
}

GgBlock *
gg_depot_take (GgDepot *depot, GgBlockKind kind, gsize size, GError **error)
{
  GgBlock *found = NULL;
  GSList *misfits = NULL;

  g_mutex_lock (&depot->lock);
  for (GSList *at = depot->spares; at != NULL && found == NULL; at = at->next) {
    GgBlock *block = at->data;
    if (block->kind == kind && block->size >= size && block->size <= 2 * gg_pages_round_up (size))
      found = block;
    else if (block->kind == kind)
      misfits = g_slist_prepend (misfits, block);
  }
  depot->spares = g_slist_remove (depot->spares, found);
  for (GSList *at = misfits; at != NULL && found == NULL; at = at->next)
    depot->spares = g_slist_remove (depot->spares, at->data);
  g_mutex_unlock (&depot->lock);

  if (found != NULL) {
    g_slist_free (misfits);
    return found;
  }
  g_slist_free_full (misfits, (GDestroyNotify) gg_block_free_later);
  return gg_block_new (depot->device, kind, size, error);
}

void
gg_depot_give (GgDepot *depot, GgBlock *block)
{
  GG_HOLD (&depot->lock);
  depot->spares = g_slist_prepend (depot->spares, block);
}
