/* GgWorkspace: a stream's pipelines as plans, with all the memory that they need for every slot.
 * Only its stages' switches ever change. A frame runs with one workspace, which is why it cannot
 * see half a change. */
#pragma once

#include "engine/block-cache.h"
#include "engine/held-balance.h"
#include "engine/settings.h"
#include "engine/trail.h"
#include "frame/frame.h"
#include "stage/chain.h"

typedef struct {
  guint count;
  char *names[GG_MAX_PIPELINES];
  GgPipeline *pipelines[GG_MAX_PIPELINES];
  GgHeldBalance *balances[GG_MAX_PIPELINES]; /* NULL without balance=once */
  GPtrArray *disabled_stages;                /* interned names */
  gboolean is_metered; /* the first pipeline takes statistics, whatever its text says */
} GgPipelineSet;

/* One pipeline's share. Offsets are within a slot. */
typedef struct {
  char *name;
  GgPlan *plan;
  GgChain *chain; /* NULL without stages */
  GgTrail *trail; /* NULL without overlap= and average= */
  GgHeldBalance *balance;
  gpointer auxiliaries[GG_N_AUXILIARIES];
  gsize statistics_offset, image_offset, host_image_offset;
  GgStageOffsets stage_offsets;
} GgBranch;

typedef struct {
  guint n_branches;
  GgBranch branches[GG_MAX_PIPELINES];
  gboolean has_stages;
  GgUpload upload;
  /* Statistics and stages' results, at the start of each slot, on the device and the host alike. */
  gsize results_bytes;
  gsize slot_bytes, host_slot_bytes;
  gboolean has_host_copy;
  /* In a batched stream, the first pipeline has one image for all slots, since only a stage reads
   * it, or nobody. */
  gboolean is_batched;
  gsize shared_image_bytes;
  guint8 *shared_image;
  GgBlockCache *cache;
  GgBlock *device_block, *host_block;
} GgWorkspace;

/* A workspace is made in three steps. The first checks the pipelines, and needs no device. */
GgWorkspace *gg_workspace_new (const GgPipelineSet *set, const GgLayout *layout,
                               gsize payload_bytes, GError **error);

/* Sets up the stages, after which the size of a slot is known. A pipeline that `previous` has too
 * keeps those that it has, and its trail; that may be NULL. */
gboolean gg_workspace_measure (GgWorkspace *workspace, const GgWorkspace *previous,
                               const GgPipelineSet *set, GgBlockCache *cache,
                               const GgSettings *settings, GError **error);

/* `flags` are for the stages' events. */
gboolean gg_workspace_allocate (GgWorkspace *workspace, guint n_slots, GgEventFlags flags,
                                GError **error);

/* Switches the stages as `set` says: all of them, or on failure none. */
gboolean gg_workspace_switch_stages (GgWorkspace *workspace, const GgPipelineSet *set,
                                     GError **error);

/* Of the first pipeline's image of the largest frame, after the stages that are on. */
GgShape gg_workspace_get_first_shape (const GgWorkspace *workspace);

/* After frames that were not the source's. */
void gg_workspace_forget_frames (GgWorkspace *workspace);

/* Such as "\"a\", \"b\"". (transfer full) */
char *gg_workspace_list_stages (const GgWorkspace *workspace);

GgWorkspace *gg_workspace_ref (GgWorkspace *workspace);

/* Does not block. No work may still use the workspace at the last unref. */
void gg_workspace_unref (GgWorkspace *workspace);

guint8 *gg_workspace_get_device_slot (const GgWorkspace *workspace, guint slot);

/* Where the host sees the slot's results, and its images if there is a host copy. */
guint8 *gg_workspace_get_host_slot (const GgWorkspace *workspace, guint slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgWorkspace, gg_workspace_unref)
