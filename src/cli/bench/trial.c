#include "cli/bench/trial.h"

#include "base/clock.h"

#define POOL_BYTES (256u << 20)
#define MAX_STREAMS 64

guint
count_buffers (const Work *work)
{
  return (guint) CLAMP (POOL_BYTES / get_frame_bytes (work), 20, 4096);
}

typedef struct {
  Trial *trial;
  GMainLoop *loop;
  guint64 n_warming, n_frames;
  gint64 start_ns;
  double cpu_seconds;
  GgFrame *last;
  GError *failure;
} Progress;

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer data)
{
  Progress *progress = data;
  Trial *trial = progress->trial;
  gint64 now_ns = gg_now_ns ();

  if (progress->last != NULL)
    return;
  /* The clock starts once the frames that were waiting for the loop are through. */
  if (progress->n_warming > 0) {
    progress->n_warming--;
    progress->start_ns = now_ns;
    progress->cpu_seconds = get_cpu_seconds ();
    return;
  }
  double n_frames = (double) ++progress->n_frames;
  if ((double) (now_ns - progress->start_ns) < ROUND_SECONDS * 1e9 || n_frames < 32)
    return;

  trial->gigabytes_per_second =
      n_frames * (double) get_frame_bytes (trial->work) / (double) (now_ns - progress->start_ns);
  trial->cpu_us = 1e6 * (get_cpu_seconds () - progress->cpu_seconds) / n_frames;

  trial->was_mapped = gg_stream_get_upload (stream) == GG_UPLOAD_MAPPED;
  progress->last = gg_frame_ref (frame);
  g_main_loop_quit (progress->loop);
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer data)
{
  Progress *progress = data;

  if (state == GG_STATE_FAILED && progress->failure == NULL) {
    progress->failure = g_error_copy (error);
    g_main_loop_quit (progress->loop);
  }
}

static gpointer
produce (gpointer line)
{
  while (submit_buffer (line))
    ;
  return NULL;
}

static gboolean
start_for_trial (Line *line, Progress *progress, guint n_buffers, GError **error)
{
  const Trial *trial = progress->trial;
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (trial->work->pipeline, NULL);

  *line = trial->camera != NULL ? (Line){.stream = new_stream (trial->camera, pipeline, n_buffers)}
                                : new_line_for (trial->work, pipeline, n_buffers);
  if (trial->is_on_cpu)
    gg_stream_set_backend (line->stream, GG_BACKEND_CPU);
  gg_stream_set_host_copy (line->stream, trial->has_host_copy);
  gg_stream_attach (line->stream, NULL, on_frame, progress, NULL);
  gg_stream_attach_state (line->stream, NULL, on_state, progress, NULL);
  if (trial->camera == NULL)
    return start_line (line, trial->work, n_buffers, error);
  /* Its buffers are filled in their first round. */
  progress->n_warming += n_buffers;
  return gg_stream_start (line->stream, error);
}

gboolean
run_trial (Trial *trial, GError **error)
{
  guint n_streams = CLAMP (trial->n_streams, 1, MAX_STREAMS);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  Progress progress = {trial, loop, .n_warming = 32 * (guint64) n_streams};
  Line lines[MAX_STREAMS] = {0};
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < n_streams; i++)
    ok = start_for_trial (&lines[i], &progress, MAX (count_buffers (trial->work) / n_streams, 4),
                          error);
  for (guint i = 0; ok && trial->camera == NULL && i < n_streams; i++)
    lines[i].producer = g_thread_new ("producer", produce, &lines[i]);
  if (ok)
    g_main_loop_run (loop);

  if (progress.failure != NULL)
    g_propagate_error (error, progress.failure);
  ok = ok && progress.failure == NULL &&
       (!trial->checks_output ||
        (trial->camera != NULL ? trial->check (trial, progress.last, error)
                               : check_frame (trial->work, progress.last, error)));
  g_clear_pointer (&progress.last, gg_frame_unref);
  for (guint i = 0; i < n_streams; i++)
    clear_line (&lines[i]);
  gg_wait_for_cleanup ();
  return ok;
}
