/* The kernels that need no tile, for frames whose rows are whole words of 8 pixels. */
#pragma once

#include "choice.h"

/* Changes a launch that is planned for tiles to one of those, if there is one for its job. */
void gg_launch_use_strips (GgLaunch *launch);

/* Likewise for a resize, which then has no last pass. False if it stays as it is. */
bool gg_launch_use_sweep (GgLaunch *launch);
