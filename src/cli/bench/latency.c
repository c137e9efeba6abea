/* One frame at a time, from its submission to its result. */
#include "base/clock.h"
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"

#include <gpugrab/flat.h>

#define RATE_HZ 200
#define N_FRAMES 200
#define N_TURNS 5

typedef struct {
  Line line;
  GMainLoop *loop;
  gint64 submitted_ns[N_FRAMES];
  double *times_us;
  guint n_frames;
  GgFrame *last;
} Turn;

static gboolean
submit_next (Turn *turn, guint number)
{
  GgFeedBuffer *buffer = take_buffer (&turn->line);

  g_usleep (G_USEC_PER_SEC / RATE_HZ);
  turn->submitted_ns[number] = gg_now_ns ();
  return buffer != NULL && gg_feed_submit (turn->line.feed, buffer, NULL);
}

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  Turn *turn = data;

  turn->times_us[turn->n_frames] =
      (double) (gg_now_ns () - turn->submitted_ns[turn->n_frames]) / 1e3;
  if (++turn->n_frames == N_FRAMES) {
    turn->last = gg_frame_ref (frame);
    g_main_loop_quit (turn->loop);
  }
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error G_GNUC_UNUSED,
          gpointer loop)
{
  if (state == GG_STATE_FAILED)
    g_main_loop_quit (loop);
}

static gpointer
produce (gpointer turn)
{
  for (guint i = 0; i < N_FRAMES && submit_next (turn, i);)
    i++;
  return NULL;
}

static void
pull_frames (Turn *turn)
{
  for (guint i = 0; i < N_FRAMES && submit_next (turn, i); i++) {
    g_autoptr (GgFrame) frame = gg_stream_pop_frame (turn->line.stream, GG_WAIT_FOREVER, NULL);
    if (frame != NULL)
      on_frame (turn->line.stream, frame, turn);
  }
}

/* `was_mapped` may be NULL. */
static gboolean
take_turn (const Work *work, GgPriority priority, double *times_us, gboolean *was_mapped,
           GError **error)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  Turn turn = {new_line (work, count_buffers (work)), loop, .times_us = times_us};
  GgStream *stream = turn.line.stream;

  gg_stream_set_priority (stream, priority);
  gg_stream_set_busy_wait (stream, work->variant);
  gboolean ok = start_line (&turn.line, work, count_buffers (work), error);
  if (ok && work->variant) {
    pull_frames (&turn);
  } else if (ok) {
    gg_stream_attach (stream, NULL, on_frame, &turn, NULL);
    gg_stream_attach_state (stream, NULL, on_state, loop, NULL);
    turn.line.producer = g_thread_new ("producer", produce, &turn);
    g_main_loop_run (loop);
  }

  if (was_mapped != NULL)
    *was_mapped = gg_stream_get_upload (stream) == GG_UPLOAD_MAPPED;
  if (ok && turn.last == NULL)
    g_propagate_error (error, gg_stream_dup_error (stream));
  ok = turn.last != NULL && check_frame (work, turn.last, error);
  g_clear_pointer (&turn.last, gg_frame_unref);
  clear_line (&turn.line);
  gg_wait_for_cleanup ();
  return ok;
}

/* Of the last measurement in the sleeping mode. */
static double worst_us;

gboolean
measure_latency (const Work *work, Figures *figures, GError **error)
{
  Bare bare = {work->width,       work->height,       count_buffers (work), STEP_KERNEL,
               .is_serial = TRUE, .rate_hz = RATE_HZ, .seconds = 0.5};
  double ours[N_TURNS * N_FRAMES], theirs[N_TURNS];
  BareFigures baseline = {0};
  guint n_mapped = 0;

  for (gsize turn = 0; turn < N_TURNS; turn++) {
    if (!take_turn (work, GG_PRIORITY_HIGH, ours + turn * N_FRAMES, &bare.is_mapped, error) ||
        !run_bare (&bare, &baseline, error))
      return FALSE;
    n_mapped += bare.is_mapped;
    theirs[turn] = baseline.median_us;
  }
  *figures = (Figures){.value = find_quantile (ours, G_N_ELEMENTS (ours), 0.5),
                       find_quantile (theirs, N_TURNS, 0.5)};
  note_uploads (figures, n_mapped, N_TURNS);
  if (!work->variant)
    worst_us = find_quantile (ours, G_N_ELEMENTS (ours), 0.99);
  return TRUE;
}

gboolean
measure_guest (const Work *work, Figures *figures, GError **error)
{
  double high[N_TURNS * N_FRAMES], normal[N_TURNS * N_FRAMES];
  Load *load = start_load (error);
  gboolean ok = load != NULL;

  for (gsize turn = 0; ok && turn < N_TURNS; turn++)
    ok = take_turn (work, GG_PRIORITY_HIGH, high + turn * N_FRAMES, NULL, error) &&
         take_turn (work, GG_PRIORITY_NORMAL, normal + turn * N_FRAMES, NULL, error);
  g_clear_pointer (&load, stop_load);
  if (ok)
    *figures = (Figures){.value = find_quantile (high, G_N_ELEMENTS (high), 0.5),
                         find_quantile (normal, G_N_ELEMENTS (normal), 0.5)};
  return ok;
}

gboolean
measure_worst_latency (const Work *work, Figures *figures, GError **error)
{
  gboolean ok = worst_us > 0 || measure_latency (work, figures, error);

  *figures = (Figures){.value = worst_us, 1000};
  return ok;
}

static gboolean
check_flat (int session, int status, GError **error)
{
  char text[512] = "";

  if (status != 0)
    gg_flat_get_error (session, text, sizeof text);
  return status == 0 || gg_fail (error, status, "%s", text);
}

/* The first of the arrays are inputs, in turn, and the last takes the output. */
static gboolean
time_flat_calls (int session, const Work *work, guint8 *arrays, guint n_inputs, double *rate,
                 GError **error)
{
  long long size = (long long) get_frame_bytes (work);
  guint8 *input = NULL, *output = arrays + n_inputs * size;
  gint64 start_ns = 0, n_calls = -1;

  /* The first call may start the session. */
  for (; n_calls < 1 || (double) (gg_now_ns () - start_ns) < ROUND_SECONDS * 1e9; n_calls++) {
    start_ns = n_calls == 0 ? gg_now_ns () : start_ns;
    input = arrays + (n_calls + 1) % n_inputs * size;
    if (!check_flat (session, gg_flat_process (session, input, size, output, size, 0, 10000),
                     error))
      return FALSE;
  }
  *rate = (double) (n_calls * size) / (double) (gg_now_ns () - start_ns);
  return check_output (work, input, output, (gsize) size, error);
}

gboolean
measure_flat (const Work *work, Figures *figures, GError **error)
{
  Bare bare = {work->width,       work->height,      count_buffers (work),
               .downloads = TRUE, .is_serial = TRUE, .seconds = ROUND_SECONDS};
  gsize total = (bare.n_buffers + 1) * get_frame_bytes (work);
  g_autofree guint8 *arrays = g_malloc (total);
  g_autofree char *gpu = g_strdup_printf ("%u", bench_setup.gpu);
  double ours[N_ROUNDS] = {0}, theirs[N_ROUNDS] = {0};
  BareFigures baseline = {0};
  int session = 0, buffer = 0;

  fill_randomly (arrays, total);
  gboolean ok =
      check_flat (
          0, gg_flat_open_arrays (work->format, (int) work->width, (int) work->height, 0, &session),
          error) &&
      check_flat (session, gg_flat_set_option (session, "gpu", gpu), error) &&
      check_flat (session, gg_flat_set_pipeline (session, work->pipeline), error) &&
      check_flat (session, gg_flat_register_array (session, arrays, (long long) total, &buffer),
                  error);
  for (int round = 0; ok && round < N_ROUNDS; round++) {
    ok = run_bare (&bare, &baseline, error) &&
         time_flat_calls (session, work, arrays, bare.n_buffers, &ours[round], error);
    theirs[round] = baseline.gigabytes_per_second;
  }
  gg_flat_close (session);
  *figures = (Figures){.value = find_quantile (ours, N_ROUNDS, 0.5),
                       find_quantile (theirs, N_ROUNDS, 0.5)};
  return ok;
}
