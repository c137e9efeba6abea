/* Before anything is queued for a frame: how it reaches the device, and the job of each image. */
#include "engine/gpu-work.h"

#include "stage/execution.h"

#include <string.h>

/* Decides how the frame reaches the kernels. They read whole words, so they can map only those. */
static void
route_input (GgSlot *slot)
{
  GgProcessor *processor = gg_slot_get_processor (slot);
  GgDevice *device = gg_slot_get_device (slot);
  const GgRawFrame *raw = &slot->frame.raw;
  gboolean is_foreign = raw->is_foreign && !gg_device_is_host (device);

  slot->pin =
      is_foreign ? gg_frame_context_find_pin (&processor->frames, raw->data, raw->size) : NULL;
  slot->is_plain_copy = is_foreign && slot->pin == NULL;
  if (gg_device_is_host (device))
    slot->input = raw->data;
  else if (slot->workspace->upload == GG_UPLOAD_MAPPED && !slot->is_plain_copy &&
           (gsize) raw->data % 4 == 0 && (!is_foreign || raw->size % 4 == 0))
    slot->input = device->ops->map (device, raw->data);
  else
    slot->input = NULL;

  slot->frame.is_uploaded = slot->input == NULL;
  if (slot->frame.is_uploaded)
    slot->input = gg_slot_get_upload_target (slot);
}

/* For a frame that has ended above the pipeline's crop. */
static void
leave_empty (GgImage *image)
{
  image->job = image->plan->job;
  image->shape = gg_plan_get_shape (image->plan, &image->job);
  image->shape.height = 0;
  image->shape.size = 0;
  image->stages.enabled = 0;
  image->statistics = NULL;
}

/* An image that does not fit its place is still made, as later ones may build on it. */
static void
aim_at_place (GgSlot *slot, GgImage *image)
{
  const GgBatch *batch = slot->batch;
  gsize offset = slot->place * batch->layout->shape.size;
  GgShape shape = image->shape;
  int stage = gg_chain_predict (image->stages.chain, image->stages.enabled, &shape);

  slot->fits_place = gg_shape_is_alike (&shape, &batch->layout->shape);
  if (!slot->fits_place)
    return;
  if (slot->workspace->has_host_copy)
    image->host_data = batch->host_data + offset;
  if (stage < 0) {
    image->job.write.data = image->device_data = batch->device_data + offset;
  } else {
    image->stages.place = batch->device_data + offset;
    image->stages.placed_stage = (guint) stage;
  }
}

static gboolean
prepare_image (GgSlot *slot, guint index, GError **error)
{
  const GgWorkspace *workspace = slot->workspace;
  const GgBranch *branch = &workspace->branches[index];
  GgFrame *frame = &slot->frame;
  GgImage *image = &frame->images[index];
  guint8 *device_slot = gg_workspace_get_device_slot (workspace, slot->index);
  guint8 *host_slot = gg_workspace_get_host_slot (workspace, slot->index);
  gboolean is_in_batch = workspace->is_batched && index == 0;
  GgJobMemory memory = {slot->input,
                        is_in_batch ? workspace->shared_image : device_slot + branch->image_offset,
                        (GgStatistics *) (device_slot + branch->statistics_offset),
                        branch->auxiliaries,
                        branch->trail != NULL ? &branch->trail->history : NULL,
                        branch->trail != NULL &&
                            gg_trail_is_followed_by (branch->trail, &frame->raw)};

  image->frame = frame;
  image->name = branch->name;
  image->input = &frame->raw.layout;
  image->input_row = frame->raw.first_row;
  image->plan = branch->plan;
  image->stages =
      (GgImageStages){.chain = branch->chain,
                      .enabled = branch->chain ? g_atomic_int_get (&branch->chain->enabled) : 0,
                      .slot = slot->index,
                      .device_slot = device_slot,
                      .host_slot = host_slot,
                      .offsets = &branch->stage_offsets};
  image->device_data = memory.output;
  image->host_data =
      workspace->has_host_copy && !is_in_batch ? host_slot + branch->host_image_offset : NULL;
  image->statistics = branch->plan->has_statistics
                          ? (const GgStatistics *) (host_slot + branch->statistics_offset)
                          : NULL;
  if (!gg_plan_make_job (branch->plan, &frame->raw.layout, frame->raw.size, &memory, &image->job,
                         error)) {
    leave_empty (image);
    return FALSE;
  }
  image->job.input.is_across_link =
      !frame->is_uploaded && gg_slot_get_device (slot)->upload != GG_UPLOAD_MAPPED;
  gg_held_balance_apply (branch->balance, &image->job);
  image->job.band.first = slot->n_sliced_rows[index];
  image->shape = gg_plan_get_shape (branch->plan, &image->job);
  if (is_in_batch && slot->batch != NULL)
    aim_at_place (slot, image);
  return TRUE;
}

/* A frame that cannot be used is left without images. */
static gboolean
prepare_images (GgSlot *slot, GError **error)
{
  GgFrame *frame = &slot->frame;
  guint n_empty = 0;

  frame->n_images = slot->workspace->n_branches;
  for (guint i = 0; i < frame->n_images; i++) {
    g_autoptr (GError) flaw = NULL;

    if (!prepare_image (slot, i, &flaw) &&
        (++n_empty == frame->n_images ||
         !gg_plan_check_frame (frame->images[i].plan, &frame->raw.layout, frame->raw.size, NULL))) {
      g_propagate_error (error, g_steal_pointer (&flaw));
      frame->n_images = 0;
      return FALSE;
    }
  }
  return TRUE;
}

/* For a frame that is whole, and so whose jobs will run if it can be used at all. */
static gboolean
prepare_to_run (GgSlot *slot, GError **error)
{
  const GgFrame *frame = &slot->frame;

  if (!prepare_images (slot, error))
    return FALSE;
  for (guint i = 0; i < frame->n_images; i++)
    if (slot->workspace->branches[i].trail != NULL && frame->images[i].shape.size > 0)
      gg_trail_advance (slot->workspace->branches[i].trail, &frame->raw, &frame->images[i].job);
  return TRUE;
}

static void
begin_frame (GgSlot *slot)
{
  slot->next_in_batch = NULL;
  slot->fits_place = FALSE;
  slot->shares_kernel_marks = slot->is_finished = FALSE;
  slot->frame.shared_upload_ns = slot->frame.shared_kernels_ns = 0;
  slot->n_sliced_bytes = 0;
  memset (slot->n_sliced_rows, 0, sizeof slot->n_sliced_rows);
  if (!slot->is_uploaded_ahead)
    route_input (slot);
}

gboolean
gg_slot_prepare (GgSlot *slot, GError **error)
{
  begin_frame (slot);
  if (prepare_to_run (slot, error))
    return TRUE;
  if (!slot->is_uploaded_ahead)
    g_clear_pointer (&slot->pin, gg_pin_unref);
  return FALSE;
}

void
gg_slot_prepare_first_slice (GgSlot *slot)
{
  begin_frame (slot);
  prepare_images (slot, NULL);
}

gboolean
gg_slot_prepare_last_slice (GgSlot *slot, const GgRawFrame *raw, GError **error)
{
  /* The upload still holds for a frame that has ended early, but the rows may lie elsewhere. */
  if (!gg_layout_equal (&raw->layout, &slot->frame.raw.layout))
    memset (slot->n_sliced_rows, 0, sizeof slot->n_sliced_rows);
  gg_slot_describe_frame (slot, raw);
  return prepare_to_run (slot, error);
}
