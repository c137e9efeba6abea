#include "backend/cpu/runner.h"

#include "base/lock.h"
#include "passes.h"
#include "statistics.h"

/* Fewer are done before another thread has woken. */
#define PIXELS_PER_THREAD (256 * 1024)

/* How many times the work of the other methods that of the network is, at the least. */
#define NEURAL_COST 32

const GgCpuVariant *
gg_cpu_choose_variant (void)
{
#ifdef GG_HAS_AVX2
  /* Every CPU with these has F16C, which not every compiler can ask for. */
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    return &gg_cpu_avx2;
#endif
  return &gg_cpu_baseline;
}

void
gg_cpu_runner_init (GgCpuRunner *runner, const GgCpuVariant *variant, guint n_threads)
{
  *runner = (GgCpuRunner){variant, gg_team_new (n_threads, variant->room_bytes)};
}

void
gg_cpu_runner_clear (GgCpuRunner *runner)
{
  g_clear_pointer (&runner->team, gg_team_free);
}

static gsize
count_pixels (int width, int height)
{
  return (gsize) width * (gsize) height;
}

static int
copy (void *to, const void *from, size_t size, void *context G_GNUC_UNUSED)
{
  memcpy (to, from, size);
  return 0;
}

static int
average (const GgJob *job, void *context)
{
  GgCpuRunner *runner = context;

  gg_team_run (runner->team, &runner->variant->average, job,
               count_pixels (job->input.width, job->input.height) / PIXELS_PER_THREAD);
  return 0;
}

/* The parts are summed in their order, whichever thread made them. */
static int
take_statistics (const GgJob *job, void *context)
{
  GgCpuRunner *runner = context;
  const GgRect *region = &job->metering.region;
  int n_parts = runner->variant->meter.count_parts (job);
  GgPartialTotals planes[3];

  memset (job->statistics, 0, sizeof (GgStatistics));
  gg_team_run (runner->team, &runner->variant->meter, job,
               count_pixels (region->width, region->height) / PIXELS_PER_THREAD);
  for (int plane = 0; plane < job->input.n_planes; plane++)
    for (int site = 0; site < 4; site++) {
      GgTotals *totals = &planes[plane].sites[site];
      *totals = gg_px_empty_totals ();
      for (int part = 0; part < n_parts; part++)
        gg_px_merge_totals (totals, &job->partial_totals[3 * part + plane].sites[site]);
    }
  gg_px_conclude (job, planes, job->statistics);
  return 0;
}

static int
develop (const GgJob *job, void *context)
{
  GgCpuRunner *runner = context;
  gsize n_read = count_pixels (job->geometry.width, job->geometry.height) *
                 count_pixels (job->geometry.binning, job->geometry.binning) *
                 (job->develop.method == GG_METHOD_NEURAL ? NEURAL_COST : 1);
  gsize n_pixels = MAX (n_read, count_pixels (job->write.width, job->write.height));

  gg_team_run (runner->team, &runner->variant->develop, job,
               n_pixels * (gsize) MAX (job->write.n_images, 1) / PIXELS_PER_THREAD);
  return 0;
}

void
gg_cpu_runner_run (GgCpuRunner *runner, const GgJob *job)
{
  static const GgPasses passes = {copy, average, take_statistics, develop};

  gg_job_run (job, &passes, runner);
}

void
gg_cpu_run_job (const GgJob *job)
{
  static GMutex lock;
  static GgCpuRunner runner;
  GG_HOLD (&lock);

  if (runner.team == NULL)
    gg_cpu_runner_init (&runner, gg_cpu_choose_variant (), 1);
  gg_cpu_runner_run (&runner, job);
}
