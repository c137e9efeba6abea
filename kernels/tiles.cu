/* The kernels that work tile by tile. */
#include "develop.h"
#include "resample.h"
#include "statistics.h"

/* Lets kernels point into their argument without copying it to local memory. */
#define JOB_ARGUMENT const __grid_constant__ GgJob job

#define KERNEL(name, blocks_per_multiprocessor)                                                    \
  extern "C" __global__ void __launch_bounds__ (GG_THREADS, blocks_per_multiprocessor)             \
      gg_kernel_##name (JOB_ARGUMENT)

#define ANY_STORE (-1)

/* With a store, the kernel writes only RGB of that kind, and is spared choosing for every row. */
template <GgMethod method, int store = ANY_STORE>
GG_PIXEL void
develop (const GgJob &job)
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

#define DEVELOPER(name, ...)                                                                       \
  KERNEL (name, 4)                                                                                 \
  {                                                                                                \
    develop<__VA_ARGS__> (job);                                                                    \
  }

DEVELOPER (mono, GG_METHOD_MONO)
DEVELOPER (colour, GG_METHOD_COLOUR)
DEVELOPER (bin2, GG_METHOD_BIN2)
DEVELOPER (bilinear, GG_METHOD_BILINEAR)
DEVELOPER (malvar, GG_METHOD_MALVAR)
DEVELOPER (best, GG_METHOD_BEST)
DEVELOPER (malvar_rgb8, GG_METHOD_MALVAR, GG_STORE_U8)
DEVELOPER (malvar_rgb16, GG_METHOD_MALVAR, GG_STORE_U16)

template <int n_channels>
GG_PIXEL void
resample (const GgJob &job)
{
  __shared__ GG_ALIGNED float scratch[GG_RESAMPLE_FLOATS];
  __shared__ GgStaging stagings[GG_WARPS];

  gg_px_resample_tile (&job, n_channels, blockIdx.x * GG_TILE_WIDTH, blockIdx.y * GG_RESAMPLE_ROWS,
                       scratch, &stagings[GG_WARP]);
}

KERNEL (resample_mono, 4)
{
  resample<1> (job);
}

KERNEL (resample_colour, 4)
{
  resample<3> (job);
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
KERNEL (sum_parts, 2)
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
extern "C" __global__ void
gg_kernel_conclude (JOB_ARGUMENT, int n_parts)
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
