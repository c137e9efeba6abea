#include "backend/block.h"

#include "base/cleanup.h"
#include "memory/budget.h"
#include "memory/pages.h"

static gpointer
alloc_pinned (GgDevice *device, gsize size, GError **error)
{
  if (device->memory == GG_MEMORY_ALLOCATED)
    return device->ops->alloc_pinned (device, size, error);

  gpointer pages = gg_pages_new (size, error);
  if (pages == NULL || device->memory != GG_MEMORY_REGISTERED)
    return pages;
  gg_withhold_from_children (pages, size);
  if (!device->ops->pin (device, pages, size, error)) {
    gg_pages_free (pages, size);
    return NULL;
  }
  return pages;
}

static void
free_pinned (GgDevice *device, gpointer memory, gsize size)
{
  if (device->memory == GG_MEMORY_ALLOCATED) {
    device->ops->free_pinned (device, memory);
    return;
  }
  if (device->memory == GG_MEMORY_REGISTERED)
    device->ops->unpin (device, memory);
  gg_pages_free (memory, size);
}

GgBlock *
gg_block_new (GgDevice *device, GgBlockKind kind, gsize size, GError **error)
{
  gpointer data = NULL;

  size = gg_pages_round_up (size);
  if (kind == GG_BLOCK_DEVICE) {
    data = device->ops->alloc (device, size, error);
  } else if (gg_budget_reserve (size, error)) {
    data = alloc_pinned (device, size, error);
    if (data == NULL)
      gg_budget_release (size);
  }
  if (data == NULL)
    return NULL;

  GgBlock *block = g_new (GgBlock, 1);
  *block = (GgBlock){gg_device_ref (device), kind, size, data};
  return block;
}

void
gg_block_free (GgBlock *block)
{
  if (block->kind == GG_BLOCK_DEVICE) {
    block->device->ops->free (block->device, block->data, block->size);
  } else {
    free_pinned (block->device, block->data, block->size);
    gg_budget_release (block->size);
  }
  gg_device_unref (block->device);
  g_free (block);
}

void
gg_block_free_later (GgBlock *block)
{
  gg_cleanup_later ((GDestroyNotify) gg_block_free, block);
}
