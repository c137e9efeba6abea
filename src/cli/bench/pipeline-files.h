/* The maps and tables that pipelines name as "@NAME". Each is made once, in a temporary folder. */
#pragma once

#include "cli/bench/bench.h"

/* Points on each axis of look.cube. */
#define CUBE_SIDE 33

/* (transfer full) */
GgPipeline *load_pipeline (const Work *work, GError **error);
void remove_pipeline_files (void);

/* What the kernels read of the work's files for each frame. */
gsize count_file_bytes (const Work *work);

/* The source of each pixel under a mild barrel distortion. Values lie `step` floats apart. */
void fill_smooth_table (guint width, guint height, float *xs, float *ys, gsize step);
