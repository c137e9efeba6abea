/* The kernels' time for one frame. Ours and NPP's alike are timed by a pair of events, while they
 * run back to back on eight frames that are on the device already. */
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"

#define N_SLOTS 8
#define N_BURSTS 9

/* Longer than the uploads take. */
#define HOLD_UP_US 30000

typedef struct {
  double kernel_us, upload_us;
  gsize output_bytes;
} Times;

static gboolean
take_all (Line *line, GgFrame **frames, GError **error)
{
  for (int i = 0; i < N_SLOTS; i++)
    submit_buffer (line);
  for (int i = 0; i < N_SLOTS; i++)
    if ((frames[i] = gg_stream_pop_frame (line->stream, GG_WAIT_FOREVER, error)) == NULL)
      return FALSE;
  return TRUE;
}

static void
release_all (GgFrame **frames)
{
  for (int i = 0; i < N_SLOTS; i++)
    g_clear_pointer (&frames[i], gg_frame_unref);
}

static gboolean
time_kernels (const Work *work, Times *times, GError **error)
{
  g_auto (Line) line = new_line (work, N_SLOTS);
  double kernels_us[N_BURSTS] = {0}, uploads_us[N_BURSTS] = {0};
  GgFrame *frames[N_SLOTS] = {0}, **last = &frames[N_SLOTS - 1];

  gg_stream_set_timing (line.stream, TRUE);
  gg_stream_set_upload (line.stream, GG_UPLOAD_DMA);
  gg_stream_set_slot_count (line.stream, N_SLOTS);
  gboolean ok = start_line (&line, work, N_SLOTS, error) && take_all (&line, frames, error);
  for (int burst = 0; ok && burst < N_BURSTS; burst++) {
    ok = hold_up_kernels (frames[0], HOLD_UP_US, error);
    release_all (frames);
    if ((ok = ok && take_all (&line, frames, error))) {
      kernels_us[burst] = (double) gg_frame_get_duration_ns (*last, GG_DURATION_KERNELS) / 1e3;
      uploads_us[burst] = (double) gg_frame_get_duration_ns (*last, GG_DURATION_UPLOAD) / 1e3;
    }
  }
  if (ok)
    *times = (Times){find_quantile (kernels_us, N_BURSTS, 0.5),
                     find_quantile (uploads_us, N_BURSTS, 0.5),
                     gg_image_get_size_bytes (gg_frame_get_image (*last, NULL))};
  ok = ok && check_frame (work, *last, error);
  release_all (frames);
  return ok;
}

gboolean
measure_against_npp (const Work *work, Figures *figures, GError **error)
{
  Bare bare = {work->width,
               work->height,
               N_SLOTS,
               STEP_NPP,
               work,
               .times_step = TRUE,
               .seconds = ROUND_SECONDS};
  BareFigures npp = {0};
  Times times = {0};
  gboolean ok = run_bare (&bare, &npp, error) && time_kernels (work, &times, error);

  *figures = (Figures){.value = times.kernel_us, npp.median_us};
  return ok;
}

/* The floor is the time to read the input and write the output once, at the speed of a plain copy.
 */
static gboolean
time_with_floor (const Work *work, Times *times, Figures *figures, GError **error)
{
  double gigabytes_per_second = 0;

  if (!measure_device_bandwidth (&gigabytes_per_second, error) ||
      !time_kernels (work, times, error))
    return FALSE;
  figures->value = times->kernel_us;
  figures->floor =
      (double) (get_frame_bytes (work) + times->output_bytes) / gigabytes_per_second / 1e3;
  return TRUE;
}

gboolean
measure_against_upload (const Work *work, Figures *figures, GError **error)
{
  Times times = {0};
  gboolean ok = time_with_floor (work, &times, figures, error);

  figures->baseline = times.upload_us;
  return ok;
}

gboolean
measure_against_floor (const Work *work, Figures *figures, GError **error)
{
  gboolean ok = time_with_floor (work, &(Times){0}, figures, error);

  figures->baseline = figures->floor;
  return ok;
}
