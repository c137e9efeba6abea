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

static const GgChunk *
find_chunk (const GgRawFrame *raw, const char *name)
{
  for (guint i = 0; i < raw->n_chunks; i++)
    if (g_ascii_strcasecmp (raw->chunks[i].name, name) == 0)
      return &raw->chunks[i];
  return NULL;
}

gboolean
gg_raw_frame_get_chunk_integer (const GgRawFrame *raw, const char *name, gint64 *value)
{
  const GgChunk *chunk = find_chunk (raw, name);

  if (chunk == NULL || !chunk->is_integer)
    return FALSE;
  *value = chunk->integer;
  return TRUE;
}

gboolean
gg_raw_frame_get_chunk_float (const GgRawFrame *raw, const char *name, double *value)
{
  const GgChunk *chunk = find_chunk (raw, name);

  if (chunk != NULL)
    *value = chunk->real;
  return chunk != NULL;
}

GgBufferTable *
gg_buffer_table_new (GgPool *pool, gsize item_bytes, gpointer owner)
{
  GgBufferTable *table = g_atomic_rc_box_new0 (GgBufferTable);

  table->pool = gg_pool_ref (pool);
  table->owner = owner;
  table->item_bytes = item_bytes;
  table->items = g_malloc0_n (pool->count, item_bytes);
  g_mutex_init (&table->lock);
  for (guint i = 0; i < pool->count; i++) {
    GgRawFrame *raw = gg_buffer_table_get (table, i);
    *raw = (GgRawFrame){
        .link.data = raw, .table = table, .buffer = i, .data = gg_pool_get_buffer (pool, i)};
  }
  return table;
}

GgBufferTable *
gg_buffer_table_ref (GgBufferTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

static void
clear_table (gpointer data)
{
  GgBufferTable *table = data;

  gg_pool_unref (table->pool);
  g_mutex_clear (&table->lock);
  g_free (table->items);
}

void
gg_buffer_table_unref (GgBufferTable *table)
{
  g_atomic_rc_box_release_full (table, clear_table);
}

gpointer
gg_buffer_table_get (GgBufferTable *table, guint buffer)
{
  return table->items + buffer * table->item_bytes;
}

void
gg_buffer_table_close (GgBufferTable *table)
{
  GG_HOLD (&table->lock);
  table->is_closed = TRUE;
}
