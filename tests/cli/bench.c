/* The benchmark's pipeline rows, on small frames and with stand-ins for the baselines that need a
 * GPU. Nothing here depends on how long anything takes. */
#include "cli/bench/bare.h"
#include "cli/bench/pipeline-files.h"
#include "cli/bench/results.h"
#include "cli/bench/trial.h"
#include "support/harness.h"

#include <math.h>

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const Row single_rows[] = {{"single"}, {NULL}};

/* A byte a nanosecond. */
gboolean
measure_device_bandwidth (double *rate, GError **error G_GNUC_UNUSED)
{
  *rate = 1;
  return TRUE;
}

/* Each step takes 10 us, and a copy is refused. */
gboolean
time_npp (const Work *work G_GNUC_UNUSED, const NppStep *chain, guint n_places G_GNUC_UNUSED,
          double *time_us, GError **error)
{
  int n_steps = 0;

  for (; !ends_chain (chain[n_steps]); n_steps++)
    if (chain[n_steps] == COPY)
      return gg_fail (error, GG_ERROR_GPU, "NPP refused Copy");
  *time_us = 10 * n_steps;
  return TRUE;
}

gboolean
run_bare (const Bare *bare G_GNUC_UNUSED, BareFigures *figures G_GNUC_UNUSED, GError **error)
{
  return gg_fail (error, GG_ERROR_GPU, "A bare loop needs a GPU");
}

gboolean
choose_gpu (GError **error)
{
  return gg_fail (error, GG_ERROR_NO_GPU, "This test has no GPU");
}

gboolean
hold_up_kernels (GgFrame *frame G_GNUC_UNUSED, gulong duration_us G_GNUC_UNUSED,
                 GError **error G_GNUC_UNUSED)
{
  return TRUE;
}

static gsize copier_bytes;
static guint n_copies;

Copier *
new_copier (gsize size, GError **error G_GNUC_UNUSED)
{
  copier_bytes = size;
  return g_malloc (1);
}

gboolean
copy_and_wait (Copier *copier G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  n_copies++;
  return TRUE;
}

void
free_copier (Copier *copier)
{
  g_free (copier);
}

static void
set_up (void)
{
  bench_setup = (Setup){.backend = GG_BACKEND_CPU, .checks_output = TRUE};
}

static guint
count_chosen (const char *first, const char *second)
{
  g_autoptr (GPtrArray) rows = choose_rows ((const char *[]){first, second, NULL}, &test_error);
  return rows != NULL ? rows->len : 0;
}

START_TEST (chooses_rows_and_groups)
{
  ck_assert_uint_eq (count_chosen ("everyday", NULL), 30 + 1);
  ck_assert_uint_eq (count_chosen ("Everyday_Flip", "single"), 2);
  ck_assert_uint_eq (count_chosen ("steps", "neural"), 24);
  ck_assert_uint_eq (count_chosen ("neighbours", NULL), 15);
  ck_assert_uint_eq (count_chosen (NULL, NULL), 1 + 31 + 24 + 15);
  FAILS (count_chosen ("steps", "flip"), GG_ERROR_INVALID, "everyday_flip");
}
END_TEST

START_TEST (every_row_has_a_pipeline_that_starts)
{
  g_autoptr (GPtrArray) rows = choose_rows ((const char *[]){NULL}, NULL);

  set_up ();
  for (guint i = 0; i < rows->len; i++) {
    const Row *row = rows->pdata[i];
    Work work = row->work;

    ck_assert_ptr_eq (find_row (row->name), row);
    if (work.format == NULL)
      continue;
    if (work.varies != NULL)
      ck_assert_str_eq (find_row (work.varies)->work.format, work.format);
    if (has_key (&work, "@"))
      work.width = work.height = 64;

    g_autoptr (GgPipeline) pipeline = load_pipeline (&work, &test_error);
    REQUIRE (pipeline != NULL, "%s: %s", row->name, test_error->message);
    g_auto (Line) line = new_line_for (&work, pipeline, 1);
    gg_stream_set_slot_count (line.stream, 1);
    REQUIRE (gg_stream_start (line.stream, &test_error), "%s: %s", row->name, test_error->message);
  }
  remove_pipeline_files ();
}
END_TEST

/* Figures are kept by the work's address, so each has to be another. */
static Figures
measure_small (const char *name)
{
  static Work works[16];
  static guint n_works;
  Work *work = &works[n_works++];
  Figures figures = {0};

  *work = find_row (name)->work;
  work->width = 100;
  work->height = 80;
  set_up ();
  OK (find_row (name)->measure (work, &figures, &test_error));
  ck_assert_str_eq (figures.flaw, "");
  remove_pipeline_files ();
  return figures;
}

START_TEST (counts_maps_and_tables_in_the_floor)
{
  ck_assert_double_eq (measure_small ("everyday_demosaic").floor, 8 * (1 + 3));
  ck_assert_double_eq (measure_small ("everyday_mono12_maps").floor, 8 * (1.5 + 8 + 2));
  ck_assert_double_eq (measure_small ("everyday_remap_mono").floor, 8 * (1 + 8 + 1));
}
END_TEST

START_TEST (holds_polarization_against_the_floor)
{
  Figures figures = measure_small ("polar_aolp");

  ck_assert_double_eq (figures.floor, 8 + 2);
  ck_assert_double_eq (figures.baseline, figures.floor);
}
END_TEST

START_TEST (checks_images_of_several_frames)
{
  ck_assert_double_eq (measure_small ("average").floor, 8 * (1 + 5 + 3));
  ck_assert_double_eq_tol (measure_small ("overlap").floor, 8 + 0.3 * (80 + 64), 1e-9);
}
END_TEST

START_TEST (takes_the_fastest_chain_or_else_the_floor)
{
  Figures turned = measure_small ("everyday_rotate"), binned = measure_small ("everyday_bin2"),
          refused = measure_small ("everyday_mono_stats"),
          windowed = measure_small ("everyday_mono12_window");

  ck_assert_double_eq (turned.baseline, 20);
  ck_assert_str_eq (turned.baseline_is, "NPP: Rotate, CFAToRGB");
  ck_assert_str_eq (windowed.baseline_is, "NPP, given unpacked input: ColorTwist, Convert");
  ck_assert_double_eq (binned.baseline, binned.floor);
  ck_assert_str_eq (binned.note, "");
  ck_assert_double_eq (refused.baseline, refused.floor);
  ck_assert_str_eq (refused.baseline_is, "the memory floor");
  ck_assert_str_eq (refused.note, "NPP refused Copy");
}
END_TEST

START_TEST (makes_batches_and_copies_only_for_the_stack)
{
  Work work = {"BayerRG8", 64, 48, "resize=16x16 fit=letterbox output=chw16f"};
  Figures figures = {0};

  set_up ();
  OK (measure_batch (&work, &figures, &test_error));
  ck_assert_uint_eq (n_copies, 0);
  work.variant = TRUE;
  OK (measure_batch (&work, &figures, &test_error));
  ck_assert_uint_gt (n_copies, 0);
  ck_assert_uint_eq (copier_bytes, (gsize) 8 * 3 * 16 * 16 * 2);
}
END_TEST

/* Whether the check passes an image of black input whose last sample has `bits` added. */
static gboolean
passes_with (const char *format, const char *pipeline, guint16 bits)
{
  static const guint8 input[16 * 16];
  Work work = {format, 16, 16, pipeline};
  g_auto (Line) line = new_line (&work, 1);

  OK (gg_stream_start (line.stream, &test_error));
  OK (gg_feed_submit (line.feed, gg_feed_wrap_memory (line.feed, input, sizeof input, NULL),
                      &test_error));
  g_autoptr (GgFrame) frame = gg_stream_pop_frame (line.stream, PATIENCE_US, &test_error);
  OK (frame);

  GgImage *image = gg_frame_get_image (frame, NULL);
  gsize size = gg_image_get_size_bytes (image);
  g_autofree guint8 *output = g_memdup2 (gg_image_get_device_data (image), size);

  if (has_key (&work, "16"))
    ((guint16 *) output)[size / 2 - 1] += bits;
  else
    output[size - 1] += bits;
  return check_output (&work, input, output, size, &test_error);
}

START_TEST (checks_within_the_tolerances)
{
  static const struct {
    const char *format, *pipeline;
    guint16 passes, fails;
  } cases[] = {{"BayerRG8", "", 1, 2},
               {"BayerRG8", "demosaic=neural", 2, 3},
               {"Mono8", "output=mono16", 1, 2},
               {"Mono8", "mean=0.485 std=0.229 output=chw16f", 1, 2},
               {"Polarized8", "polar=aolp output=mono8", 255, 250},
               {"Polarized8", "polar=dolp output=mono8", 1, 255}};

  set_up ();
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    OK (passes_with (cases[i].format, cases[i].pipeline, cases[i].passes));
    FAILS (passes_with (cases[i].format, cases[i].pipeline, cases[i].fails), GG_ERROR_GPU, "wrong");
  }
  bench_setup.checks_output = FALSE;
  OK (passes_with ("BayerRG8", "", 100));
}
END_TEST

static JsonNode *
make_json (const Result *result)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();

  add_json_result (json, result);
  return json_builder_get_root (json);
}

static double
get_number (const char *row, const char *member)
{
  Figures figures = {.value = 50, .baseline = 100, .floor = 20};
  g_autoptr (JsonNode) node = make_json (&(Result){find_row (row), &figures});

  return json_object_get_double_member_with_default (json_node_get_object (node), member, NAN);
}

START_TEST (gives_targets_in_the_rows_unit)
{
  ck_assert_double_eq (get_number ("everyday_flip", "target"), 55);
  ck_assert_double_eq (get_number ("everyday_flip", "ratio"), 2);
  ck_assert_double_eq (get_number ("everyday_flip", "floor"), 20);
  ck_assert_double_eq (get_number ("everyday", "target"), 75);
  ck_assert_double_eq (get_number ("polar_dolp", "target"), 60);
  ck_assert_double_eq (get_number ("demosaic_black", "target"), 130);
  ck_assert_double_eq (get_number ("demosaic_black", "ratio"), 0.5);
  ck_assert_double_nan (get_number ("sharpen", "target"));
}
END_TEST

START_TEST (fails_a_wrong_output_and_keeps_its_time)
{
  Figures figures = {50, 100, 20, "NPP: Mirror", .flaw = "The output is wrong"};
  Result result = {find_row ("everyday_flip"), &figures};
  g_autoptr (JsonNode) node = make_json (&result);
  g_autofree char *line = format_result (&result);
  JsonObject *row = json_node_get_object (node);

  ck_assert (has_failed (&result));
  ck_assert_double_eq (json_object_get_double_member (row, "value"), 50);
  ck_assert_str_eq (json_object_get_string_member (row, "error"), figures.flaw);
  ck_assert_str_eq (json_object_get_string_member (row, "baseline_is"), "NPP: Mirror");
  ck_assert_str_eq (line,
                    "everyday_flip                50.00    100.00     20.00     55.00 us        "
                    "2.000  NPP: Mirror FAILED: The output is wrong");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, chooses_rows_and_groups, every_row_has_a_pipeline_that_starts,
           counts_maps_and_tables_in_the_floor, holds_polarization_against_the_floor,
           checks_images_of_several_frames, takes_the_fastest_chain_or_else_the_floor,
           makes_batches_and_copies_only_for_the_stack, checks_within_the_tolerances,
           gives_targets_in_the_rows_unit, fails_a_wrong_output_and_keeps_its_time)
