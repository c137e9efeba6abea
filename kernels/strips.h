/* The commonest jobs, Malvar on 8-bit mosaics, in half the instructions that tiles need. A GPU does
 * the rest, and a CPU everything, in tiles. */
#pragma once

#include "job.h"

#include <cuda_runtime_api.h>

cudaError_t gg_strips_load_developers ();
cudaError_t gg_strips_load_shrinkers ();

/* Straight to rgb8 or bgr8. */
bool gg_strips_can_develop (const GgJob &job);
cudaError_t gg_strips_develop (const GgJob &job, cudaStream_t queue);

/* To the final size, with no full-size image between. It leaves in `job` what remains for the
 * geometry pass: nothing, for an upright tensor. */
bool gg_strips_can_shrink (const GgJob &job);
cudaError_t gg_strips_shrink (GgJob &job, cudaStream_t queue);
