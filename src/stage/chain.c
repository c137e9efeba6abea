#include "stage/chain.h"

#include "base/cleanup.h"
#include "base/error.h"
#include "image/layout.h"
#include "memory/pages.h"
#include "source/source.h"

#define MAX_RESULT_BYTES (16u << 20)
#define MAX_CHANNELS 4096

void
gg_stage_set_function (GgStage *stage, GgStageFunc func, gpointer state, GDestroyNotify destroy)
{
  g_return_if_fail (stage != NULL && !stage->is_set_up && stage->func == NULL && func != NULL);
  stage->func = func;
  stage->state = state;
  stage->destroy = destroy;
}

/* Only the first objection is kept. */
static GError **
get_objection (GgStage *stage)
{
  return stage->objection == NULL ? &stage->objection : NULL;
}

/* Each tile gets an image of its own, and so keeps its place on the sensor. */
static GgShape
repeat_for_tiles (GgShape shape, const GgShape *input)
{
  shape.n_tiles = input->n_tiles;
  shape.size *= MAX (input->n_tiles, 1);
  return shape;
}

void
gg_stage_declare_output (GgStage *stage, GgOutput output, guint width, guint height,
                         guint n_channels)
{
  g_return_if_fail (stage != NULL && !stage->is_set_up && output <= GG_OUTPUT_CHW32F);

  stage->has_output = TRUE;
  stage->output =
      repeat_for_tiles (gg_shape_make (output, width, height, n_channels), &stage->input);
  if (stage->output.n_channels < 1 || stage->output.n_channels > MAX_CHANNELS)
    gg_set_error (get_objection (stage), GG_ERROR_INVALID, "An output has 1 to %d channels, not %u",
                  MAX_CHANNELS, n_channels);
  else
    gg_shape_check (&stage->output, get_objection (stage));
}

static gsize
limit_bytes (GgStage *stage, const char *what, gsize bytes, guint64 limit)
{
  g_return_val_if_fail (!stage->is_set_up, 0);
  if (bytes > limit)
    gg_set_error (get_objection (stage), GG_ERROR_LIMIT,
                  "%s of %zu bytes is above the limit of %u MiB", what, bytes,
                  (guint) (limit >> 20));
  return bytes;
}

void
gg_stage_declare_scratch_bytes (GgStage *stage, gsize bytes)
{
  g_return_if_fail (stage != NULL);
  stage->scratch_bytes = limit_bytes (stage, "Scratch space", bytes, GG_MAX_IMAGE_BYTES);
}

void
gg_stage_declare_result_bytes (GgStage *stage, gsize bytes)
{
  g_return_if_fail (stage != NULL);
  stage->result_bytes = limit_bytes (stage, "A result", bytes, MAX_RESULT_BYTES);
}

GgBackend
gg_stage_get_backend (GgStage *stage)
{
  g_return_val_if_fail (stage != NULL, GG_BACKEND_AUTO);
  return stage->backend;
}

gpointer
gg_stage_get_scratch (GgStage *stage)
{
  g_return_val_if_fail (stage != NULL, NULL);
  return stage->scratch;
}

gpointer
gg_stage_get_result (GgStage *stage)
{
  g_return_val_if_fail (stage != NULL, NULL);
  return stage->result;
}

GgFrame *
gg_stage_get_frame (GgStage *stage)
{
  g_return_val_if_fail (stage != NULL, NULL);
  return stage->frame;
}

static GgShape
find_output_shape (const GgStage *stage, const GgShape *input)
{
  const GgShape *declared = &stage->output;
  guint height = declared->height == stage->input.height ? MIN (input->height, declared->height)
                                                         : declared->height;

  return repeat_for_tiles (
      gg_shape_make (declared->output, declared->width, height, declared->n_channels), input);
}

void
gg_stage_advance (const GgStage *stage, guint8 *output, GgImage *image)
{
  if (!stage->has_output)
    return;
  image->shape = find_output_shape (stage, &image->shape);
  image->device_data = output;
}

int
gg_chain_predict (const GgChain *chain, guint enabled, GgShape *shape)
{
  int last = -1;

  for (guint i = 0; chain != NULL && i < chain->n_stages; i++)
    if ((enabled >> i & 1) != 0 && chain->stages[i].has_output) {
      *shape = find_output_shape (&chain->stages[i], shape);
      last = (int) i;
    }
  return last;
}

typedef struct {
  GgStage *stage;
  GgImage *input;
} Setup;

static gboolean
call_setup (gpointer cuda_stream G_GNUC_UNUSED, gpointer data, GError **error)
{
  GgStage *stage = ((Setup *) data)->stage;
  g_autoptr (GError) cause = NULL;

  gg_source_note_stage (TRUE);
  gboolean ok = stage->kind->setup (stage, ((Setup *) data)->input, stage->kind->user_data, &cause);
  gg_source_note_stage (FALSE);
  if (!ok)
    return gg_fail (error, GG_ERROR_STAGE, "%s",
                    cause != NULL ? cause->message : "It gave no reason");
  if (stage->objection != NULL) {
    g_propagate_error (error, g_steal_pointer (&stage->objection));
    return FALSE;
  }
  return stage->func != NULL ||
         gg_fail (error, GG_ERROR_STAGE, "It did not call gg_stage_set_function()");
}

GgChain *
gg_chain_new (const GgPlan *plan, GgDevice *device, GError **error)
{
  GgChain *chain = g_new0 (GgChain, 1);
  GgImage image = {.plan = plan, .job = plan->job, .shape = gg_plan_get_shape (plan, &plan->job)};

  g_atomic_ref_count_init (&chain->refs);
  chain->device = gg_device_ref (device);
  chain->pipeline = gg_pipeline_ref (plan->pipeline);
  chain->events = g_ptr_array_new ();
  while (chain->n_stages < plan->pipeline->n_stages) {
    GgStage *stage = &chain->stages[chain->n_stages];

    stage->kind = plan->pipeline->stages[chain->n_stages++];
    stage->backend = device->backend;
    stage->input = image.shape;
    if (!device->ops->call (device, NULL, call_setup, &(Setup){stage, &image}, error)) {
      g_autofree char *input = gg_shape_describe (&stage->input);
      gg_prefix_error (error, "The stage \"%s\" cannot be set up for %s: ", stage->kind->name,
                       input);
      gg_chain_unref (chain);
      return NULL;
    }
    stage->is_set_up = TRUE;
    gg_stage_advance (stage, NULL, &image);
  }
  return chain;
}

GgChain *
gg_chain_ref (GgChain *chain)
{
  g_atomic_ref_count_inc (&chain->refs);
  return chain;
}

static gboolean
make_scratch (GgChain *chain, GError **error)
{
  gsize offsets[GG_MAX_STAGES], size = 0;

  for (guint i = 0; i < chain->n_stages; i++) {
    offsets[i] = size;
    size += gg_round_up (chain->stages[i].scratch_bytes, GG_DEVICE_ALIGNMENT);
  }
  if (size == 0 || chain->scratch != NULL)
    return TRUE;
  chain->scratch = gg_block_new (chain->device, GG_BLOCK_DEVICE, size, error);
  for (guint i = 0; i < chain->n_stages && chain->scratch != NULL; i++)
    if (chain->stages[i].scratch_bytes > 0)
      chain->stages[i].scratch = chain->scratch->data + offsets[i];
  return chain->scratch != NULL;
}

gboolean
gg_chain_allocate (GgChain *chain, guint n_slots, GgEventFlags flags, GError **error)
{
  while (chain->events->len < n_slots * (chain->n_stages + 1)) {
    GgEvent *event = chain->device->ops->event_new (chain->device, flags, error);
    if (event == NULL)
      return FALSE;
    g_ptr_array_add (chain->events, event);
  }
  return make_scratch (chain, error);
}

GgEvent *
gg_chain_get_event (const GgChain *chain, guint slot, guint place)
{
  return chain->events->pdata[slot * (chain->n_stages + 1) + place];
}

static gboolean
destroy_stages (gpointer cuda_stream G_GNUC_UNUSED, gpointer data, GError **error G_GNUC_UNUSED)
{
  GgChain *chain = data;

  for (GgStage *stage = chain->stages; stage < chain->stages + chain->n_stages; stage++) {
    if (stage->destroy != NULL)
      stage->destroy (stage->state);
    g_clear_error (&stage->objection);
  }
  return TRUE;
}

static void
free_chain (gpointer data)
{
  GgChain *chain = data;
  GgDevice *device = chain->device;

  device->ops->call (device, NULL, destroy_stages, chain, NULL);
  for (guint i = 0; i < chain->events->len; i++)
    device->ops->event_free (device, chain->events->pdata[i]);
  g_ptr_array_unref (chain->events);
  g_clear_pointer (&chain->scratch, gg_block_free);
  gg_pipeline_unref (chain->pipeline);
  gg_device_unref (device);
  g_free (chain);
}

void
gg_chain_unref (GgChain *chain)
{
  if (g_atomic_ref_count_dec (&chain->refs))
    gg_cleanup_later (free_chain, chain);
}

static gboolean
is_listed (const GgStage *stage, const GPtrArray *names)
{
  for (guint i = 0; i < names->len; i++)
    if (gg_stage_kind_is_called (stage->kind, names->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
gg_chain_choose (const GgChain *chain, const GPtrArray *disabled, guint *enabled, GError **error)
{
  GgImage image = {.shape = chain->stages[0].input};

  *enabled = 0;
  for (guint i = 0; i < chain->n_stages; i++) {
    const GgStage *stage = &chain->stages[i];
    if (is_listed (stage, disabled))
      continue;
    if (!gg_shape_is_alike (&image.shape, &stage->input)) {
      g_autofree char *got = gg_shape_describe (&image.shape);
      g_autofree char *expected = gg_shape_describe (&stage->input);
      return gg_fail (error, GG_ERROR_INVALID,
                      "The stage \"%s\" was set up for %s, but would get %s with a stage before it "
                      "off; switch it off first",
                      stage->kind->name, expected, got);
    }
    *enabled |= 1u << i;
    gg_stage_advance (stage, NULL, &image);
  }
  return TRUE;
}
