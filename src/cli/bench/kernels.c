/* The kernels' time for one frame. Ours and NPP's alike are timed by events, just after the upload.
 */
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"

static gboolean
time_kernels (Trial *trial, GError **error)
{
  trial->reads_times = trial->checks_output = TRUE;
  return run_trial (trial, error);
}

/* The variant is NPP's Step. */
gboolean
measure_against_npp (const Work *work, Figures *figures, GError **error)
{
  Bare bare = {work->width,          work->height,       count_buffers (work),
               (Step) work->variant, .times_step = TRUE, .seconds = ROUND_SECONDS};
  BareFigures npp = {0};
  Trial trial = {.work = work};
  gboolean ok = run_bare (&bare, &npp, error) && time_kernels (&trial, error);

  *figures = (Figures){trial.kernel_us, npp.median_us};
  return ok;
}

gboolean
measure_against_upload (const Work *work, Figures *figures, GError **error)
{
  Trial trial = {.work = work};
  gboolean ok = time_kernels (&trial, error);

  *figures = (Figures){trial.kernel_us, trial.upload_us};
  return ok;
}

/* The floor is the time to read the input and write the output once, at the speed of a plain copy.
 */
gboolean
measure_against_floor (const Work *work, Figures *figures, GError **error)
{
  Trial trial = {work, .reads_times = TRUE};
  double gigabytes_per_second = 0;

  if (!measure_device_bandwidth (&gigabytes_per_second, error) || !run_trial (&trial, error))
    return FALSE;
  *figures = (Figures){trial.kernel_us, (double) (get_frame_bytes (work) + trial.output_bytes) /
                                            gigabytes_per_second / 1e3};
  return TRUE;
}
