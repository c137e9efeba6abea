#include "frame/batch.h"

#include "base/cleanup.h"
#include "base/lock.h"
#include "memory/pages.h"

#include <string.h>

struct GgBatchPool {
  gatomicrefcount refs;
  GgBatchLayout layout;
  GgFrameContext context; /* whose download queue also zeroes gaps */
  GgEvent *cleared;
  GgBlock *device_block, *host_block;
  GgBatch *batches;
  guint n_batches;

  GMutex lock; /* guards the rest */
  GCond changed;
  GQueue free; /* the one whose readers have had longest comes first */
  gboolean is_closed;
  GError *failure; /* to note a reader, after which no batch is safe to use again */
};

static gboolean
wait_for_readers (GgBatch *batch, GError **error)
{
  for (GgBatchReaders *at = batch->readers; at <= batch->readers + batch->layout->length; at++) {
    GgDevice *device = at->device;

    for (guint i = 0; i < at->consumers.count; i++)
      if (!device->ops->host_wait (device, at->consumers.events[i], error))
        return FALSE;
    at->consumers.count = 0;
    g_clear_pointer (&at->device, gg_device_unref);
  }
  return TRUE;
}

static void
clear_batch (GgBatch *batch)
{
  GgDevice *device = batch->context->device;

  wait_for_readers (batch, NULL);
  for (GgBatchReaders *at = batch->readers; at <= batch->readers + batch->layout->length; at++) {
    g_clear_pointer (&at->device, gg_device_unref);
    for (int i = 0; i < GG_MAX_CONSUMER_QUEUES && at->consumers.events[i] != NULL; i++)
      device->ops->event_free (device, at->consumers.events[i]);
  }
  g_free (batch->readers);
}

static void
free_pool (gpointer data)
{
  GgBatchPool *pool = data;
  GgFrameContext *context = &pool->context;
  GgDevice *device = context->device;

  for (guint i = 0; i < pool->n_batches; i++)
    clear_batch (&pool->batches[i]);
  g_free (pool->batches);
  if (context->download_queue != NULL) {
    device->ops->drain (device, context->download_queue, NULL);
    device->ops->queue_free (device, context->download_queue);
  }
  if (pool->cleared != NULL)
    device->ops->event_free (device, pool->cleared);
  gg_bounce_clear (&context->download_bounce);
  g_clear_pointer (&pool->host_block, gg_block_free);
  g_clear_pointer (&pool->device_block, gg_block_free);
  gg_device_unref (device);
  g_clear_error (&pool->failure);
  g_mutex_clear (&context->download_lock);
  g_mutex_clear (&context->consumers_lock);
  g_cond_clear (&pool->changed);
  g_mutex_clear (&pool->lock);
  g_free (pool);
}

GgBatchPool *
gg_batch_pool_ref (GgBatchPool *pool)
{
  g_atomic_ref_count_inc (&pool->refs);
  return pool;
}

void
gg_batch_pool_unref (GgBatchPool *pool)
{
  if (g_atomic_ref_count_dec (&pool->refs))
    gg_cleanup_later (free_pool, pool);
}

static gboolean
add_batch (GgBatchPool *pool, gsize offset, GError **error)
{
  GgDevice *device = pool->context.device;
  GgBatch *batch = &pool->batches[pool->n_batches++];
  const GgBlock *host_block = gg_device_is_host (device) ? pool->device_block : pool->host_block;

  *batch = (GgBatch){.link.data = batch,
                     .pool = pool,
                     .layout = &pool->layout,
                     .context = &pool->context,
                     .device_data = pool->device_block->data + offset,
                     .host_data = pool->layout.has_host_memory ? host_block->data + offset : NULL,
                     .readers = g_new0 (GgBatchReaders, pool->layout.length + 1)};
  g_queue_push_tail_link (&pool->free, &batch->link);
  for (GgBatchReaders *at = batch->readers; at <= batch->readers + pool->layout.length; at++)
    for (int i = 0; i < GG_MAX_CONSUMER_QUEUES; i++)
      if ((at->consumers.events[i] = device->ops->event_new (device, GG_EVENT_SLEEPS, error)) ==
          NULL)
        return FALSE;
  return TRUE;
}

static gboolean
equip (GgBatchPool *pool, guint n_batches, GError **error)
{
  GgDevice *device = pool->context.device;
  gsize step = gg_round_up (pool->layout.length * pool->layout.shape.size, GG_DEVICE_ALIGNMENT);

  if ((pool->context.download_queue = device->ops->queue_new (device, error)) == NULL ||
      (pool->cleared = device->ops->event_new (device, GG_EVENT_SLEEPS, error)) == NULL ||
      (pool->device_block = gg_block_new (device, GG_BLOCK_DEVICE, n_batches * step, error)) ==
          NULL)
    return FALSE;
  if (pool->layout.has_host_memory && !gg_device_is_host (device) &&
      (pool->host_block = gg_block_new (device, GG_BLOCK_PINNED, n_batches * step, error)) == NULL)
    return FALSE;
  pool->batches = g_new (GgBatch, n_batches);
  for (guint i = 0; i < n_batches; i++)
    if (!add_batch (pool, i * step, error))
      return FALSE;
  return TRUE;
}

GgBatchPool *
gg_batch_pool_new (GgDevice *device, GgBatchLayout layout, guint n_batches, GError **error)
{
  g_autoptr (GgBatchPool) pool = g_new0 (GgBatchPool, 1);

  g_atomic_ref_count_init (&pool->refs);
  g_mutex_init (&pool->lock);
  g_cond_init (&pool->changed);
  g_mutex_init (&pool->context.consumers_lock);
  g_mutex_init (&pool->context.download_lock);
  pool->layout = layout;
  pool->context.device = gg_device_ref (device);
  pool->context.download_bounce = (GgBounce){.device = device, .flags = GG_EVENT_SLEEPS};
  return equip (pool, n_batches, error) ? g_steal_pointer (&pool) : NULL;
}

static GgBatch *
pop_free (GgBatchPool *pool, GError **error)
{
  GG_HOLD (&pool->lock);

  while (!pool->is_closed && pool->free.length == 0)
    g_cond_wait (&pool->changed, &pool->lock);
  if (pool->is_closed)
    return NULL;
  if (pool->failure == NULL)
    return g_queue_pop_head_link (&pool->free)->data;
  g_propagate_error (error, g_error_copy (pool->failure));
  return NULL;
}

GgBatch *
gg_batch_pool_take (GgBatchPool *pool, GError **error)
{
  GgBatch *batch = pop_free (pool, error);

  if (batch == NULL || !wait_for_readers (batch, error))
    return NULL;
  gg_batch_pool_ref (pool);
  g_atomic_int_set (&batch->refs, 1);
  return batch;
}

void
gg_batch_pool_close (GgBatchPool *pool)
{
  GG_HOLD (&pool->lock);
  pool->is_closed = TRUE;
  g_cond_signal (&pool->changed);
}

static void
record_readers (GgBatchPool *pool, GgBatchReaders *readers, GgDevice *device)
{
  const GgConsumers *consumers = &readers->consumers;
  g_autoptr (GError) error = NULL;

  if (consumers->count > 0)
    readers->device = gg_device_ref (device);
  for (guint i = 0; error == NULL && i < consumers->count; i++)
    device->ops->record (device, consumers->queues[i], consumers->events[i], &error);
  if (error == NULL)
    return;
  GG_HOLD (&pool->lock);
  if (pool->failure == NULL)
    pool->failure = g_steal_pointer (&error);
}

void
gg_batch_note_readers (GgBatch *batch, guint place, const GgFrame *frame)
{
  GgBatchReaders *readers = &batch->readers[place];

  readers->consumers.count = frame->consumers.count;
  memcpy (readers->consumers.queues, frame->consumers.queues, sizeof frame->consumers.queues);
  record_readers (batch->pool, readers, frame->context->device);
}

static GgBatchReaders *
get_own_readers (const GgBatch *batch)
{
  return &batch->readers[batch->layout->length];
}

gboolean
gg_batch_add_reader (GgBatch *batch, GgQueue *queue, GError **error)
{
  GG_HOLD (&batch->context->consumers_lock);
  return gg_consumers_add (&get_own_readers (batch)->consumers, queue, error);
}

GgBatch *
gg_batch_ref (GgBatch *batch)
{
  g_atomic_int_inc (&batch->refs);
  return batch;
}

static gboolean
is_captured (const GgBatch *batch)
{
  return gg_consumers_are_captured (&get_own_readers (batch)->consumers, batch->context->device);
}

/* CUDA gives no notice of a capture's end. */
static void
note_own_readers_after_capture (gpointer data)
{
  GgBatch *batch = data;

  while (is_captured (batch))
    g_usleep (G_TIME_SPAN_MILLISECOND);
  gg_batch_release_whole (batch);
}

void
gg_batch_release_whole (GgBatch *batch)
{
  if (is_captured (batch)) {
    gg_cleanup_later (note_own_readers_after_capture, batch);
    return;
  }
  record_readers (batch->pool, get_own_readers (batch), batch->context->device);
  gg_batch_unref (batch);
}

void
gg_batch_unref (GgBatch *batch)
{
  if (!g_atomic_int_dec_and_test (&batch->refs))
    return;
  g_autoptr (GgBatchPool) pool = batch->pool;
  GG_HOLD (&pool->lock);

  g_queue_push_tail_link (&pool->free, &batch->link);
  g_cond_signal (&pool->changed);
}

gboolean
gg_batch_clear_gaps (GgBatch *batch, GgFrame *const *frames, GError **error)
{
  GgDevice *device = batch->context->device;
  GgQueue *queue = batch->context->download_queue;
  gsize size = batch->layout->shape.size;
  gboolean has_gaps = FALSE;

  for (guint i = 0; i < batch->layout->length; i++) {
    if (frames[i] != NULL)
      continue;
    has_gaps = TRUE;
    if (batch->pool->host_block != NULL)
      memset (batch->host_data + i * size, 0, size);
    if (!device->ops->clear (device, queue, batch->device_data + i * size, size, error))
      return FALSE;
  }
  return !has_gaps || (device->ops->record (device, queue, batch->pool->cleared, error) &&
                       device->ops->host_wait (device, batch->pool->cleared, error));
}
