/* average= and overlap= over runs of frames. The oracle is given the samples that they should make.
 */
#include "memory/pages.h"
#include "support/oracle-compare.h"
#include "support/recipes.h"

#include <math.h>

/* One plan with its memory, which lasts from job to job. */
typedef struct {
  GgDevice *device;
  GgQueue *queue;
  GgPlan *plan;
  gpointer auxiliaries[GG_N_AUXILIARIES];
  GgHistory history;
} Run;

/* Without `contents` it is filled with rubbish, as nothing may count on zeros. */
static gpointer
upload (GgDevice *device, gconstpointer contents, gsize size)
{
  gsize total = gg_round_up (size, 4);
  g_autofree guint8 *bytes = memset (g_malloc (total), 0xA5, total);
  gpointer place = device->ops->alloc (device, total, &test_error);

  if (contents != NULL)
    memcpy (bytes, contents, size);
  OK (place != NULL && device->ops->fill (device, place, bytes, total, &test_error));
  return place;
}

static void
download_and_free (const Run *run, gpointer place, gpointer bytes, gsize size)
{
  GgDevice *device = run->device;

  if (gg_device_is_host (device))
    memcpy (bytes, place, size);
  else
    OK (device->ops->copy (device, run->queue, bytes, place, size, GG_COPY_DOWN, &test_error));
  OK (device->ops->drain (device, run->queue, &test_error));
  device->ops->free (device, place, gg_round_up (size, 4));
}

static GgLayout
make_layout (const Recipe *frame)
{
  GgFormat code = gg_format_parse (frame->format, &test_error);
  GgLayout layout;

  OK (gg_layout_init (&layout, code, gg_format_find (code), (guint) frame->width,
                      (guint) frame->height, &test_error));
  OK (frame->padding == 0 ||
      gg_layout_set_stride (&layout, oracle_count_row_bytes (frame) + (gsize) frame->padding,
                            &test_error));
  return layout;
}

static Run
start_run (const Recipe *largest)
{
  g_autofree char *text = recipe_to_text (largest);
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &test_error);
  GgLayout layout = make_layout (largest);
  Run run = {.device = test_device_opener () (-1, &test_error)};

  OK (pipeline != NULL && run.device != NULL);
  OK (run.plan = gg_plan_new (pipeline, &layout, gg_layout_get_bytes (&layout), &test_error));
  gg_plan_reserve_scratch (run.plan, run.device->ops->measure_scratch (run.device, &run.plan->job));
  run.queue = run.device->ops->queue_new (run.device, NULL);
  for (int i = 0; i < GG_N_AUXILIARIES; i++)
    if (run.plan->auxiliaries[i].size > 0)
      run.auxiliaries[i] =
          upload (run.device, run.plan->auxiliaries[i].contents, run.plan->auxiliaries[i].size);
  return run;
}

static void
end_run (Run *run)
{
  g_autoptr (GgDevice) device = run->device;

  for (int i = 0; i < GG_N_AUXILIARIES; i++)
    if (run->auxiliaries[i] != NULL)
      device->ops->free (device, run->auxiliaries[i],
                         gg_round_up (run->plan->auxiliaries[i].size, 4));
  device->ops->queue_free (device, run->queue);
  gg_plan_free (run->plan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, end_run)

static Result
run_frame (Run *run, const GgLayout *layout, GBytes *payload, gboolean follows)
{
  GgDevice *device = run->device;
  gsize size = g_bytes_get_size (payload), room = run->plan->job.write.size;
  guint8 *input = upload (device, g_bytes_get_data (payload, NULL), size);
  GgJobMemory memory = {input,
                        upload (device, NULL, room),
                        upload (device, NULL, sizeof (GgStatistics)),
                        run->auxiliaries,
                        &run->history,
                        follows};
  Result result = {.output = {.height = 1, .n_channels = 1, .data = g_malloc (room)}};
  const GgWrite *write = &result.job.write;

  OK (gg_plan_make_job (run->plan, layout, size, &memory, &result.job, &test_error));
  OK (device->ops->run (device, run->queue, &result.job, &test_error));
  gg_history_advance (&run->history, &result.job);
  download_and_free (run, memory.output, result.output.data, room);
  download_and_free (run, memory.statistics, &result.statistics, sizeof (GgStatistics));
  device->ops->free (device, input, gg_round_up (size, 4));
  result.output.type = write->store == GG_STORE_NV12 ? GG_SAMPLE_U8 : (GgSampleType) write->store;
  result.output.width = (guint) (write->size / gg_sample_type_get_bytes (result.output.type));
  return result;
}

static void
require_like_oracle (const Run *run, const Recipe *recipe, const Raster *samples,
                     const Result *result, int number)
{
  g_autofree char *label =
      g_strdup_printf ("Frame %d of %s %dx%d+%d%s", number, recipe->format, recipe->width,
                       recipe->height, recipe->padding, gg_pipeline_get_text (run->plan->pipeline));
  compare_with_oracle (recipe, samples, result, label);
}

static Raster *
average_last (const Recipe *recipe, const GPtrArray *frames)
{
  const Raster *newest = frames->pdata[frames->len - 1];
  Raster *mean = raster_new (newest->width, newest->height, newest->n);
  guint count = MIN ((guint) recipe->average, frames->len);

  for (int i = 0; i < mean->width * mean->height * mean->n; i++) {
    for (guint k = frames->len - count; k < frames->len; k++)
      mean->values[i] += ((const Raster *) frames->pdata[k])->values[i];
    mean->values[i] /= count;
  }
  return mean;
}

/* Runs one more frame, and checks it against the last ones among `frames`. */
static void
average_frame (Run *run, const Recipe *recipe, const GgLayout *layout, GPtrArray *frames,
               GRand *random)
{
  Raster *samples = NULL;
  g_autoptr (GBytes) payload = oracle_make_payload (recipe, random, &samples);
  g_auto (Result) result = run_frame (run, layout, payload, g_rand_boolean (random));

  g_ptr_array_add (frames, samples);
  g_autoptr (Raster) mean = average_last (recipe, frames);
  require_like_oracle (run, recipe, mean, &result, (int) frames->len);
}

static void
try_average (const Recipe *recipe, GRand *random)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) raster_free);
  g_auto (Run) run = start_run (recipe);

  for (int i = 0; i < 2 * recipe->average + 1; i++)
    average_frame (&run, recipe, &run.plan->layout, frames, random);
}

START_TEST (averages_the_last_frames)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++) {
    int height = g_rand_int_range (random, 2, 40);
    g_auto (Recipe) recipe =
        make_random_recipe (info->name, 0, height, pick_extras (random), random);
    /* Its steps of 1/256 are coarser than what the tolerances of other outputs allow. */
    Recipe yuv = {.format = info->name,
                  .width = recipe.width,
                  .height = height,
                  .average = 3,
                  .output = "rgb8"};

    recipe.average = g_rand_int_range (random, 2, 5);
    if (oracle_depth (info->name) < 32)
      try_average (oracle_is_yuv (info->name) ? &yuv : &recipe, random);
  }
  try_average (
      &(Recipe){.format = "Mono16", .width = 9, .height = 3, .average = 256, .output = "mono32f"},
      random);
}
END_TEST

START_TEST (a_mean_of_saturated_samples_is_saturated)
{
  static const guint8 white[] = {255, 255, 255, 255};
  g_autoptr (GBytes) payload = g_bytes_new_static (white, sizeof white);
  g_auto (Run) run = start_run (&(Recipe){.format = "BayerRG8",
                                          .width = 2,
                                          .height = 2,
                                          .average = 256,
                                          .balance = {0.5, 0.5, 0.5},
                                          .output = "samples"});

  for (int i = 0; i < 260; i++) {
    g_auto (Result) result = run_frame (&run, &run.plan->layout, payload, TRUE);
    REQUIRE (gg_picture_get_sample (&result.output, 3) == 255, "Frame %d", i);
  }
}
END_TEST

START_TEST (the_average_starts_afresh_for_another_view)
{
  static const struct {
    const char *format;
    int height, padding;
    guint x, y;
    gboolean is_same_view;
  } frames[] = {{"BayerRG8", 12, 0, 0, 0, FALSE}, {"BayerRG8", 12, 3, 0, 0, TRUE},
                {"BayerRG8", 10, 0, 0, 0, FALSE}, {"BayerRG8", 10, 0, 2, 0, FALSE},
                {"BayerRG8", 10, 0, 2, 4, FALSE}, {"BayerGB8", 10, 0, 2, 4, FALSE},
                {"BayerBG8", 10, 0, 2, 4, FALSE}, {"BayerBG8", 12, 0, 2, 4, FALSE}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  g_autoptr (GPtrArray) seen = g_ptr_array_new_with_free_func ((GDestroyNotify) raster_free);
  Recipe recipe = {
      .format = "BayerRG8", .width = 20, .height = 12, .average = 3, .output = "rgb16"};
  g_auto (Run) run = start_run (&recipe);

  for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
    recipe.format = frames[i].format;
    recipe.height = frames[i].height;
    recipe.padding = frames[i].padding;
    GgLayout layout = make_layout (&recipe);
    layout.x = frames[i].x;
    layout.y = frames[i].y;
    if (!frames[i].is_same_view)
      g_ptr_array_set_size (seen, 0);
    for (int k = 0; k < 4; k++)
      average_frame (&run, &recipe, &layout, seen, random);
  }
}
END_TEST

/* Runs one more frame, and checks that it is joined to `last` or not. That becomes this frame. */
static void
overlap_frame (Run *run, const Recipe *frame, gboolean follows, gboolean is_joined, Raster **last,
               GRand *random)
{
  g_autoptr (Raster) above = *last;
  g_autoptr (GBytes) payload = oracle_make_payload (frame, random, last);
  GgLayout layout = make_layout (frame);
  g_auto (Result) result = run_frame (run, &layout, payload, follows);
  int n_rows = is_joined ? frame->overlap : 0;
  g_autoptr (Raster) joined = raster_new (frame->width, n_rows + frame->height, (*last)->n);
  gsize row_bytes = sizeof (double) * (gsize) joined->width * (gsize) joined->n;
  Recipe recipe = *frame;

  ck_assert_int_eq (result.job.overlap.is_joined, is_joined);
  for (int y = 0; y < joined->height; y++)
    memcpy (&AT (joined, 0, y, 0),
            y < n_rows ? &AT (above, 0, above->height - n_rows + y, 0)
                       : &AT (*last, 0, y - n_rows, 0),
            row_bytes);
  recipe.height = joined->height;
  require_like_oracle (run, &recipe, joined, &result, is_joined);
}

START_TEST (puts_the_last_rows_on_top_of_the_next_frame)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++) {
    int width = 4 * g_rand_int_range (random, 1, 60), n_fours = g_rand_int_range (random, 1, 20);
    g_auto (Recipe) recipe =
        make_random_recipe (info->name, width, 4 * n_fours, pick_extras (random), random);
    int period = (oracle_pattern (&recipe) != NULL ? 2 : 1) * (recipe.polar != NULL ? 2 : 1);
    Raster *maps[] = {recipe.dark, recipe.flat, recipe.defects};

    if (g_str_has_suffix (info->name, "Planar"))
      continue;
    recipe.overlap = period * g_rand_int_range (random, 1, recipe.height / period + 1);
    for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
      if (maps[i] != NULL)
        maps[i]->height = 1;

    g_auto (Run) run = start_run (&recipe);
    g_autoptr (Raster) last = NULL;
    for (int i = 0; i < 5; i++)
      overlap_frame (&run, &recipe, i != 3, i != 0 && i != 3, &last, random);
  }
}
END_TEST

START_TEST (joins_only_frames_that_carry_on)
{
  static const struct {
    const char *format;
    int height, padding;
    gboolean is_joined;
  } frames[] = {{"BayerRG8", 12, 2, FALSE},
                {"BayerRG8", 3, 2, TRUE},
                /* After too few rows. */
                {"BayerGB8", 7, 2, FALSE},
                /* An odd height changes the pattern. */
                {"BayerRG8", 5, 2, TRUE},
                {"BayerRG8", 4, 2, FALSE},
                {"BayerRG8", 12, 2, TRUE},
                /* Other columns, and another stride. */
                {"BayerGR8", 12, 2, FALSE},
                {"BayerGR8", 12, 0, FALSE},
                {"BayerGR8", 12, 0, TRUE}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  Recipe recipe = {.format = "BayerRG8",
                   .width = 21,
                   .height = 12,
                   .padding = 2,
                   .overlap = 4,
                   .stats = TRUE,
                   .tiles = {8, 6, 2},
                   .output = "rgb16"};
  g_auto (Run) run = start_run (&recipe);
  g_autoptr (Raster) last = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
    recipe.format = frames[i].format;
    recipe.height = frames[i].height;
    recipe.padding = frames[i].padding;
    overlap_frame (&run, &recipe, TRUE, frames[i].is_joined, &last, random);
  }

  recipe.padding = 9;
  GgLayout padded = make_layout (&recipe);
  FAILS (gg_plan_check_frame (run.plan, &padded, 1000, &test_error), GG_ERROR_INVALID,
         "more padding");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, averages_the_last_frames, a_mean_of_saturated_samples_is_saturated,
           the_average_starts_afresh_for_another_view, puts_the_last_rows_on_top_of_the_next_frame,
           joins_only_frames_that_carry_on)
