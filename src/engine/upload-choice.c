#include "engine/upload-choice.h"

#include "base/clock.h"
#include "base/lock.h"
#include "engine/gpu-work.h"

#define TRIAL_BYTES (32u << 20)

/* Mapped input keeps the GPU's cores waiting on the link, which the application's own kernels pay
 * for. So it must be clearly faster. */
#define REQUIRED_GAIN 1.1

/* A rig starts its streams side by side, and trials that shared the link would decide by chance. */
static GMutex trial_lock;

static gboolean
submit_blank (GgRun *run, GgSlot *slot, guint buffer, GError **error)
{
  GgFrame *frame = &slot->frame;

  frame->raw = (GgRawFrame){.data = gg_pool_get_buffer (run->pool, buffer),
                            .size = run->pool->buffer_bytes,
                            .layout = run->layout};
  frame->is_on_one_queue = run->settings.is_busy_waiting;
  if (!gg_slot_bind (slot, gg_workspace_ref (run->workspace), error) ||
      !gg_slot_prepare (slot, error))
    return FALSE;
  /* Stages may keep state, and must see real frames alone. */
  for (guint i = 0; i < frame->n_images; i++)
    frame->images[i].stages.enabled = 0;
  return gg_slots_upload (slot, error) && gg_slots_process (slot, error);
}

/* Who busy-waits cares for one frame's latency, and everyone else for the rate. */
static gboolean
time_frames (GgRun *run, GgUpload upload, gint64 *best_ns, GError **error)
{
  guint n_frames = (guint) CLAMP (TRIAL_BYTES / run->pool->buffer_bytes, 3, 24);
  guint depth = run->settings.is_busy_waiting ? 1 : CLAMP (run->processor.n_slots, 1, n_frames);
  gint64 start_ns = gg_now_ns ();

  run->workspace->upload = upload;
  for (guint i = 0; i < n_frames + depth; i++) {
    GgSlot *slot = &run->processor.slots[i % depth];
    if ((i >= depth && !gg_slot_await (slot, error)) ||
        (i < n_frames && !submit_blank (run, slot, i % run->pool->count, error)))
      return FALSE;
  }
  *best_ns = MIN (*best_ns, gg_now_ns () - start_ns);
  return TRUE;
}

static gboolean
reads_input_once (const GgWorkspace *workspace)
{
  return workspace->n_branches == 1 && !workspace->branches[0].plan->has_statistics;
}

/* Mapped input takes other kernels, which round differently unless they only unpack, turn or
 * plainly demosaic. A trial's timing must not decide a pixel's value. */
static gboolean
is_same_both_ways (const GgJob *job)
{
  const GgWrite *write = &job->write;
  GgMethod method = job->develop.method;
  gboolean is_plain_colour =
      method == GG_METHOD_BILINEAR || method == GG_METHOD_MALVAR ||
      (method == GG_METHOD_COLOUR && job->input.encoding.packing == GG_PACKING_RGB);

  if (job->is_copy)
    return TRUE;
  return (method == GG_METHOD_MONO || (is_plain_colour && write->n_channels >= 3)) &&
         (write->store == GG_STORE_U8 || write->store == GG_STORE_U16) &&
         !job->correction.is_active && !job->develop.has_matrix && job->develop.sharpen == 0 &&
         job->geometry.warp == GG_WARP_NONE && !job->geometry.may_resize && !write->tone.is_active;
}

/* GG_UPLOAD_AUTO if only a trial can tell. */
static GgUpload
choose_without_trial (const GgRun *run, const GgWorkspace *workspace)
{
  if (run->settings.upload != GG_UPLOAD_AUTO && !gg_device_is_host (run->device))
    return run->settings.upload;
  if (run->device->upload != GG_UPLOAD_AUTO)
    return run->device->upload;
  /* Mapped input could not cross the link before its set is closed. */
  if (run->settings.batch_length == 1)
    return GG_UPLOAD_DMA;
  return reads_input_once (workspace) && is_same_both_ways (&workspace->branches[0].plan->job)
             ? run->tried_upload
             : GG_UPLOAD_DMA;
}

void
gg_upload_follow (const GgRun *run, GgWorkspace *workspace)
{
  GgUpload upload = choose_without_trial (run, workspace);
  workspace->upload = upload != GG_UPLOAD_AUTO ? upload : GG_UPLOAD_DMA;
}

/* A source may describe a larger image than its buffers hold, and then send frames that fit. */
static gboolean
can_make_blank (const GgRun *run)
{
  return gg_plan_check_frame (run->workspace->branches[0].plan, &run->layout,
                              run->pool->buffer_bytes, NULL);
}

gboolean
gg_upload_choose (GgRun *run, GError **error)
{
  gint64 dma_ns = G_MAXINT64, mapped_ns = G_MAXINT64;

  run->workspace->upload = choose_without_trial (run, run->workspace);
  if (run->workspace->upload != GG_UPLOAD_AUTO)
    return TRUE;
  if (!can_make_blank (run)) {
    run->workspace->upload = GG_UPLOAD_DMA;
    return TRUE;
  }

  GG_HOLD (&trial_lock);
  gg_trace_begin ("choose the upload");
  gboolean ok = TRUE;
  for (int round = 0; ok && round < 2; round++)
    ok = time_frames (run, GG_UPLOAD_DMA, &dma_ns, error) &&
         time_frames (run, GG_UPLOAD_MAPPED, &mapped_ns, error);
  gg_trace_end ();
  gg_workspace_forget_frames (run->workspace);
  run->workspace->upload = run->tried_upload =
      REQUIRED_GAIN * (double) mapped_ns < (double) dma_ns ? GG_UPLOAD_MAPPED : GG_UPLOAD_DMA;
  g_debug ("Upload trial: %.0f us by DMA, %.0f us mapped", (double) dma_ns / 1e3,
           (double) mapped_ns / 1e3);

  for (guint i = 0; ok && i < run->processor.n_slots; i++)
    ok = gg_slot_release (&run->processor.slots[i], error);
  return ok;
}
