/* How a stream bears the faults of a simulated camera. */
#include "base/clock.h"
#include "cli/bench/bench.h"

typedef struct {
  GgSimulator *simulator;
  GgSource *source;
  GgStream *stream;
  guint64 n_frames;
  gint64 first_ns, last_ns;
} Bench;

static void
close_camera (Bench *bench)
{
  g_clear_pointer (&bench->stream, gg_stream_unref);
  g_clear_pointer (&bench->source, gg_source_unref);
  gg_wait_for_cleanup ();
}

static void
clear_bench (Bench *bench)
{
  close_camera (bench);
  g_clear_pointer (&bench->simulator, gg_simulator_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bench, clear_bench)

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  Bench *bench = data;

  bench->last_ns = gg_frame_get_host_time_ns (frame);
  if (bench->n_frames++ == 0)
    bench->first_ns = bench->last_ns;
}

static gboolean
open_camera (Bench *bench, const Work *work, GError **error)
{
  if ((bench->source = gg_source_open (gg_simulator_get_address (bench->simulator), error)) == NULL)
    return FALSE;

  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (work->pipeline, NULL);
  GgCamera *camera = gg_source_get_camera (bench->source);
  bench->stream = gg_stream_new (bench->source, pipeline);
  gg_stream_attach (bench->stream, NULL, on_frame, bench, NULL);
  return gg_camera_set (camera, "PixelFormat", work->format, error) &&
         gg_camera_set_integer (camera, "Width", work->width, error) &&
         gg_camera_set_integer (camera, "Height", work->height, error);
}

static gboolean
open_bench (Bench *bench, const Work *work, GError **error)
{
  bench->simulator = gg_simulator_new (NULL, NULL, error);
  return bench->simulator != NULL && open_camera (bench, work, error);
}

typedef struct {
  gint64 last_ns, longest_gap_ns;
} Pulse;

static gboolean
on_pulse (gpointer data)
{
  Pulse *pulse = data;
  gint64 now_ns = gg_now_ns ();

  pulse->longest_gap_ns = MAX (pulse->longest_gap_ns, now_ns - pulse->last_ns);
  pulse->last_ns = now_ns;
  return G_SOURCE_CONTINUE;
}

/* Runs the main loop with a 1 ms timer. Time spent between two calls counts as a gap too. */
static void
run_for (double seconds, Pulse *pulse)
{
  guint timer = g_timeout_add (1, on_pulse, pulse);

  for (gint64 end_ns = gg_now_ns () + (gint64) (seconds * 1e9); gg_now_ns () < end_ns;)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
}

static void
inject (Bench *bench, const char *fault, const char *outage_ms, double seconds, Pulse *pulse)
{
  gg_simulator_set (bench->simulator, "SimOutageTime", outage_ms, NULL);
  gg_simulator_execute (bench->simulator, fault, NULL);
  run_for (seconds, pulse);
}

/* Start, packet loss, a change of region, silence for 1 and 10 s, a power cycle, and a stop and a
 * last unref while the camera is dead; against the same loop with nothing to do. */
gboolean
measure_main_loop (const Work *work, Figures *figures, GError **error)
{
  g_auto (Bench) bench = {0};

  if (!open_bench (&bench, work, error))
    return FALSE;
  Pulse idle = {gg_now_ns (), 0};
  run_for (2, &idle);

  Pulse pulse = {gg_now_ns (), 0};
  gg_stream_start_async (bench.stream, NULL, NULL, NULL);
  run_for (2, &pulse);
  gg_camera_set_async (gg_source_get_camera (bench.source), "SimLossRatio", "0.01", NULL, NULL,
                       NULL);
  gg_camera_set_async (gg_source_get_camera (bench.source), "Height", "240", NULL, NULL, NULL);
  run_for (1, &pulse);
  inject (&bench, "SimStall", "1000", 2, &pulse);
  inject (&bench, "SimStall", "10000", 13, &pulse);
  inject (&bench, "DeviceReset", "500", 4, &pulse);
  guint n_reconnects = gg_stream_get_reconnect_count (bench.stream);
  inject (&bench, "SimStall", "1500", 0.3, &pulse);
  gg_stream_stop (bench.stream);
  g_clear_pointer (&bench.stream, gg_stream_unref);
  g_clear_pointer (&bench.source, gg_source_unref);
  run_for (0.5, &pulse);

  *figures =
      (Figures){.value = (double) pulse.longest_gap_ns / 1e6, (double) idle.longest_gap_ns / 1e6};
  return n_reconnects == 2 ||
         gg_fail (error, GG_ERROR_CAMERA, "%u reconnections, not 2", n_reconnects);
}

static gboolean
run_until_a_frame (Bench *bench, GError **error)
{
  Pulse pulse = {0};

  bench->n_frames = 0;
  for (int i = 0; i < 2000 && bench->n_frames == 0; i++)
    run_for (0.01, &pulse);
  return bench->n_frames > 0 || gg_fail (error, GG_ERROR_CAMERA, "No frame came");
}

/* From the return of a camera that was known to be lost to its first frame: the worst of three
 * outages, whose lengths meet the retries at different moments. */
gboolean
measure_reconnect (const Work *work, Figures *figures, GError **error)
{
  g_auto (Bench) bench = {0};
  Pulse pulse = {0};

  if (!open_bench (&bench, work, error) || !gg_stream_start (bench.stream, error) ||
      !run_until_a_frame (&bench, error))
    return FALSE;

  /* The baseline opens the same camera afresh, now that nothing is done for the first time. */
  close_camera (&bench);
  gint64 back_ns = gg_now_ns ();
  if (!open_camera (&bench, work, error) || !gg_stream_start (bench.stream, error) ||
      !run_until_a_frame (&bench, error))
    return FALSE;
  *figures = (Figures){.value = 0, (double) (bench.first_ns - back_ns) / 1e6};

  for (int round = 0; round < 3; round++) {
    inject (&bench, "DeviceReset", "3600000", 0, &pulse);
    while (gg_stream_get_state (bench.stream) == GG_STATE_RUNNING)
      run_for (0.01, &pulse);
    run_for (0.1 + 1.3 * round, &pulse);
    back_ns = gg_now_ns ();
    inject (&bench, "DeviceReset", "0", 0, &pulse);
    if (!run_until_a_frame (&bench, error))
      return FALSE;
    figures->value = MAX (figures->value, (double) (bench.first_ns - back_ns) / 1e6);
  }
  return TRUE;
}
