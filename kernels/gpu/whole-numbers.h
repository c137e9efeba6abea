#pragma once

#include "choice.h"

/* Changes a launch to rgb8, plain or with sRGB in its matrix, to one of develop-bytes.cu, if the
 * job allows that. */
void gg_launch_use_whole_numbers (GgLaunch *launch);
