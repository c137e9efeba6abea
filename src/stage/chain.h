/* GgChain: one pipeline's own stages, set up for one run. The workspaces that have that
 * pipeline share it, so that a change to another does not cost its stages their state. */
#pragma once

#include "backend/block.h"
#include "frame/image.h"

struct GgStage {
  const GgStageKind *kind;
  GgBackend backend;
  gboolean is_set_up;
  GError *objection; /* to a declaration */

  GgStageFunc func;
  gpointer state;
  GDestroyNotify destroy;
  GgShape input, output;
  gboolean has_output;
  gsize scratch_bytes, result_bytes;

  guint8 *scratch;
  gboolean is_scratch_cleared;

  /* During a call. */
  GgFrame *frame;
  guint8 *result;
};

struct GgChain {
  gatomicrefcount refs;
  GgDevice *device;
  GgPipeline *pipeline;
  guint n_stages;
  GgStage stages[GG_MAX_STAGES];
  guint enabled; /* atomic: a bit for each stage */
  GPtrArray *events;
  GgBlock *scratch; /* of all its stages; NULL if they need none */
};

/* Calls each stage's set-up function. */
GgChain *gg_chain_new (const GgPlan *plan, GgDevice *device, GError **error);
GgChain *gg_chain_ref (GgChain *chain);

/* Makes its events and scratch space, unless it has them. */
gboolean gg_chain_allocate (GgChain *chain, guint n_slots, GgEventFlags flags, GError **error);

/* Does not block: after the last, a clean-up thread destroys the stages. Their work must have
 * finished. */
void gg_chain_unref (GgChain *chain);

/* The bits of the stages that are not among the names in `disabled`. Fails if one of them would
 * then get another image than it was set up for. */
gboolean gg_chain_choose (const GgChain *chain, const GPtrArray *disabled, guint *enabled,
                          GError **error);

/* The event before the first stage is at `place` 0, and the one after stage i at i + 1. */
GgEvent *gg_chain_get_event (const GgChain *chain, guint slot, guint place);

/* Turns a stage's input into its output, which lies at `output` if it is the stage's own. */
void gg_stage_advance (const GgStage *stage, guint8 *output, GgImage *image);

/* Turns the built-in steps' shape into that which the stages in `enabled` leave. Returns the last
 * of them that has an output of its own, or -1. `chain` may be NULL. */
int gg_chain_predict (const GgChain *chain, guint enabled, GgShape *shape);
