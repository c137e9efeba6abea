/* An image: of a frame, or as a stage sees it, which has neither frame nor stages. */
#pragma once

#include "pipeline/plan.h"

typedef struct GgChain GgChain;

/* Where a pipeline's stages write, from the start of a slot's memory. */
typedef struct {
  gsize results[GG_MAX_STAGES], outputs[GG_MAX_STAGES];
} GgStageOffsets;

/* The application's own stages, as one frame meets them. */
typedef struct {
  GgChain *chain; /* NULL without stages */
  guint enabled;  /* a bit for each stage that runs */
  guint slot;
  guint8 *device_slot, *host_slot;
  const GgStageOffsets *offsets;
  /* In a batch: where the last stage that has an output writes it, and that stage. */
  guint8 *place;
  guint placed_stage;
} GgImageStages;

struct GgImage {
  const GgPlan *plan;
  GgJob job; /* of the built-in steps */
  GgShape shape;
  guint8 *device_data, *host_data;
  const GgLayout *input;          /* the frame's; NULL while a stage is set up */
  guint64 input_row;              /* the running number of its first row */
  const GgStatistics *statistics; /* on the host */

  GgFrame *frame;
  const char *name; /* of its pipeline */
  GgImageStages stages;
};

/* How many images the shape is a stack of: 1 without tiles and components. */
static inline gsize
gg_shape_count_parts (const GgShape *shape)
{
  return (gsize) MAX (shape->n_tiles, 1) * MAX (shape->n_components, 1);
}

guint gg_shape_get_dimensions (const GgShape *shape, gsize *dimensions);

/* Whether the two are the same tensor. */
gboolean gg_shape_is_alike (const GgShape *a, const GgShape *b);
