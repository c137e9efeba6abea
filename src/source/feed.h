/* A feed: a source whose frames come from the application. */
#pragma once

#include "platform/system.h"
#include "source/source.h"

#include <gpugrab/feed.h>

struct GgFeedBuffer {
  GgRawFrame raw;
  guint64 start; /* the feed's count of starts when it was lent */
  guint max_height, n_reported_rows;
  gsize capacity;
  gboolean is_lent, has_timestamp;
};

struct GgFeed {
  GgSource source;
  GMutex lock; /* guards the rest */
  GCond changed;
  GgLayout layout, described_layout;
  gsize payload_bytes;
  guint64 n_starts;

  /* While started. */
  GgSink *sink;
  GgBufferTable *table;
  GQueue free;
  guint64 last_id;

  /* Buffers for wrapping: spare ones, and those whose release the application has yet to take. */
  GQueue spare, released;
  guint n_loans;
  GCond has_released;
  GgFlag has_released_flag;
  GSource *release_source;
};

/* In loans.c. The first needs the lock. */
void gg_feed_end_loan (GgFeed *feed, GgRawFrame *raw);
void gg_feed_clear_loans (GgFeed *feed);
