/* The kernels, by the names under which host code in C launches them. */
#pragma once

#include "members.h"

#include <cuda_runtime_api.h>

/* Makes gg_entries_get() work. Any thread may call it, and again. */
cudaError_t gg_entries_find (void);

/* What cudaLaunchKernel() takes. */
const void *gg_entries_get (GgKernel kernel);
