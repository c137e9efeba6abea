#include "launch.h"

#include "develop.h"
#include "passes.h"
#include "resample.h"
#include "statistics.h"
#include "strips.h"
#include "trace.h"

/* Lets kernels point into their argument without copying it to local memory. */
#define JOB_ARGUMENT const __grid_constant__ GgJob job

#define KERNEL(blocks_per_multiprocessor)                                                          \
  static __global__ void __launch_bounds__ (GG_THREADS, blocks_per_multiprocessor)

using Kernel = void (*) (GgJob);

#define ANY_STORE (-1)

/* With a store, the kernel writes only RGB of that kind, and is spared choosing for every row. */
template <GgMethod method, int store = ANY_STORE> KERNEL (4) develop (JOB_ARGUMENT)
{
  __shared__ GG_ALIGNED float scratch[GG_DEVELOP_FLOATS (method)];
  __shared__ GgStaging stagings[GG_WARPS];
  GgWrite write = job.write;

  if (store != ANY_STORE) {
    write.store = (GgStore) store;
    write.n_channels = 3;
    write.swap_red_blue = 0;
  }
  gg_px_develop_tile (&job, &write, method, blockIdx.x * GG_TILE_WIDTH,
                      job.band.first + blockIdx.y * GG_DEVELOP_ROWS (method), scratch,
                      &stagings[GG_WARP]);
}

template <int n_channels> KERNEL (4) resample (JOB_ARGUMENT)
{
  __shared__ GG_ALIGNED float scratch[GG_RESAMPLE_FLOATS];
  __shared__ GgStaging stagings[GG_WARPS];

  gg_px_resample_tile (&job, n_channels, blockIdx.x * GG_TILE_WIDTH, blockIdx.y * GG_RESAMPLE_ROWS,
                       scratch, &stagings[GG_WARP]);
}

/* Leaves the warp's total in every lane. Sums go in a fixed order, never through atomics, so that
 * a frame's automatic balance is the same each time. */
GG_PIXEL void
merge_across_warp (GgTotals *totals)
{
  for (int distance = GG_LANES / 2; distance > 0; distance /= 2) {
    GgTotals other = {__shfl_xor_sync (~0u, totals->sum, distance),
                      __shfl_xor_sync (~0u, totals->focus, distance),
                      __shfl_xor_sync (~0u, totals->minimum, distance),
                      __shfl_xor_sync (~0u, totals->maximum, distance),
                      __shfl_xor_sync (~0u, totals->count, distance),
                      __shfl_xor_sync (~0u, totals->saturated, distance)};
    gg_px_merge_totals (totals, &other);
  }
}

/* One block per part and plane. */
KERNEL (2)
sum_parts (JOB_ARGUMENT)
{
  __shared__ GG_ALIGNED float scratch[GG_STATISTICS_FLOATS];
  __shared__ uint32_t histograms[3 * GG_HISTOGRAM_BINS];
  __shared__ GgPartialTotals warps[GG_WARPS];
  GgPartialTotals part;

  for (int i = GG_THREAD; i < 3 * GG_HISTOGRAM_BINS; i += GG_THREADS)
    histograms[i] = 0;
  gg_px_sum_tiles (&job, blockIdx.y, blockIdx.x, gridDim.x, scratch, &part, histograms);

  GG_UNROLL
  for (int site = 0; site < 4; site++)
    merge_across_warp (&part.sites[site]);
  if (GG_LANE == 0)
    warps[GG_WARP] = part;
  __syncthreads ();

  if (GG_THREAD < 4) {
    GgTotals total = gg_px_empty_totals ();
    for (int warp = 0; warp < GG_WARPS; warp++)
      gg_px_merge_totals (&total, &warps[warp].sites[GG_THREAD]);
    job.partial_totals[blockIdx.y * GG_MAX_PARTIAL_TOTALS + blockIdx.x].sites[GG_THREAD] = total;
  }
  for (int i = GG_THREAD; i < 3 * GG_HISTOGRAM_BINS; i += GG_THREADS)
    if (histograms[i] != 0)
      atomicAdd (&job.statistics->histogram[i / GG_HISTOGRAM_BINS][i % GG_HISTOGRAM_BINS],
                 histograms[i]);
}

/* One block, with a warp per plane and site. */
static __global__ void
conclude (JOB_ARGUMENT, int n_parts)
{
  __shared__ GgPartialTotals planes[3];
  int plane = GG_WARP / 4, site = GG_WARP % 4;
  GgTotals total = gg_px_empty_totals ();

  for (int i = GG_LANE; i < n_parts; i += GG_LANES)
    gg_px_merge_totals (&total, &job.partial_totals[plane * GG_MAX_PARTIAL_TOTALS + i].sites[site]);
  merge_across_warp (&total);
  if (GG_LANE == 0)
    planes[plane].sites[site] = total;
  __syncthreads ();
  if (GG_THREAD == 0)
    gg_px_conclude (&job, planes, job.statistics);
}

/* In the order of GgMethod. */
static const Kernel developers[] = {develop<GG_METHOD_MONO>,   develop<GG_METHOD_COLOUR>,
                                    develop<GG_METHOD_BIN2>,   develop<GG_METHOD_BILINEAR>,
                                    develop<GG_METHOD_MALVAR>, develop<GG_METHOD_BEST>};

/* In the order of GgStore. */
static const Kernel rgb_developers[] = {develop<GG_METHOD_MALVAR, GG_STORE_U8>,
                                        develop<GG_METHOD_MALVAR, GG_STORE_U16>};

static Kernel
choose_developer (const GgJob &job)
{
  bool is_rgb =
      job.write.store <= GG_STORE_U16 && job.write.n_channels == 3 && !job.write.swap_red_blue;
  return job.develop.method == GG_METHOD_MALVAR && is_rgb ? rgb_developers[job.write.store]
                                                          : developers[job.develop.method];
}

static dim3
count_tiles (int width, int height, int rows)
{
  return dim3 ((width + GG_TILE_WIDTH - 1) / GG_TILE_WIDTH, (height + rows - 1) / rows);
}

static cudaError_t
launch_tiles (const char *name, Kernel kernel, GgJob job, int height, int rows, cudaStream_t queue)
{
  Trace trace (name);
  void *arguments[] = {&job};
  return cudaLaunchKernel ((const void *) kernel, count_tiles (job.write.width, height, rows),
                           GG_THREADS, arguments, 0, queue);
}

static cudaError_t
launch_statistics (GgJob job, cudaStream_t queue)
{
  Trace trace ("statistics");
  const GgRect &region = job.metering.region;
  dim3 tiles = count_tiles (region.width, region.height, GG_STATISTICS_ROWS);
  int n_parts = max (min ((int) (tiles.x * tiles.y), GG_MAX_PARTIAL_TOTALS), 1);
  void *arguments[] = {&job, &n_parts};
  cudaError_t status = cudaMemsetAsync (job.statistics, 0, sizeof (GgStatistics), queue);

  if (status == cudaSuccess)
    status = cudaLaunchKernel ((const void *) sum_parts, dim3 (n_parts, job.input.n_planes),
                               GG_THREADS, arguments, 0, queue);
  if (status == cudaSuccess)
    status = cudaLaunchKernel ((const void *) conclude, 1, job.input.n_planes * 4 * GG_LANES,
                               arguments, 0, queue);
  return status;
}

cudaError_t
gg_kernels_launch (const GgJob *job, cudaStream_t queue)
{
  GgMethod method = job->develop.method;
  bool is_partial = gg_job_is_partial (job);
  cudaError_t status = cudaSuccess;

  if (job->statistics && !is_partial)
    status = launch_statistics (gg_job_for_statistics (job), queue);
  if (status != cudaSuccess)
    return status;
  if (job->is_copy)
    return cudaMemcpyAsync (job->write.data, job->input.data, job->write.size,
                            cudaMemcpyDeviceToDevice, queue);

  if (gg_strips_can_develop (*job))
    return gg_strips_develop (*job, queue);
  if (gg_strips_can_shrink (*job)) {
    /* It develops and shrinks in one sweep, and so waits for the whole frame. */
    if (is_partial)
      return cudaSuccess;
    GgJob rest = *job;
    status = gg_strips_shrink (rest, queue);
    return status != cudaSuccess || !rest.geometry.is_active
               ? status
               : launch_tiles ("resample", resample<3>, rest, rest.write.height, GG_RESAMPLE_ROWS,
                               queue);
  }

  GgJob developing = gg_job_for_developing (job);
  status =
      launch_tiles ("develop", choose_developer (developing), developing,
                    gg_job_find_band_end (job) - job->band.first, GG_DEVELOP_ROWS (method), queue);
  if (status == cudaSuccess && job->geometry.is_active && !is_partial)
    status = launch_tiles ("resample", method == GG_METHOD_MONO ? resample<1> : resample<3>, *job,
                           job->write.height, GG_RESAMPLE_ROWS, queue);
  return status;
}

cudaError_t
gg_kernels_load (void)
{
  const void *others[] = {(const void *) rgb_developers[0], (const void *) rgb_developers[1],
                          (const void *) resample<1>,       (const void *) resample<3>,
                          (const void *) sum_parts,         (const void *) conclude};
  cudaFuncAttributes attributes;
  cudaError_t status = gg_strips_load_developers ();

  if (status == cudaSuccess)
    status = gg_strips_load_shrinkers ();
  for (Kernel kernel : developers)
    if (status == cudaSuccess)
      status = cudaFuncGetAttributes (&attributes, (const void *) kernel);
  for (const void *kernel : others)
    if (status == cudaSuccess)
      status = cudaFuncGetAttributes (&attributes, kernel);
  return status;
}
