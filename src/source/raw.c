#include "source/raw.h"

#include "base/lock.h"

#include <string.h>

void
gg_raw_frame_copy (GgRawFrame *to, const GgRawFrame *from)
{
  memcpy (&to->data, &from->data,
          offsetof (GgRawFrame, chunks) - offsetof (GgRawFrame, data) +
              from->n_chunks * sizeof (GgChunk));
}

GgShelf *
gg_shelf_new (GgPool *pool, gsize item_bytes, gpointer owner)
{
  GgShelf *shelf = g_atomic_rc_box_new0 (GgShelf);

  shelf->pool = gg_pool_ref (pool);
  shelf->owner = owner;
  shelf->item_bytes = item_bytes;
  shelf->items = g_malloc0_n (pool->count, item_bytes);
  g_mutex_init (&shelf->lock);
  for (guint i = 0; i < pool->count; i++) {
    GgRawFrame *raw = gg_shelf_get (shelf, i);
    *raw = (GgRawFrame){
        .link.data = raw, .shelf = shelf, .buffer = i, .data = gg_pool_get_buffer (pool, i)};
  }
  return shelf;
}

GgShelf *
gg_shelf_ref (GgShelf *shelf)
{
  return g_atomic_rc_box_acquire (shelf);
}

static void
clear_shelf (gpointer data)
{
  GgShelf *shelf = data;

  gg_pool_unref (shelf->pool);
  g_mutex_clear (&shelf->lock);
  g_free (shelf->items);
}

void
gg_shelf_unref (GgShelf *shelf)
{
  g_atomic_rc_box_release_full (shelf, clear_shelf);
}

gpointer
gg_shelf_get (GgShelf *shelf, guint buffer)
{
  return shelf->items + buffer * shelf->item_bytes;
}

void
gg_shelf_close (GgShelf *shelf)
{
  GG_HOLD (&shelf->lock);
  shelf->is_closed = TRUE;
}
