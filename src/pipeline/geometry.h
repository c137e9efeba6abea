/* The sizes and places of a job's images, and the way back from output to input. */
#pragma once

#include "pipeline/plan.h"

#define GG_MAX_TILES 4096

/* Sets the developed region, the geometry and the output's sides for the job's input size. A crop
 * ends with the last row of a frame that is shorter than the plan's. */
gboolean gg_geometry_lay_out (const GgPlan *plan, GgJob *job, GError **error);

/* Takes a point of one tile of the job's output to its input. Tiles are counted row by row. Rows
 * that overlap= has joined are above row 0. */
void gg_geometry_trace_tile (const GgPlan *plan, const GgJob *job, guint tile, double *x,
                             double *y);

/* The crop= that would give that tile. Without tiles, 0 is the crop. */
GgRect gg_geometry_find_tile (const GgJob *job, guint tile);
