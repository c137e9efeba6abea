/* What a stream promises on every backend, seen through pulled frames. */
#include "support/streams.h"

#include "backend/block.h"
#include "frame/frame.h"
#include "image/file.h"
#include "support/fake-device.h"

START_TEST (delivers_every_frame_in_order)
{
  for (guint n_slots = 1; n_slots <= 5; n_slots += 2) {
    g_auto (Line) line = new_line (n_slots == 3 ? "output=raw" : "");
    gg_stream_set_slot_count (line.stream, n_slots);
    gg_stream_set_timing (line.stream, n_slots != 3);
    start_line (&line);
    produce_frames (&line, 200);
    for (guint64 id = 1; id <= 200; id++)
      gg_frame_unref (expect_frame (&line, id));
    gg_stream_stop (line.stream);
    ck_assert_uint_eq (counted (line.stream, GG_COUNTER_DELIVERED), 200);
    ck_assert_uint_eq (count_all (line.stream), 200);
  }
}
END_TEST

/* Frames that queue up are uploaded together, and as one where they lie side by side. */
START_TEST (a_backlog_keeps_its_pixels_and_times)
{
  g_auto (Line) line = new_line ("");
  g_autofree guint8 *pixels = g_malloc (LINE_BYTES);
  gint64 total_ns = 0;

  gg_stream_set_upload (line.stream, GG_UPLOAD_DMA);
  gg_stream_set_host_copy (line.stream, FALSE);
  gg_stream_set_buffer_count (line.stream, 23);
  gg_stream_set_slot_count (line.stream, 16);
  start_line (&line);
  gint64 start_us = g_get_monotonic_time ();
  produce_frames (&line, 300);
  for (guint64 id = 1; id <= 300; id++) {
    g_autoptr (GgFrame) frame = next_frame (line.stream);
    gint64 kernels_ns = gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS);

    OK (gg_image_download (gg_frame_get_image (frame, NULL), pixels, LINE_BYTES, 0, &test_error));
    require_counter (pixels, LINE_BYTES, id);
    ck_assert_int_gt (kernels_ns, 0);
    total_ns += kernels_ns;
  }
  ck_assert_int_le (total_ns, 1000 * (g_get_monotonic_time () - start_us));
}
END_TEST

START_TEST (describes_the_frame)
{
  g_auto (Line) line = new_line ("output=rgb8");
  guint width = 0, height = 0;
  start_line (&line);

  gint64 before_ns = 1000 * g_get_monotonic_time ();
  GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, 0, NULL);
  ck_assert_uint_eq ((guintptr) gg_feed_buffer_get_data (buffer) % 4096, 0);
  gg_feed_buffer_set_timestamp_ns (buffer, 1234);
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  gint64 after_ns = 1000 * (g_get_monotonic_time () + 1), total_ns = 0;

  GgImage *image = gg_frame_get_image (frame, GG_MAIN_PIPELINE);
  gg_frame_get_region (frame, NULL, NULL, &width, &height);
  ck_assert (width == LINE_WIDTH && height == LINE_HEIGHT);
  ck_assert_str_eq (gg_format_get_name (gg_frame_get_format (frame)), "Mono8");
  ck_assert_uint_eq (gg_frame_get_timestamp_ns (frame), 1234);
  ck_assert (gg_frame_get_host_time_ns (frame) >= before_ns &&
             gg_frame_get_host_time_ns (frame) <= after_ns);
  ck_assert_int_eq (gg_image_get_output (image), GG_OUTPUT_RGB8);
  ck_assert_uint_eq (gg_image_get_stride_bytes (image), (gsize) 3 * LINE_WIDTH);
  ck_assert_uint_eq (gg_image_get_size_bytes (image), 3 * LINE_BYTES);
  ck_assert_ptr_nonnull (gg_image_get_device_data (image));
  ck_assert_ptr_null (gg_frame_get_image (frame, "other"));
  for (GgDuration duration = 0; duration <= GG_DURATION_WAITING; duration++) {
    ck_assert_int_ge (gg_frame_get_duration_ns (frame, duration), 0);
    total_ns += gg_frame_get_duration_ns (frame, duration);
  }
  ck_assert_int_gt (gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS), 0);
  ck_assert_int_le (total_ns, after_ns - before_ns);
  ck_assert_int_eq (gg_stream_get_memory (line.stream), test_backend_is ("cpu") ? GG_MEMORY_PAGEABLE
                                                        : test_backend_is ("fake-")
                                                            ? GG_MEMORY_ALLOCATED
                                                            : GG_MEMORY_REGISTERED);
}
END_TEST

START_TEST (leaves_out_host_copy_and_times_on_request)
{
  g_auto (Line) line = new_line ("stats=on");
  gg_stream_set_host_copy (line.stream, FALSE);
  gg_stream_set_timing (line.stream, FALSE);
  start_line (&line);
  submit_frame (&line);

  g_autoptr (GgFrame) frame = next_frame (line.stream);
  GgImage *image = gg_frame_get_image (frame, NULL);
  ck_assert_ptr_null (gg_image_get_host_data (image));
  ck_assert_int_eq (gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS), -1);
  ck_assert_double_eq (gg_image_get_statistic (image, 0, GG_STATISTIC_MAXIMUM), 250);
}
END_TEST

START_TEST (held_frame_outlasts_the_pool_and_its_stream)
{
  Line line = new_line ("");
  start_line (&line);
  produce_frames (&line, 100);
  g_autoptr (GgFrame) held = expect_frame (&line, 1);
  for (guint64 id = 2; id <= 100; id++)
    gg_frame_unref (expect_frame (&line, id));

  clear_line (&line);
  gg_wait_for_cleanup ();
  require_counter (host_pixels (held), LINE_BYTES, 1);

  /* The device's copy too. */
  GgDevice *device = held->context->device;
  const guint8 *on_device = gg_image_get_device_data (gg_frame_get_image (held, NULL));
  if (!gg_device_is_host (device)) {
    GgQueue *queue = device->ops->queue_new (device, NULL);
    GgBlock *copy = gg_block_new (device, GG_BLOCK_PINNED, LINE_BYTES, NULL);
    OK (device->ops->copy (device, queue, copy->data, on_device, LINE_BYTES, GG_COPY_DOWN,
                           &test_error));
    OK (device->ops->drain (device, queue, &test_error));
    require_counter (copy->data, LINE_BYTES, 1);
    gg_block_free (copy);
    device->ops->queue_free (device, queue);
  }
}
END_TEST

START_TEST (ordered_makes_a_feed_wait_for_a_stalled_consumer)
{
  g_auto (Line) line = new_line ("");
  start_line (&line);
  for (int i = 0; i < 8; i++)
    ck_assert (submit_frame (&line));
  FAILS (gg_feed_take_buffer (line.feed, 20000, &test_error), GG_ERROR_TIMEOUT, "All 4 buffers");
  for (guint64 id = 1; id <= 8; id++)
    gg_frame_unref (expect_frame (&line, id));
  ck_assert_uint_eq (count_all (line.stream), 8);
}
END_TEST

START_TEST (latest_gives_a_stalled_consumer_the_newest_frame)
{
  g_auto (Line) line = new_line ("");
  gg_stream_set_policy (line.stream, GG_POLICY_LATEST);
  start_line (&line);
  for (int i = 0; i < 100; i++)
    ck_assert (submit_frame (&line));
  EVENTUALLY (counted (line.stream, GG_COUNTER_DROPPED) == 99);
  gg_frame_unref (expect_frame (&line, 100));
  gg_stream_stop (line.stream);
  ck_assert_uint_eq (count_all (line.stream), 100);
}
END_TEST

START_TEST (counts_every_frame_once_whenever_it_stops)
{
  g_auto (Line) line = new_line ("");

  for (guint round = 0; round < 40; round++) {
    gg_stream_set_policy (line.stream, (GgPolicy) (round % 2));
    start_line (&line);
    produce_frames (&line, G_MAXUINT32);
    for (guint i = 0; i < round / 2; i++) {
      g_autoptr (GgFrame) frame = next_frame (line.stream);
      require_counter (host_pixels (frame), LINE_BYTES, gg_frame_get_id (frame));
    }
    gg_stream_stop (line.stream);
    guint64 total = count_all (line.stream);
    join_producer (&line);
    ck_assert_uint_eq (total, line.n_submitted);
    ck_assert_uint_eq (count_all (line.stream), total);
    ck_assert_uint_eq (counted (line.stream, GG_COUNTER_DELIVERED), round / 2);
    FAILS (gg_stream_pop_frame (line.stream, GG_WAIT_FOREVER, &test_error), GG_ERROR_NOT_RUNNING,
           "");
  }
}
END_TEST

static gboolean
is_readable (GgStream *stream)
{
  return is_signalled (gg_stream_get_fd (stream), gg_stream_get_wait_handle (stream));
}

START_TEST (descriptor_follows_frames_and_the_end)
{
  g_auto (Line) line = new_line ("");
  start_line (&line);
  ck_assert (!is_readable (line.stream));
  FAILS (gg_stream_pop_frame (line.stream, 0, &test_error), GG_ERROR_TIMEOUT, "No frame");

  submit_frame (&line);
  EVENTUALLY (is_readable (line.stream));
  gg_frame_unref (expect_frame (&line, 1));
  ck_assert (!is_readable (line.stream));

  gg_stream_stop (line.stream);
  ck_assert (is_readable (line.stream));
  FAILS (gg_stream_pop_frame (line.stream, 0, &test_error), GG_ERROR_NOT_RUNNING, "");
  EVENTUALLY (gg_stream_get_state (line.stream) == GG_STATE_IDLE);
  ck_assert (!is_readable (line.stream));
}
END_TEST

START_TEST (explains_a_timeout_when_all_slots_are_held)
{
  g_auto (Line) line = new_line ("");
  gg_stream_set_slot_count (line.stream, 1);
  start_line (&line);
  submit_frame (&line);
  submit_frame (&line);
  g_autoptr (GgFrame) held = expect_frame (&line, 1);
  FAILS (gg_stream_pop_frame (line.stream, 1000, &test_error), GG_ERROR_TIMEOUT,
         "holds all 1 slots");
  g_clear_pointer (&held, gg_frame_unref);
  gg_frame_unref (expect_frame (&line, 2));
}
END_TEST

START_TEST (feed_buffer_survives_a_stop)
{
  g_auto (Line) line = new_line ("");
  FAILS (gg_feed_take_buffer (line.feed, 0, &test_error), GG_ERROR_NOT_RUNNING, "");
  start_line (&line);
  GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, 0, NULL);
  gg_stream_stop (line.stream);
  gg_wait_for_cleanup ();
  fill_counter (gg_feed_buffer_get_data (buffer), LINE_BYTES, 0);
  start_line (&line);
  FAILS (gg_feed_submit (line.feed, buffer, &test_error), GG_ERROR_NOT_RUNNING, "before");
  submit_frame (&line);
  gg_frame_unref (expect_frame (&line, 1));
}
END_TEST

START_TEST (refuses_what_it_cannot_do)
{
  g_auto (Line) line = new_line ("");
  g_autoptr (GgStream) second = new_stream (gg_feed_get_source (line.feed), "");

  gg_set_pinning_budget_bytes (20000);
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_LIMIT, "pinning budget");
  ck_assert_int_eq (gg_stream_get_state (line.stream), GG_STATE_FAILED);
  FAILS (gg_stream_pop_frame (line.stream, 0, &test_error), GG_ERROR_LIMIT, "pinning budget");
  gg_set_pinning_budget_bytes (0);
  gg_stream_set_slot_count (second, 5000);
  FAILS (gg_stream_start (second, &test_error), GG_ERROR_LIMIT, "4096");
  gg_stream_set_slot_count (second, 0);

  start_line (&line);
  FAILS (gg_stream_start (line.stream, &test_error), GG_ERROR_BUSY, "already");
  FAILS (gg_stream_start (second, &test_error), GG_ERROR_BUSY, "Another stream");
  gg_stream_stop (line.stream);
  OK (gg_stream_start (second, &test_error));
}
END_TEST

START_TEST (changes_pipelines_between_frames)
{
  g_auto (Line) line = new_line ("black=0");
  guint n_changes_seen = 0, previous_black = 0;

  start_line (&line);
  produce_frames (&line, 300);
  for (guint64 id = 1; id <= 300; id++) {
    g_autoptr (GgFrame) frame = next_frame (line.stream);
    GgImage *image = gg_frame_get_image (frame, NULL);
    guint black = (guint) g_ascii_strtoull (
        gg_pipeline_get_text (gg_image_get_pipeline (image)) + 6, NULL, 10);
    gsize n = gg_image_get_channel_count (image);
    const guint8 *pixels = host_pixels (frame);

    ck_assert (gg_frame_get_id (frame) == id && n == 1 + black % 2 * 2);
    for (gsize i = 0; i < n * LINE_BYTES; i++)
      REQUIRE (pixels[i] == MAX ((i / n + id) % 251, black) - black, "Frame %u is mixed",
               (guint) id);
    n_changes_seen += black != previous_black;
    previous_black = black;

    g_autofree char *text =
        g_strdup_printf ("black=%u output=%s", (guint) id / 10, id / 10 % 2 ? "rgb8" : "mono8");
    if (id % 10 == 0)
      OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, text));
    if (id == 55)
      FAILS (set_pipeline (line.stream, GG_MAIN_PIPELINE, "crop=999x1"), GG_ERROR_INVALID,
             "outside");
  }
  ck_assert_uint_eq (n_changes_seen, 29);
  ck_assert_uint_eq (count_all (line.stream), 300);
}
END_TEST

START_TEST (feeds_several_pipelines_from_one_upload)
{
  g_auto (Line) line = new_line ("");
  OK (set_pipeline (line.stream, "tensor", "crop=2x1+3+0 output=chw32f stats=on"));
  start_line (&line);
  submit_frame (&line);

  g_autoptr (GgFrame) both = expect_frame (&line, 1);
  const float *tensor = gg_image_get_host_data (gg_frame_get_image (both, "tensor"));
  ck_assert_float_eq_tol (tensor[1], 5 / 255.0f, 1e-7);
  ck_assert_uint_eq (gg_image_get_statistics_channel_count (gg_frame_get_image (both, "tensor")),
                     1);
  ck_assert_uint_eq (gg_image_get_statistics_channel_count (gg_frame_get_image (both, NULL)), 0);

  OK (gg_stream_set_pipeline (line.stream, "tensor", NULL, &test_error));
  FAILS (gg_stream_set_pipeline (line.stream, GG_MAIN_PIPELINE, NULL, &test_error),
         GG_ERROR_INVALID, "only");
  submit_frame (&line);
  g_autoptr (GgFrame) one = expect_frame (&line, 2);
  ck_assert_ptr_null (gg_frame_get_image (one, "tensor"));
  ck_assert_float_eq_tol (tensor[0], 4 / 255.0f, 1e-7);
}
END_TEST

START_TEST (takes_frames_of_changing_height_with_padding)
{
  g_auto (Line) line = new_line ("crop=100x40+10+5");
  const guint heights[] = {50, 6, 5, 20};
  OK (gg_feed_set_stride_bytes (line.feed, 203, &test_error));
  OK (gg_feed_set_payload_bytes (line.feed, 20000, &test_error));
  start_line (&line);

  for (gsize i = 0; i < G_N_ELEMENTS (heights); i++) {
    GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, PATIENCE_US, NULL);
    fill_counter (gg_feed_buffer_get_data (buffer), gg_feed_buffer_get_size_bytes (buffer), i);
    if (i > 0)
      gg_feed_buffer_set_height (buffer, heights[i]);
    OK (gg_feed_submit (line.feed, buffer, &test_error));
    if (heights[i] == 5)
      continue;

    g_autoptr (GgFrame) frame = next_frame (line.stream);
    gsize n_rows = gg_image_get_height (gg_frame_get_image (frame, NULL));
    ck_assert_uint_eq (n_rows, MIN (heights[i] - 5, 40));
    for (gsize y = 0; y < n_rows; y++)
      require_counter (host_pixels (frame) + 100 * y, 100, i + 203 * (y + 5) + 10);
  }
  g_autofree char *reason = gg_stream_dup_incomplete_reason (line.stream);
  ck_assert_uint_eq (counted (line.stream, GG_COUNTER_INCOMPLETE), 1);
  ck_assert_ptr_nonnull (strstr (reason, "200x5"));
}
END_TEST

/* The consumer queues a read of each frame and lets go at once, through changes of pipeline and
 * the end of the stream. */
START_TEST (waits_for_the_consumers_own_gpu_work)
{
  enum {
    N_FRAMES = 60
  };
  if (test_backend_is ("cpu"))
    return;

  g_autoptr (GgPicture) zeros = gg_picture_new (LINE_WIDTH, LINE_HEIGHT, 1, GG_SAMPLE_U8, NULL);
  OK (gg_file_write (scratch_path ("dark.pgm"), zeros, &test_error));
  g_autofree char *with_map = g_strconcat ("dark=", scratch_path ("dark.pgm"), NULL);
  Line line = new_line (with_map);
  g_autoptr (GgDevice) device = NULL;
  GgQueue *queue = NULL;
  GgBlock *copies = NULL;

  start_line (&line);
  for (guint64 id = 1; id <= N_FRAMES; id++) {
    submit_frame (&line);
    g_autoptr (GgFrame) frame = expect_frame (&line, id);
    if (device == NULL) {
      device = gg_device_ref (frame->context->device);
      queue = device->ops->queue_new (device, NULL);
      copies = gg_block_new (device, GG_BLOCK_PINNED, N_FRAMES * LINE_BYTES, NULL);
    }
    OK (gg_frame_add_cuda_stream (frame, queue, &test_error));
    OK (device->ops->copy (device, queue, copies->data + (id - 1) * LINE_BYTES,
                           gg_image_get_device_data (gg_frame_get_image (frame, NULL)), LINE_BYTES,
                           GG_COPY_DOWN, &test_error));
    if (id > 20)
      OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, with_map));
  }
  clear_line (&line);
  gg_wait_for_cleanup ();

  OK (device->ops->drain (device, queue, &test_error));
  for (guint64 id = 1; id <= N_FRAMES; id++)
    require_counter (copies->data + (id - 1) * LINE_BYTES, LINE_BYTES, id);
  gg_block_free (copies);
  device->ops->queue_free (device, queue);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, delivers_every_frame_in_order, a_backlog_keeps_its_pixels_and_times,
           describes_the_frame, leaves_out_host_copy_and_times_on_request,
           held_frame_outlasts_the_pool_and_its_stream,
           ordered_makes_a_feed_wait_for_a_stalled_consumer,
           latest_gives_a_stalled_consumer_the_newest_frame,
           counts_every_frame_once_whenever_it_stops, descriptor_follows_frames_and_the_end,
           explains_a_timeout_when_all_slots_are_held, feed_buffer_survives_a_stop,
           refuses_what_it_cannot_do, changes_pipelines_between_frames,
           feeds_several_pipelines_from_one_upload, takes_frames_of_changing_height_with_padding,
           waits_for_the_consumers_own_gpu_work)
