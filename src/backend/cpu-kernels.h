/* The kernels' passes, run tile by tile on the calling thread. */
#pragma once

#include "job.h"

void gg_cpu_run_job (const GgJob *job);
