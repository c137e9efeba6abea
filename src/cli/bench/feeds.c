/* Rows that a feed drives. They show the bridge's ceiling, which is far above any camera's rate. */
#include "base/clock.h"
#include "cli/bench/bare.h"
#include "cli/bench/bench.h"
#include "cli/images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each round has new memory, whose placement moves a rate by a percent or two. */
#define N_ROUNDS 9
#define ROUND_SECONDS 0.25
#define POOL_BYTES (256u << 20)

typedef struct {
  const Work *work;
  GgBackend backend;
  guint gpu;
  gboolean host_copy, reads_times;

  GgFeed *feed;
  GgStream *stream;
  GMainLoop *loop;
  guint n_buffers;
  gsize frame_bytes;

  guint64 n_frames;
  gint64 start_ns;
  GgFrame *last;
  double rate, kernel_us, upload_us;
} Trial;

static GgFeed *
new_feed (const Work *work)
{
  return gg_feed_new (gg_format_parse (work->format, NULL), work->width, work->height, NULL);
}

/* A buffer's address travels as its timestamp, so that a frame leads back to its input. */
static gpointer
produce (gpointer feed)
{
  for (GgFeedBuffer *buffer;
       (buffer = gg_feed_take_buffer (feed, GG_WAIT_FOREVER, NULL)) != NULL;) {
    gg_feed_buffer_set_timestamp_ns (buffer, (guintptr) gg_feed_buffer_get_data (buffer));
    gg_feed_submit (feed, buffer, NULL);
  }
  return NULL;
}

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer data)
{
  Trial *trial = data;
  gint64 now_ns = gg_now_ns ();

  /* The clock starts once the pipeline is full. */
  if (gg_frame_get_id (frame) <= 16) {
    trial->start_ns = now_ns;
    return;
  }
  trial->n_frames++;
  if (trial->reads_times) {
    trial->kernel_us += (double) gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS) / 1e3;
    trial->upload_us += (double) gg_frame_get_duration_ns (frame, GG_DURATION_UPLOAD) / 1e3;
  }
  if ((double) (now_ns - trial->start_ns) < ROUND_SECONDS * 1e9 || trial->n_frames < 32)
    return;

  trial->rate =
      (double) (trial->n_frames * trial->frame_bytes) / (double) (now_ns - trial->start_ns);
  trial->kernel_us /= (double) trial->n_frames;
  trial->upload_us /= (double) trial->n_frames;
  trial->last = gg_frame_ref (frame);
  gg_stream_attach (stream, NULL, NULL, NULL, NULL);
  g_main_loop_quit (trial->loop);
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error G_GNUC_UNUSED,
          gpointer loop)
{
  if (state == GG_STATE_FAILED)
    g_main_loop_quit (loop);
}

/* Compares the last frame that was timed with what the CPU backend makes of the same bytes. */
static gboolean
check_output (const Trial *trial, GgPipeline *pipeline, GError **error)
{
  GgImage *image = gg_frame_get_image (trial->last, NULL);
  gsize size = gg_image_get_size_bytes (image);
  g_autofree guint8 *pixels = g_malloc (size);
  g_autoptr (GgFeed) feed = new_feed (trial->work);
  g_autoptr (GgStream) stream = gg_stream_new (gg_feed_get_source (feed), pipeline);
  guint64 address = gg_frame_get_timestamp_ns (trial->last);
  gconstpointer input = NULL;

  memcpy (&input, &address, sizeof input);
  gg_stream_set_backend (stream, GG_BACKEND_CPU);
  g_autoptr (GgFrame) reference = process_once (stream, feed, input, trial->frame_bytes, error);
  if (reference == NULL)
    return FALSE;
  if (trial->host_copy)
    memcpy (pixels, gg_image_get_host_data (image), size);
  else if (!read_device_memory (pixels, gg_image_get_device_data (image), size, error))
    return FALSE;

  GgPicture expected = view_image (reference, gg_frame_get_image (reference, NULL)), got = expected;
  got.data = pixels;
  for (gsize i = 0; i < gg_picture_count_samples (&got); i++)
    if (fabsf (gg_picture_get_sample (&got, i) - gg_picture_get_sample (&expected, i)) >
        (got.type <= GG_SAMPLE_U16 ? 1 : 1e-3))
      return gg_fail (error, GG_ERROR_GPU, "The output is wrong at sample %zu", i);
  return TRUE;
}

static gboolean
start_trial (Trial *trial, GError **error)
{
  GgFormat format = gg_format_parse (trial->work->format, NULL);

  trial->frame_bytes = (gsize) trial->work->width * trial->work->height * (format >> 16 & 0xFF) / 8;
  trial->n_buffers = (guint) CLAMP (POOL_BYTES / trial->frame_bytes, 12, 4096);
  gg_stream_set_backend (trial->stream, trial->backend);
  gg_stream_set_gpu (trial->stream, trial->gpu);
  gg_stream_set_host_copy (trial->stream, trial->host_copy);
  gg_stream_set_buffer_count (trial->stream, trial->n_buffers);
  gg_stream_attach (trial->stream, NULL, on_frame, trial, NULL);
  gg_stream_attach_state (trial->stream, NULL, on_state, trial->loop, NULL);
  if (!gg_stream_start (trial->stream, error))
    return FALSE;

  for (guint i = 0; i < trial->n_buffers; i++) {
    GgFeedBuffer *buffer = gg_feed_take_buffer (trial->feed, 0, error);
    if (buffer == NULL)
      return FALSE;
    fill_randomly (gg_feed_buffer_get_data (buffer), trial->frame_bytes);
    gg_feed_discard (trial->feed, buffer);
  }
  return TRUE;
}

static gboolean
run_trial (Trial *trial, gboolean checks_output, GError **error)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (trial->work->pipeline, NULL);
  g_autoptr (GgFeed) feed = trial->feed = new_feed (trial->work);
  g_autoptr (GgStream) stream = trial->stream = gg_stream_new (gg_feed_get_source (feed), pipeline);
  g_autoptr (GMainLoop) loop = trial->loop = g_main_loop_new (NULL, FALSE);

  if (!start_trial (trial, error))
    return FALSE;
  GThread *producer = g_thread_new ("producer", produce, feed);
  g_main_loop_run (loop);

  gboolean ok = trial->last != NULL && (!checks_output || check_output (trial, pipeline, error));
  if (trial->last == NULL)
    g_propagate_error (error, gg_stream_dup_error (stream));
  g_clear_pointer (&trial->last, gg_frame_unref);
  gg_stream_stop (stream);
  g_thread_join (producer);
  return ok;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
find_median (double *rounds)
{
  qsort (rounds, N_ROUNDS, sizeof *rounds, compare_doubles);
  return rounds[N_ROUNDS / 2];
}

/* Takes turns with the baseline, so that a drifting machine treats both alike. */
static gboolean
race_bare_copies (const Work *work, guint gpu, BareCopy kind, Figures *figures, GError **error)
{
  double ours[N_ROUNDS], bare[N_ROUNDS];

  for (int round = 0; round < N_ROUNDS; round++) {
    Trial trial = {
        .work = work, .backend = GG_BACKEND_CUDA, .gpu = gpu, .host_copy = kind == BARE_BOTH_WAYS};
    if (!run_trial (&trial, round == 0, error))
      return FALSE;
    gg_wait_for_cleanup ();
    if (!measure_bare_copies (gpu, kind, trial.frame_bytes, trial.n_buffers, ROUND_SECONDS,
                              &bare[round], error))
      return FALSE;
    ours[round] = trial.rate;
  }
  *figures = (Figures){find_median (ours), find_median (bare)};
  return TRUE;
}

gboolean
measure_link (const Work *work, guint gpu, Figures *figures, GError **error)
{
  return race_bare_copies (work, gpu, BARE_PINNED, figures, error);
}

gboolean
measure_pageable_copy (const Work *work, guint gpu, Figures *figures, GError **error)
{
  return race_bare_copies (work, gpu, BARE_PAGEABLE, figures, error);
}

gboolean
measure_round_trip (const Work *work, guint gpu, Figures *figures, GError **error)
{
  return race_bare_copies (work, gpu, BARE_BOTH_WAYS, figures, error);
}

gboolean
measure_kernels (const Work *work, guint gpu, Figures *figures, GError **error)
{
  Trial trial = {.work = work, .backend = GG_BACKEND_CUDA, .gpu = gpu, .reads_times = TRUE};
  gboolean ok = run_trial (&trial, TRUE, error);

  *figures = (Figures){trial.kernel_us, trial.upload_us};
  return ok;
}

gboolean
measure_cpu (const Work *work, guint gpu G_GNUC_UNUSED, Figures *figures, GError **error)
{
  Trial trial = {.work = work, .backend = GG_BACKEND_CPU, .host_copy = TRUE};
  gboolean ok = run_trial (&trial, TRUE, error);

  /* A gigabit camera sends 125 million 8-bit pixels a second. */
  *figures = (Figures){1000 * trial.rate, 125};
  return ok;
}
