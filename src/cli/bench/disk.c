/* Recording, into a temporary folder within --folder. Each time runs until the data is on the disk.
 */
#include "base/clock.h"
#include "cli/bench/bare.h"
#include "cli/bench/folders.h"
#include "cli/bench/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define N_FRAMES 200
#define N_BUFFERS 32
#define N_TURNS 5

static gboolean
write_plainly (const Work *work, double *rate, GError **error)
{
  g_autofree char *folder = make_folder (N_FRAMES * get_frame_bytes (work), error);
  if (folder == NULL)
    return FALSE;

  gsize size = get_frame_bytes (work);
  g_autofree guint8 *data = g_malloc (N_BUFFERS * size);
  g_autofree char *path = g_build_filename (folder, "plain", NULL);
  fill_randomly (data, N_BUFFERS * size);

  gint64 start_ns = gg_now_ns ();
  int fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  gboolean ok = fd >= 0;
  for (gsize i = 0; ok && i < N_FRAMES; i++)
    ok = write (fd, data + i % N_BUFFERS * size, size) == (gssize) size;
  ok = (ok && fsync (fd) == 0) ||
       gg_fail (error, GG_ERROR_IO, "Cannot write %s: %s", path, g_strerror (errno));
  *rate = (double) (N_FRAMES * size) / (double) (gg_now_ns () - start_ns);
  if (fd >= 0)
    close (fd);
  remove_folder (folder);
  return ok;
}

static double
get_resident_mb (void)
{
  g_autofree char *text = NULL;
  char *second = NULL;

  if (!g_file_get_contents ("/proc/self/statm", &text, NULL, NULL))
    return 0;
  g_ascii_strtoull (text, &second, 10);
  return (double) g_ascii_strtoull (second, NULL, 10) * (double) sysconf (_SC_PAGESIZE) / 1e6;
}

/* Frames come as fast as the recorder's quota allows without a loss. */
static gboolean
feed_recorder (Line *line, GgRecorder *recorder, guint n_frames, GError **error)
{
  for (guint i = 0; i < n_frames; i++) {
    while (i - gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) -
               gg_recorder_get_counter (recorder, GG_RECORDER_LOST) >=
           N_BUFFERS / 2)
      g_usleep (500);
    submit_buffer (line);
  }
  return gg_recorder_finish (recorder, error) &&
         (gg_recorder_get_counter (recorder, GG_RECORDER_WRITTEN) == n_frames ||
          gg_fail (error, GG_ERROR_IO, "Frames were lost"));
}

static gboolean
check_recording (const char *folder, guint n_frames, GError **error)
{
  g_autofree char *address = g_strconcat ("replay:", folder, NULL);
  g_autoptr (GgSource) source = gg_source_open (address, error);
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse ("crop=2x2+0+0", NULL);
  g_autoptr (GgStream) stream = source != NULL ? gg_stream_new (source, pipeline) : NULL;

  if (stream == NULL)
    return FALSE;
  gg_replay_set_paced (gg_source_get_replay (source), FALSE);
  gg_stream_set_backend (stream, GG_BACKEND_CPU);
  if (!gg_stream_start (stream, error))
    return FALSE;
  for (GgFrame *frame; (frame = gg_stream_pop_frame (stream, GG_WAIT_FOREVER, NULL)) != NULL;)
    gg_frame_unref (frame);
  return gg_stream_get_counter (stream, GG_COUNTER_DELIVERED) == n_frames ||
         gg_fail (error, GG_ERROR_IO, "The recording does not replay whole");
}

static gboolean
record (const Work *work, guint n_frames, gboolean checks, double *rate, double *resident_mb,
        GError **error)
{
  g_autofree char *folder = make_folder (n_frames * get_frame_bytes (work), error);
  if (folder == NULL)
    return FALSE;

  g_auto (Line) line = new_line (work, N_BUFFERS / 2);
  g_autoptr (GgRecorder) recorder = gg_recorder_new (gg_feed_get_source (line.feed), folder, error);
  g_autofree char *gpu = get_gpu_name ();
  gg_stream_set_policy (line.stream, GG_POLICY_LATEST);
  gg_stream_set_backend (line.stream, gpu != NULL ? GG_BACKEND_CUDA : GG_BACKEND_CPU);
  if (recorder != NULL)
    gg_recorder_set_buffer_count (recorder, N_BUFFERS / 2);

  gboolean ok = recorder != NULL && start_line (&line, work, N_BUFFERS, error);
  gint64 start_ns = gg_now_ns ();
  ok = ok && feed_recorder (&line, recorder, n_frames, error);
  *rate = (double) (n_frames * get_frame_bytes (work)) / (double) (gg_now_ns () - start_ns);
  *resident_mb = get_resident_mb ();
  ok = ok && (!checks || check_recording (folder, n_frames, error));
  remove_folder (folder);
  return ok;
}

gboolean
measure_recording (const Work *work, Figures *figures, GError **error)
{
  double ours[N_TURNS], theirs[N_TURNS], resident_mb = 0;

  for (int turn = 0; turn < N_TURNS; turn++)
    if (!write_plainly (work, &theirs[turn], error) ||
        !record (work, N_FRAMES, turn == 0, &ours[turn], &resident_mb, error))
      return FALSE;
  *figures =
      (Figures){.value = find_quantile (ours, N_TURNS, 0.5), find_quantile (theirs, N_TURNS, 0.5)};
  return TRUE;
}

gboolean
measure_recording_memory (const Work *work, Figures *figures, GError **error)
{
  double rate = 0;

  if (!record (work, N_FRAMES, FALSE, &rate, &figures->baseline, error))
    return FALSE;
  gg_wait_for_cleanup ();
  return record (work, 10 * N_FRAMES, FALSE, &rate, &figures->value, error);
}
