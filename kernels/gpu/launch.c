#include "launch.h"

#include "choice.h"
#include "entries.h"
#include "passes.h"

#include <nvtx3/nvToolsExt.h>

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

/* How many tiles a block of the network has depends on which code the driver has taken. */
static cudaError_t
launch_one (GgLaunch *launch, cudaStream_t queue)
{
  const void *entry = gg_entries_get (launch->kernel);
  struct cudaFuncAttributes attributes = {.maxThreadsPerBlock = (int) launch->n_threads};
  cudaError_t status =
      launch->kernel == GG_KERNEL_neural || launch->kernel == GG_KERNEL_neural_to_bytes
          ? cudaFuncGetAttributes (&attributes, entry)
          : cudaSuccess;
  unsigned n_tiles = (unsigned) attributes.maxThreadsPerBlock / launch->n_threads;

  return status != cudaSuccess
             ? status
             : cudaLaunchKernel (entry,
                                 (dim3){(launch->n_across + n_tiles - 1) / n_tiles, launch->n_down,
                                        launch->n_deep},
                                 (dim3){launch->n_threads, n_tiles, 1},
                                 (void *[]){&launch->argument}, 0, queue);
}

static int
launch (const char *name, GgLaunches *launches, cudaStream_t queue)
{
  cudaError_t status = cudaSuccess;

  gg_nvtx_push (name);
  for (GgLaunch *one = launches->at; one < launches->at + launches->count && status == cudaSuccess;
       one++)
    status = launch_one (one, queue);
  gg_nvtx_pop ();
  return (int) status;
}

/* A device that cannot be asked will also fail the launch. */
static int
count_multiprocessors (void)
{
  int device = 0, count = 1;

  if (cudaGetDevice (&device) == cudaSuccess)
    cudaDeviceGetAttribute (&count, cudaDevAttrMultiProcessorCount, device);
  return count;
}

static int
copy (void *to, const void *from, size_t size, void *queue)
{
  return (int) cudaMemcpyAsync (to, from, size, cudaMemcpyDefault, queue);
}

static int
average (const GgJob *job, void *queue)
{
  GgLaunches launches;

  gg_choose_averaging (job, &launches);
  return launch ("average", &launches, queue);
}

static int
take_statistics (const GgJob *job, void *queue)
{
  cudaError_t status = cudaMemsetAsync (job->statistics, 0, sizeof (GgStatistics), queue);
  GgLaunches launches;

  gg_choose_statistics (job, count_multiprocessors (), &launches);
  return status != cudaSuccess ? (int) status : launch ("statistics", &launches, queue);
}

static int
develop (const GgJob *job, void *queue)
{
  GgLaunches launches;

  gg_choose_developing (job,
                        job->geometry.may_resize || job->develop.method == GG_METHOD_NEURAL
                            ? count_multiprocessors ()
                            : 1,
                        &launches);
  return launch ("develop", &launches, queue);
}

cudaError_t
gg_kernels_launch (const GgJob *job, cudaStream_t queue)
{
  static const GgPasses passes = {copy, average, take_statistics, develop};
  return (cudaError_t) gg_job_run (job, &passes, queue);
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
