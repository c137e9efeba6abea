/* A set's images in one allocation: of several streams, and of one in time. */
#include "base/lock.h"
#include "frame/batch.h"
#include "rig/set.h"
#include "source/feed.h"
#include "stream/stream.h"
#include "support/fake-device.h"
#include "support/rigs.h"
#include "support/stages.h"
#include "support/trios.h"

static Trio
new_batched_trio (GgMatch match)
{
  Trio trio = new_trio (match);

  register_test_stages ();
  gg_rig_set_batched (trio.rig, TRUE);
  return trio;
}

static GgRig *
new_rig_in_time (Line *line, guint length)
{
  GgRig *rig = gg_rig_new (&line->stream, 1, NULL);

  gg_stream_set_slot_count (line->stream, 0);
  gg_rig_set_batch_length (rig, length);
  return rig;
}

/* The pixels of camera i at instant n are the counter of 10 n + i. */
static void
show_rows (Trio *trio, guint index, guint64 instant, guint height)
{
  GgFeed *feed = trio->lines[index].feed;
  GgFeedBuffer *buffer = gg_feed_take_buffer (feed, PATIENCE_US, &test_error);

  OK (buffer);
  fill_counter (gg_feed_buffer_get_data (buffer), LINE_BYTES, 10 * instant + index);
  gg_feed_buffer_set_height (buffer, height);
  gg_feed_buffer_set_timestamp_ns (buffer, 10 * instant * MS);
  gg_feed_buffer_set_trigger_number (buffer, instant);
  OK (gg_feed_submit (feed, buffer, &test_error));
}

static void
show (Trio *trio, const char *cameras, guint64 instant)
{
  for (; *cameras != '\0'; cameras++)
    show_rows (trio, (guint) (*cameras - '0'), instant, LINE_HEIGHT);
}

/* `mask` is such as "101". Place i holds the counter of `first` + i, or zeros. */
static void
require_batch (GgFrameSet *set, const char *mask, guint64 first)
{
  gsize size = gg_frame_set_get_batch_size_bytes (set), part = size / strlen (mask);
  g_autofree guint8 *pixels = g_malloc (size), *zeros = g_malloc0 (part);
  const guint8 *host = gg_frame_set_get_batch_host_data (set);
  guint8 present[8];

  ck_assert_uint_eq (gg_frame_set_get_count (set), strlen (mask));
  fake_note_host_access (gg_frame_set_get_batch_data (set), size, FALSE);
  OK (gg_frame_set_download_batch (set, pixels, size, &test_error));
  fake_note_host_access (host, size, FALSE);
  REQUIRE (memcmp (host, pixels, size) == 0, "The host copy differs");
  gg_frame_set_get_mask (set, present);
  for (guint i = 0; mask[i] != '\0'; i++) {
    REQUIRE (present[i] == mask[i] - '0', "Place %u of %s is wrong", i, mask);
    if (!present[i]) {
      REQUIRE (memcmp (pixels + i * part, zeros, part) == 0, "Place %u is not zeroed", i);
      continue;
    }
    GgImage *image = gg_frame_get_image (gg_frame_set_get_frame (set, i), NULL);
    require_counter (pixels + i * part, part, first + i);
    REQUIRE (gg_image_get_device_data (image) ==
                 (guint8 *) gg_frame_set_get_batch_data (set) + i * part,
             "The image is not in the batch");
  }
}

static GgFrameSet *
next_set (GgRig *rig)
{
  GgFrameSet *set = gg_rig_pop_set (rig, PATIENCE_US, &test_error);
  OK (set);
  return set;
}

static void
expect_batch (GgRig *rig, const char *mask, guint64 first)
{
  g_autoptr (GgFrameSet) set = next_set (rig);
  require_batch (set, mask, first);
}

START_TEST (writes_each_set_into_one_allocation_and_zeroes_what_is_lost)
{
  static const char *const present[] = {"012", "20", "1", "210", "12"};
  static const char *const masks[] = {"111", "101", "010", "111", "011"};

  for (GgMatch match = GG_MATCH_TRIGGER; match <= GG_MATCH_TIMESTAMP; match += 2) {
    g_auto (Trio) trio = new_batched_trio (match);
    guint n_memory_calls = 0;

    /* Or the frees of the round before would be counted. */
    gg_wait_for_cleanup ();
    OK (gg_rig_start (trio.rig, &test_error));
    for (guint64 n = 1; n <= 60; n += 2) {
      show (&trio, present[n % 5], n);
      show (&trio, "012", n + 1);
      expect_batch (trio.rig, masks[n % 5], 10 * n);
      expect_batch (trio.rig, "111", 10 * n + 10);
      if (n == 1)
        n_memory_calls = fake_count_memory_calls ();
    }
    ck_assert_uint_eq (fake_count_memory_calls (), n_memory_calls);
    ck_assert_uint_eq (gg_rig_get_counter (trio.rig, GG_RIG_INCOMPLETE_SETS), 18);
    ck_assert_uint_eq (counted (trio.lines[0].stream, GG_COUNTER_DELIVERED), 48);
  }
}
END_TEST

START_TEST (matches_cameras_by_host_time)
{
  g_auto (Cell) cell = new_cell (3, "");

  for (guint i = 0; i < cell.count; i++)
    OK (gg_camera_set_trigger_source (cell.benches[i].camera, "Software", &test_error));
  gg_rig_set_batched (cell.rig, TRUE);
  gg_rig_set_match (cell.rig, GG_MATCH_HOST_TIME);
  gg_rig_set_tolerance_us (cell.rig, PATIENCE_US);
  gg_rig_set_wait_us (cell.rig, PATIENCE_US);
  OK (gg_rig_start (cell.rig, &test_error));
  for (int i = 0; i < 5; i++) {
    OK (gg_rig_trigger (cell.rig, &test_error));
    g_autoptr (GgFrameSet) set = next_set (cell.rig);
    ck_assert (gg_frame_set_is_complete (set));
    ck_assert_ptr_eq (host_pixels (gg_frame_set_get_frame (set, 2)),
                      (guint8 *) gg_frame_set_get_batch_host_data (set) + (gsize) 2 * 64 * 8);
  }
}
END_TEST

START_TEST (a_late_or_unwanted_frame_frees_its_slot_and_touches_no_batch)
{
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);

  gg_rig_set_wait_us (trio.rig, 500000);
  OK (gg_rig_start (trio.rig, &test_error));
  show (&trio, "01", 1);
  g_autoptr (GgFrameSet) set = next_set (trio.rig);
  show (&trio, "2", 1);
  EVENTUALLY (gg_rig_get_counter (trio.rig, GG_RIG_LATE_FRAMES) == 1);
  EVENTUALLY (gg_stream_get_spare_slot_count (trio.lines[2].stream) == 4);
  require_batch (set, "110", 10);
  gg_rig_stop (trio.rig);

  gg_rig_set_wait_us (trio.rig, PATIENCE_US);
  gg_rig_set_complete_only (trio.rig, TRUE);
  OK (gg_rig_start (trio.rig, &test_error));
  for (guint64 n = 1; n <= 20; n += 2) {
    show (&trio, "01", n);
    show (&trio, "012", n + 1);
    expect_batch (trio.rig, "111", 10 * n + 10);
  }
  ck_assert_uint_eq (counted (trio.lines[0].stream, GG_COUNTER_DROPPED), 10);
}
END_TEST

/* The fake device does nothing until it is waited for. */
START_TEST (uploads_a_frame_before_its_set_is_closed)
{
  if (!test_backend_is ("fake"))
    return;
  /* A trial would choose mapped input here. */
  fake_get_machine ()->upload = GG_UPLOAD_AUTO;
  fake_get_machine ()->copy_us = 2000;
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);

  gg_rig_set_complete_only (trio.rig, TRUE);
  OK (gg_rig_start (trio.rig, &test_error));
  ck_assert_uint_eq (fake_count_pending (), 0);
  show (&trio, "0", 1);
  EVENTUALLY (fake_count_pending () > 0);

  /* Its set is given up, but not its buffer while that is being read. */
  gg_stream_stop (trio.lines[1].stream);
  gg_stream_stop (trio.lines[2].stream);
  EVENTUALLY (counted (trio.lines[0].stream, GG_COUNTER_DROPPED) == 1);
  EVENTUALLY (gg_stream_get_spare_slot_count (trio.lines[0].stream) == 4);
  ck_assert_uint_eq (fake_count_pending (), 0);
}
END_TEST

/* Memory that is not page-locked cannot be uploaded ahead, so the two kinds meet in one backlog. */
START_TEST (takes_registered_and_plain_memory_in_any_order)
{
  enum {
    N_SETS = 16
  };
  g_autofree guint8 *registered = g_malloc (N_SETS * LINE_BYTES);
  g_autofree guint8 *plain = g_malloc (N_SETS * LINE_BYTES);
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);
  GgFeed *feed = trio.lines[0].feed;

  for (guint i = 0; i < N_IN_TRIO; i++)
    gg_stream_set_slot_count (trio.lines[i].stream, N_SETS);
  OK (gg_source_register_memory (gg_feed_get_source (feed), registered, N_SETS * LINE_BYTES,
                                 &test_error));
  OK (gg_rig_start (trio.rig, &test_error));
  for (guint64 n = 1; n <= N_SETS; n++) {
    guint8 *pixels = (n % 3 == 0 ? plain : registered) + (n - 1) * LINE_BYTES;

    fill_counter (pixels, LINE_BYTES, 10 * n);
    GgFeedBuffer *buffer = gg_feed_wrap_memory (feed, pixels, LINE_BYTES, &test_error);
    OK (buffer);
    gg_feed_buffer_set_timestamp_ns (buffer, 10 * n * MS);
    OK (gg_feed_submit (feed, buffer, &test_error));
  }
  for (guint64 n = 1; n <= N_SETS; n++)
    show (&trio, "12", n);
  for (guint64 n = 1; n <= N_SETS; n++)
    expect_batch (trio.rig, "111", 10 * n);
  clear_trio (&trio);
  gg_wait_for_cleanup ();
}
END_TEST

START_TEST (an_image_of_another_size_is_masked_and_counted)
{
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);

  OK (set_pipeline (trio.lines[0].stream, NULL, "stage=top"));
  OK (set_pipeline (trio.lines[1].stream, NULL, "crop=200x25+0+25"));
  OK (set_pipeline (trio.lines[2].stream, NULL, "crop=200x25+0+0"));
  OK (gg_rig_start (trio.rig, &test_error));
  for (guint64 n = 1; n <= 10; n++) {
    /* One ends above its crop, and one inside. */
    show (&trio, "0", n);
    show_rows (&trio, 1, n, 10);
    show_rows (&trio, 2, n, n % 2 == 1 ? 10 : 30);
    expect_batch (trio.rig, n % 2 == 1 ? "100" : "101", 10 * n);
  }
  g_autofree char *reason = gg_stream_dup_incomplete_reason (trio.lines[2].stream);
  ck_assert_ptr_nonnull (strstr (reason, "resize="));
  ck_assert_uint_eq (counted (trio.lines[1].stream, GG_COUNTER_INCOMPLETE), 10);
  ck_assert_uint_eq (counted (trio.lines[2].stream, GG_COUNTER_INCOMPLETE), 5);
  ck_assert_uint_eq (count_all (trio.lines[2].stream), 10);
}
END_TEST

START_TEST (a_held_frame_keeps_its_batch_and_the_pool_is_bounded)
{
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);
  GgFrame *held[4];

  OK (gg_rig_start (trio.rig, &test_error));
  for (guint n = 0; n < 4; n++) {
    show (&trio, "012", n + 1);
    g_autoptr (GgFrameSet) set = next_set (trio.rig);
    held[n] = gg_frame_ref (gg_frame_set_get_frame (set, n % 3));
  }
  show (&trio, "012", 5);
  EVENTUALLY (gg_rig_needs_release (trio.rig));
  FAILS (gg_rig_pop_set (trio.rig, 1000, &test_error), GG_ERROR_TIMEOUT, "All batches are in use");
  gg_frame_unref (held[0]);
  g_autoptr (GgFrameSet) set = next_set (trio.rig);

  clear_trio (&trio);
  gg_wait_for_cleanup ();
  require_batch (set, "111", 50);
  for (guint n = 1; n < 4; n++) {
    require_counter (host_pixels (held[n]), LINE_BYTES, 10 * (n + 1) + n % 3);
    gg_frame_unref (held[n]);
  }
}
END_TEST

/* The consumer queues a read and lets go at once: of the whole batch, or of one frame that has
 * outlived its set. */
static void
read_late (gboolean is_whole)
{
  enum {
    N_SETS = 30
  };
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);
  g_autoptr (GgDevice) device = NULL;
  GgQueue *queue = NULL;
  GgBlock *copies = NULL;

  /* So that the wait for a slot's readers cannot stand in for that of a batch's. */
  gg_stream_set_slot_count (trio.lines[1].stream, 9);
  OK (gg_rig_start (trio.rig, &test_error));
  for (guint64 n = 0; n < N_SETS; n++) {
    show (&trio, "012", n + 1);
    g_autoptr (GgFrameSet) set = next_set (trio.rig);
    g_autoptr (GgFrame) frame = gg_frame_ref (gg_frame_set_get_frame (set, 1));
    const guint8 *from = (guint8 *) gg_frame_set_get_batch_data (set) + LINE_BYTES;

    if (device == NULL) {
      device = gg_device_ref (is_whole ? set->batch->context->device : frame->context->device);
      queue = device->ops->queue_new (device, NULL);
      copies = gg_block_new (device, GG_BLOCK_PINNED, N_SETS * LINE_BYTES, NULL);
    }
    if (!is_whole)
      g_clear_pointer (&set, gg_frame_set_unref);
    OK (is_whole ? gg_frame_set_add_cuda_stream (set, queue, &test_error)
                 : gg_frame_add_cuda_stream (frame, queue, &test_error));
    OK (device->ops->copy (device, queue, copies->data + n * LINE_BYTES, from, LINE_BYTES,
                           GG_COPY_DOWN, &test_error));
  }
  clear_trio (&trio);
  gg_wait_for_cleanup ();

  OK (device->ops->drain (device, queue, &test_error));
  for (guint64 n = 0; n < N_SETS; n++)
    require_counter (copies->data + n * LINE_BYTES, LINE_BYTES, 10 * (n + 1) + 1);
  gg_block_free (copies);
  device->ops->queue_free (device, queue);
}

START_TEST (waits_for_the_consumers_own_gpu_work)
{
  if (test_backend_is ("cpu"))
    return;
  read_late (TRUE);
  read_late (FALSE);
}
END_TEST

START_TEST (counts_every_frame_once_whenever_it_stops)
{
  for (guint round = 0; round < 24; round++) {
    g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);
    g_autoptr (GgRig) rig =
        round % 2 == 0 ? gg_rig_ref (trio.rig) : new_rig_in_time (&trio.lines[0], 3);
    guint n_lines = round % 2 == 0 ? N_IN_TRIO : 1;

    if (round % 2 == 0)
      gg_rig_set_batched (rig, TRUE);
    gg_rig_set_policy (rig, round / 2 % 2);
    OK (gg_rig_start (rig, &test_error));
    for (guint i = 0; i < n_lines; i++)
      produce_frames (&trio.lines[i], G_MAXUINT);
    for (guint i = 0; i < round; i++)
      gg_frame_set_unref (next_set (rig));
    gg_rig_stop (rig);
    for (Line *line = trio.lines; line < trio.lines + n_lines; line++) {
      join_producer (line);
      ck_assert_uint_eq (count_all (line->stream), line->n_submitted);
    }
  }
}
END_TEST

START_TEST (goes_on_without_a_stream_that_fails)
{
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);

  OK (set_pipeline (trio.lines[1].stream, NULL, "stage=fail"));
  OK (gg_rig_start (trio.rig, &test_error));
  for (guint64 n = 1; n <= 9; n++) {
    show (&trio, n <= 3 ? "012" : "02", n);
    expect_batch (trio.rig, n < 3 ? "111" : "101", 10 * n);
  }
  ck_assert_uint_eq (counted (trio.lines[1].stream, GG_COUNTER_CANCELLED), 1);
  gg_stream_stop (trio.lines[0].stream);
  gg_stream_stop (trio.lines[2].stream);
  FAILS (gg_rig_pop_set (trio.rig, PATIENCE_US, &test_error), GG_ERROR_STAGE, "\"fail\"");
}
END_TEST

START_TEST (survives_the_failure_of_any_call_to_the_device)
{
  for (guint n = 1; test_backend_is ("fake"); n += 3) {
    Line line = new_line ("");
    g_autoptr (GgRig) rig = new_rig_in_time (&line, 2);
    GgFrameSet *set = NULL;

    gg_stream_set_slot_count (line.stream, 2);
    fake_fail_call (n);
    gboolean is_running = gg_rig_start (rig, NULL);
    while (is_running && line.n_submitted < 3 && submit_frame (&line))
      ;
    if (is_running && (set = gg_rig_pop_set (rig, PATIENCE_US, NULL)) != NULL)
      gg_frame_set_unref (set);
    g_clear_pointer (&rig, gg_rig_unref);
    clear_line (&line);
    gg_wait_for_cleanup ();
    ck_assert_int_eq (fake_count_live_resources (), 0);
    if (!fake_has_failed ())
      break;
  }
  fake_fail_call (0);
}
END_TEST

START_TEST (refuses_streams_that_cannot_be_one_tensor)
{
  g_auto (Trio) trio = new_batched_trio (GG_MATCH_TIMESTAMP);
  GgStream *last = trio.lines[2].stream;
  gsize dimensions[GG_MAX_DIMENSIONS];

  OK (set_pipeline (last, NULL, "resize=100x50"));
  FAILS (gg_rig_start (trio.rig, &test_error), GG_ERROR_INVALID,
         "stream 2 makes 100x50 mono8 (50, 100); give their pipelines the same resize=");
  OK (set_pipeline (last, NULL, ""));
  if (test_backend_is ("fake")) {
    gg_stream_set_gpu (trio.lines[0].stream, 0);
    gg_stream_set_gpu (last, 1);
    FAILS (gg_rig_start (trio.rig, &test_error), GG_ERROR_INVALID,
           "stream 2 on GPU 1; give them the same GPU");
    gg_stream_set_gpu (last, 0);
  }
  gg_rig_set_batch_length (trio.rig, 2);
  FAILS (gg_rig_start (trio.rig, &test_error), GG_ERROR_INVALID, "takes one stream");
  gg_rig_set_batch_length (trio.rig, 1025);
  FAILS (gg_rig_start (trio.rig, &test_error), GG_ERROR_LIMIT, "at most 1024");

  gg_rig_set_batched (trio.rig, TRUE);
  OK (gg_rig_start (trio.rig, &test_error));
  FAILS (set_pipeline (last, NULL, "output=mono16"), GG_ERROR_INVALID, "stop the rig first");
  OK (set_pipeline (last, "side", "output=mono16"));
  show (&trio, "012", 1);
  g_autoptr (GgFrameSet) set = next_set (trio.rig);
  require_batch (set, "111", 10);
  ck_assert_uint_eq (gg_frame_set_get_batch_dimensions (set, dimensions), 3);
  ck_assert (dimensions[0] == 3 && dimensions[1] == LINE_HEIGHT && dimensions[2] == LINE_WIDTH);
  FAILS (gg_frame_set_download_batch (set, dimensions, 8, &test_error), GG_ERROR_INVALID, "needs");
  gg_rig_stop (trio.rig);

  gg_rig_set_batched (trio.rig, FALSE);
  OK (gg_rig_start (trio.rig, &test_error));
  show (&trio, "012", 1);
  g_autoptr (GgFrameSet) plain = next_set (trio.rig);
  ck_assert_ptr_null (gg_frame_set_get_batch_data (plain));
  FAILS (gg_frame_set_download_batch (plain, dimensions, 8, &test_error), GG_ERROR_INVALID,
         "gg_rig_set_batched");
}
END_TEST

START_TEST (streams_without_a_gpu_join_the_others)
{
  g_auto (Trio) trio = new_trio (GG_MATCH_TIMESTAMP);
  int gpu = test_backend_is ("fake") ? 2 : 0;

  gg_stream_set_gpu (trio.lines[1].stream, (guint) gpu);
  gg_rig_set_batched (trio.rig, TRUE);
  OK (gg_rig_start (trio.rig, &test_error));
  show (&trio, "012", 1);
  g_autoptr (GgFrameSet) set = next_set (trio.rig);
  ck_assert_int_eq (gg_frame_set_get_batch_gpu (set), test_backend_is ("cpu") ? -1 : gpu);
}
END_TEST

START_TEST (gathers_more_frames_in_time_than_there_are_buffers)
{
  g_auto (Line) line = new_line ("");
  g_autoptr (GgRig) rig = new_rig_in_time (&line, 6);

  gg_stream_set_slot_count (line.stream, 5);
  FAILS (gg_rig_start (rig, &test_error), GG_ERROR_INVALID, "needs as many slots");
  gg_stream_set_slot_count (line.stream, 6);
  OK (gg_rig_start (rig, &test_error));
  produce_frames (&line, 62);
  for (guint64 first = 1; first < 60; first += 6)
    expect_batch (rig, "111111", first);
  join_producer (&line);
  FAILS (gg_rig_pop_set (rig, 400000, &test_error), GG_ERROR_TIMEOUT, "No set");

  /* As a replay does at its end. */
  g_autoptr (GgRun) run = gg_stream_dup_run (line.stream);
  ck_assert (run->scheduler.sink.drain (&run->scheduler.sink));
  run->scheduler.sink.finish (&run->scheduler.sink, NULL);
  expect_batch (rig, "110000", 61);
  FAILS (gg_rig_pop_set (rig, PATIENCE_US, &test_error), GG_ERROR_END_OF_STREAM, "");
  ck_assert_uint_eq (counted (line.stream, GG_COUNTER_DELIVERED), 62);
}
END_TEST

static void
lose_frames (Line *line, guint count)
{
  GG_HOLD (&line->feed->lock);
  line->feed->last_id += count;
  line->n_submitted += count;
}

START_TEST (a_lost_frame_leaves_a_gap_in_time)
{
  g_auto (Line) line = new_line ("");
  g_autoptr (GgRig) rig = new_rig_in_time (&line, 4);

  OK (gg_rig_start (rig, &test_error));
  for (const char *fate = "1011100001111"; *fate != '\0'; fate++)
    if (*fate == '1')
      submit_frame (&line);
    else
      lose_frames (&line, 1);
  expect_batch (rig, "1011", 1);
  expect_batch (rig, "1000", 5);
  expect_batch (rig, "1111", 10);
  gg_rig_stop (rig);

  gg_rig_set_wait_us (rig, 20000);
  OK (gg_rig_start (rig, &test_error));
  line.n_submitted = 0;
  submit_frame (&line);
  expect_batch (rig, "1000", 1);
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, writes_each_set_into_one_allocation_and_zeroes_what_is_lost,
           matches_cameras_by_host_time,
           a_late_or_unwanted_frame_frees_its_slot_and_touches_no_batch,
           uploads_a_frame_before_its_set_is_closed, takes_registered_and_plain_memory_in_any_order,
           an_image_of_another_size_is_masked_and_counted,
           a_held_frame_keeps_its_batch_and_the_pool_is_bounded,
           waits_for_the_consumers_own_gpu_work, counts_every_frame_once_whenever_it_stops,
           goes_on_without_a_stream_that_fails, survives_the_failure_of_any_call_to_the_device,
           refuses_streams_that_cannot_be_one_tensor, streams_without_a_gpu_join_the_others,
           gathers_more_frames_in_time_than_there_are_buffers, a_lost_frame_leaves_a_gap_in_time)
