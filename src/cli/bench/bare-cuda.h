/* What the baselines that call CUDA share. */
#pragma once

#include "cli/bench/bare.h"

#include <cuda_runtime_api.h>

gboolean check_cuda (cudaError_t status, GError **error);
