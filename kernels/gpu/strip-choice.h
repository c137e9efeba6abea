/* Choosing the kernels that need no tile. */
#pragma once

#include "choice.h"

/* Changes a launch that is planned for tiles to one of those, if there is one for its job. */
void gg_launch_use_strips (GgLaunch *launch);

/* Likewise for a warp, in warp-choice.c. */
void gg_launch_use_warp_strips (GgLaunch *launch);

/* In sweep-choice.c, for a resize whose sums are planned. It then has no last pass. */
bool gg_has_sweep (const GgArgument *argument);
void gg_launch_use_sweep (GgLaunch *launch, int n_multiprocessors);

/* In meter-choice.c, for the first kernel of the statistics. */
void gg_launch_meter_strips (GgLaunch *launch, int n_multiprocessors);
