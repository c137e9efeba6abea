/* GgPlan: a pipeline checked against a source's format, and turned into a job for the kernels. */
#pragma once

#include "image/layout.h"
#include "job.h"
#include "pipeline/history.h"
#include "pipeline/pipeline.h"
#include "pipeline/shape.h"

/* What a job needs in device memory besides its input and results. */
typedef enum {
  GG_AUXILIARY_MAPS,
  GG_AUXILIARY_TABLE,
  GG_AUXILIARY_LUT,
  GG_AUXILIARY_PARTIAL_TOTALS,
  GG_AUXILIARY_JOINED,
  GG_AUXILIARY_HISTORY,
  GG_AUXILIARY_SUMS,
  GG_AUXILIARY_MEANS,
  GG_AUXILIARY_DENOISED,
  GG_AUXILIARY_SCRATCH,
  GG_N_AUXILIARIES,
} GgAuxiliaryKind;

typedef struct {
  gsize size;        /* 0 if not needed */
  gpointer contents; /* NULL for scratch space */
} GgAuxiliary;

typedef struct {
  GgPipeline *pipeline;
  GgLayout layout; /* of the largest frame */
  GgOutput output;
  gboolean has_statistics;
  GgAuxiliary auxiliaries[GG_N_AUXILIARIES];
  /* The size of the dark, flat and defect maps among them. If they cover the sensor, binned as the
   * frames are, each frame uses the part at its own offset. */
  guint map_width, map_height;
  gboolean are_maps_one_row;
  gboolean do_maps_cover_sensor;
  /* With calibration=: the file's model in the frame's pixels, from which the table is made. */
  GgCameraModel camera_model;
  gboolean does_table_follow_sensor;
  GgJob job; /* for the largest frame, joined to the one before, with no pointer set */
} GgPlan;

/* Where one frame's job finds its memory. */
typedef struct {
  const guint8 *input;
  guint8 *output;
  GgStatistics *statistics;
  gpointer const *auxiliaries;
  const GgHistory *history; /* of the jobs that have used these auxiliaries, or NULL */
  gboolean follows;         /* no frame was lost since the last of them */
} GgJobMemory;

GgPlan *gg_plan_new (GgPipeline *pipeline, const GgLayout *layout, gsize payload_bytes,
                     GError **error);
void gg_plan_free (GgPlan *plan);

/* For a plan of a known format, before it gets its memory. */
void gg_plan_add_statistics (GgPlan *plan);

/* Makes a job's `scratch` at least that large. Also before the plan gets its memory. */
void gg_plan_reserve_scratch (GgPlan *plan, gsize size);

/* Whether the plan is for such a frame, if that is long enough for its crop. */
gboolean gg_plan_check_frame (const GgPlan *plan, const GgLayout *layout, gsize size,
                              GError **error);

/* Makes the job for one frame, without allocating. The frame may be shorter than the plan's, or
 * have another stride or Bayer pattern. Fails if it differs otherwise or `size` is too small. */
gboolean gg_plan_make_job (const GgPlan *plan, const GgLayout *layout, gsize size,
                           const GgJobMemory *memory, GgJob *job, GError **error);

/* Of the image that a job of this plan writes. */
GgShape gg_plan_get_shape (const GgPlan *plan, const GgJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgPlan, gg_plan_free)

/* The frame's rows, and those that overlap= puts on top of them. */
static inline int
gg_plan_count_rows (const GgJob *job)
{
  return job->input.height + (job->overlap.is_joined ? job->overlap.n_rows : 0);
}

/* Whether the developed image is RGB. */
static inline gboolean
gg_plan_has_colour (const GgPlan *plan)
{
  GgMethod method = plan->job.develop.method;
  return method == GG_METHOD_POLAR ? plan->job.input.is_mosaic : method != GG_METHOD_MONO;
}

/* Without a `range`, which may be NULL, the format says it. */
void gg_input_set_yuv_matrix (GgInput *in, GgColours colours, const GgSetting *range);
