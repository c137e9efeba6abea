#include "engine/launch.h"

#include "base/error.h"
#include "base/lock.h"
#include "engine/upload-choice.h"
#include "platform/system.h"

static guint
count_buffers (GgRun *run, gsize payload_bytes)
{
  gboolean has_own_memory = run->source->is_fed && !gg_ranges_are_empty (&run->source->ranges);

  return run->settings.n_buffers != 0 ? run->settings.n_buffers
                                      : gg_policy_count_buffers (payload_bytes, has_own_memory);
}

static guint
count_slots (const GgRun *run, gsize payload_bytes)
{
  const GgWorkspace *workspace = run->workspace;
  guint count =
      gg_policy_count_slots (payload_bytes + workspace->slot_bytes + workspace->shared_image_bytes);

  /* One batch fills while one waits and one is in use. */
  return run->settings.n_slots != 0 ? run->settings.n_slots
                                    : MAX (count, 3 * run->settings.batch_length);
}

static gboolean
make_pool (GgRun *run, gsize payload_bytes, GError **error)
{
  guint least = run->source->least_buffers, wanted = count_buffers (run, payload_bytes);

  if (least > GG_MAX_COUNT)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "The source needs %u buffers, and a stream has at most %d", least,
                    GG_MAX_COUNT);
  guint count = gg_source_add_tap_quota (run->source, MAX (wanted, least), payload_bytes);
  GgBlock *block =
      gg_block_new (run->device, GG_BLOCK_PINNED, gg_pool_measure (count, payload_bytes), error);

  if (block != NULL)
    run->pool = gg_pool_new (block->data, count, payload_bytes,
                             (GDestroyNotify) gg_block_free_later, block);
  return block != NULL;
}

static gboolean
open_device (GgRun *run, GError **error)
{
  const GgSettings *settings = &run->settings;
  GgDevice *device = settings->open_device (settings->gpu, error);

  if (device != NULL && settings->gpu < 0 && settings->turn % device->n_devices != 0) {
    g_autoptr (GgDevice) first = device;
    device = settings->open_device ((int) (settings->turn % first->n_devices), error);
  }
  if (device == NULL)
    return FALSE;
  device->priority = settings->priority;
  run->cache = gg_block_cache_new (device);
  gg_run_set_device (run, device);
  return TRUE;
}

static gboolean
check_settings (const GgRun *run, GError **error)
{
  if (run->settings.n_buffers > GG_MAX_COUNT || run->settings.n_slots > GG_MAX_COUNT)
    return gg_fail (error, GG_ERROR_LIMIT, "A stream has at most %d buffers and slots, not %u",
                    GG_MAX_COUNT, MAX (run->settings.n_buffers, run->settings.n_slots));
  if (run->settings.n_slots != 0 && run->settings.n_slots < run->settings.batch_length)
    return gg_fail (error, GG_ERROR_INVALID,
                    "A batch of %u frames needs as many slots, but the stream has %u; raise its "
                    "slot count or leave it open",
                    run->settings.batch_length, run->settings.n_slots);
  return TRUE;
}

static gboolean
check_not_ended (GgRun *run, GError **error)
{
  return !g_atomic_int_get (&run->scheduler.sink.is_closed) ||
         gg_fail (error, GG_ERROR_NOT_RUNNING, "The stream ended while it was starting");
}

static gboolean
allocate (GgRun *run, GgWorkspace *workspace, GError **error)
{
  GgEventFlags flags = run->processor.wait_flags | (run->settings.has_timing ? GG_EVENT_TIMED : 0);
  return gg_workspace_allocate (workspace, run->processor.n_slots, flags, error);
}

static gboolean
equip (GgRun *run, const GgPipelineSet *set, gsize payload_bytes, GError **error)
{
  if (!gg_workspace_measure (run->workspace, NULL, set, run->cache, &run->settings, error) ||
      !make_pool (run, payload_bytes, error) ||
      !gg_processor_equip (&run->processor, count_slots (run, payload_bytes), payload_bytes,
                           error) ||
      !allocate (run, run->workspace, error))
    return FALSE;

  if (!gg_device_is_host (run->device)) {
    GgPinner pinner = gg_pinner_new (run->device);
    gg_ranges_pin_with (&run->source->ranges, &pinner);
  }
  return gg_upload_choose (run, error);
}

gboolean
gg_run_launch (GgRun *run, const GgPipelineSet *set, GError **error)
{
  GG_HOLD (&run->launch_lock);
  gsize payload_bytes = 0;

  if (!check_not_ended (run, error) || !check_settings (run, error) ||
      !gg_source_claim (run->source, &run->scheduler.sink, error))
    return FALSE;
  run->has_claimed_source = TRUE;
  if (!run->source->ops->describe (run->source, &run->layout, &payload_bytes, error))
    return FALSE;

  /* Plans come first, so that a bad pipeline is refused before any memory is taken. */
  run->workspace = gg_workspace_new (set, &run->layout, payload_bytes, error);
  if (run->workspace == NULL || !open_device (run, error))
    return FALSE;

  g_autoptr (GgAffinity) affinity G_GNUC_UNUSED = gg_affinity_narrow (run->device->near_cpus);
  if (!equip (run, set, payload_bytes, error) ||
      !gg_scheduler_start (&run->scheduler, run->workspace, run->pool->count, error) ||
      !check_not_ended (run, error))
    return FALSE;
  run->has_started_source = TRUE;
  return run->source->ops->start (run->source, run->pool, &run->scheduler.sink, error);
}

gboolean
gg_run_outline (GgRun *run, GgRunOutline *outline, GError **error)
{
  GG_HOLD (&run->launch_lock);

  if (!check_not_ended (run, error))
    return FALSE;
  if (!run->has_started_source)
    return gg_fail (error, GG_ERROR_CAMERA, "%s was lost while it was starting",
                    gg_source_get_address (run->source));
  *outline =
      (GgRunOutline){gg_device_ref (run->device), gg_workspace_get_first_shape (run->workspace),
                     run->processor.n_slots, run->settings.has_host_copy};
  return TRUE;
}

/* A launch that is still to come will take a change into account itself. */
static gboolean
is_running (GgRun *run)
{
  return check_not_ended (run, NULL) && run->has_started_source;
}

static gboolean
check_batch_stays (const GgRun *run, const GgWorkspace *next, GError **error)
{
  GgShape before = gg_workspace_get_first_shape (run->workspace),
          after = gg_workspace_get_first_shape (next);

  /* The camera's region may have changed since the start, and a change of pipeline be the cure. */
  if (!next->is_batched || gg_shape_is_alike (&before, &after) ||
      g_atomic_int_get (&run->scheduler.has_misfits))
    return TRUE;
  g_autofree char *old_image = gg_shape_describe (&before);
  g_autofree char *new_image = gg_shape_describe (&after);
  return gg_fail (error, GG_ERROR_INVALID,
                  "The stream's batches are of %s, but the pipeline makes %s; stop the rig first",
                  old_image, new_image);
}

gboolean
gg_run_change_pipelines (GgRun *run, const GgPipelineSet *set, GError **error)
{
  GG_HOLD (&run->launch_lock);

  if (!is_running (run))
    return TRUE;
  g_autoptr (GgAffinity) affinity G_GNUC_UNUSED = gg_affinity_narrow (run->device->near_cpus);
  g_autoptr (GgWorkspace) workspace =
      gg_workspace_new (set, &run->layout, run->pool->buffer_bytes, error);
  if (workspace == NULL ||
      !gg_workspace_measure (workspace, run->workspace, set, run->cache, &run->settings, error) ||
      !check_batch_stays (run, workspace, error) || !allocate (run, workspace, error))
    return FALSE;
  gg_upload_follow (run, workspace);

  gg_scheduler_set_workspace (&run->scheduler, workspace);
  gg_workspace_unref (run->workspace);
  run->workspace = g_steal_pointer (&workspace);
  return TRUE;
}

gboolean
gg_run_switch_stages (GgRun *run, const GgPipelineSet *set, GError **error)
{
  GG_HOLD (&run->launch_lock);
  return !is_running (run) || gg_workspace_switch_stages (run->workspace, set, error);
}
