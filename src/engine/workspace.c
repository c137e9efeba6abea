#include "engine/workspace.h"

#include "base/error.h"
#include "memory/pages.h"

static gsize
reserve (gsize *used, gsize size)
{
  gsize offset = *used;
  *used += gg_round_up (size, GG_DEVICE_ALIGNMENT);
  return offset;
}

static gboolean
blame_pipeline (const GgPipelineSet *set, guint index, GError **error)
{
  if (set->count > 1)
    gg_prefix_error (error, "Pipeline \"%s\": ", set->names[index]);
  return FALSE;
}

GgWorkspace *
gg_workspace_new (const GgPipelineSet *set, const GgLayout *layout, gsize payload_bytes,
                  GError **error)
{
  g_autoptr (GgWorkspace) workspace = g_atomic_rc_box_new0 (GgWorkspace);

  for (guint i = 0; i < set->count; i++) {
    GgPlan *plan = gg_plan_new (set->pipelines[i], layout, payload_bytes, error);
    if (plan == NULL) {
      blame_pipeline (set, i, error);
      return NULL;
    }
    workspace->branches[workspace->n_branches++] =
        (GgBranch){.name = g_strdup (set->names[i]),
                   .plan = plan,
                   .balance = set->balances[i] ? g_atomic_rc_box_acquire (set->balances[i]) : NULL};
    if (i == 0 && set->is_metered && layout->info != NULL)
      gg_plan_add_statistics (plan);
    workspace->has_stages |= plan->pipeline->n_stages > 0;
  }
  return g_steal_pointer (&workspace);
}

#define FOR_EACH_STAGE(stage, branch)                                                              \
  for (GgStage * (stage) = (branch)->chain != NULL ? (branch)->chain->stages : NULL;               \
       (stage) != NULL && (stage) < (branch)->chain->stages + (branch)->chain->n_stages;           \
       (stage)++)

static void
place_results (GgWorkspace *workspace, GgBranch *branch)
{
  branch->statistics_offset =
      reserve (&workspace->slot_bytes, branch->plan->has_statistics ? sizeof (GgStatistics) : 0);
  FOR_EACH_STAGE (stage, branch)
    branch->stage_offsets.results[stage - branch->chain->stages] =
        reserve (&workspace->slot_bytes, stage->result_bytes);
}

/* With stages switched off, any of these images may be the one that is delivered. */
static void
place_images (GgWorkspace *workspace, GgBranch *branch)
{
  gsize largest = branch->plan->job.write.size;
  gboolean is_in_batch = workspace->is_batched && branch == workspace->branches;

  if (is_in_batch)
    workspace->shared_image_bytes = largest;
  else
    branch->image_offset = reserve (&workspace->slot_bytes, largest);
  FOR_EACH_STAGE (stage, branch) {
    branch->stage_offsets.outputs[stage - branch->chain->stages] =
        reserve (&workspace->slot_bytes, stage->output.size);
    largest = MAX (largest, stage->output.size);
  }
  /* A batch has its own host memory, but only a workspace with some downloads at all. */
  if (workspace->has_host_copy)
    branch->host_image_offset = reserve (&workspace->host_slot_bytes, is_in_batch ? 1 : largest);
}

static const GgBranch *
find_same (const GgWorkspace *previous, const GgBranch *branch)
{
  for (guint i = 0; previous != NULL && i < previous->n_branches; i++)
    if (previous->branches[i].plan->pipeline == branch->plan->pipeline &&
        g_str_equal (previous->branches[i].name, branch->name))
      return &previous->branches[i];
  return NULL;
}

/* What outlasts a change to another pipeline. `same` may be NULL. */
static gboolean
give_state (GgBranch *branch, const GgBranch *same, GgDevice *device, GError **error)
{
  const GgPlan *plan = branch->plan;

  if (plan->pipeline->n_stages > 0 &&
      (branch->chain =
           same != NULL ? gg_chain_ref (same->chain) : gg_chain_new (plan, device, error)) == NULL)
    return FALSE;
  if (!gg_trail_is_needed (plan))
    return TRUE;
  branch->trail = same != NULL ? gg_trail_ref (same->trail) : gg_trail_new (plan, device, error);
  if (branch->trail != NULL)
    gg_trail_lend (branch->trail, plan, branch->auxiliaries);
  return branch->trail != NULL;
}

gboolean
gg_workspace_measure (GgWorkspace *workspace, const GgWorkspace *previous, const GgPipelineSet *set,
                      GgBlockCache *cache, const GgSettings *settings, GError **error)
{
  GgDevice *device = gg_block_cache_get_device (cache);

  workspace->cache = cache;
  workspace->has_host_copy = settings->has_host_copy;
  workspace->is_batched = settings->batch_length > 0;
  for (guint i = 0; i < workspace->n_branches; i++) {
    GgBranch *branch = &workspace->branches[i];
    if (!give_state (branch, find_same (previous, branch), device, error))
      return blame_pipeline (set, i, error);
    if (device->ops->measure_scratch != NULL)
      gg_plan_reserve_scratch (branch->plan,
                               device->ops->measure_scratch (device, &branch->plan->job));
    place_results (workspace, branch);
  }
  workspace->results_bytes = workspace->host_slot_bytes = workspace->slot_bytes;
  for (guint i = 0; i < workspace->n_branches; i++)
    place_images (workspace, &workspace->branches[i]);
  return gg_workspace_switch_stages (workspace, set, error);
}

gboolean
gg_workspace_switch_stages (GgWorkspace *workspace, const GgPipelineSet *set, GError **error)
{
  guint enabled[GG_MAX_PIPELINES] = {0};

  for (guint i = 0; i < workspace->n_branches; i++) {
    const GgChain *chain = workspace->branches[i].chain;
    if (chain != NULL && !gg_chain_choose (chain, set->disabled_stages, &enabled[i], error))
      return blame_pipeline (set, i, error);
  }
  for (guint i = 0; i < workspace->n_branches; i++)
    if (workspace->branches[i].chain != NULL)
      g_atomic_int_set (&workspace->branches[i].chain->enabled, enabled[i]);
  return TRUE;
}

GgShape
gg_workspace_get_first_shape (const GgWorkspace *workspace)
{
  const GgBranch *branch = &workspace->branches[0];
  GgShape shape = gg_plan_get_shape (branch->plan, &branch->plan->job);

  if (branch->chain != NULL)
    gg_chain_predict (branch->chain, g_atomic_int_get (&branch->chain->enabled), &shape);
  return shape;
}

void
gg_workspace_forget_frames (GgWorkspace *workspace)
{
  for (guint i = 0; i < workspace->n_branches; i++)
    if (workspace->branches[i].trail != NULL)
      workspace->branches[i].trail->history = (GgHistory){0};
}

char *
gg_workspace_list_stages (const GgWorkspace *workspace)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < workspace->n_branches; i++)
    FOR_EACH_STAGE (stage, &workspace->branches[i])
      g_string_append_printf (list, "%s\"%s\"", list->len > 0 ? ", " : "", stage->kind->name);
  return g_string_free (list, FALSE);
}

/* Puts the auxiliaries after the slots. Scratch space serves all slots, as kernels run on one
 * queue. */
static gboolean
place_auxiliaries (GgWorkspace *workspace, gsize used, GError **error)
{
  GgDevice *device = gg_block_cache_get_device (workspace->cache);

  workspace->shared_image =
      workspace->device_block->data + reserve (&used, workspace->shared_image_bytes);
  for (guint i = 0; i < workspace->n_branches * GG_N_AUXILIARIES; i++) {
    GgBranch *branch = &workspace->branches[i / GG_N_AUXILIARIES];
    GgAuxiliary *auxiliary = &branch->plan->auxiliaries[i % GG_N_AUXILIARIES];
    if (auxiliary->size == 0 || gg_trail_keeps (i % GG_N_AUXILIARIES))
      continue;

    gpointer place = workspace->device_block->data + reserve (&used, auxiliary->size);
    branch->auxiliaries[i % GG_N_AUXILIARIES] = place;
    if (auxiliary->contents != NULL &&
        !device->ops->fill (device, place, auxiliary->contents, auxiliary->size, error))
      return FALSE;
    g_clear_pointer (&auxiliary->contents, g_free);
  }
  return TRUE;
}

gboolean
gg_workspace_allocate (GgWorkspace *workspace, guint n_slots, GgEventFlags flags, GError **error)
{
  GgBlockCache *cache = workspace->cache;
  gsize slots_bytes = n_slots * workspace->slot_bytes, device_bytes = slots_bytes;

  reserve (&device_bytes, workspace->shared_image_bytes);
  for (guint i = 0; i < workspace->n_branches; i++) {
    GgBranch *branch = &workspace->branches[i];
    for (GgAuxiliaryKind kind = 0; kind < GG_N_AUXILIARIES; kind++)
      reserve (&device_bytes, gg_trail_keeps (kind) ? 0 : branch->plan->auxiliaries[kind].size);
    if (branch->chain != NULL && !gg_chain_allocate (branch->chain, n_slots, flags, error))
      return FALSE;
  }

  if (workspace->host_slot_bytes > 0 && !gg_device_is_host (gg_block_cache_get_device (cache))) {
    workspace->host_block =
        gg_block_cache_take (cache, GG_BLOCK_PINNED, n_slots * workspace->host_slot_bytes, error);
    if (workspace->host_block == NULL)
      return FALSE;
  }
  workspace->device_block = gg_block_cache_take (cache, GG_BLOCK_DEVICE, device_bytes, error);
  return workspace->device_block != NULL && place_auxiliaries (workspace, slots_bytes, error);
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
    g_clear_pointer (&workspace->branches[i].chain, gg_chain_unref);
    g_clear_pointer (&workspace->branches[i].trail, gg_trail_unref);
    g_clear_pointer (&workspace->branches[i].balance, g_atomic_rc_box_release);
    gg_plan_free (workspace->branches[i].plan);
  }
  if (workspace->device_block != NULL)
    gg_block_cache_give (workspace->cache, workspace->device_block);
  if (workspace->host_block != NULL)
    gg_block_cache_give (workspace->cache, workspace->host_block);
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
