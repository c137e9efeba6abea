/* Which kernels a job takes, and their grids. */
#include "launch.h"

#include "entries.h"
#include "passes.h"
#include "strips.h"

#include <nvtx3/nvToolsExt.h>

#define BLOCK_THREADS (GG_GPU_LANES * GG_GPU_WARPS)

static unsigned
count_pieces (int size, int piece)
{
  return (unsigned) ((size + piece - 1) / piece);
}

static cudaError_t
launch (GgKernel kernel, unsigned n_across, unsigned n_down, unsigned n_threads, void **arguments,
        size_t shared_bytes, cudaStream_t queue)
{
  return cudaLaunchKernel (gg_entries_get (kernel), (dim3){n_across, n_down, 1},
                           (dim3){n_threads, 1, 1}, arguments, shared_bytes, queue);
}

static cudaError_t
launch_tiles (GgKernel kernel, GgJob job, int height, int rows, cudaStream_t queue)
{
  return launch (kernel, count_pieces (job.write.width, GG_TILE_WIDTH), count_pieces (height, rows),
                 BLOCK_THREADS, (void *[]){&job}, 0, queue);
}

static cudaError_t
launch_strips (GgStripLaunch strips, cudaStream_t queue)
{
  return launch (strips.kernel, (unsigned) strips.n_strips,
                 count_pieces (strips.n_rows, strips.argument.rows_per_warp), GG_GPU_LANES,
                 (void *[]){&strips.argument}, strips.shared_bytes, queue);
}

static cudaError_t
launch_statistics (GgJob job, cudaStream_t queue)
{
  const GgRect *region = &job.metering.region;
  unsigned n_tiles = count_pieces (region->width, GG_TILE_WIDTH) *
                     count_pieces (region->height, GG_STATISTICS_ROWS);
  unsigned n_planes = (unsigned) job.input.n_planes;
  int n_parts = gg_px_max (gg_px_min ((int) n_tiles, GG_MAX_PARTIAL_TOTALS), 1);
  void *arguments[] = {&job, &n_parts};
  cudaError_t status = cudaMemsetAsync (job.statistics, 0, sizeof (GgStatistics), queue);

  if (status == cudaSuccess)
    status = launch (GG_KERNEL_sum_parts, (unsigned) n_parts, n_planes, BLOCK_THREADS, arguments, 0,
                     queue);
  if (status == cudaSuccess)
    status = launch (GG_KERNEL_conclude, 1, 1, n_planes * 4 * GG_GPU_LANES, arguments, 0, queue);
  return status;
}

static cudaError_t
launch_developer (GgJob job, cudaStream_t queue)
{
  GgMethod method = job.develop.method;
  bool is_rgb =
      job.write.store <= GG_STORE_U16 && job.write.n_channels == 3 && !job.write.swap_red_blue;
  GgKernel kernel = method == GG_METHOD_MALVAR && is_rgb ? GG_KERNEL_malvar_rgb8 + job.write.store
                                                         : GG_KERNEL_mono + method;

  return launch_tiles (kernel, job, gg_job_find_band_end (&job) - job.band.first,
                       GG_DEVELOP_ROWS (method), queue);
}

void
gg_nvtx_push (const char *name)
{
  nvtxRangePushA (name);
}

void
gg_nvtx_pop (void)
{
  nvtxRangePop ();
}

#define TRACED(name, call) (gg_nvtx_push (name), end_trace (call))

static cudaError_t
end_trace (cudaError_t status)
{
  gg_nvtx_pop ();
  return status;
}

cudaError_t
gg_kernels_launch (const GgJob *job, cudaStream_t queue)
{
  bool is_partial = gg_job_is_partial (job);
  GgJob rest = *job;
  cudaError_t status = cudaSuccess;

  if (job->statistics && !is_partial)
    status = TRACED ("statistics", launch_statistics (gg_job_for_statistics (job), queue));
  if (status != cudaSuccess)
    return status;
  if (job->is_copy)
    return cudaMemcpyAsync (job->write.data, job->input.data, job->write.size,
                            cudaMemcpyDeviceToDevice, queue);

  if (gg_strips_can_develop (job))
    return TRACED ("develop", launch_strips (gg_strips_plan_developing (job), queue));
  /* Strips develop and shrink in one sweep, and so wait for the whole frame. */
  if (!gg_strips_can_shrink (job))
    status = TRACED ("develop", launch_developer (gg_job_for_developing (job), queue));
  else if (!is_partial)
    status = TRACED ("shrink", launch_strips (gg_strips_plan_shrinking (&rest), queue));
  if (status != cudaSuccess || !rest.geometry.is_active || is_partial)
    return status;

  GgKernel resampler =
      job->develop.method == GG_METHOD_MONO ? GG_KERNEL_resample_mono : GG_KERNEL_resample_colour;
  return TRACED ("resample",
                 launch_tiles (resampler, rest, rest.write.height, GG_RESAMPLE_ROWS, queue));
}

cudaError_t
gg_kernels_load (void)
{
  struct cudaFuncAttributes attributes;
  cudaError_t status = gg_entries_find ();

  for (GgKernel kernel = 0; kernel < GG_N_KERNELS && status == cudaSuccess; kernel++)
    status = cudaFuncGetAttributes (&attributes, gg_entries_get (kernel));
  return status;
}
