/* What a stream costs the host and the device. */
#include "base/clock.h"
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"

#define N_BUFFERS 16
#define N_SLOTS 8

gboolean
measure_cpu_time (const Work *work, Figures *figures, GError **error)
{
  Trial trial = {work, .checks_output = TRUE};
  if (!run_trial (&trial, error))
    return FALSE;

  Bare bare = {work->width,
               work->height,
               count_buffers (work),
               STEP_KERNEL,
               .is_mapped = trial.was_mapped,
               .overlaps = TRUE,
               .sleeps = TRUE,
               .seconds = ROUND_SECONDS};
  BareFigures baseline = {0};
  gboolean ok = run_bare (&bare, &baseline, error);

  *figures = (Figures){.value = trial.cpu_us, baseline.cpu_us};
  note_uploads (figures, (guint) trial.was_mapped, 1);
  return ok;
}

static gboolean
pass_a_frame (Line *line, GError **error)
{
  if (!gg_stream_start (line->stream, error))
    return FALSE;
  submit_buffer (line);
  g_autoptr (GgFrame) frame = gg_stream_pop_frame (line->stream, GG_WAIT_FOREVER, error);
  return frame != NULL;
}

static double
sleep_and_measure_cpu_ms (void)
{
  double before = get_cpu_seconds ();
  g_usleep (G_USEC_PER_SEC);
  return 1000 * (get_cpu_seconds () - before);
}

/* CUDA's own threads are in the baseline too. */
gboolean
measure_idle (const Work *work, Figures *figures, GError **error)
{
  g_auto (Line) line = new_line (work, N_BUFFERS);

  if (!pass_a_frame (&line, error))
    return FALSE;
  figures->value = sleep_and_measure_cpu_ms ();
  clear_line (&line);
  gg_wait_for_cleanup ();
  figures->baseline = sleep_and_measure_cpu_ms ();
  return TRUE;
}

/* With CUDA's context already made, against one frame period of a camera at 30 frames a second. */
gboolean
measure_first_frame (const Work *work, Figures *figures, GError **error)
{
  for (int turn = 0; turn < 2; turn++) {
    gg_wait_for_cleanup ();
    gint64 start_ns = gg_now_ns ();
    g_auto (Line) line = new_line (work, 0);

    if (!pass_a_frame (&line, error))
      return FALSE;
    *figures = (Figures){.value = (double) (gg_now_ns () - start_ns) / 1e6, 1000 / 30.0};
  }
  return TRUE;
}

/* The second time round, when CUDA's context and the kernels are there. */
gboolean
measure_memory (const Work *work, Figures *figures, GError **error)
{
  double frame_mb = (double) get_frame_bytes (work) / 1e6;

  for (int turn = 0; turn < 2; turn++) {
    g_auto (Line) line = new_line (work, N_BUFFERS);
    gsize before = 0, after = 0;

    gg_wait_for_cleanup ();
    gg_stream_set_slot_count (line.stream, N_SLOTS);
    if (!get_free_device_bytes (&before, error) || !pass_a_frame (&line, error) ||
        !get_free_device_bytes (&after, error))
      return FALSE;
    *figures =
        work->variant
            ? (Figures){.value = (double) (before - after) / 1e6, N_SLOTS * (1 + 3) * frame_mb}
            : (Figures){.value = (double) gg_get_pinned_bytes () / 1e6, N_BUFFERS * frame_mb};
  }
  return TRUE;
}
