/* Sets of frames, and the stock from which a rig takes them. */
#pragma once

#include <gpugrab/rig.h>

#define GG_MAX_RIG_STREAMS 64

/* When a frame or set was exposed. */
typedef struct {
  guint64 trigger_number; /* decides where both sides have one */
  gint64 earliest_ns, latest_ns;
  guint64 lap, recorded_set; /* in the replay of a rig; they decide before all else */
} GgInstant;

typedef struct GgBatch GgBatch;
typedef struct GgSetStock GgSetStock;

struct GgFrameSet {
  GList link;
  GgSetStock *stock;
  gint refs;
  GgInstant instant;
  guint64 number; /* from 1, in the order in which the rig has opened them */
  gint64 opened_us;
  guint64 members; /* a bit for each frame, while the matcher has it */
  GgBatch *batch;  /* NULL unless the rig is batched */
  guint count;
  GgFrame *frames[];
};

GgSetStock *gg_set_stock_new (guint n_streams);
void gg_set_stock_unref (GgSetStock *stock);

/* An empty set: one that has come back, if there is one. */
GgFrameSet *gg_set_stock_take (GgSetStock *stock);
