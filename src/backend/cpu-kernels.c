#include "backend/cpu-kernels.h"

#include "develop.h"
#include "passes.h"
#include "resample.h"
#include "statistics.h"

#define DEFINE_DEVELOP(name, method)                                                               \
  GG_CLONED static void name (const GgJob *job)                                                    \
  {                                                                                                \
    GG_ALIGNED float scratch[GG_DEVELOP_FLOATS (method)];                                          \
    GgStaging staging;                                                                             \
    for (int y = job->band.first; y < gg_job_find_band_end (job); y += GG_DEVELOP_ROWS (method))   \
      for (int x = 0; x < job->write.width; x += GG_TILE_WIDTH)                                    \
        gg_px_develop_tile (job, &job->write, method, x, y, scratch, &staging);                    \
  }

DEFINE_DEVELOP (develop_mono, GG_METHOD_MONO)
DEFINE_DEVELOP (develop_colour, GG_METHOD_COLOUR)
DEFINE_DEVELOP (develop_bin2, GG_METHOD_BIN2)
DEFINE_DEVELOP (develop_bilinear, GG_METHOD_BILINEAR)
DEFINE_DEVELOP (develop_malvar, GG_METHOD_MALVAR)
DEFINE_DEVELOP (develop_best, GG_METHOD_BEST)

static void
resample (const GgJob *job)
{
  GG_ALIGNED float scratch[GG_RESAMPLE_FLOATS];
  GgStaging staging;

  for (int y = 0; y < job->write.height; y += GG_RESAMPLE_ROWS)
    for (int x = 0; x < job->write.width; x += GG_TILE_WIDTH)
      if (job->develop.method == GG_METHOD_MONO)
        gg_px_resample_tile (job, 1, x, y, scratch, &staging);
      else
        gg_px_resample_tile (job, 3, x, y, scratch, &staging);
}

static void
take_statistics (const GgJob *job)
{
  GG_ALIGNED float scratch[GG_STATISTICS_FLOATS];

  memset (job->statistics, 0, sizeof (GgStatistics));
  for (int plane = 0; plane < job->input.n_planes; plane++)
    gg_px_sum_tiles (job, plane, 0, 1, scratch, &job->partial_totals[plane],
                     (uint32_t *) job->statistics->histogram);
  gg_px_conclude (job, job->partial_totals, job->statistics);
}

void
gg_cpu_run_job (const GgJob *job)
{
  static void (*const developers[]) (const GgJob *) = {
      [GG_METHOD_MONO] = develop_mono,     [GG_METHOD_COLOUR] = develop_colour,
      [GG_METHOD_BIN2] = develop_bin2,     [GG_METHOD_BILINEAR] = develop_bilinear,
      [GG_METHOD_MALVAR] = develop_malvar, [GG_METHOD_BEST] = develop_best,
  };
  GgJob pass;

  if (job->statistics != NULL && !gg_job_is_partial (job)) {
    pass = gg_job_for_statistics (job);
    take_statistics (&pass);
  }
  if (job->is_copy) {
    memcpy (job->write.data, job->input.data, job->write.size);
    return;
  }
  pass = gg_job_for_developing (job);
  developers[job->develop.method](&pass);
  if (job->geometry.is_active && !gg_job_is_partial (job))
    resample (job);
}
