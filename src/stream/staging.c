#include "stream/staging.h"

#include "base/error.h"

#include <gpugrab/image.h>

static gboolean
is_enabled (const GgImage *image, guint index)
{
  return (image->enabled >> index & 1) != 0;
}

static GgEvent *
get_event (const GgImage *image, guint place)
{
  return gg_chain_get_event (image->chain, image->frame->slot, place);
}

typedef struct {
  GgStage *stage;
  GgImage input, output;
} Call;

static gboolean
call_stage (gpointer cuda_stream, gpointer data, GError **error)
{
  Call *call = data;
  GgStage *stage = call->stage;
  g_autoptr (GError) cause = NULL;

  return stage->func (stage, &call->input, &call->output, cuda_stream, stage->state, &cause) ||
         gg_fail (error, GG_ERROR_STAGE,
                  "The stage \"%s\" failed on frame %" G_GUINT64_FORMAT ": %s", stage->kind->name,
                  stage->frame->raw.id, cause != NULL ? cause->message : "It gave no reason");
}

static gboolean
clear_memory (GgStage *stage, GgQueue *queue, GError **error)
{
  GgDevice *device = stage->frame->run->device;
  gboolean clears_scratch = stage->scratch != NULL && !stage->is_scratch_cleared;

  stage->is_scratch_cleared = TRUE;
  return (!clears_scratch ||
          device->ops->clear (device, queue, stage->scratch, stage->scratch_bytes, error)) &&
         (stage->result == NULL ||
          device->ops->clear (device, queue, stage->result, stage->result_bytes, error));
}

static gboolean
queue_stage (GgImage *image, guint index, GError **error)
{
  GgRun *run = image->frame->run;
  GgDevice *device = run->device;
  GgQueue *queue = run->queues[GG_QUEUE_KERNELS];
  GgStage *stage = &image->chain->stages[index];
  guint8 *device_slot = gg_workspace_get_device_slot (image->frame->workspace, image->frame->slot);
  Call call = {
      stage, {image->plan, image->job, image->shape, .device_data = image->device_data}, {0}};
  g_autoptr (GError) failure = NULL;

  gg_stage_advance (stage, device_slot, image);
  call.output = call.input;
  call.output.shape = image->shape;
  call.output.device_data = image->device_data;
  stage->frame = image->frame;
  stage->result = stage->result_bytes > 0 ? device_slot + stage->result_offset : NULL;
  if (!clear_memory (stage, queue, error))
    return FALSE;

  gg_watch_post (&run->watch, GG_POST_HOST, stage->kind->name);
  gg_trace_begin (stage->kind->name);
  gboolean ok = device->ops->call (device, queue, call_stage, &call, &failure);
  gg_trace_end ();
  gg_watch_post (&run->watch, GG_POST_HOST, NULL);

  /* Also after a failure: if the GPU has faulted, that is the real cause. */
  if (!device->ops->record (device, queue, get_event (image, index + 1), error))
    return FALSE;
  if (!ok)
    g_propagate_error (error, g_steal_pointer (&failure));
  return ok;
}

gboolean
gg_staging_queue (GgImage *image, GError **error)
{
  GgRun *run = image->frame->run;

  if (image->enabled == 0)
    return TRUE;
  if (!run->device->ops->record (run->device, run->queues[GG_QUEUE_KERNELS], get_event (image, 0),
                                 error))
    return FALSE;
  for (guint i = 0; i < image->chain->n_stages; i++)
    if (is_enabled (image, i) && !queue_stage (image, i, error))
      return FALSE;
  return TRUE;
}

gboolean
gg_staging_await (GgImage *image, GError **error)
{
  GgRun *run = image->frame->run;

  if (image->enabled == 0)
    return TRUE;
  gboolean ok = run->device->ops->host_wait (run->device, get_event (image, 0), error);
  for (guint i = 0; ok && i < image->chain->n_stages; i++) {
    if (!is_enabled (image, i))
      continue;
    gg_watch_post (&run->watch, GG_POST_DEVICE, image->chain->stages[i].kind->name);
    ok = run->device->ops->host_wait (run->device, get_event (image, i + 1), error);
  }
  gg_watch_post (&run->watch, GG_POST_DEVICE, NULL);
  return ok;
}

guint
gg_image_get_stage_count (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->chain != NULL ? image->chain->n_stages : 0;
}

const char *
gg_image_get_stage_name (GgImage *image, guint index)
{
  g_return_val_if_fail (index < gg_image_get_stage_count (image), NULL);
  return image->chain->stages[index].kind->name;
}

/* The last stage of that name that ran, or -1. */
static int
find_stage (GgImage *image, const char *name)
{
  int index = (int) gg_image_get_stage_count (image) - 1;

  while (index >= 0 && !(is_enabled (image, (guint) index) &&
                         gg_stage_kind_is_called (image->chain->stages[index].kind, name)))
    index--;
  return index;
}

gconstpointer
gg_image_get_stage_result (GgImage *image, const char *name, gsize *bytes)
{
  g_return_val_if_fail (image != NULL && name != NULL, NULL);
  int index = find_stage (image, name);
  gsize size = index >= 0 ? image->chain->stages[index].result_bytes : 0;

  if (bytes != NULL)
    *bytes = size;
  if (size == 0)
    return NULL;
  return gg_workspace_get_host_slot (image->frame->workspace, image->frame->slot) +
         image->chain->stages[index].result_offset;
}

gint64
gg_image_get_stage_duration_ns (GgImage *image, const char *name)
{
  g_return_val_if_fail (image != NULL && name != NULL, -1);
  int index = find_stage (image, name);

  if (index < 0 || !image->frame->run->settings.has_timing)
    return -1;
  guint begun = (guint) index;
  while (begun > 0 && !is_enabled (image, begun - 1))
    begun--;
  GgDevice *device = image->frame->run->device;
  return device->ops->elapsed_ns (device, get_event (image, begun),
                                  get_event (image, (guint) index + 1));
}
