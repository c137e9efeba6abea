/* A slot is the place of one frame on the device: its input, its results and its events. */
#pragma once

#include "engine/workspace.h"
#include "frame/batch.h"

typedef enum {
  GG_SLOT_FREE,
  GG_SLOT_PARKED,    /* its frame is with a batched rig, and at most its upload is queued */
  GG_SLOT_PLACED,    /* in a batch, or given up by the rig if it has none */
  GG_SLOT_QUEUEING,  /* a thread is putting its work on the device's queues */
  GG_SLOT_RECEIVING, /* some slices are there, and the rest of the frame has yet to come */
  GG_SLOT_IN_FLIGHT, /* all of its work is there */
  GG_SLOT_AWAITED,   /* by the completer */
  GG_SLOT_DELIVERED, /* its frame is in the mailbox, or with the application */
  GG_SLOT_REFUSED,   /* it was placed but cannot be used, and its rig has yet to let go */
  GG_SLOT_CANCELLED, /* by the end of the run */
  GG_N_SLOT_STATES
} GgSlotState;

/* Called once, with no lock of the engine's, when no work on a placed frame is left. */
typedef struct {
  void (*func) (gpointer data);
  gpointer data;
} GgPlaceListener;

typedef struct GgSlot GgSlot;
struct GgSlot {
  GgFrame frame;
  guint index;

  /* Under the scheduler's lock. */
  GgSlotState state;
  GList link;
  GgRawFrame *origin; /* the source's buffer, until that has it back */
  gboolean is_place_pending;
  GgPlaceListener listener; /* until someone takes it to call it */
  gboolean is_upload_due;   /* while it is parked */
  GgCounter outcome;        /* of a placed frame */

  /* For the thread that has the slot in its present state. */
  GgWorkspace *workspace;
  const guint8 *input; /* where the kernels read the frame */
  GgPin *pin;          /* of the application's memory, while that is read */
  gboolean is_plain_copy;
  gboolean is_polled;           /* for a moment, before the completer sleeps on it */
  GgSlot *next_in_batch;        /* of uploads, as opposed to the rig's below */
  gboolean shares_kernel_marks; /* the first frame of that batch has them for all */
  gboolean is_finished;         /* as that frame's marks have shown */

  /* In a batched stream. */
  GgBatch *batch;
  guint place;
  gboolean is_unworked; /* its frame has references, but its consumers are an earlier frame's */
  gboolean fits_place;
  gboolean is_uploaded_ahead; /* of its other work, and with marks of its own */

  /* What slices have taken care of. */
  gsize n_sliced_bytes;
  int n_sliced_rows[GG_MAX_PIPELINES];
};

static inline void
gg_slot_describe_frame (GgSlot *slot, const GgRawFrame *raw)
{
  gg_raw_frame_copy (&slot->frame.raw, raw);
  slot->frame.raw.first_row = raw->first_row;
}

/* The slots in each state, oldest first. */
typedef struct {
  GQueue in[GG_N_SLOT_STATES];
} GgSlotStates;

/* All slots begin free. */
void gg_slot_states_init (GgSlotStates *states, GgSlot *slots, guint count);

gboolean gg_slot_may_move (GgSlotState from, GgSlotState to);

/* The only way in which a slot changes state. Any other move is a bug, and aborts. */
void gg_slot_move (GgSlotStates *states, GgSlot *slot, GgSlotState from, GgSlotState to);
