/* The direct receiver beside Aravis's. Each simulator is a process of its own, so that its CPU time
 * is not counted. */
#include "base/clock.h"
#include "cli/bench/cameras.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#define N_TURNS 5
#define TURN_SECONDS 0.5
#define WARM_UP_SECONDS 0.15
#define WALL_SECONDS 60
#define MAX_CAMERAS 32
#define N_LATENCIES 60
#define JUMBO 9000

typedef struct {
  GSubprocess *process;
  GgSource *source;
  GgCamera *camera;
  GgStream *stream;
  gint64 n_sent_before;
  GgFrame *last;
  guint64 n_frames;
} Camera;

static void
stop_camera (Camera *camera)
{
  g_clear_pointer (&camera->last, gg_frame_unref);
  g_clear_pointer (&camera->stream, gg_stream_unref);
  gg_wait_for_cleanup ();
}

static void
clear_camera (Camera *camera)
{
  stop_camera (camera);
  g_clear_pointer (&camera->source, gg_source_unref);
  gg_wait_for_cleanup ();
  if (camera->process == NULL)
    return;
  g_subprocess_force_exit (camera->process);
  g_subprocess_wait (camera->process, NULL, NULL);
  g_clear_object (&camera->process);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Camera, clear_camera)

static void
end_with_parent (gpointer data G_GNUC_UNUSED)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

/* Returns its address. */
static char *
spawn_simulator (Camera *camera, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);

  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  if (program == NULL || (camera->process = g_subprocess_launcher_spawn (launcher, error, program,
                                                                         "simulate", NULL)) == NULL)
    return NULL;

  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stderr_pipe (camera->process));
  g_filter_input_stream_set_close_base_stream (G_FILTER_INPUT_STREAM (lines), FALSE);
  g_autofree char *line = g_data_input_stream_read_line (lines, NULL, NULL, NULL);
  const char *address = line != NULL ? strstr (line, "gige:") : NULL;
  if (address == NULL)
    gg_set_error (error, GG_ERROR_CAMERA, "The simulator did not start: %s", line ? line : "");
  return g_strdup (address);
}

/* It sends as fast as it can, and pauses while its receiver's socket is full. */
static gboolean
open_camera (Camera *camera, const Work *work, int packet_size, GError **error)
{
  g_autofree char *address = spawn_simulator (camera, error);

  if (address == NULL || (camera->source = gg_source_open (address, error)) == NULL)
    return FALSE;
  GgCamera *features = camera->camera = gg_source_get_camera (camera->source);
  return gg_camera_set (features, "PixelFormat", work->format, error) &&
         gg_camera_set_integer (features, "Width", work->width, error) &&
         gg_camera_set_integer (features, "Height", work->height, error) &&
         gg_camera_set_integer (features, "GevSCPSPacketSize", packet_size, error) &&
         gg_camera_set (features, "SimPattern", "Counter", error) &&
         gg_camera_set (features, "SimSegmentation", "true", error) &&
         gg_camera_set (features, "DeviceLinkThroughputLimit", "12500000000", error) &&
         gg_camera_set (features, "AcquisitionFrameRate", "100000", error);
}

static void
keep_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  Camera *camera = data;

  camera->n_frames++;
  g_clear_pointer (&camera->last, gg_frame_unref);
  camera->last = gg_frame_ref (frame);
}

static gboolean
prepare_stream (Camera *camera, const Work *work, GgReceiver receiver, GError **error)
{
  camera->stream = new_camera_stream (camera->source, work);
  return gg_camera_set_receiver (camera->camera, receiver, error) &&
         gg_camera_get_integer (camera->camera, "SimFramesSent", &camera->n_sent_before, error);
}

/* What Aravis loses only lowers the baseline. */
static gboolean
check_run (Camera *camera, const Work *work, GError **error)
{
  if (camera->last == NULL || (gg_camera_get_receiver (camera->camera) == GG_RECEIVER_DIRECT &&
                               count_lost (camera->stream) > 0))
    return gg_fail (error, GG_ERROR_CAMERA, "%" G_GUINT64_FORMAT " frames were lost",
                    count_lost (camera->stream));
  return check_counter_frame (work, camera->last, (guint64) camera->n_sent_before, error);
}

static void
run_loop (double seconds)
{
  guint timer = g_timeout_add (100, keep_waking, NULL);

  for (gint64 end_ns = gg_now_ns () + (gint64) (seconds * 1e9); gg_now_ns () < end_ns;)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
}

typedef struct {
  double bytes, seconds, cpu_seconds;
} Usage;

static Usage
read_usage (const Camera *cameras, guint count, const Work *work)
{
  Usage usage = {0, (double) gg_now_ns () / 1e9, get_cpu_seconds ()};

  for (guint i = 0; i < count; i++)
    usage.bytes += (double) (cameras[i].n_frames * get_frame_bytes (work));
  return usage;
}

/* A camera that refuses sends no frame, which check_run() reports. */
static void
count_answer (GObject *object G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED, gpointer count)
{
  ++*(guint *) count;
}

/* The cameras wait for a trigger until all streams have started. */
static gboolean
receive_for (Camera *cameras, guint count, const Work *work, GgReceiver receiver, double seconds,
             Usage *usage, GError **error)
{
  gboolean ok = TRUE;

  for (Camera *camera = cameras; ok && camera < cameras + count; camera++) {
    ok = prepare_stream (camera, work, receiver, error) &&
         gg_camera_set (camera->camera, "TriggerMode", "On", error) &&
         gg_stream_start (camera->stream, error);
    gg_stream_attach (camera->stream, NULL, keep_frame, camera, NULL);
  }
  guint n_running = 0;
  for (guint i = 0; ok && i < count; i++)
    gg_camera_set_async (cameras[i].camera, "TriggerMode", "Off", NULL, count_answer, &n_running);
  while (ok && n_running < count)
    g_main_context_iteration (NULL, TRUE);
  if (ok) {
    run_loop (WARM_UP_SECONDS);
    Usage before = read_usage (cameras, count, work);
    run_loop (seconds);
    Usage after = read_usage (cameras, count, work);
    *usage = (Usage){after.bytes - before.bytes, after.seconds - before.seconds,
                     after.cpu_seconds - before.cpu_seconds};
  }
  for (guint i = 0; ok && i < count; i++)
    gg_stream_stop (cameras[i].stream);
  for (guint i = 0; i < count; i++) {
    ok = ok && check_run (&cameras[i], work, error);
    stop_camera (&cameras[i]);
  }
  return ok;
}

static gboolean
compare_cpu_time (const Work *work, gboolean merges, Figures *figures, GError **error)
{
  g_auto (Camera) camera = {0};
  double rates[GG_RECEIVER_DIRECT + 1][N_TURNS];

  if (!open_camera (&camera, work, work->variant, error))
    return FALSE;
  gg_camera_set_packet_merging (camera.camera, merges);
  for (int turn = 0; turn < N_TURNS; turn++)
    for (GgReceiver receiver = GG_RECEIVER_ARAVIS; receiver <= GG_RECEIVER_DIRECT; receiver++) {
      Usage usage;
      if (!receive_for (&camera, 1, work, receiver, TURN_SECONDS, &usage, error))
        return FALSE;
      rates[receiver][turn] = usage.bytes / 1e9 / usage.cpu_seconds;
    }
  *figures = (Figures){.value = find_quantile (rates[GG_RECEIVER_DIRECT], N_TURNS, 0.5),
                       find_quantile (rates[GG_RECEIVER_ARAVIS], N_TURNS, 0.5)};
  return TRUE;
}

gboolean
measure_direct (const Work *work, Figures *figures, GError **error)
{
  return compare_cpu_time (work, FALSE, figures, error);
}

gboolean
measure_merged (const Work *work, Figures *figures, GError **error)
{
  return compare_cpu_time (work, TRUE, figures, error);
}

/* Each camera keeps one core busy with sending and one with receiving, and two are left for the
 * rest. */
gboolean
measure_wall (const Work *work, Figures *figures, GError **error)
{
  Camera cameras[MAX_CAMERAS] = {0};
  guint count = CLAMP ((int) g_get_num_processors () / 2 - 1, 1, MAX_CAMERAS);
  Usage ours, theirs;
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < count; i++)
    ok = open_camera (&cameras[i], work, JUMBO, error);
  ok = ok && receive_for (cameras, count, work, GG_RECEIVER_DIRECT, WALL_SECONDS, &ours, error) &&
       receive_for (cameras, count, work, GG_RECEIVER_ARAVIS, WALL_SECONDS, &theirs, error);
  for (guint i = 0; i < count; i++)
    clear_camera (&cameras[i]);
  if (ok)
    *figures =
        (Figures){.value = 8e-9 * ours.bytes / ours.seconds, 8e-9 * theirs.bytes / theirs.seconds};
  return ok;
}

typedef struct {
  Camera *camera;
  double latencies_us[N_LATENCIES];
  guint count;
} Latencies;

/* The next frame's last packet is 25 ms away. If that has gone too, this frame is left out. */
static void
note_latency (GgStream *stream, GgFrame *frame, gpointer data)
{
  gint64 now_ns = gg_now_ns (), sent_ns = 0;
  Latencies *latencies = data;

  if (latencies->count < N_LATENCIES &&
      gg_camera_get_integer (latencies->camera->camera, "SimLastPacketTime", &sent_ns, NULL) &&
      sent_ns <= gg_frame_get_host_time_ns (frame))
    latencies->latencies_us[latencies->count++] = (double) (now_ns - sent_ns) / 1e3;
  keep_frame (stream, frame, latencies->camera);
}

static gboolean
time_last_packets (Camera *camera, const Work *work, GgReceiver receiver, double *median_us,
                   GError **error)
{
  gboolean is_busy_waiting = work->variant;
  Latencies latencies = {.camera = camera};

  if (!prepare_stream (camera, work, receiver, error))
    return FALSE;
  gg_stream_set_buffer_count (camera->stream, 8);
  gg_stream_set_busy_wait (camera->stream, is_busy_waiting);
  if (!gg_stream_start (camera->stream, error))
    return FALSE;
  if (!is_busy_waiting)
    gg_stream_attach (camera->stream, NULL, note_latency, &latencies, NULL);
  for (gint64 end_ns = gg_now_ns () + 20 * GG_NS_PER_SECOND;
       latencies.count < N_LATENCIES && gg_now_ns () < end_ns;) {
    g_autoptr (GgFrame) frame =
        is_busy_waiting ? gg_stream_pop_frame (camera->stream, G_TIME_SPAN_SECOND, NULL) : NULL;
    if (frame != NULL)
      note_latency (camera->stream, frame, &latencies);
    if (!is_busy_waiting)
      run_loop (0.2);
  }
  gg_stream_stop (camera->stream);

  gboolean ok = (latencies.count == N_LATENCIES ||
                 gg_fail (error, GG_ERROR_CAMERA, "This host cannot receive 10 Gb/s")) &&
                check_run (camera, work, error);
  stop_camera (camera);
  *median_us = find_quantile (latencies.latencies_us, N_LATENCIES, 0.5);
  return ok;
}

gboolean
measure_last_packet (const Work *work, Figures *figures, GError **error)
{
  g_auto (Camera) camera = {0};

  if (!open_camera (&camera, work, JUMBO, error))
    return FALSE;
  gg_camera_set_packet_merging (camera.camera, FALSE);
  return gg_camera_set (camera.camera, "DeviceLinkThroughputLimit", "1250000000", error) &&
         gg_camera_set (camera.camera, "AcquisitionFrameRate", "40", error) &&
         time_last_packets (&camera, work, GG_RECEIVER_DIRECT, &figures->value, error) &&
         time_last_packets (&camera, work, GG_RECEIVER_ARAVIS, &figures->baseline, error);
}
