/* Frames from, and images into, the application's own memory; and mapped input. */
#include "frame/frame.h"
#include "support/fake-device.h"
#include "support/streams.h"

#include <sys/mman.h>

#define RING_DEPTH 6

/* Three bytes off any alignment. */
static guint8 memory[RING_DEPTH * LINE_BYTES + 3], results[2 * LINE_BYTES + 1];
#define RING (memory + 3)
#define RESULT (results + 1)

static gboolean
can_pin (void)
{
  return !test_backend_is ("cpu") && !test_backend_is ("fake-unregistrable");
}

static void
register_memory (Line *line, gpointer data, gsize size)
{
  OK (gg_source_register_memory (gg_feed_get_source (line->feed), data, size, &test_error));
}

static void
submit_own (Line *line, guint8 *data)
{
  fill_counter (data, LINE_BYTES, ++line->n_submitted);
  GgFeedBuffer *buffer = gg_feed_wrap_memory (line->feed, data, LINE_BYTES, &test_error);
  OK (buffer);
  OK (gg_feed_submit (line->feed, buffer, &test_error));
}

static guint8 *
next_released (Line *line)
{
  guint8 *data = gg_feed_pop_released (line->feed, PATIENCE_US, &test_error);
  OK (data);
  return data;
}

static void
download (GgFrame *frame, guint8 *to, gsize size, gsize stride)
{
  OK (gg_image_download (gg_frame_get_image (frame, NULL), to, size, stride, &test_error));
  fake_note_host_access (to, size, FALSE);
}

/* Each buffer is overwritten the moment that it is released. */
static void
cycle_ring (Line *line, guint8 *ring)
{
  gg_stream_set_host_copy (line->stream, FALSE);
  start_line (line);
  for (int i = 0; i < RING_DEPTH; i++)
    submit_own (line, ring + i * LINE_BYTES);
  for (guint64 id = 1; id <= 60; id++) {
    submit_own (line, next_released (line));
    g_autoptr (GgFrame) frame = next_frame (line->stream);
    download (frame, RESULT, LINE_BYTES, 0);
    require_counter (RESULT, LINE_BYTES, id);
  }
  gg_stream_stop (line->stream);
  for (int i = 0; i < RING_DEPTH; i++)
    fill_counter (next_released (line), LINE_BYTES, 0);
  FAILS (gg_feed_pop_released (line->feed, 0, &test_error), GG_ERROR_TIMEOUT, "None of the 0");
}

static void
require_plain_copy (Line *line, const char *text)
{
  g_autofree char *reason = gg_stream_dup_plain_copy_reason (line->stream);

  if (text == NULL || test_backend_is ("cpu"))
    REQUIRE (reason == NULL, "There was a plain copy: %s", reason);
  else
    REQUIRE (reason != NULL && strstr (reason, text) != NULL, "The reason is %s", reason);
  ck_assert_int_eq (gg_stream_get_memory (line->stream) == GG_MEMORY_PAGEABLE,
                    text != NULL || test_backend_is ("cpu"));
}

START_TEST (a_ring_is_pinned_once_and_moves_by_dma)
{
  g_auto (Line) line = new_line ("");
  GgSource *source = gg_feed_get_source (line.feed);

  register_memory (&line, RING, RING_DEPTH * LINE_BYTES);
  register_memory (&line, RESULT, LINE_BYTES);
  for (GgUpload upload = GG_UPLOAD_DMA; upload <= GG_UPLOAD_MAPPED; upload++) {
    gg_stream_set_upload (line.stream, upload);
    cycle_ring (&line, RING);
    require_plain_copy (&line, can_pin () ? NULL : "cannot register");
    gg_wait_for_cleanup ();
    ck_assert_uint_eq (gg_get_pinned_bytes (), can_pin () ? (RING_DEPTH + 1) * LINE_BYTES : 0);
  }
  FAILS (gg_source_register_memory (source, RING + 5, 1, &test_error), GG_ERROR_INVALID,
         "overlaps");
  FAILS (gg_source_register_memory (source, NULL, 1, &test_error), GG_ERROR_INVALID, "Cannot");
  FAILS (gg_source_unregister_memory (source, RING + 5, &test_error), GG_ERROR_NOT_FOUND, "begins");
  OK (gg_source_unregister_memory (source, RING, &test_error));
  ck_assert_uint_eq (gg_get_pinned_bytes (), can_pin () ? LINE_BYTES : 0);
}
END_TEST

START_TEST (other_memory_goes_by_a_plain_copy_and_says_why)
{
  g_auto (Line) line = new_line ("");

  cycle_ring (&line, RING);
  require_plain_copy (&line, "gg_source_register_memory");

  /* Room for the stream and its two plain copies, but not for this. */
  g_autofree guint8 *large = g_malloc (16u << 20);
  gg_set_pinning_budget_bytes (8u << 20);
  register_memory (&line, large, 16u << 20);
  register_memory (&line, RESULT, LINE_BYTES);
  cycle_ring (&line, large);
  require_plain_copy (&line, can_pin () ? "pinning budget" : "cannot register");
  OK (gg_source_unregister_memory (gg_feed_get_source (line.feed), large, &test_error));
}
END_TEST

START_TEST (pinned_memory_stays_pinned_and_half_pinned_memory_works)
{
  g_autoptr (GgDevice) device = test_device_opener () (-1, NULL);

  for (gsize n_pinned = RING_DEPTH; can_pin () && n_pinned > 0; n_pinned -= RING_DEPTH / 2) {
    Line line = new_line ("");
    OK (device->ops->pin (device, RING, n_pinned * LINE_BYTES - (n_pinned < RING_DEPTH ? 100 : 0),
                          &test_error));
    register_memory (&line, RING, RING_DEPTH * LINE_BYTES);
    register_memory (&line, RESULT, LINE_BYTES);
    cycle_ring (&line, RING);
    require_plain_copy (&line, n_pinned == RING_DEPTH ? NULL : "already");
    clear_line (&line);
    gg_wait_for_cleanup ();
    ck_assert (device->ops->is_pinned (device, RING));
    device->ops->unpin (device, RING);
  }
}
END_TEST

START_TEST (two_feeds_share_a_range)
{
  Line first = new_line ("");
  g_auto (Line) second = new_line ("");

  register_memory (&first, RING, RING_DEPTH * LINE_BYTES);
  cycle_ring (&first, RING);
  register_memory (&second, RING, RING_DEPTH * LINE_BYTES);
  register_memory (&second, RESULT, LINE_BYTES);
  cycle_ring (&second, RING);
  clear_line (&first);
  gg_wait_for_cleanup ();
  cycle_ring (&second, RING);
  require_plain_copy (&second, can_pin () ? NULL : "cannot register");
}
END_TEST

static void
on_released (gpointer data, gpointer counts)
{
  ((int *) counts)[((guint8 *) data - RING) / LINE_BYTES]++;
}

START_TEST (each_buffer_is_released_once_whatever_becomes_of_it)
{
  g_auto (Line) line = new_line ("");
  int counts[RING_DEPTH] = {0};

  FAILS (gg_feed_wrap_memory (line.feed, RING, LINE_BYTES, &test_error), GG_ERROR_NOT_RUNNING, "");
  gg_feed_attach_released (line.feed, NULL, on_released, counts, NULL);
  gg_stream_set_policy (line.stream, GG_POLICY_LATEST);
  gg_stream_set_slot_count (line.stream, 1);
  start_line (&line);
  register_memory (&line, RING, RING_DEPTH * LINE_BYTES);
  FAILS (gg_feed_wrap_memory (line.feed, RING, 10, &test_error), GG_ERROR_INVALID, "one row");

  submit_own (&line, RING);
  g_autoptr (GgFrame) held G_GNUC_UNUSED = expect_frame (&line, 1);
  ck_assert_uint_eq (gg_stream_get_spare_slot_count (line.stream), 0);
  submit_own (&line, RING + LINE_BYTES);
  submit_own (&line, RING + 2 * LINE_BYTES);
  gg_feed_discard (line.feed,
                   gg_feed_wrap_memory (line.feed, RING + 3 * LINE_BYTES, LINE_BYTES, NULL));
  FAILS (gg_feed_submit (line.feed,
                         gg_feed_wrap_memory (line.feed, RING + 4 * LINE_BYTES, 999, NULL),
                         &test_error),
         GG_ERROR_INVALID, "999 bytes were wrapped");
  GgFeedBuffer *late = gg_feed_wrap_memory (line.feed, RING + 5 * LINE_BYTES, LINE_BYTES, NULL);
  EVENTUALLY (counts[0] + counts[1] + counts[3] + counts[4] == 4);
  ck_assert_int_eq (counts[2], 0);

  gg_stream_stop (line.stream);
  FAILS (gg_feed_submit (line.feed, late, &test_error), GG_ERROR_NOT_RUNNING, "");
  EVENTUALLY (counts[2] + counts[5] == 2);
  for (int i = 0; i < RING_DEPTH; i++)
    ck_assert_int_eq (counts[i], 1);
  gg_feed_attach_released (line.feed, NULL, NULL, NULL, NULL);
}
END_TEST

START_TEST (releases_that_nobody_takes_hit_a_limit)
{
  g_auto (Line) line = new_line ("");

  start_line (&line);
  for (int i = 0; i < 4096; i++)
    gg_feed_discard (line.feed, gg_feed_wrap_memory (line.feed, RING, LINE_BYTES, NULL));
  FAILS (gg_feed_wrap_memory (line.feed, RING, LINE_BYTES, &test_error), GG_ERROR_LIMIT,
         "gg_feed_pop_released");
}
END_TEST

START_TEST (downloads_take_a_stride_and_outlast_the_stream)
{
  const gsize stride = LINE_WIDTH + 7, size = (LINE_HEIGHT - 1) * stride + LINE_WIDTH;

  for (int is_registered = 0; is_registered < 2; is_registered++) {
    g_auto (Line) line = new_line ("");
    start_line (&line);
    if (is_registered)
      register_memory (&line, RESULT, size);
    submit_frame (&line);
    g_autoptr (GgFrame) frame = next_frame (line.stream);
    GgImage *image = gg_frame_get_image (frame, NULL);
    gg_stream_stop (line.stream);
    gg_wait_for_cleanup ();

    memset (results, 0xFF, sizeof results);
    FAILS (gg_image_download (image, RESULT, size - 1, stride, &test_error), GG_ERROR_INVALID,
           "200x50 mono8, needs 10343 bytes");
    FAILS (gg_image_download (image, RESULT, size, 199, &test_error), GG_ERROR_INVALID, "stride");
    download (frame, RESULT, size, stride);
    for (gsize row = 0; row < LINE_HEIGHT; row++) {
      require_counter (RESULT + row * stride, LINE_WIDTH, 1 + row * LINE_WIDTH);
      ck_assert_uint_eq (RESULT[row * stride + LINE_WIDTH], 0xFF);
    }
  }
}
END_TEST

/* It is larger than a plain copy's block, and ends in the middle of a word, at an unreadable page.
 */
START_TEST (reads_no_byte_past_a_large_odd_frame)
{
  const gsize size = (gsize) 2049 * 2049, mapped = 5u << 20;
  guint8 *pages =
      mmap (NULL, 2 * mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  guint8 *data = pages + mapped - size;
  g_autofree guint8 *result = g_malloc (size);
  g_autoptr (GgFeed) feed = gg_feed_new (gg_format_parse ("Mono8", NULL), 2049, 2049, NULL);
  g_autoptr (GgStream) stream = new_stream (gg_feed_get_source (feed), "");

  mprotect (pages + mapped, mapped, PROT_NONE);
  fill_counter (data, size, 9);
  gg_stream_set_buffer_count (stream, 1);
  gg_stream_set_slot_count (stream, 1);
  OK (gg_stream_start (stream, &test_error));
  OK (gg_feed_submit (feed, gg_feed_wrap_memory (feed, data, size, NULL), &test_error));
  g_autoptr (GgFrame) frame = next_frame (stream);
  download (frame, result, size, 0);
  require_counter (result, size, 9);
  munmap (pages, 2 * mapped);
}
END_TEST

static GgUpload
stream_with (GgUpload upload, gboolean busy_wait, const char *pipeline)
{
  g_auto (Line) line = new_line (pipeline);

  gg_stream_set_upload (line.stream, upload);
  gg_stream_set_busy_wait (line.stream, busy_wait);
  start_line (&line);
  produce_frames (&line, 40);
  for (guint64 id = 1; id <= 40; id++) {
    g_autoptr (GgFrame) frame = expect_frame (&line, id);
    ck_assert_int_eq (gg_frame_get_duration_ns (frame, GG_DURATION_UPLOAD) == 0,
                      gg_stream_get_upload (line.stream) == GG_UPLOAD_MAPPED);
  }
  return gg_stream_get_upload (line.stream);
}

START_TEST (mapped_input_and_busy_waiting_give_the_same_frames)
{
  for (int busy_wait = 0; busy_wait < 2; busy_wait++) {
    ck_assert_int_eq (stream_with (GG_UPLOAD_MAPPED, busy_wait, "stats=on"), GG_UPLOAD_MAPPED);
    ck_assert_int_eq (stream_with (GG_UPLOAD_DMA, busy_wait, "") == GG_UPLOAD_DMA,
                      !test_backend_is ("cpu"));
    ck_assert_int_ne (stream_with (GG_UPLOAD_AUTO, busy_wait, ""), GG_UPLOAD_AUTO);
  }
  if (!test_backend_is ("fake"))
    return;

  *fake_get_machine () = (FakeMachine){1, GG_UPLOAD_MAPPED, .mapped_us = 3000};
  ck_assert_int_eq (stream_with (GG_UPLOAD_AUTO, FALSE, ""), GG_UPLOAD_MAPPED);
  fake_get_machine ()->upload = GG_UPLOAD_AUTO;
  ck_assert_int_eq (stream_with (GG_UPLOAD_AUTO, FALSE, ""), GG_UPLOAD_DMA);
  *fake_get_machine () = (FakeMachine){1, GG_UPLOAD_AUTO, .copy_us = 3000};
  ck_assert_int_eq (stream_with (GG_UPLOAD_AUTO, FALSE, ""), GG_UPLOAD_MAPPED);
  ck_assert_int_eq (stream_with (GG_UPLOAD_AUTO, FALSE, "stats=on"), GG_UPLOAD_DMA);
}
END_TEST

/* These are queued and awaited by other threads than frames in a row are. */
START_TEST (frames_after_pauses_arrive_in_both_ways_of_waiting)
{
  for (int busy_wait = 0; busy_wait < 2; busy_wait++) {
    g_auto (Line) line = new_line ("");

    gg_stream_set_busy_wait (line.stream, busy_wait);
    start_line (&line);
    for (guint64 id = 1; id <= 40; id += 2) {
      g_usleep (id == 21 ? 80000 : 4000);
      ck_assert (submit_frame (&line));
      g_usleep (id % 4 == 1 ? 0 : 10 * id);
      ck_assert (submit_frame (&line));
      gg_frame_unref (expect_frame (&line, id));
      gg_frame_unref (expect_frame (&line, id + 1));
    }
    ck_assert (submit_frame (&line));
    gg_stream_stop (line.stream);
    ck_assert_uint_eq (gg_stream_get_counter (line.stream, GG_COUNTER_CANCELLED), 1);
  }
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, a_ring_is_pinned_once_and_moves_by_dma,
           other_memory_goes_by_a_plain_copy_and_says_why,
           pinned_memory_stays_pinned_and_half_pinned_memory_works, two_feeds_share_a_range,
           each_buffer_is_released_once_whatever_becomes_of_it,
           releases_that_nobody_takes_hit_a_limit, downloads_take_a_stride_and_outlast_the_stream,
           reads_no_byte_past_a_large_odd_frame, frames_after_pauses_arrive_in_both_ways_of_waiting,
           mapped_input_and_busy_waiting_give_the_same_frames)
