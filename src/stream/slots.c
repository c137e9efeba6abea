#include "stream/slots.h"

#include "base/clock.h"
#include "stream/staging.h"

static gboolean
make_events (GgFrame *frame, GError **error)
{
  GgDevice *device = frame->run->device;
  gboolean has_timing = frame->run->settings.has_timing;

  for (int mark = 0; mark < GG_N_MARKS; mark++) {
    gboolean may_be_last = mark == GG_MARK_KERNELS_DONE || mark == GG_MARK_DOWNLOADED;
    GgEventFlags flags =
        (has_timing ? GG_EVENT_TIMED : 0) | (may_be_last ? gg_run_get_wait_flags (frame->run) : 0);

    if ((has_timing || mark % 2 == 1) &&
        (frame->marks[mark] = device->ops->event_new (device, flags, error)) == NULL)
      return FALSE;
  }
  for (int i = 0; i < GG_MAX_CONSUMER_QUEUES; i++)
    if ((frame->consumer_events[i] = device->ops->event_new (device, GG_EVENT_SLEEPS, error)) ==
        NULL)
      return FALSE;
  return TRUE;
}

gboolean
gg_slots_make (GgRun *run, GError **error)
{
  gsize payload_bytes = run->pool->buffer_bytes;
  gsize slot_bytes = payload_bytes + run->workspace->slot_bytes;
  /* Small frames are uploaded in batches, which need more slots to keep the link busy. */
  guint usual = slot_bytes <= (48u << 20) ? (guint) CLAMP ((256u << 20) / slot_bytes, 16, 64)
                                          : (guint) CLAMP (GG_MAX_IMAGE_BYTES / slot_bytes, 3, 8);

  run->n_slots = run->settings.n_slots != 0 ? run->settings.n_slots : usual;
  run->frames = g_new0 (GgFrame, run->n_slots);
  for (guint slot = 0; slot < run->n_slots; slot++) {
    GgFrame *frame = &run->frames[slot];
    frame->link.data = frame;
    frame->run = run;
    frame->slot = slot;
    if (!make_events (frame, error))
      return FALSE;
    g_queue_push_tail_link (&run->free, &frame->link);
  }
  if (gg_device_is_host (run->device))
    return TRUE;
  run->inputs = gg_block_new (run->device, GG_BLOCK_DEVICE,
                              gg_pool_measure (run->n_slots, payload_bytes), error);
  return run->inputs != NULL;
}

/* For when the frame's memory is about to leave the run's queues, which could otherwise wait. */
static gboolean
outwait_consumers (GgFrame *frame, GError **error)
{
  GgDevice *device = frame->run->device;

  for (guint i = 0; i < frame->n_consumers; i++)
    if (!device->ops->host_wait (device, frame->consumer_events[i], error))
      return FALSE;
  frame->n_consumers = 0;
  return TRUE;
}

static void
free_events (GgDevice *device, GgEvent **events, guint count)
{
  for (guint i = 0; i < count; i++)
    if (events[i] != NULL)
      device->ops->event_free (device, events[i]);
}

void
gg_slots_free (GgRun *run)
{
  for (GgFrame *frame = run->frames; frame != NULL && frame < run->frames + run->n_slots; frame++) {
    if (frame->n_consumers > 0)
      outwait_consumers (frame, NULL);
    free_events (run->device, frame->marks, GG_N_MARKS);
    free_events (run->device, frame->consumer_events, GG_MAX_CONSUMER_QUEUES);
    g_clear_pointer (&frame->workspace, gg_workspace_unref);
  }
  g_free (run->frames);
}

gboolean
gg_slot_reclaim (GgFrame *frame, const GgWorkspace *next_workspace, GError **error)
{
  /* After a pipeline change the old memory goes to the depot, where anything may take it. */
  return frame->workspace == next_workspace || outwait_consumers (frame, error);
}

/* Decides how the frame reaches the kernels. They read whole words, so they can map only those. */
static void
route_input (GgFrame *frame)
{
  GgRun *run = frame->run;
  GgDevice *device = run->device;
  const GgRawFrame *raw = &frame->raw;
  gboolean is_foreign =
      frame->origin != NULL && frame->origin->shelf == NULL && !gg_device_is_host (device);

  frame->pin = is_foreign ? gg_run_find_pin (run, raw->data, raw->size) : NULL;
  frame->is_plain_copy = is_foreign && frame->pin == NULL;
  if (gg_device_is_host (device))
    frame->input = raw->data;
  else if (run->upload == GG_UPLOAD_MAPPED && !frame->is_plain_copy && (gsize) raw->data % 4 == 0 &&
           (!is_foreign || raw->size % 4 == 0))
    frame->input = device->ops->map (device, raw->data);
  else
    frame->input = NULL;

  frame->is_uploaded = frame->input == NULL;
  if (frame->is_uploaded)
    frame->input = run->inputs->data + gg_pool_measure (frame->slot, run->pool->buffer_bytes);
}

gboolean
gg_slot_prepare (GgFrame *frame, GgWorkspace *workspace, GError **error)
{
  guint8 *device_slot = gg_workspace_get_device_slot (workspace, frame->slot);
  guint8 *host_slot = gg_workspace_get_host_slot (workspace, frame->slot);

  g_clear_pointer (&frame->workspace, gg_workspace_unref);
  frame->workspace = workspace;
  frame->next_in_batch = NULL;
  frame->shared_upload_ns = 0;
  route_input (frame);
  for (guint i = 0; i < workspace->n_branches; i++) {
    const GgBranch *branch = &workspace->branches[i];
    GgImage *image = &frame->images[i];
    GgJobMemory memory = {frame->input, device_slot + branch->image_offset,
                          (GgStatistics *) (device_slot + branch->statistics_offset),
                          branch->needs};

    if (!gg_plan_make_job (branch->plan, &frame->raw.layout, frame->raw.size, &memory, &image->job,
                           error)) {
      g_clear_pointer (&frame->pin, gg_pin_unref);
      return FALSE;
    }
    image->job.input.is_across_link =
        !frame->is_uploaded && frame->run->device->upload != GG_UPLOAD_MAPPED;
    image->frame = frame;
    image->plan = branch->plan;
    image->chain = branch->chain;
    image->enabled = branch->chain != NULL ? g_atomic_int_get (&branch->chain->enabled) : 0;
    image->shape = gg_plan_get_shape (branch->plan, &image->job);
    image->device_data = memory.output;
    image->host_data = workspace->has_host_copy ? host_slot + branch->host_image_offset : NULL;
    image->statistics = branch->plan->has_statistics
                            ? (const GgStatistics *) (host_slot + branch->statistics_offset)
                            : NULL;
  }
  return TRUE;
}

/* Three queues let frames overlap. A frame that is alone is faster on one, with no event between.
 */
static GgQueue *
get_queue (const GgFrame *frame, GgQueueKind kind)
{
  return frame->run->queues[frame->is_alone ? GG_QUEUE_KERNELS : kind];
}

static gboolean
pass_mark (GgFrame *frame, GgMark mark, GError **error)
{
  GgDevice *device = frame->run->device;
  gboolean is_last =
      mark == (frame->workspace->host_block != NULL ? GG_MARK_DOWNLOADED : GG_MARK_KERNELS_DONE);
  gboolean is_idle = frame->run->settings.has_timing
                         ? gg_frame_find_mark (frame, mark) != mark
                         : mark % 2 == 0 || (frame->is_alone && !is_last);

  frame->last_mark = mark;
  return is_idle ||
         device->ops->record (device, get_queue (frame, mark / 2), frame->marks[mark], error);
}

static gboolean
queue_copy (GgFrame *frame, GError **error)
{
  GgRun *run = frame->run;
  GgQueue *queue = get_queue (frame, GG_QUEUE_UPLOAD);
  guint8 *to = (guint8 *) frame->input;
  const GgRawFrame *raw = &frame->raw;

  return frame->is_plain_copy
             ? gg_ferry_up (&run->upload_ferry, queue, to, raw->data, raw->size, error)
             : run->device->ops->copy (run->device, queue, to, raw->data, raw->size, GG_COPY_UP,
                                       error);
}

/* An event between two copies leaves the link idle for some 3 us, so a batch has its first frame's
 * mark before all its copies, and that frame's other mark after them. */
static gboolean
queue_uploads (GgFrame *first, GError **error)
{
  gboolean has_any = FALSE;

  for (GgFrame *frame = first; frame != NULL; frame = frame->next_in_batch) {
    if (frame->is_uploaded && ((!has_any && !pass_mark (first, GG_MARK_UPLOAD_BEGUN, error)) ||
                               !queue_copy (frame, error)))
      return FALSE;
    has_any |= frame->is_uploaded;
  }
  if (!has_any)
    return TRUE;

  GgDevice *device = first->run->device;
  return pass_mark (first, GG_MARK_UPLOADED, error) &&
         (first->is_alone || device->ops->queue_wait (device, get_queue (first, GG_QUEUE_KERNELS),
                                                      first->marks[GG_MARK_UPLOADED], error));
}

static gboolean
queue_pipeline (GgFrame *frame, guint index, GError **error)
{
  GgDevice *device = frame->run->device;
  GgImage *image = &frame->images[index];

  gg_trace_begin (frame->workspace->branches[index].name);
  gboolean ok =
      device->ops->run (device, frame->run->queues[GG_QUEUE_KERNELS], &image->job, error) &&
      gg_staging_queue (image, error);
  gg_trace_end ();
  if (image->host_data != NULL && gg_device_is_host (device))
    image->host_data = image->device_data;
  return ok;
}

static gboolean
queue_kernels (GgFrame *frame, GError **error)
{
  GgDevice *device = frame->run->device;
  GgQueue *queue = frame->run->queues[GG_QUEUE_KERNELS];

  for (guint i = 0; i < frame->n_consumers; i++)
    if (!device->ops->queue_wait (device, queue, frame->consumer_events[i], error))
      return FALSE;
  if (!pass_mark (frame, GG_MARK_KERNELS_BEGUN, error))
    return FALSE;
  frame->n_consumers = 0;

  for (guint i = 0; i < frame->workspace->n_branches; i++)
    if (!queue_pipeline (frame, i, error))
      return FALSE;
  return pass_mark (frame, GG_MARK_KERNELS_DONE, error);
}

static gboolean
queue_download (GgFrame *frame, GError **error)
{
  GgDevice *device = frame->run->device;
  GgQueue *queue = get_queue (frame, GG_QUEUE_DOWNLOAD);
  const GgWorkspace *workspace = frame->workspace;

  if ((!frame->is_alone &&
       !device->ops->queue_wait (device, queue, frame->marks[GG_MARK_KERNELS_DONE], error)) ||
      !pass_mark (frame, GG_MARK_DOWNLOAD_BEGUN, error))
    return FALSE;
  if (workspace->results_bytes > 0 &&
      !device->ops->copy (device, queue, gg_workspace_get_host_slot (workspace, frame->slot),
                          gg_workspace_get_device_slot (workspace, frame->slot),
                          workspace->results_bytes, GG_COPY_DOWN, error))
    return FALSE;
  for (guint i = 0; workspace->has_host_copy && i < workspace->n_branches; i++) {
    const GgImage *image = &frame->images[i];
    if (!device->ops->copy (device, queue, image->host_data, image->device_data, image->shape.size,
                            GG_COPY_DOWN, error))
      return FALSE;
  }
  return pass_mark (frame, GG_MARK_DOWNLOADED, error);
}

static gboolean
trace (const char *name, gboolean (*queue_step) (GgFrame *, GError **), GgFrame *frame,
       GError **error)
{
  gg_trace_begin (name);
  gboolean ok = queue_step (frame, error);
  gg_trace_end ();
  return ok;
}

gboolean
gg_slots_upload (GgFrame *first, GError **error)
{
  return trace ("upload", queue_uploads, first, error);
}

gboolean
gg_slots_process (GgFrame *first, GError **error)
{
  gboolean ok = TRUE;

  for (GgFrame *frame = first; ok && frame != NULL; frame = frame->next_in_batch)
    ok = trace ("kernels", queue_kernels, frame, error) &&
         (frame->workspace->host_block == NULL || trace ("download", queue_download, frame, error));
  return ok;
}

/* Now, as the first frame's events will be used again while the others are still held. */
static void
share_upload_time (GgFrame *first)
{
  GgDevice *device = first->run->device;
  gint64 n_uploaded = 0;

  for (GgFrame *frame = first; frame != NULL; frame = frame->next_in_batch)
    n_uploaded += frame->is_uploaded;
  if (n_uploaded == 0)
    return;
  gint64 total_ns = device->ops->elapsed_ns (device, first->marks[GG_MARK_UPLOAD_BEGUN],
                                             first->marks[GG_MARK_UPLOADED]);
  for (GgFrame *frame = first; frame != NULL; frame = frame->next_in_batch)
    frame->shared_upload_ns = MAX (total_ns / n_uploaded, 1);
}

gboolean
gg_slot_poll (GgFrame *frame, gint64 timeout_ns)
{
  GgDevice *device = frame->run->device;

  for (gint64 end_ns = gg_now_ns () + timeout_ns; gg_now_ns () < end_ns;)
    if (device->ops->has_passed (device, frame->marks[frame->last_mark]))
      return TRUE;
  return FALSE;
}

gboolean
gg_slot_await (GgFrame *frame, GError **error)
{
  GgDevice *device = frame->run->device;

  for (guint i = 0; i < frame->workspace->n_branches; i++)
    if (!gg_staging_await (&frame->images[i], error))
      return FALSE;
  if (!device->ops->host_wait (device, frame->marks[frame->last_mark], error))
    return FALSE;
  if (frame->next_in_batch != NULL && frame->shared_upload_ns == 0 &&
      frame->run->settings.has_timing)
    share_upload_time (frame);
  g_clear_pointer (&frame->pin, gg_pin_unref);
  return TRUE;
}

gboolean
gg_slot_release (GgFrame *frame, GError **error)
{
  GgDevice *device = frame->run->device;

  if (frame->n_consumers == 0)
    g_clear_pointer (&frame->workspace, gg_workspace_unref);
  for (guint i = 0; i < frame->n_consumers; i++)
    if (!device->ops->record (device, frame->consumer_queues[i], frame->consumer_events[i], error))
      return FALSE;
  return TRUE;
}
