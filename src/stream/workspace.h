/* GgWorkspace: a stream's pipelines as plans, with all the memory that they need for every slot.
 * It never changes. A frame runs with one workspace, which is why it cannot see half a change. */
#pragma once

#include "pipeline/plan.h"
#include "stream/depot.h"

#define GG_MAX_PIPELINES 16

typedef struct {
  guint count;
  char *names[GG_MAX_PIPELINES];
  GgPipeline *pipelines[GG_MAX_PIPELINES];
} GgPipelineSet;

/* One pipeline's share. Offsets are within a slot, the same on device and host. */
typedef struct {
  char *name;
  GgPlan *plan;
  gpointer needs[GG_N_NEEDS];
  gsize statistics_offset, image_offset;
} GgBranch;

typedef struct {
  guint n_branches;
  GgBranch branches[GG_MAX_PIPELINES];
  gsize statistics_bytes; /* at the start of each slot */
  gsize slot_bytes, host_slot_bytes;
  gboolean has_host_copy;
  GgDepot *depot;
  GgBlock *device_block, *host_block;
} GgWorkspace;

/* Checks and measures, but takes no device memory yet. */
GgWorkspace *gg_workspace_new (const GgPipelineSet *set, const GgLayout *layout,
                               gsize payload_bytes, gboolean has_host_copy, GError **error);
gboolean gg_workspace_allocate (GgWorkspace *workspace, GgDepot *depot, guint n_slots,
                                GError **error);

GgWorkspace *gg_workspace_ref (GgWorkspace *workspace);

/* Does not block. No work may still use the workspace at the last unref. */
void gg_workspace_unref (GgWorkspace *workspace);

guint8 *gg_workspace_get_device_slot (const GgWorkspace *workspace, guint slot);

/* Where the host sees the slot's statistics, and its images if there is a host copy. */
guint8 *gg_workspace_get_host_slot (const GgWorkspace *workspace, guint slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgWorkspace, gg_workspace_unref)
