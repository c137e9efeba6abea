/* What only the fake device can provoke. */
#include "frame/frame.h"
#include "support/fake-device.h"
#include "support/streams.h"

/* FALSE with `test_error` set at the first failure. */
static gboolean
stream_a_little (Line *line)
{
  if (!gg_stream_start (line->stream, &test_error))
    return FALSE;
  for (guint64 id = 1; id <= 4; id++) {
    submit_frame (line);
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (line->stream, PATIENCE_US, &test_error);
    if (frame == NULL)
      return FALSE;
    require_counter (host_pixels (frame), LINE_BYTES, id);
    if (id == 2 && !set_pipeline (line->stream, "other", "resize=9x9"))
      return FALSE;
  }
  return TRUE;
}

START_TEST (reports_each_call_that_fails_and_leaks_nothing)
{
  guint call = 0, n_reported = 0;

  do {
    Line line = new_line ("stats=on");
    gg_stream_set_slot_count (line.stream, 2);
    fake_fail_call (++call);
    if (!stream_a_little (&line)) {
      REQUIRE (take_error (GG_ERROR_GPU, "injected"), "Call %u: %s", call, test_error->message);
      n_reported++;
    } else {
      REQUIRE (!fake_has_failed (), "The failure of call %u went unreported", call);
    }
    gg_stream_stop (line.stream);
    ck_assert_uint_eq (count_all (line.stream), line.n_submitted);
    clear_line (&line);
    gg_wait_for_cleanup ();
    ck_assert_int_eq (fake_count_live_resources (), 0);
  } while (fake_has_failed ());
  ck_assert_uint_gt (n_reported, 70);
}
END_TEST

START_TEST (lost_gpu_ends_idle_streams_too)
{
  g_auto (Line) busy = new_line (""), idle = new_line ("");
  start_line (&busy);
  start_line (&idle);
  fake_set_stalled (TRUE);
  submit_frame (&busy);
  EVENTUALLY (fake_count_pending () == 3);

  fake_lose_gpu ();
  FAILS (gg_stream_pop_frame (busy.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST, "restart");
  FAILS (gg_stream_pop_frame (idle.stream, PATIENCE_US, &test_error), GG_ERROR_GPU_LOST, "restart");
  ck_assert_uint_eq (counted (busy.stream, GG_COUNTER_CANCELLED), 1);
  FAILS (gg_feed_take_buffer (idle.feed, GG_WAIT_FOREVER, &test_error), GG_ERROR_NOT_RUNNING, "");
  FAILS (gg_stream_start (idle.stream, &test_error), GG_ERROR_GPU_LOST, "restart");
}
END_TEST

/* Neither call may wait for the GPU, which here does not move until both have returned. */
START_TEST (stop_and_unref_leave_work_in_flight_to_the_clean_up)
{
  Line line = new_line ("");
  start_line (&line);
  fake_set_stalled (TRUE);
  for (int i = 0; i < 4; i++)
    submit_frame (&line);
  /* Four frames, each with an upload, a kernel and a download, overlap. */
  EVENTUALLY (fake_count_pending () == 12);

  gg_stream_stop (line.stream);
  ck_assert_uint_eq (counted (line.stream, GG_COUNTER_CANCELLED), 4);
  clear_line (&line);
  fake_set_stalled (FALSE);
}
END_TEST

/* Leaves a read of a frame's device memory waiting on `queue`, and lets go of the frame. */
static void
read_later (GgFrame *frame, GgQueue *queue, GgBlock *copy)
{
  GgDevice *device = frame->context->device;

  OK (gg_frame_add_cuda_stream (frame, queue, &test_error));
  OK (device->ops->copy (device, queue, copy->data,
                         gg_image_get_device_data (gg_frame_get_image (frame, NULL)), LINE_BYTES,
                         GG_COPY_DOWN, &test_error));
  gg_frame_unref (frame);
}

START_TEST (frees_no_memory_that_a_consumer_still_reads)
{
  Line line = new_line ("");
  gg_stream_set_slot_count (line.stream, 1);
  start_line (&line);
  submit_frame (&line);
  GgFrame *frame = expect_frame (&line, 1);
  g_autoptr (GgDevice) device = gg_device_ref (frame->context->device);
  GgQueue *queue = device->ops->queue_new (device, NULL);
  GgBlock *copy = gg_block_new (device, GG_BLOCK_PINNED, LINE_BYTES, NULL);

  /* The second change frees the first pipeline's memory, if the next frame has given it up. */
  read_later (frame, queue, copy);
  OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, "black=0"));
  fake_set_stalled (TRUE);
  submit_frame (&line);
  g_usleep (200000);
  OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, "output=rgb16"));
  gg_wait_for_cleanup ();
  fake_set_stalled (FALSE);

  read_later (expect_frame (&line, 2), queue, copy);
  clear_line (&line);
  gg_wait_for_cleanup ();
  require_counter (copy->data, LINE_BYTES, 2);
  gg_block_free (copy);
  device->ops->queue_free (device, queue);
}
END_TEST

START_TEST (takes_no_memory_per_frame_or_per_tweak)
{
  g_auto (Line) line = new_line ("stats=on");
  guint settled = 0;

  start_line (&line);
  for (guint64 id = 1; id <= 100; id++) {
    submit_frame (&line);
    gg_frame_unref (expect_frame (&line, id));
    if (id == 1 || id > 50)
      OK (set_pipeline (line.stream, GG_MAIN_PIPELINE, "stats=on window=0,255"));
    if (id == 1)
      settled = fake_count_memory_calls ();
  }
  ck_assert_uint_eq (fake_count_memory_calls (), settled);
}
END_TEST

/* The device stands still until all have arrived, and one in five is too short for the crop. */
START_TEST (a_backlog_goes_in_batches_and_stays_in_order)
{
  g_auto (Line) line = new_line ("crop=200x8+0+40");
  gg_stream_set_buffer_count (line.stream, 40);
  gg_stream_set_slot_count (line.stream, 16);
  start_line (&line);
  fake_set_stalled (TRUE);
  for (guint64 id = 1; id <= 40; id++) {
    GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, 0, NULL);
    fill_counter (gg_feed_buffer_get_data (buffer), LINE_BYTES, id);
    gg_feed_buffer_set_height (buffer, id % 5 == 0 ? 9 : LINE_HEIGHT);
    gg_feed_submit (line.feed, buffer, NULL);
  }
  fake_set_stalled (FALSE);

  guint n_batched = 0;
  for (guint64 id = 1; id < 40; id += id % 5 == 4 ? 2 : 1) {
    g_autoptr (GgFrame) frame = next_frame (line.stream);
    ck_assert_uint_eq (gg_frame_get_id (frame), id);
    require_counter (host_pixels (frame), (gsize) 8 * LINE_WIDTH, id + (gsize) 40 * LINE_WIDTH);
    ck_assert_int_gt (gg_frame_get_duration_ns (frame, GG_DURATION_UPLOAD), 0);
    n_batched += frame->shared_upload_ns != 0;
  }
  EVENTUALLY (counted (line.stream, GG_COUNTER_INCOMPLETE) == 8);
  ck_assert_uint_gt (n_batched, 2);
}
END_TEST

START_TEST (opens_the_chosen_gpu)
{
  g_auto (Line) line = new_line ("");
  gg_stream_set_gpu (line.stream, 3);
  start_line (&line);
  g_autofree char *description = gg_stream_dup_device_description (line.stream);
  ck_assert_str_eq (description, "fake 3");
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, reports_each_call_that_fails_and_leaks_nothing,
           lost_gpu_ends_idle_streams_too, stop_and_unref_leave_work_in_flight_to_the_clean_up,
           frees_no_memory_that_a_consumer_still_reads, takes_no_memory_per_frame_or_per_tweak,
           a_backlog_goes_in_batches_and_stays_in_order, opens_the_chosen_gpu)
