/* GgTrail: what one pipeline's overlap= and average= have kept of earlier frames. The workspaces
 * that have that pipeline share it, so that a change to another breaks no join and no mean. Only
 * the submitter uses it while the run goes on. */
#pragma once

#include "backend/block.h"
#include "pipeline/plan.h"
#include "source/raw.h"

typedef struct {
  GgHistory history;
  guint64 next_id, next_row; /* of a frame that follows the last */
  GgBlock *block;
} GgTrail;

/* Whether that auxiliary lies in a trail, and not in its workspace. */
gboolean gg_trail_keeps (GgAuxiliaryKind kind);

gboolean gg_trail_is_needed (const GgPlan *plan);

GgTrail *gg_trail_new (const GgPlan *plan, GgDevice *device, GError **error);
GgTrail *gg_trail_ref (GgTrail *trail);

/* Does not block. No work may still use the trail at the last unref. */
void gg_trail_unref (GgTrail *trail);

/* Fills in the plan's auxiliaries that the trail keeps. */
void gg_trail_lend (const GgTrail *trail, const GgPlan *plan, gpointer *auxiliaries);

/* Whether no frame has been lost between the last one and this. */
gboolean gg_trail_is_followed_by (const GgTrail *trail, const GgRawFrame *raw);

/* Once for each job that will run, in the order in which they do. */
void gg_trail_advance (GgTrail *trail, const GgRawFrame *raw, const GgJob *job);
