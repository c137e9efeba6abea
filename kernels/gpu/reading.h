/* How the kernels read a job's input. */
#pragma once

#include "argument.h"

#include <stdbool.h>

/* Sets the argument's unit, its limits and its reading, from its job. The unit is a power of two if
 * that `is_wanted_exact` and the input allows it. */
void gg_argument_plan_reading (GgArgument *argument, bool is_wanted_exact);
