#include "crossing/pipelines.h"

#include "support/fake-device.h"
#include "support/oracle-compare.h"
#include "support/recipes.h"

#define SIDE "side"
#define ONE_IN(n) (g_rand_int_range (random, 0, n) == 0)

static const struct {
  const char *name;
  GgSampleType type;
} outputs[] = {[GG_OUTPUT_MONO8] = {"mono8", GG_SAMPLE_U8},
               [GG_OUTPUT_MONO16] = {"mono16", GG_SAMPLE_U16},
               [GG_OUTPUT_MONO32F] = {"mono32f", GG_SAMPLE_F32},
               [GG_OUTPUT_RGB8] = {"rgb8", GG_SAMPLE_U8},
               [GG_OUTPUT_BGR8] = {"bgr8", GG_SAMPLE_U8},
               [GG_OUTPUT_RGBA8] = {"rgba8", GG_SAMPLE_U8},
               [GG_OUTPUT_RGB16] = {"rgb16", GG_SAMPLE_U16},
               [GG_OUTPUT_NV12] = {"nv12", GG_SAMPLE_U8},
               [GG_OUTPUT_CHW16F] = {"chw16f", GG_SAMPLE_F16},
               [GG_OUTPUT_CHW32F] = {"chw32f", GG_SAMPLE_F32}};

const char *
pick_output (GRand *random)
{
  return outputs[g_rand_int_range (random, GG_OUTPUT_MONO8, G_N_ELEMENTS (outputs))].name;
}

/* Which frames are compared depends on timing, so these steps have no threshold at which rounding
 * could tip one frame in many. The backends' suites have the others. */
static Recipe
pick_recipe (const Recipe *sensor, const char *batch_output, GRand *random)
{
  Recipe recipe = *sensor;

  recipe.output = batch_output != NULL ? batch_output : pick_output (random);
  recipe.black = ONE_IN (3) ? g_rand_int_range (random, 1, 16) : 0;
  if (oracle_pattern (&recipe) != NULL)
    recipe.demosaic = ONE_IN (2) ? "malvar" : "bilinear";
  for (int axis = ONE_IN (3) ? 0 : 2; axis < 2; axis++) {
    int room = axis == 0 ? recipe.width : recipe.height;
    recipe.crop[axis] = g_rand_int_range (random, room / 2, room);
    recipe.crop[2 + axis] = g_rand_int_range (random, 0, room - recipe.crop[axis]);
  }
  recipe.flip = ONE_IN (3) ? "h" : NULL;
  recipe.rotate = ONE_IN (3) ? 90 * g_rand_int_range (random, 1, 4) : 0;
  if (batch_output != NULL || ONE_IN (3)) {
    recipe.resize[0] = 30;
    recipe.resize[1] = 22;
    recipe.letterbox = ONE_IN (2);
  }
  recipe.gamma = ONE_IN (4) ? -1 : 0;
  return recipe;
}

static GgPipeline *
install (GgStream *stream, const char *name, const Recipe *recipe)
{
  g_autofree char *text = recipe_to_text (recipe);
  GgPipeline *pipeline = gg_pipeline_parse (text, &test_error);

  OK (pipeline != NULL && gg_stream_set_pipeline (stream, name, pipeline, &test_error));
  return pipeline;
}

void
change_pipelines (Pipelines *pipelines, GRand *random)
{
  Sender *sender = pipelines->sender;
  GgStream *stream = sender->bench.stream;
  gboolean is_first = pipelines->n_versions == 0;
  Version next = pipelines->versions[is_first ? 0 : pipelines->n_versions - 1];

  ck_assert_uint_lt (pipelines->n_versions, MAX_VERSIONS);
  if (is_first || ONE_IN (2)) {
    next.main = pick_recipe (&sender->sensor, pipelines->batch_output, random);
    next.main_pipeline = install (stream, GG_MAIN_PIPELINE, &next.main);
    if (next.side_pipeline != NULL)
      gg_pipeline_ref (next.side_pipeline);
  } else if (next.side_pipeline == NULL || ONE_IN (2)) {
    next.side = pick_recipe (&sender->sensor, NULL, random);
    next.side_pipeline = install (stream, SIDE, &next.side);
    gg_pipeline_ref (next.main_pipeline);
  } else {
    OK (gg_stream_set_pipeline (stream, SIDE, NULL, &test_error));
    next.side_pipeline = NULL;
    gg_pipeline_ref (next.main_pipeline);
  }
  next.n_sent_before = count_sent (sender);
  pipelines->versions[pipelines->n_versions++] = next;
}

void
clear_pipelines (Pipelines *pipelines)
{
  for (guint i = 0; i < pipelines->n_versions; i++) {
    g_clear_pointer (&pipelines->versions[i].main_pipeline, gg_pipeline_unref);
    g_clear_pointer (&pipelines->versions[i].side_pipeline, gg_pipeline_unref);
  }
}

static GgPipeline *
find_pipeline (GgFrame *frame, const char *name)
{
  GgImage *image = gg_frame_get_image (frame, name);
  return image != NULL ? gg_image_get_pipeline (image) : NULL;
}

const Version *
require_version (Pipelines *pipelines, GgFrame *frame, guint64 count)
{
  const Version *versions = pipelines->versions;
  guint i = pipelines->latest_seen;

  while (i + 1 < pipelines->n_versions && count > versions[i + 1].n_sent_before)
    i++;
  while (i < pipelines->n_versions &&
         (versions[i].main_pipeline != find_pipeline (frame, GG_MAIN_PIPELINE) ||
          versions[i].side_pipeline != find_pipeline (frame, SIDE)))
    i++;
  REQUIRE (i < pipelines->n_versions, "Frame %u has pipelines that are out of date", (guint) count);
  pipelines->latest_seen = i;
  return &versions[i];
}

static void
require_image (const Recipe *recipe, const Raster *samples, GgImage *image, guint64 number)
{
  GgSampleType type = outputs[gg_image_get_output (image)].type;
  gsize size = gg_image_get_size_bytes (image);
  g_autofree char *label = g_strdup_printf ("frame %u with%s", (guint) number,
                                            gg_pipeline_get_text (gg_image_get_pipeline (image)));
  Result result = {.job.write = {.width = (int) gg_image_get_width (image),
                                 .height = (int) gg_image_get_height (image),
                                 .n_images = 1},
                   .output = {.width = (guint) (size / gg_sample_type_get_bytes (type)),
                              .height = 1,
                              .n_channels = 1,
                              .type = type,
                              .data = gg_image_get_host_data (image)}};

  fake_note_host_access (result.output.data, size, FALSE);
  compare_with_oracle (recipe, samples, &result, label);
}

void
require_pixels (const Version *version, GgFrame *frame, guint64 number)
{
  gsize size = oracle_count_payload_bytes (&version->main);
  g_autofree guint8 *payload = g_malloc (size);

  fill_counter (payload, size, number);
  g_autoptr (Raster) samples = oracle_read_samples (&version->main, payload);
  require_image (&version->main, samples, gg_frame_get_image (frame, GG_MAIN_PIPELINE), number);
  if (version->side_pipeline != NULL)
    require_image (&version->side, samples, gg_frame_get_image (frame, SIDE), number);
}
