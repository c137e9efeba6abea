/* Frames that are worked on while they arrive. */
#include "support/recipes.h"
#include "support/stages.h"

#include "base/lock.h"
#include "image/format.h"
#include "stream/stream.h"
#include "support/fake-device.h"

#include <string.h>

/* Slices are for large frames. Long gaps between rows make one that is quick to process. */
#define STRIDE 16384
#define WIDTH 64
#define HEIGHT 600
#define BYTES ((gsize) STRIDE * HEIGHT)
#define ROWS_PER_REPORT 37

static Line
new_wide_line (const char *format, guint width, guint height, gsize stride, const char *pipeline)
{
  GgFeed *feed = gg_feed_new (gg_format_parse (format, NULL), width, height, NULL);
  Line line = {.feed = feed, .stream = new_stream (gg_feed_get_source (feed), pipeline)};

  OK (stride == 0 || gg_feed_set_stride_bytes (feed, stride, &test_error));
  gg_stream_set_buffer_count (line.stream, 2);
  gg_stream_set_slot_count (line.stream, 2);
  gg_stream_set_upload (line.stream, GG_UPLOAD_DMA);
  return line;
}

static Line
start_mono_line (const char *pipeline)
{
  Line line = new_wide_line ("Mono8", WIDTH, HEIGHT, STRIDE, pipeline);
  start_line (&line);
  return line;
}

static GgFeedBuffer *
take_buffer (Line *line)
{
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, PATIENCE_US, &test_error);
  OK (buffer);
  return buffer;
}

static gboolean
has_caught_up (GgStream *stream)
{
  g_autoptr (GgRun) run = gg_stream_dup_run (stream);
  GgScheduler *scheduler = &run->scheduler;
  GG_HOLD (&scheduler->lock);

  return !scheduler->submitter.is_in_device &&
         !gg_policy_is_slice_due (scheduler->partial.progress, gg_device_is_host (run->device));
}

/* Rows are wrong until just before their report, and what that brings about is done before the
 * next. */
static void
write_rows (Line *line, GgFeedBuffer *buffer, GBytes *payload, gsize stride, guint n_rows)
{
  guint8 *data = gg_feed_buffer_get_data (buffer);
  gsize size = 0;
  const guint8 *bytes = g_bytes_get_data (payload, &size);

  fake_note_host_access (data, size, TRUE);
  memset (data, 0x5A, size);
  for (guint row = 0, end = 0; row < n_rows; row = end) {
    end = MIN (row + ROWS_PER_REPORT, n_rows);
    gsize n_bytes = MIN (end * stride, size) - row * stride;

    fake_note_host_access (data + row * stride, n_bytes, TRUE);
    memcpy (data + row * stride, bytes + row * stride, n_bytes);
    OK (gg_feed_report_rows (line->feed, buffer, end, &test_error));
    while (!has_caught_up (line->stream))
      g_thread_yield ();
  }
}

static GgFrame *
pass_whole (Line *line, GBytes *payload, guint height)
{
  GgFeedBuffer *buffer = take_buffer (line);

  memcpy (gg_feed_buffer_get_data (buffer), g_bytes_get_data (payload, NULL),
          g_bytes_get_size (payload));
  gg_feed_buffer_set_height (buffer, height);
  OK (gg_feed_submit (line->feed, buffer, &test_error));
  return next_frame (line->stream);
}

static const GgSlot *
get_slot (GgFrame *frame)
{
  return (const GgSlot *) frame;
}

static void
require_same (GgFrame *sliced, GgFrame *whole, const char *label)
{
  GgImage *a = gg_frame_get_image (sliced, NULL), *b = gg_frame_get_image (whole, NULL);
  gsize row_bytes = a->shape.pitch;

  /* The padding of an odd nv12 row is anything. */
  if (a->shape.output == GG_OUTPUT_NV12)
    row_bytes = a->shape.width;
  REQUIRE (a->shape.size == b->shape.size, "%s: the sizes differ", label);
  const guint8 *first = host_pixels (sliced), *second = host_pixels (whole);
  for (gsize at = 0; at < a->shape.size; at += a->shape.pitch)
    REQUIRE (memcmp (first + at, second + at, MIN (row_bytes, a->shape.size - at)) == 0,
             "%s: row %zu differs", label, at / a->shape.pitch);
  for (guint c = 0; c < gg_image_get_statistics_channel_count (a); c++)
    REQUIRE (gg_image_get_statistic (a, c, GG_STATISTIC_MEAN) ==
                 gg_image_get_statistic (b, c, GG_STATISTIC_MEAN),
             "%s: the statistics differ", label);
}

/* Returns whether kernels ran early. */
static gboolean
compare_paths (const Recipe *recipe, const char *text, GgUpload upload, GRand *random)
{
  g_autoptr (Raster) samples = NULL;
  g_autoptr (GBytes) payload = oracle_make_payload (recipe, random, &samples);
  gsize stride = oracle_count_row_bytes (recipe) + (gsize) recipe->padding;
  guint height = (guint) recipe->height;
  g_auto (Line) line = new_wide_line (recipe->format, (guint) recipe->width, height, stride, text);
  g_autofree char *label =
      g_strdup_printf ("%s %dx%u %s", recipe->format, recipe->width, height, text);

  gg_stream_set_upload (line.stream, upload);
  start_line (&line);
  GgFeedBuffer *buffer = take_buffer (&line);
  write_rows (&line, buffer, payload, stride, height);
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  g_autoptr (GgFrame) sliced = next_frame (line.stream);
  g_autoptr (GgFrame) whole = pass_whole (&line, payload, height);

  REQUIRE (get_slot (sliced)->n_sliced_bytes > 0 && get_slot (whole)->n_sliced_bytes == 0,
           "%s: not the paths that were meant", label);
  require_same (sliced, whole, label);
  return get_slot (sliced)->n_sliced_rows[0] > 0;
}

START_TEST (random_recipes_give_the_bits_of_the_whole_frame)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  guint n_early = 0, count = 0;

  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++) {
    if (info->encoding.packing == GG_PACKING_PLANAR ||
        (!test_backend_is ("cuda") && g_rand_boolean (random)))
      continue;
    g_auto (Recipe) recipe =
        make_random_recipe_of_height (info->name, g_rand_int_range (random, 300, 500), random);
    recipe.padding += 8192;
    g_autofree char *text = recipe_to_text (&recipe);
    n_early +=
        compare_paths (&recipe, text, ++count % 3 ? GG_UPLOAD_DMA : GG_UPLOAD_MAPPED, random);
  }
  ck_assert_uint_gt (n_early, count / 3);
}
END_TEST

/* A GPU has kernels of its own for the first five. */
START_TEST (everyday_pipelines_run_early_unless_they_need_the_whole_frame)
{
  const struct {
    const char *text;
    gboolean runs_early;
  } cases[] = {{"", TRUE},
               {"output=bgr8 crop=256x480+8+33", TRUE},
               {"gamma=srgb black=9 balance=1.5,1,2 stats=on", TRUE},
               {"resize=64x64 output=chw32f", TRUE},
               {"balance=auto gamma=2.2", FALSE},
               {"demosaic=best output=nv12", TRUE},
               {"demosaic=bin2 output=chw16f", TRUE},
               {"flip=v stage=invert", TRUE},
               {"output=raw", FALSE}};
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());

  register_test_stages ();
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    Recipe recipe = {.format = i % 2 ? "BayerRG8" : "BayerGB8",
                     .width = 328,
                     .height = HEIGHT,
                     .padding = STRIDE};
    REQUIRE (compare_paths (&recipe, cases[i].text, GG_UPLOAD_DMA, random) == cases[i].runs_early,
             "%s", cases[i].text);
  }
}
END_TEST

START_TEST (separate_planes_are_uploaded_early)
{
  const gsize plane_bytes = (gsize) 2048 * 2100;
  g_auto (Line) line = new_wide_line ("RGB8_Planar", 2048, 2100, 0, "crop=8x200+0+0");
  g_autofree guint8 *planes = g_malloc (3 * plane_bytes);

  fill_counter (planes, 3 * plane_bytes, 0);
  start_line (&line);
  GgFeedBuffer *buffer = take_buffer (&line);
  guint8 *data = gg_feed_buffer_get_data (buffer);
  for (gsize plane = 0; plane < 3; plane++)
    memcpy (data + plane * plane_bytes, planes + plane * plane_bytes, (gsize) 2048 * 2050);
  OK (gg_feed_report_rows (line.feed, buffer, 2050, &test_error));
  EVENTUALLY (has_caught_up (line.stream));
  OK (gg_feed_submit (line.feed, buffer, &test_error));

  g_autoptr (GgFrame) frame = next_frame (line.stream);
  ck_assert_uint_eq (get_slot (frame)->n_sliced_bytes, (gsize) 2048 * 2050);
  for (gsize c = 0; c < 3; c++)
    ck_assert_uint_eq (host_pixels (frame)[(gsize) 24 * 199 + c],
                       planes[c * plane_bytes + (gsize) 2048 * 199]);
}
END_TEST

static GBytes *
make_counter (guint64 number)
{
  guint8 *bytes = g_malloc0 (BYTES);

  for (gsize row = 0; row < HEIGHT; row++)
    fill_counter (bytes + row * STRIDE, WIDTH, number + row * WIDTH);
  return g_bytes_new_take (bytes, BYTES);
}

static void
expect_counter (Line *line, guint64 id, guint64 number)
{
  g_autoptr (GgFrame) frame = next_frame (line->stream);

  ck_assert_uint_eq (gg_frame_get_id (frame), id);
  require_counter (host_pixels (frame), (gsize) WIDTH * HEIGHT, number);
}

static GgFeedBuffer *
report_counter (Line *line, guint64 number, guint n_rows)
{
  g_autoptr (GBytes) payload = make_counter (number);
  GgFeedBuffer *buffer = take_buffer (line);

  write_rows (line, buffer, payload, STRIDE, n_rows);
  return buffer;
}

/* The fake device finds a buffer that comes back while its slices are still being read. */
START_TEST (a_discarded_frame_is_neither_delivered_nor_counted)
{
  for (int is_busy_waiting = 0; is_busy_waiting < 2; is_busy_waiting++) {
    g_auto (Line) line = new_wide_line ("Mono8", WIDTH, HEIGHT, STRIDE, "");

    gg_stream_set_busy_wait (line.stream, is_busy_waiting);
    gg_stream_set_buffer_count (line.stream, 1);
    gg_stream_set_slot_count (line.stream, 1);
    start_line (&line);
    for (guint64 id = 1; id <= 3; id++) {
      gg_feed_discard (line.feed, report_counter (&line, 100, 500));
      OK (gg_feed_submit (line.feed, report_counter (&line, id, HEIGHT), &test_error));
      expect_counter (&line, id, id);
    }
    gg_stream_stop (line.stream);
    ck_assert_uint_eq (count_all (line.stream), 3);
  }
}
END_TEST

START_TEST (a_frame_may_end_early)
{
  static const char *const pipelines[] = {"", "output=chw32f", "flip=v"};

  for (gsize i = 0; i < G_N_ELEMENTS (pipelines); i++) {
    g_auto (Line) line = start_mono_line (pipelines[i]);
    g_autoptr (GBytes) payload = make_counter (7);
    GgFeedBuffer *buffer = report_counter (&line, 7, 400);

    gg_feed_buffer_set_height (buffer, 400);
    OK (gg_feed_submit (line.feed, buffer, &test_error));
    g_autoptr (GgFrame) sliced = next_frame (line.stream);
    g_autoptr (GgFrame) whole = pass_whole (&line, payload, 400);
    ck_assert_uint_gt (get_slot (sliced)->n_sliced_bytes, 0);
    require_same (sliced, whole, pipelines[i]);
  }
}
END_TEST

START_TEST (a_frame_that_ends_above_the_crop_is_counted)
{
  g_auto (Line) line = start_mono_line ("crop=64x100+0+450");
  GgFeedBuffer *buffer = report_counter (&line, 7, 400);

  gg_feed_buffer_set_height (buffer, 400);
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  EVENTUALLY (counted (line.stream, GG_COUNTER_INCOMPLETE) == 1);
  gg_feed_discard (line.feed, take_buffer (&line));
  FAILS (gg_stream_pop_frame (line.stream, 10000, &test_error), GG_ERROR_TIMEOUT, "");
  gg_stream_stop (line.stream);
  ck_assert_uint_eq (count_all (line.stream), 1);
}
END_TEST

START_TEST (another_frame_or_a_new_pipeline_may_come_between)
{
  g_auto (Line) line = start_mono_line ("flip=v");
  g_autoptr (GBytes) other = make_counter (2);
  GgFeedBuffer *buffer = report_counter (&line, 1, HEIGHT);

  OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, ""));
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  expect_counter (&line, 1, 1);

  buffer = report_counter (&line, 3, HEIGHT);
  g_autoptr (GgFrame) first = pass_whole (&line, other, HEIGHT);
  require_counter (host_pixels (first), (gsize) WIDTH * HEIGHT, 2);
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  expect_counter (&line, 3, 3);
}
END_TEST

START_TEST (wrapped_memory_is_released_once_whatever_happens)
{
  g_autoptr (GBytes) payload = make_counter (1);
  gpointer data = (gpointer) g_bytes_get_data (payload, NULL);

  for (int round = 0; round < 6; round++) {
    g_auto (Line) line = new_wide_line ("Mono8", WIDTH, HEIGHT, STRIDE, "");
    GgSource *source = gg_feed_get_source (line.feed);

    OK (round % 2 == 0 || gg_source_register_memory (source, data, BYTES, &test_error));
    start_line (&line);
    GgFeedBuffer *buffer = gg_feed_wrap_memory (line.feed, data, BYTES, NULL);
    OK (gg_feed_report_rows (line.feed, buffer, 500, &test_error));
    EVENTUALLY (has_caught_up (line.stream));
    if (round / 2 == 0) {
      OK (gg_feed_submit (line.feed, buffer, &test_error));
      expect_counter (&line, 1, 1);
    } else if (round / 2 == 1) {
      gg_feed_discard (line.feed, buffer);
    } else {
      gg_stream_stop (line.stream);
      FAILS (gg_feed_report_rows (line.feed, buffer, 550, &test_error), GG_ERROR_NOT_RUNNING, "");
      FAILS (gg_feed_submit (line.feed, buffer, &test_error), GG_ERROR_NOT_RUNNING, "");
      ck_assert_uint_eq (count_all (line.stream), 0);
    }
    ck_assert_ptr_eq (gg_feed_pop_released (line.feed, PATIENCE_US, NULL), data);
    fake_note_host_access (data, BYTES, TRUE);
    gg_stream_stop (line.stream);
    gg_wait_for_cleanup ();
    FAILS (gg_feed_pop_released (line.feed, 0, &test_error), GG_ERROR_TIMEOUT, "");
    OK (round % 2 == 0 || gg_source_unregister_memory (source, data, &test_error));
  }
}
END_TEST

/* The slices of the third frame go to the slot whose image the consumer has yet to read. */
START_TEST (slices_wait_for_the_consumers_own_gpu_work)
{
  if (test_backend_is ("cpu"))
    return;
  g_auto (Line) line = start_mono_line ("");
  g_autoptr (GBytes) payload = make_counter (1);
  GgFrame *frame = pass_whole (&line, payload, HEIGHT);
  g_autoptr (GgDevice) device = gg_device_ref (frame->context->device);
  GgQueue *queue = device->ops->queue_new (device, NULL);
  GgBlock *copy = gg_block_new (device, GG_BLOCK_PINNED, (gsize) WIDTH * HEIGHT, NULL);

  OK (gg_frame_add_cuda_stream (frame, queue, &test_error));
  OK (device->ops->copy (device, queue, copy->data, frame->images[0].device_data,
                         (gsize) WIDTH * HEIGHT, GG_COPY_DOWN, &test_error));
  gg_frame_unref (frame);
  for (guint64 id = 2; id <= 3; id++) {
    OK (gg_feed_submit (line.feed, report_counter (&line, id, HEIGHT), &test_error));
    expect_counter (&line, id, id);
  }
  OK (device->ops->drain (device, queue, &test_error));
  require_counter (copy->data, (gsize) WIDTH * HEIGHT, 1);
  gg_block_free (copy);
  device->ops->queue_free (device, queue);
}
END_TEST

START_TEST (each_call_to_the_device_may_fail)
{
  for (guint n = 1; test_backend_is ("fake"); n++) {
    g_auto (Line) line = start_mono_line ("");

    /* The last round's teardown calls the device too. */
    gg_wait_for_cleanup ();
    fake_fail_call (n);
    for (int is_submitted = 0; is_submitted < 2; is_submitted++) {
      GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, PATIENCE_US, NULL);
      for (guint row = 300; buffer != NULL && row <= HEIGHT; row += 150)
        gg_feed_report_rows (line.feed, buffer, row, NULL);
      if (buffer != NULL && is_submitted)
        gg_feed_submit (line.feed, buffer, NULL);
      else if (buffer != NULL)
        gg_feed_discard (line.feed, buffer);
      EVENTUALLY (fake_count_pending () == 0 || fake_has_failed ());
    }
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (line.stream, PATIENCE_US, NULL);
    ck_assert ((frame == NULL) == fake_has_failed ());
    ck_assert_uint_le (count_all (line.stream), 1);
    fake_fail_call (0);
    if (frame != NULL) {
      ck_assert_uint_gt (n, 12);
      break;
    }
  }
}
END_TEST

START_TEST (refuses_rows_that_cannot_be)
{
  g_auto (Line) line = start_mono_line ("");
  GgFeedBuffer *buffer = report_counter (&line, 1, HEIGHT);

  FAILS (gg_feed_report_rows (line.feed, buffer, HEIGHT + 1, &test_error), GG_ERROR_INVALID,
         "601 rows were reported of a frame that has 600");
  FAILS (gg_feed_report_rows (line.feed, buffer, 10, &test_error), GG_ERROR_INVALID,
         "count them from the top");
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  expect_counter (&line, 1, 1);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, random_recipes_give_the_bits_of_the_whole_frame,
           everyday_pipelines_run_early_unless_they_need_the_whole_frame,
           separate_planes_are_uploaded_early, a_discarded_frame_is_neither_delivered_nor_counted,
           a_frame_may_end_early, a_frame_that_ends_above_the_crop_is_counted,
           another_frame_or_a_new_pipeline_may_come_between,
           wrapped_memory_is_released_once_whatever_happens,
           slices_wait_for_the_consumers_own_gpu_work, each_call_to_the_device_may_fail,
           refuses_rows_that_cannot_be)
