/* What a stream needs of a source, and what a source may tell its stream. */
#pragma once

#include "image/layout.h"
#include "memory/pool.h"

#include <gpugrab/source.h>
#include <gpugrab/stream.h>

#define GG_NO_BUFFER G_MAXUINT

#define GG_MAX_CHUNKS 16

typedef struct {
  const char *name; /* interned */
  gboolean is_integer;
  gint64 integer;
  double real;
} GgChunk;

/* A filled buffer of the pool. */
typedef struct {
  guint buffer;
  gsize offset, size; /* of the image and what follows it */
  GgLayout layout;
  guint64 id;
  guint64 timestamp_ns;
  gint64 host_time_ns;
  guint64 trigger_number;
  guint n_chunks;
  GgChunk chunks[GG_MAX_CHUNKS];
} GgRawFrame;

/* A stream that has let go of its source, and will start on it again. */
typedef struct GgPause GgPause;
struct GgPause {
  /* Starts again, for whatever frames the source now has. Blocks. Frees `*pause` and clears it,
   * unless the source failed once more while the stream was reconnecting. */
  gboolean (*resume) (GgPause **pause, GError **error);
  /* Fails the stream, and frees the pause. */
  void (*abandon) (GgPause *pause, const GError *error);
};

/* The stream's side. These calls neither block nor call back into the source, except `pause`. */
typedef struct GgSink GgSink;
struct GgSink {
  /* Takes the frame. Returns a buffer that is the source's again, or GG_NO_BUFFER. */
  guint (*offer) (GgSink *sink, const GgRawFrame *raw);
  /* `reason` is for GG_COUNTER_INCOMPLETE, and may be NULL. */
  void (*count_loss) (GgSink *sink, GgCounter counter, guint64 n_frames, const char *reason);
  /* Blocks. `loss` is NULL for a change of settings. Returns NULL if the stream has ended. */
  GgPause *(*pause) (GgSink *sink, const GError *loss);
  void (*ref) (GgSink *sink);
  void (*unref) (GgSink *sink);
  /* Atomic. Set when the stream has ended; the source will be stopped soon after. */
  gint is_closed;
};

typedef struct {
  /* The largest frame that a start now would bring. May block. */
  gboolean (*describe) (GgSource *source, GgLayout *layout, gsize *payload_bytes, GError **error);
  /* All of the pool's buffers are the source's. May block. `stop` follows even a failure. */
  gboolean (*start) (GgSource *source, GgPool *pool, GgSink *sink, GError **error);
  /* Gives a buffer back, between start and stop. Does not block. */
  void (*requeue) (GgSource *source, guint buffer);
  /* May block. Afterwards the source does not touch the sink. */
  void (*stop) (GgSource *source);
  /* Frees all but the struct itself. May block. */
  void (*finalize) (GgSource *source);
} GgSourceOps;

/* Sources extend this struct. */
struct GgSource {
  const GgSourceOps *ops;
  gatomicrefcount refs;
  char *address;
  GgCamera *camera;
  /* Freed after the source, such as the simulator that it talks to. */
  gpointer companion;
  GDestroyNotify free_companion;

  GMutex claim_lock;
  GCond unclaimed;
  GgSink *claimant;
};

/* Allocates `size` zeroed bytes that begin with a GgSource. */
gpointer gg_source_new (gsize size, const GgSourceOps *ops, const char *address);

/* Reserves the source for one stream. Waits for a stream that is closing; fails on an open one. */
gboolean gg_source_claim (GgSource *source, GgSink *sink, GError **error);
void gg_source_unclaim (GgSource *source);

/* Whether a stream has the source, even one that is closing. */
gboolean gg_source_is_claimed (GgSource *source);

/* Blocks until a stream that is closing has let go. */
void gg_source_settle (GgSource *source);

/* Blocks until the source's stream has let go. Returns NULL if none was running. */
GgPause *gg_source_pause (GgSource *source, const GError *loss);
