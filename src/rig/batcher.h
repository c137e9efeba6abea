/* GgBatcher: takes a batched rig's sets from the matcher, has their frames written into batches,
 * and hands them on in the same order.
 *
 * A set gets its batch only once it is closed, so that a later set can never hold the batch that an
 * earlier one needs. One thread waits for free batches, and one clears the gaps of sets that
 * lack frames. A whole set is handed over by the thread that finishes its last frame. */
#pragma once

#include "frame/batch.h"
#include "rig/set.h"

#define GG_MAX_BATCH_LENGTH 1024

/* Under the rig's lock, but for the threads. */
typedef struct {
  GThread *fetcher, *finisher;
  GCond wants_batch, has_set;
  GgBatchPool *pool; /* NULL unless a batched rig runs */
  GgBatch *spare;    /* kept at hand, so that a set need not wait for a thread to wake */
  GQueue waiting;    /* for a batch */
  GQueue placed;     /* and not finished */
  void (*note_settled) (gpointer rig); /* each placed frame's listener */

  /* For a batch in time. */
  GgSetStock *stock;
  GgFrameSet *gathering; /* the last of the sets above, while more frames may join it */
  guint64 first_id;
  guint next_place;
  gint64 gathered_us; /* when the last one did */
} GgBatcher;

/* In batch-pool.c. Tells the streams before their start whether they are batched. */
gboolean gg_rig_prepare_streams_for_batches (GgRig *rig, GError **error);

/* Makes the pool for streams that have started, if their images can be one tensor. Blocks. */
GgBatchPool *gg_rig_make_batch_pool (GgRig *rig, GError **error);

/* The rest need the rig's lock. */

/* In batch-threads.c. */
void gg_batcher_start (GgRig *rig, GgBatchPool *pool);

/* Takes a set that the matcher has closed. */
void gg_batcher_add (GgRig *rig, GgFrameSet *set);

/* Gives the spare batch to the first set that waits for one, if there are both. */
void gg_batcher_place_waiting (GgRig *rig);

/* Sends a batch in time on its way with the frames that it has. */
void gg_batcher_end_gathering (GgBatcher *self);

/* Returns the sets that it has, and lets its threads end. */
GQueue gg_batcher_stop (GgBatcher *self);

static inline gboolean
gg_batcher_is_empty (const GgBatcher *batcher)
{
  return batcher->waiting.length + batcher->placed.length == 0;
}
