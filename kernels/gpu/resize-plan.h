/* The ways in which tiles resize: by resampling in their own pass, or by sums and a second pass. */
#pragma once

#include "argument.h"

#include <stdbool.h>

/* A kernel's tile, in developed pixels. */
typedef struct {
  int width, rows, warp_rows;
} GgTileShape;

/* Whether an image that `height` is enlarged, or shrunk so little that sums of it would be large.
 * If so, so is every shorter one. */
bool gg_is_resize_slight (const GgJob *job, int height);

GgResampling gg_plan_resampling (const GgJob *job, GgTileShape tile);
GgResizing gg_plan_resizing (const GgJob *job, GgTileShape tile);

/* Enough for the job's frame and for every shorter one. */
size_t gg_measure_sums (const GgJob *job, GgTileShape tile);
