/* Frames as a source has them, and the table of those in one pool. */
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

typedef struct GgBufferTable GgBufferTable;

typedef struct {
  GList link;           /* for the queue of whoever has it: the source or the stream */
  GgBufferTable *table; /* NULL in the application's own memory */
  guint buffer;         /* in the table's pool */
  gboolean is_reported; /* for the source: it has told the stream of a part, and not of the end */
  gint n_readers;       /* atomic: the stream, and a tap */
  guint64 first_row;    /* for the stream: how many rows the source has sent before */

  const guint8 *data; /* the image and what follows it */
  gsize size;
  gboolean is_foreign; /* in the application's or a producer's memory, which may not be pinned */
  GgLayout layout;
  guint64 id;
  guint64 timestamp_ns;
  gint64 host_time_ns;
  gint64 utc_ns;
  gint64 offered_ns;    /* unlike the host time, never that of a recording */
  gconstpointer source; /* only to tell whose it is */
  /* In a recording of a rig: its set, from 1, and the time by which it was matched. Else 0. */
  guint64 set_number;
  gint64 set_time_ns;
  guint64 n_sets_missed; /* since this camera's frame before */
  guint64 lap;           /* of a replay in a loop */
  guint64 trigger_number;
  guint n_chunks;
  GgChunk chunks[GG_MAX_CHUNKS];
} GgRawFrame;

/* All but what belongs to its queue and its readers, who may be changing that. */
void gg_raw_frame_copy (GgRawFrame *to, const GgRawFrame *from);

gboolean gg_raw_frame_get_chunk_integer (const GgRawFrame *raw, const char *name, gint64 *value);
gboolean gg_raw_frame_get_chunk_float (const GgRawFrame *raw, const char *name, double *value);

/* One raw frame for each buffer of a pool. Whoever still uses one after the source has stopped
 * keeps a reference, and with it the memory. */
struct GgBufferTable {
  GgPool *pool;
  gpointer owner;
  gsize item_bytes;
  guint8 *items;
  GMutex lock; /* guards `is_closed`, and is held while a tap gives a buffer back */
  gboolean is_closed;
};

/* Each item begins with a GgRawFrame. `owner` is for the source's own use. */
GgBufferTable *gg_buffer_table_new (GgPool *pool, gsize item_bytes, gpointer owner);
GgBufferTable *gg_buffer_table_ref (GgBufferTable *table);
void gg_buffer_table_unref (GgBufferTable *table);

gpointer gg_buffer_table_get (GgBufferTable *table, guint buffer);

/* After this, a tap gives no more of its buffers back. Hold no lock that `requeue` takes. */
void gg_buffer_table_close (GgBufferTable *table);
