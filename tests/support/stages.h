/* Stages that work on every backend, registered by name:
 *
 *   invert   255 - v, in place
 *   tally    a result of two numbers: the sum of the image's bytes, and of all images' so far
 *   top      the upper half of a mono8 image, as an output of its own
 *   fail     fails on its third frame
 *   hang     does not finish; on a real GPU, not for 30 s
 *   fault    writes to an address that is not there (CUDA alone)
 */
#pragma once

#include "support/stage-kernel.h"
#include "support/streams.h"

void register_test_stages (void);

/* Stages that are set up and not destroyed. */
int count_live_stages (void);
