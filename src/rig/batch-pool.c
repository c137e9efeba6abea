/* Whether a rig's streams can make one tensor, and the pool for it. */
#include "rig/rig.h"

#include "base/error.h"
#include "stream/stream.h"

gboolean
gg_rig_prepare_streams_for_batches (GgRig *rig, GError **error)
{
  guint length = rig->settings.batch_length;
  int gpu = -1;

  if (length > GG_MAX_BATCH_LENGTH)
    return gg_fail (error, GG_ERROR_LIMIT, "A batch has at most %d frames, not %u",
                    GG_MAX_BATCH_LENGTH, length);
  if (length > 1 && rig->count > 1)
    return gg_fail (error, GG_ERROR_INVALID,
                    "A batch of %u frames in time takes one stream, but the rig has %u; make a rig "
                    "of each, or batch one frame of every stream",
                    length, rig->count);
  for (guint i = 0; i < rig->count && gpu < 0; i++)
    gpu = gg_stream_get_chosen_gpu (rig->lanes[i].stream);
  for (guint i = 0; i < rig->count && length > 0; i++) {
    gg_stream_take_turn (rig->lanes[i].stream, (guint) MAX (gpu, 0));
    gg_stream_set_batch_length (rig->lanes[i].stream, length);
  }
  return TRUE;
}

static char *
describe_image (const GgShape *shape)
{
  g_autofree char *name = gg_shape_describe (shape);
  GString *text = g_string_new (name);
  gsize dimensions[GG_MAX_DIMENSIONS];

  for (guint i = 0, count = gg_shape_get_dimensions (shape, dimensions); i < count; i++)
    g_string_append_printf (text, "%s%zu", i == 0 ? " (" : ", ", dimensions[i]);
  return g_string_free (g_string_append_c (text, ')'), FALSE);
}

static char *
describe_device (const GgDevice *device)
{
  return device->index < 0 ? g_strdup ("the CPU") : g_strdup_printf ("GPU %d", device->index);
}

static gboolean
check_alike (const GgRunOutline *first, const GgRunOutline *other, guint index, GError **error)
{
  if (other->device->ops != first->device->ops || other->device->index != first->device->index) {
    g_autofree char *one = describe_device (first->device);
    g_autofree char *another = describe_device (other->device);
    return gg_fail (error, GG_ERROR_INVALID,
                    "A batch lies on one device, but stream 0 runs on %s and stream %u on %s; give "
                    "them the same GPU and backend, or make a rig for each GPU",
                    one, index, another);
  }
  if (gg_shape_is_alike (&first->shape, &other->shape))
    return TRUE;
  g_autofree char *one = describe_image (&first->shape);
  g_autofree char *another = describe_image (&other->shape);
  return gg_fail (error, GG_ERROR_INVALID,
                  "The images of a batch must be alike, but stream 0 makes %s and stream %u makes "
                  "%s; give their pipelines the same resize= and output=",
                  one, index, another);
}

GgBatchPool *
gg_rig_make_batch_pool (GgRig *rig, GError **error)
{
  guint length = rig->settings.batch_length, n_slots = G_MAXUINT;
  GgBatchLayout layout = {.length = length * rig->count, .has_host_copy = TRUE};
  g_auto (GgRunOutline) first = {0};

  if (!gg_stream_outline_run (rig->lanes[0].stream, &first, error))
    return NULL;
  layout.shape = first.shape;
  for (guint i = 0; i < rig->count; i++) {
    g_auto (GgRunOutline) outline = {0};

    if (!gg_stream_outline_run (rig->lanes[i].stream, &outline, error) ||
        !check_alike (&first, &outline, i, error))
      return NULL;
    n_slots = MIN (n_slots, outline.n_slots);
    layout.has_host_memory |= outline.has_host_copy;
    layout.has_host_copy &= outline.has_host_copy;
  }

  /* No more can be full at once, as a set also keeps its frames' slots. */
  guint n_batches = (n_slots + length - 1) / length;
  GgBatchPool *pool = gg_batch_pool_new (first.device, layout, n_batches, error);
  if (pool == NULL)
    gg_prefix_error (error,
                     "Cannot make %u batches of %zu bytes; fewer slots make fewer: ", n_batches,
                     layout.length * layout.shape.size);
  return pool;
}
