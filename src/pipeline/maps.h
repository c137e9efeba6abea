/* Dark frames, flat fields, defect maps and remap tables, in the form that the kernels read. */
#pragma once

#include "pipeline/plan.h"

/* Checks the pipeline's files against the plan's input, and fills the plan's needs for them. */
gboolean gg_maps_prepare (GgPlan *plan, GError **error);
