/* The CUDA kernels, as C sees them. The first two calls act on the current device. */
#pragma once

#include "job.h"

#include <cuda_runtime_api.h>

/* Loads every kernel now, so that no frame waits for that. */
cudaError_t gg_kernels_load (void);

/* The bytes of job->scratch that it needs, or the job of any shorter frame. */
size_t gg_kernels_measure_scratch (const GgJob *job);

/* Queues all passes of a job. */
cudaError_t gg_kernels_launch (const GgJob *job, cudaStream_t queue);

/* A named range in Nsight. With MinGW, only one file can include NVTX. */
void gg_nvtx_push (const char *name);
void gg_nvtx_pop (void);
