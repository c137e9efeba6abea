/* Long runs, in which every frame is checked and memory must stay flat. They are fifty times
 * shorter where there is no GPU. */
#include "support/streams.h"

#include <malloc.h>
#include <sys/resource.h>

#if GG_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#define N_HELD 12

static guint64
scale (guint64 count)
{
  return test_backend_is ("cuda") ? count : count / 50;
}

typedef struct {
  gsize heap_bytes, peak_resident_bytes, free_device_bytes;
  guint n_descriptors;
} Usage;

static Usage
measure_usage (void)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  struct rusage process;

  gg_wait_for_cleanup ();
  getrusage (RUSAGE_SELF, &process);
  Usage usage = {.heap_bytes = mallinfo2 ().uordblks,
                 .peak_resident_bytes = (gsize) process.ru_maxrss << 10};
  while (g_dir_read_name (descriptors) != NULL)
    usage.n_descriptors++;
#if GG_HAS_CUDA
  gsize total = 0;
  REQUIRE (!test_backend_is ("cuda") || cudaMemGetInfo (&usage.free_device_bytes, &total) == 0,
           "cudaMemGetInfo failed");
#endif
  return usage;
}

/* A single allocation left over for each frame, or a kilobyte for each start, would show. */
static void
require_flat (Usage before, Usage after)
{
  g_print ("Growth: heap %zd, resident %zd and device %zd bytes\n",
           (gssize) (after.heap_bytes - before.heap_bytes),
           (gssize) (after.peak_resident_bytes - before.peak_resident_bytes),
           (gssize) (before.free_device_bytes - after.free_device_bytes));
  ck_assert_uint_le (after.heap_bytes, before.heap_bytes + (256u << 10));
  ck_assert_uint_le (after.peak_resident_bytes, before.peak_resident_bytes + (16u << 20));
  ck_assert_uint_ge (after.free_device_bytes, before.free_device_bytes);
  ck_assert_uint_le (after.n_descriptors, before.n_descriptors);
}

/* Faster than require_counter(), which would set the pace. */
static void
require_content (GgFrame *frame)
{
  static guint8 pattern[LINE_BYTES + 251];

  if (pattern[1] == 0)
    fill_counter (pattern, sizeof pattern, 0);
  REQUIRE (memcmp (host_pixels (frame), pattern + gg_frame_get_id (frame) % 251, LINE_BYTES) == 0,
           "Frame %u is spoilt", (guint) gg_frame_get_id (frame));
}

static void
release (GgFrame *frame)
{
  require_content (frame);
  gg_frame_unref (frame);
}

START_TEST (a_million_frames_are_held_and_released_at_random)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (test_seed ());
  g_auto (Line) line = new_line ("output=mono8");
  guint64 n_frames = scale (1000000);
  GgFrame *held[N_HELD] = {NULL};
  Usage early = {0};

  gg_stream_set_buffer_count (line.stream, 64);
  gg_stream_set_slot_count (line.stream, 64);
  start_line (&line);
  produce_frames (&line, n_frames);
  for (guint64 id = 1; id <= n_frames; id++) {
    GgFrame *frame = next_frame (line.stream);
    gint32 draw = g_rand_int_range (dice, 0, 40);
    GgFrame **place = &held[MIN (draw, N_HELD - 1)];

    REQUIRE (gg_frame_get_id (frame) == id, "Frame %u is missing", (guint) id);
    require_content (frame);
    g_clear_pointer (place, release);
    *place = frame;
    if (id == n_frames / 10)
      early = measure_usage ();
  }
  require_flat (early, measure_usage ());
  for (int i = 0; i < N_HELD; i++)
    g_clear_pointer (&held[i], release);
  ck_assert_uint_eq (count_all (line.stream), n_frames);
}
END_TEST

START_TEST (five_hundred_starts_and_stops)
{
  g_auto (Line) line = new_line ("output=mono8 stats=on");
  g_autoptr (GgFrame) survivor = NULL;
  Usage early = {0};

  for (guint64 cycle = 0; cycle < 10 + scale (500); cycle++) {
    start_line (&line);
    produce_frames (&line, G_MAXUINT);
    g_clear_pointer (&survivor, release);
    survivor = expect_frame (&line, 1);
    gg_stream_stop (line.stream);
    join_producer (&line);
    ck_assert_uint_eq (count_all (line.stream), line.n_submitted);
    if (cycle == 9)
      early = measure_usage ();
  }
  require_flat (early, measure_usage ());
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, a_million_frames_are_held_and_released_at_random,
           five_hundred_starts_and_stops)
