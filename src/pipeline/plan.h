/* GgPlan: a pipeline checked against a source's format, and turned into a job for the kernels. */
#pragma once

#include "image/layout.h"
#include "job.h"
#include "pipeline/pipeline.h"
#include "pipeline/shape.h"

/* What a job needs in device memory besides its input and results. */
typedef enum {
  GG_NEED_DARK,
  GG_NEED_GAIN,
  GG_NEED_DEFECTS,
  GG_NEED_TABLE,
  GG_NEED_LINEAR,
  GG_NEED_TALLY_PARTS,
  GG_N_NEEDS,
} GgNeedKind;

typedef struct {
  gsize size;        /* 0 if not needed */
  gpointer contents; /* NULL for scratch space */
} GgNeed;

typedef struct {
  GgPipeline *pipeline;
  GgLayout layout; /* of the largest frame */
  GgOutput output;
  gboolean has_statistics;
  GgNeed needs[GG_N_NEEDS];
  GgJob job; /* for the largest frame, with no pointer set */
} GgPlan;

/* Where one frame's job finds its memory. */
typedef struct {
  const guint8 *input;
  guint8 *output;
  GgStatistics *statistics;
  gpointer const *needs;
} GgJobMemory;

GgPlan *gg_plan_new (GgPipeline *pipeline, const GgLayout *layout, gsize payload_bytes,
                     GError **error);
void gg_plan_free (GgPlan *plan);

/* Makes the job for one frame, without allocating. The frame may be shorter than the plan's, or
 * have another stride or Bayer pattern. Fails if it differs otherwise or `size` is too small. */
gboolean gg_plan_make_job (const GgPlan *plan, const GgLayout *layout, gsize size,
                           const GgJobMemory *memory, GgJob *job, GError **error);

/* Of the image that a job of this plan writes. */
GgShape gg_plan_get_shape (const GgPlan *plan, const GgJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgPlan, gg_plan_free)
