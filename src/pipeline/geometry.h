/* The sizes and places of a job's images, and the way back from output to input. */
#pragma once

#include "pipeline/plan.h"

/* Sets the developed region, the geometry and the output's sides for the job's input size. A crop
 * ends with the last row of a frame that is shorter than the plan's. */
gboolean gg_geometry_lay_out (const GgPlan *plan, GgJob *job, GError **error);

/* Takes a point of the job's output to its input. */
void gg_geometry_trace (const GgPlan *plan, const GgJob *job, double *x, double *y);
