#include "engine/gpu-work.h"

#include "base/clock.h"
#include "passes.h"
#include "stage/execution.h"

/* While the link is busy, a mark takes longer than the kernels of a frame of up to this size. */
#define MOST_SHARING_BYTES (1 << 20)

gboolean
gg_slot_bind (GgSlot *slot, GgWorkspace *workspace, GError **error)
{
  /* After a pipeline change the old memory goes to the block cache, where anything may take it. */
  if (slot->workspace != workspace && !gg_slot_wait_for_consumers (slot, error)) {
    gg_workspace_unref (workspace);
    return FALSE;
  }
  g_clear_pointer (&slot->workspace, gg_workspace_unref);
  slot->workspace = workspace;
  return TRUE;
}

/* Three queues let frames overlap. A frame by itself is faster on one, with no event between. */
static GgQueue *
get_queue (const GgSlot *slot, GgQueueKind kind)
{
  return gg_slot_get_processor (slot)
      ->queues[slot->frame.is_on_one_queue ? GG_QUEUE_KERNELS : kind];
}

static gboolean
pass_mark (GgSlot *slot, GgMark mark, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgFrame *frame = &slot->frame;
  gboolean is_last =
      mark == (slot->workspace->host_block != NULL ? GG_MARK_DOWNLOADED : GG_MARK_KERNELS_DONE);
  gboolean is_unused = frame->context->has_timing
                           ? gg_frame_find_mark (frame, mark) != mark
                           : mark % 2 == 0 || (frame->is_on_one_queue && !is_last);

  frame->last_mark = mark;
  return is_unused ||
         device->ops->record (device, get_queue (slot, mark / 2), frame->marks[mark], error);
}

/* From where slices have got to, up to `end`. */
static gboolean
queue_copy (GgSlot *slot, gsize end, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgQueue *queue = get_queue (slot, GG_QUEUE_UPLOAD);
  gsize start = slot->n_sliced_bytes;
  guint8 *to = (guint8 *) slot->input + start;
  const guint8 *from = slot->frame.raw.data + start;

  if (end <= start)
    return TRUE;
  return slot->is_plain_copy
             ? gg_bounce_up (&gg_slot_get_processor (slot)->upload_bounce, queue, to, from,
                             end - start, error)
             : device->ops->copy (device, queue, to, from, end - start, GG_COPY_UP, error);
}

/* Whether one copy can take both frames, with less than a page between them. A run's own
 * buffers are all of one pool. */
static gboolean
are_adjacent (const GgSlot *slot, const GgSlot *next)
{
  const GgRawFrame *raw = &slot->frame.raw, *next_raw = &next->frame.raw;
  gsize stride = gg_pool_measure (1, raw->size);

  return next->frame.is_uploaded && !raw->is_foreign && !next_raw->is_foreign &&
         next_raw->data == raw->data + stride && next->input == slot->input + stride;
}

/* An event between two copies leaves the link idle for some 3 us, so a batch has its first frame's
 * mark before all its copies, and that frame's other mark after them. A call to copy takes about as
 * long again, so frames that lie side by side at both ends go as one. */
static gboolean
queue_uploads (GgSlot *first, GError **error)
{
  GgDevice *device = gg_slot_get_device (first);
  gboolean has_any = FALSE;

  for (GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch) {
    if (!slot->frame.is_uploaded)
      continue;
    GgSlot *from = slot;

    while (slot->next_in_batch != NULL && are_adjacent (slot, slot->next_in_batch))
      slot = slot->next_in_batch;
    if ((!has_any && !pass_mark (first, GG_MARK_UPLOAD_BEGUN, error)) ||
        !queue_copy (from, (gsize) (slot->input - from->input) + slot->frame.raw.size, error))
      return FALSE;
    has_any = TRUE;
  }
  return !has_any || (pass_mark (first, GG_MARK_UPLOADED, error) &&
                      (first->frame.is_on_one_queue ||
                       device->ops->queue_wait (device, get_queue (first, GG_QUEUE_KERNELS),
                                                first->frame.marks[GG_MARK_UPLOADED], error)));
}

static gboolean
marks_upload (const GgFrame *frame)
{
  return !frame->is_on_one_queue || frame->context->has_timing;
}

/* The slot has no workspace yet. */
static gboolean
queue_upload_ahead (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgFrame *frame = &slot->frame;

  if (frame->raw.is_foreign && (slot->pin = gg_frame_context_find_pin (
                                    frame->context, frame->raw.data, frame->raw.size)) == NULL)
    return TRUE;
  slot->is_uploaded_ahead = frame->is_uploaded = TRUE;
  slot->is_plain_copy = FALSE;
  slot->input = gg_slot_get_upload_target (slot);
  slot->n_sliced_bytes = 0;

  GgQueue *queue = get_queue (slot, GG_QUEUE_UPLOAD);
  return (!frame->context->has_timing ||
          device->ops->record (device, queue, frame->marks[GG_MARK_UPLOAD_BEGUN], error)) &&
         queue_copy (slot, frame->raw.size, error) &&
         (!marks_upload (frame) ||
          device->ops->record (device, queue, frame->marks[GG_MARK_UPLOADED], error));
}

static gboolean
queue_after_upload (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgFrame *frame = &slot->frame;

  frame->has_idled = slot->is_uploaded_ahead && frame->context->has_timing &&
                     device->ops->has_passed (device, frame->marks[GG_MARK_UPLOADED]);
  return !slot->is_uploaded_ahead || slot->frame.is_on_one_queue ||
         device->ops->queue_wait (device, get_queue (slot, GG_QUEUE_KERNELS),
                                  slot->frame.marks[GG_MARK_UPLOADED], error);
}

/* The consumers of the slot's last frame may still be reading what the kernels will overwrite. */
static gboolean
queue_after_consumers (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgConsumers *consumers = &slot->frame.consumers;

  for (guint i = 0; i < consumers->count; i++)
    if (!device->ops->queue_wait (device, get_queue (slot, GG_QUEUE_KERNELS), consumers->events[i],
                                  error))
      return FALSE;
  consumers->count = 0;
  return TRUE;
}

static gboolean
queue_pipeline (GgSlot *slot, GgImage *image, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgQueue *queue = get_queue (slot, GG_QUEUE_KERNELS);

  gg_trace_begin (image->name);
  gboolean ok = image->shape.size == 0 ||
                (device->ops->run (device, queue, &image->job, error) &&
                 gg_stages_queue (image, queue, &gg_slot_get_processor (slot)->stage_limit, error));
  gg_trace_end ();
  if (image->host_data != NULL && gg_device_is_host (device))
    image->host_data = image->device_data;
  return ok;
}

static gboolean
queue_pipelines (GgSlot *slot, GError **error)
{
  for (guint i = 0; i < slot->frame.n_images; i++) {
    /* A frame before it in its batch may have given the gains since it was prepared. */
    gg_held_balance_apply (slot->workspace->branches[i].balance, &slot->frame.images[i].job);
    if (!queue_pipeline (slot, &slot->frame.images[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
queue_kernels (GgSlot *slot, GError **error)
{
  return queue_after_upload (slot, error) && queue_after_consumers (slot, error) &&
         pass_mark (slot, GG_MARK_KERNELS_BEGUN, error) && queue_pipelines (slot, error) &&
         pass_mark (slot, GG_MARK_KERNELS_DONE, error);
}

/* Not if anything else waits for a frame's kernels, or they for anything but the upload. */
static gboolean
may_share_kernel_marks (const GgSlot *first)
{
  const GgWorkspace *workspace = first->workspace;

  for (const GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch)
    if (slot->frame.consumers.count > 0 || slot->frame.raw.size > MOST_SHARING_BYTES)
      return FALSE;
  return first->next_in_batch != NULL && workspace->host_block == NULL && !workspace->has_stages &&
         !workspace->is_batched && !gg_device_is_host (gg_slot_get_device (first));
}

static gboolean
queue_kernels_of_batch (GgSlot *first, GError **error)
{
  if (!pass_mark (first, GG_MARK_KERNELS_BEGUN, error))
    return FALSE;
  for (GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch) {
    slot->shares_kernel_marks = TRUE;
    slot->frame.last_mark = GG_MARK_KERNELS_DONE;
    if (!queue_pipelines (slot, error))
      return FALSE;
  }
  return pass_mark (first, GG_MARK_KERNELS_DONE, error);
}

/* How much of an image is final, and so can be downloaded, once that many rows are developed. */
static gsize
count_final_bytes (const GgImage *image, int n_rows)
{
  const GgJob *job = &image->job;
  gboolean is_row_by_row = job->write.store <= GG_STORE_U16 && !job->geometry.is_active &&
                           image->stages.chain == NULL && gg_shape_count_parts (&image->shape) == 1;

  return is_row_by_row ? (gsize) n_rows * job->write.pitch : 0;
}

static gboolean
queue_host_copy (GgSlot *slot, guint index, gsize end, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  const GgImage *image = &slot->frame.images[index];
  gsize start = count_final_bytes (image, slot->n_sliced_rows[index]);

  return end <= start ||
         device->ops->copy (device, get_queue (slot, GG_QUEUE_DOWNLOAD), image->host_data + start,
                            image->device_data + start, end - start, GG_COPY_DOWN, error);
}

static gboolean
queue_download (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgQueue *queue = get_queue (slot, GG_QUEUE_DOWNLOAD);
  const GgFrame *frame = &slot->frame;
  const GgWorkspace *workspace = slot->workspace;

  if ((!frame->is_on_one_queue &&
       !device->ops->queue_wait (device, queue, frame->marks[GG_MARK_KERNELS_DONE], error)) ||
      !pass_mark (slot, GG_MARK_DOWNLOAD_BEGUN, error))
    return FALSE;
  if (workspace->results_bytes > 0 &&
      !device->ops->copy (device, queue, gg_workspace_get_host_slot (workspace, slot->index),
                          gg_workspace_get_device_slot (workspace, slot->index),
                          workspace->results_bytes, GG_COPY_DOWN, error))
    return FALSE;
  for (guint i = 0; i < frame->n_images; i++)
    if (frame->images[i].host_data != NULL &&
        !queue_host_copy (slot, i, frame->images[i].shape.size, error))
      return FALSE;
  return pass_mark (slot, GG_MARK_DOWNLOADED, error);
}

static gboolean
trace (const char *name, gboolean (*queue_step) (GgSlot *, GError **), GgSlot *slot, GError **error)
{
  gg_trace_begin (name);
  gboolean ok = queue_step (slot, error);
  gg_trace_end ();
  return ok;
}

gboolean
gg_slots_upload (GgSlot *first, GError **error)
{
  return first->is_uploaded_ahead || trace ("upload", queue_uploads, first, error);
}

gboolean
gg_slot_upload_ahead (GgSlot *slot, GError **error)
{
  return trace ("upload", queue_upload_ahead, slot, error);
}

gboolean
gg_slot_await_upload_ahead (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgEvent *uploaded = slot->frame.marks[GG_MARK_UPLOADED];

  if (slot->is_uploaded_ahead &&
      ((!marks_upload (&slot->frame) &&
        !device->ops->record (device, get_queue (slot, GG_QUEUE_UPLOAD), uploaded, error)) ||
       !device->ops->host_wait (device, uploaded, error)))
    return FALSE;
  g_clear_pointer (&slot->pin, gg_pin_unref);
  return TRUE;
}

/* Waits for the one frame that balance=once measures, so that all later ones get its gains. */
static gboolean
hold_balances (GgSlot *slot, GError **error)
{
  for (guint i = 0; i < slot->frame.n_images; i++) {
    GgHeldBalance *held = slot->workspace->branches[i].balance;

    if (!gg_held_balance_awaits (held, &slot->frame.images[i]))
      continue;
    if (!gg_slot_await (slot, error))
      return FALSE;
    gg_held_balance_take (held, &slot->frame.images[i]);
  }
  return TRUE;
}

gboolean
gg_slots_process (GgSlot *first, GError **error)
{
  gboolean ok = TRUE;

  if (may_share_kernel_marks (first))
    return trace ("kernels", queue_kernels_of_batch, first, error);
  for (GgSlot *slot = first; ok && slot != NULL; slot = slot->next_in_batch)
    ok = trace ("kernels", queue_kernels, slot, error) &&
         (slot->workspace->host_block == NULL || trace ("download", queue_download, slot, error)) &&
         hold_balances (slot, error);
  return ok;
}

static gboolean
queue_band (GgSlot *slot, guint index, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgImage *image = &slot->frame.images[index];
  /* A frame that may yet be lost must leave no trace in a trail. */
  gboolean has_bands = image->shape.size > 0 && slot->workspace->branches[index].trail == NULL;
  int end = has_bands ? gg_job_count_ready_rows (&image->job, slot->n_sliced_bytes) : 0;

  if (end <= slot->n_sliced_rows[index])
    return TRUE;
  image->job.band = (GgBand){slot->n_sliced_rows[index], end};
  gboolean ok = device->ops->run (device, get_queue (slot, GG_QUEUE_KERNELS), &image->job, error) &&
                (image->host_data == NULL || gg_device_is_host (device) ||
                 queue_host_copy (slot, index, count_final_bytes (image, end), error));
  slot->n_sliced_rows[index] = end;
  return ok;
}

gboolean
gg_slot_queue_slice (GgSlot *slot, gsize n_bytes, GError **error)
{
  gg_trace_begin ("slice");
  gboolean ok = (!slot->frame.is_uploaded || queue_copy (slot, n_bytes, error)) &&
                queue_after_consumers (slot, error);

  slot->n_sliced_bytes = n_bytes;
  for (guint i = 0; ok && i < slot->frame.n_images; i++)
    ok = queue_band (slot, i, error);
  gg_trace_end ();
  return ok;
}

gboolean
gg_slot_end_slices (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgFrame *frame = &slot->frame;

  frame->n_images = 0;
  frame->last_mark = GG_MARK_KERNELS_DONE;
  return device->ops->record (device, get_queue (slot, GG_QUEUE_KERNELS),
                              frame->marks[frame->last_mark], error);
}

gboolean
gg_slot_poll (GgSlot *slot, gint64 timeout_ns)
{
  GgDevice *device = gg_slot_get_device (slot);

  for (gint64 end_ns = gg_now_ns () + timeout_ns; gg_now_ns () < end_ns;)
    if (device->ops->has_passed (device, slot->frame.marks[slot->frame.last_mark]))
      return TRUE;
  return FALSE;
}

/* Now, as the first frame's events will be used again while the others are still held. */
static void
share_upload_time (GgSlot *first)
{
  GgDevice *device = gg_slot_get_device (first);
  gint64 n_uploaded = 0;

  for (GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch)
    n_uploaded += slot->frame.is_uploaded;
  if (n_uploaded == 0)
    return;
  gint64 total_ns = device->ops->elapsed_ns (device, first->frame.marks[GG_MARK_UPLOAD_BEGUN],
                                             first->frame.marks[GG_MARK_UPLOADED]);
  for (GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch)
    slot->frame.shared_upload_ns = MAX (total_ns / n_uploaded, 1);
}

/* Likewise. */
static void
finish_batch (GgSlot *first)
{
  GgDevice *device = gg_slot_get_device (first);
  const GgFrame *frame = &first->frame;
  gint64 count = 0, total_ns = 0;

  if (frame->context->has_timing)
    total_ns = device->ops->elapsed_ns (
        device, frame->marks[gg_frame_find_mark (frame, GG_MARK_KERNELS_BEGUN)],
        frame->marks[GG_MARK_KERNELS_DONE]);
  for (GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch)
    count++;
  for (GgSlot *slot = first; slot != NULL; slot = slot->next_in_batch) {
    slot->is_finished = TRUE;
    slot->frame.shared_kernels_ns = MAX (total_ns / count, 1);
  }
}

gboolean
gg_slot_await (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  GgFrame *frame = &slot->frame;

  for (guint i = 0; i < frame->n_images; i++)
    if (!gg_stages_await (&frame->images[i], &gg_slot_get_processor (slot)->stage_limit, error))
      return FALSE;
  if (!slot->is_finished && !device->ops->host_wait (device, frame->marks[frame->last_mark], error))
    return FALSE;
  if (slot->shares_kernel_marks && !slot->is_finished)
    finish_batch (slot);
  if (slot->next_in_batch != NULL && !slot->is_uploaded_ahead && frame->shared_upload_ns == 0 &&
      frame->context->has_timing)
    share_upload_time (slot);
  g_clear_pointer (&slot->pin, gg_pin_unref);
  return TRUE;
}

gboolean
gg_slot_is_captured (const GgSlot *slot)
{
  return gg_consumers_are_captured (&slot->frame.consumers, gg_slot_get_device (slot));
}

gboolean
gg_slot_release (GgSlot *slot, GError **error)
{
  GgDevice *device = gg_slot_get_device (slot);
  const GgConsumers *consumers = &slot->frame.consumers;

  if (slot->batch != NULL) {
    gg_batch_note_readers (slot->batch, slot->place, &slot->frame);
    g_clear_pointer (&slot->batch, gg_batch_unref);
  }
  if (consumers->count == 0)
    g_clear_pointer (&slot->workspace, gg_workspace_unref);
  for (guint i = 0; i < consumers->count; i++)
    if (!device->ops->record (device, consumers->queues[i], consumers->events[i], error))
      return FALSE;
  return TRUE;
}
