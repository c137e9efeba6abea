#include "stream/workspace.h"

#include "memory/pages.h"

/* What cudaMalloc guarantees, and so what users' kernels may assume of an image. */
#define ALIGNMENT 256

static gsize
reserve (gsize *used, gsize size)
{
  gsize offset = *used;
  *used += gg_round_up (size, ALIGNMENT);
  return offset;
}

GgWorkspace *
gg_workspace_new (const GgPipelineSet *set, const GgLayout *layout, gsize payload_bytes,
                  gboolean has_host_copy, GError **error)
{
  g_autoptr (GgWorkspace) workspace = g_atomic_rc_box_new0 (GgWorkspace);

  for (guint i = 0; i < set->count; i++) {
    GgPlan *plan = gg_plan_new (set->pipelines[i], layout, payload_bytes, error);
    if (plan == NULL) {
      if (set->count > 1)
        g_prefix_error (error, "Pipeline \"%s\": ", set->names[i]);
      return NULL;
    }
    workspace->branches[workspace->n_branches++] =
        (GgBranch){.name = g_strdup (set->names[i]),
                   .plan = plan,
                   .statistics_offset = reserve (&workspace->slot_bytes,
                                                 plan->has_statistics ? sizeof (GgStatistics) : 0)};
  }
  workspace->statistics_bytes = workspace->slot_bytes;
  for (guint i = 0; i < set->count; i++) {
    GgBranch *branch = &workspace->branches[i];
    branch->image_offset = reserve (&workspace->slot_bytes, branch->plan->job.write.size);
  }
  workspace->has_host_copy = has_host_copy;
  workspace->host_slot_bytes = has_host_copy ? workspace->slot_bytes : workspace->statistics_bytes;
  return g_steal_pointer (&workspace);
}

/* Puts the needs after the slots. Scratch space serves all slots, as kernels run on one queue. */
static gboolean
place_needs (GgWorkspace *workspace, gsize used, GError **error)
{
  GgDevice *device = gg_depot_get_device (workspace->depot);

  for (guint i = 0; i < workspace->n_branches * GG_N_NEEDS; i++) {
    GgBranch *branch = &workspace->branches[i / GG_N_NEEDS];
    GgNeed *need = &branch->plan->needs[i % GG_N_NEEDS];
    if (need->size == 0)
      continue;

    gpointer place = workspace->device_block->data + reserve (&used, need->size);
    branch->needs[i % GG_N_NEEDS] = place;
    if (need->contents != NULL &&
        !device->ops->fill (device, place, need->contents, need->size, error))
      return FALSE;
    g_clear_pointer (&need->contents, g_free);
  }
  return TRUE;
}

gboolean
gg_workspace_allocate (GgWorkspace *workspace, GgDepot *depot, guint n_slots, GError **error)
{
  gsize slots_bytes = n_slots * workspace->slot_bytes, device_bytes = slots_bytes;

  for (guint i = 0; i < workspace->n_branches; i++)
    for (int need = 0; need < GG_N_NEEDS; need++)
      reserve (&device_bytes, workspace->branches[i].plan->needs[need].size);

  workspace->depot = depot;
  if (workspace->host_slot_bytes > 0 && !gg_device_is_host (gg_depot_get_device (depot))) {
    workspace->host_block =
        gg_depot_take (depot, GG_BLOCK_PINNED, n_slots * workspace->host_slot_bytes, error);
    if (workspace->host_block == NULL)
      return FALSE;
  }
  workspace->device_block = gg_depot_take (depot, GG_BLOCK_DEVICE, device_bytes, error);
  return workspace->device_block != NULL && place_needs (workspace, slots_bytes, error);
}

GgWorkspace *
gg_workspace_ref (GgWorkspace *workspace)
{
  return g_atomic_rc_box_acquire (workspace);
}

static void
clear_workspace (gpointer data)
{
  GgWorkspace *workspace = data;

  for (guint i = 0; i < workspace->n_branches; i++) {
    g_free (workspace->branches[i].name);
    gg_plan_free (workspace->branches[i].plan);
  }
  if (workspace->device_block != NULL)
    gg_depot_give (workspace->depot, workspace->device_block);
  if (workspace->host_block != NULL)
    gg_depot_give (workspace->depot, workspace->host_block);
}

void
gg_workspace_unref (GgWorkspace *workspace)
{
  g_atomic_rc_box_release_full (workspace, clear_workspace);
}

guint8 *
gg_workspace_get_device_slot (const GgWorkspace *workspace, guint slot)
{
  return workspace->device_block->data + slot * workspace->slot_bytes;
}

guint8 *
gg_workspace_get_host_slot (const GgWorkspace *workspace, guint slot)
{
  if (workspace->host_block == NULL)
    return gg_workspace_get_device_slot (workspace, slot);
  return workspace->host_block->data + slot * workspace->host_slot_bytes;
}
