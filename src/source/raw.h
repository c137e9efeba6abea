/* Frames as a source has them, and the shelf on which those of one start stand. */
#pragma once

#include "image/layout.h"
#include "memory/pool.h"

#define GG_MAX_CHUNKS 16

typedef struct {
  const char *name; /* interned */
  gboolean is_integer;
  gint64 integer;
  double real;
} GgChunk;

typedef struct GgShelf GgShelf;

typedef struct {
  GList link;     /* for the queue of whoever has it: the source or the stream */
  GgShelf *shelf; /* NULL in the application's own memory */
  guint buffer;   /* in the shelf's pool */
  gint n_readers; /* atomic: the stream, and a tap */

  const guint8 *data; /* the image and what follows it */
  gsize size;
  GgLayout layout;
  guint64 id;
  guint64 timestamp_ns;
  gint64 host_time_ns;
  gint64 offered_ns; /* unlike the host time, never that of a recording */
  guint64 trigger_number;
  guint n_chunks;
  GgChunk chunks[GG_MAX_CHUNKS];
} GgRawFrame;

/* All but what belongs to its queue and its readers, who may be changing that. */
void gg_raw_frame_copy (GgRawFrame *to, const GgRawFrame *from);

/* One raw frame for each buffer of a pool. Whoever still uses one after the source has stopped
 * keeps a reference, and with it the memory. */
struct GgShelf {
  GgPool *pool;
  gpointer owner;
  gsize item_bytes;
  guint8 *items;
  GMutex lock;
  gboolean is_closed;
};

/* Each item begins with a GgRawFrame. `owner` is for the source's own use. */
GgShelf *gg_shelf_new (GgPool *pool, gsize item_bytes, gpointer owner);
GgShelf *gg_shelf_ref (GgShelf *shelf);
void gg_shelf_unref (GgShelf *shelf);

gpointer gg_shelf_get (GgShelf *shelf, guint buffer);

/* After this, a tap gives no more of its buffers back. Hold no lock that `requeue` takes. */
void gg_shelf_close (GgShelf *shelf);
