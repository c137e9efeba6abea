/* The CUDA kernels, as C sees them. Both calls act on the current device. */
#pragma once

#include "job.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Loads every kernel now, so that no frame waits for that. */
cudaError_t gg_kernels_load (void);

/* Queues all passes of a job. */
cudaError_t gg_kernels_launch (const GgJob *job, cudaStream_t queue);

#ifdef __cplusplus
}
#endif
