#include "stage/execution.h"

#include "base/error.h"
#include "source/source.h"
#include "stage/chain.h"

#include <gpugrab/image.h>

static gboolean
is_enabled (const GgImage *image, guint index)
{
  return (image->stages.enabled >> index & 1) != 0;
}

static GgEvent *
get_event (const GgImage *image, guint place)
{
  return gg_chain_get_event (image->stages.chain, image->stages.slot, place);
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
  GgDevice *device = stage->frame->context->device;
  gboolean clears_scratch = stage->scratch != NULL && !stage->is_scratch_cleared;

  stage->is_scratch_cleared = TRUE;
  return (!clears_scratch ||
          device->ops->clear (device, queue, stage->scratch, stage->scratch_bytes, error)) &&
         (stage->result == NULL ||
          device->ops->clear (device, queue, stage->result, stage->result_bytes, error));
}

static gboolean
queue_stage (GgImage *image, guint index, GgQueue *queue, GgTimeLimit *limit, GError **error)
{
  GgDevice *device = image->frame->context->device;
  GgStage *stage = &image->stages.chain->stages[index];
  guint8 *device_slot = image->stages.device_slot;
  Call call = {stage,
               {image->plan, image->job, image->shape, .device_data = image->device_data,
                .input = image->input, .input_row = image->input_row},
               {0}};
  g_autoptr (GError) failure = NULL;

  gboolean is_placed = image->stages.place != NULL && image->stages.placed_stage == index;
  gg_stage_advance (
      stage, is_placed ? image->stages.place : device_slot + image->stages.offsets->outputs[index],
      image);
  call.output = call.input;
  call.output.shape = image->shape;
  call.output.device_data = image->device_data;
  stage->frame = image->frame;
  stage->result =
      stage->result_bytes > 0 ? device_slot + image->stages.offsets->results[index] : NULL;
  if (!clear_memory (stage, queue, error))
    return FALSE;

  gg_time_limit_follow (limit, GG_SIDE_HOST, stage->kind->name);
  gg_trace_begin (stage->kind->name);
  gg_source_note_stage (TRUE);
  gboolean ok = device->ops->call (device, queue, call_stage, &call, &failure);
  gg_source_note_stage (FALSE);
  gg_trace_end ();
  gg_time_limit_follow (limit, GG_SIDE_HOST, NULL);

  /* Also after a failure: if the GPU has faulted, that is the real cause. */
  if (!device->ops->record (device, queue, get_event (image, index + 1), error))
    return FALSE;
  if (!ok)
    g_propagate_error (error, g_steal_pointer (&failure));
  return ok;
}

gboolean
gg_stages_queue (GgImage *image, GgQueue *queue, GgTimeLimit *limit, GError **error)
{
  GgDevice *device = image->frame->context->device;

  if (image->stages.enabled == 0)
    return TRUE;
  if (!device->ops->record (device, queue, get_event (image, 0), error))
    return FALSE;
  for (guint i = 0; i < image->stages.chain->n_stages; i++)
    if (is_enabled (image, i) && !queue_stage (image, i, queue, limit, error))
      return FALSE;
  return TRUE;
}

gboolean
gg_stages_await (GgImage *image, GgTimeLimit *limit, GError **error)
{
  GgDevice *device = image->frame->context->device;

  if (image->stages.enabled == 0)
    return TRUE;
  gboolean ok = device->ops->host_wait (device, get_event (image, 0), error);
  for (guint i = 0; ok && i < image->stages.chain->n_stages; i++) {
    if (!is_enabled (image, i))
      continue;
    gg_time_limit_follow (limit, GG_SIDE_DEVICE, image->stages.chain->stages[i].kind->name);
    ok = device->ops->host_wait (device, get_event (image, i + 1), error);
  }
  gg_time_limit_follow (limit, GG_SIDE_DEVICE, NULL);
  return ok;
}

guint
gg_image_get_stage_count (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->stages.chain != NULL ? image->stages.chain->n_stages : 0;
}

const char *
gg_image_get_stage_name (GgImage *image, guint index)
{
  g_return_val_if_fail (index < gg_image_get_stage_count (image), NULL);
  return image->stages.chain->stages[index].kind->name;
}

/* The last stage of that name that ran, or -1. */
static int
find_stage (GgImage *image, const char *name)
{
  int index = (int) gg_image_get_stage_count (image) - 1;

  while (index >= 0 && !(is_enabled (image, (guint) index) &&
                         gg_stage_kind_is_called (image->stages.chain->stages[index].kind, name)))
    index--;
  return index;
}

gconstpointer
gg_image_get_stage_result (GgImage *image, const char *name, gsize *bytes)
{
  g_return_val_if_fail (image != NULL && name != NULL, NULL);
  int index = find_stage (image, name);
  gsize size = index >= 0 ? image->stages.chain->stages[index].result_bytes : 0;

  if (bytes != NULL)
    *bytes = size;
  if (size == 0)
    return NULL;
  return image->stages.host_slot + image->stages.offsets->results[index];
}

gint64
gg_image_get_stage_duration_ns (GgImage *image, const char *name)
{
  g_return_val_if_fail (image != NULL && name != NULL, -1);
  int index = find_stage (image, name);

  if (index < 0 || !image->frame->context->has_timing)
    return -1;
  guint begun = (guint) index;
  while (begun > 0 && !is_enabled (image, begun - 1))
    begun--;
  GgDevice *device = image->frame->context->device;
  return device->ops->elapsed_ns (device, get_event (image, begun),
                                  get_event (image, (guint) index + 1));
}
