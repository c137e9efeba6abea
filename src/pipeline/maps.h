/* Dark frames, flat fields, defect maps and remap tables, in the form that the kernels read. */
#pragma once

#include "pipeline/plan.h"

/* Checks the pipeline's files against the plan's input, and fills in the plan's auxiliaries. */
gboolean gg_maps_prepare (GgPlan *plan, GError **error);

/* Points the job's correction at a frame's part of the maps, which are in `auxiliaries`. */
void gg_maps_aim (const GgPlan *plan, const GgLayout *layout, gpointer const *auxiliaries,
                  GgJob *job);
