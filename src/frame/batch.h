/* GgBatch: one allocation in which the first images of several frames follow each other, and the
 * pool that has a fixed number of them. */
#pragma once

#include "frame/frame.h"

typedef struct GgBatchPool GgBatchPool;

/* What all batches of a pool are like. */
typedef struct {
  GgShape shape; /* of one frame's image */
  guint length;
  gboolean has_host_memory;
  gboolean has_host_copy; /* all of the frames fill that in */
} GgBatchLayout;

/* CUDA streams that have read a batch, with the device that their events were recorded through. */
typedef struct {
  GgDevice *device;
  GgConsumers consumers;
} GgBatchReaders;

struct GgBatch {
  GList link;
  GgBatchPool *pool;
  const GgBatchLayout *layout;
  GgFrameContext *context;
  gint refs;
  guint8 *device_data, *host_data;
  GgBatchReaders *readers; /* of each place, and then of the whole */
};

GgBatchPool *gg_batch_pool_new (GgDevice *device, GgBatchLayout layout, guint n_batches,
                                GError **error);
GgBatchPool *gg_batch_pool_ref (GgBatchPool *pool);

/* Does not block. Batches that are in use keep their pool. */
void gg_batch_pool_unref (GgBatchPool *pool);

/* Blocks until a batch is free and its last readers' work has finished. Returns NULL without an
 * error once the pool is closed. */
GgBatch *gg_batch_pool_take (GgBatchPool *pool, GError **error);
void gg_batch_pool_close (GgBatchPool *pool);

GgBatch *gg_batch_ref (GgBatch *batch);
void gg_batch_unref (GgBatch *batch);

/* The unref of a batch's set, which also notes how far the readers of the whole have got. */
void gg_batch_release_whole (GgBatch *batch);

/* For a frame at that place which has lost its last reference. */
void gg_batch_note_readers (GgBatch *batch, guint place, const GgFrame *frame);

/* As gg_frame_add_cuda_stream(), for the whole. */
gboolean gg_batch_add_reader (GgBatch *batch, GgQueue *queue, GError **error);

/* Zeroes each place whose frame is NULL. Blocks. */
gboolean gg_batch_clear_gaps (GgBatch *batch, GgFrame *const *frames, GError **error);

static inline gsize
gg_batch_get_bytes (const GgBatch *batch)
{
  return batch->layout->length * batch->layout->shape.size;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgBatchPool, gg_batch_pool_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgBatch, gg_batch_unref)
