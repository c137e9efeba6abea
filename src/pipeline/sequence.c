#include "pipeline/sequence.h"

#include "base/error.h"

#define MAX_HISTORY_GIB 16

static gboolean
reserve_average (GgPlan *plan, GError **error)
{
  const GgInput *in = &plan->job.input;
  gsize n_samples = (gsize) in->width * (gsize) in->height * (gsize) in->n_planes;
  guint64 frame_bytes = n_samples * sizeof (guint16), limit = (guint64) MAX_HISTORY_GIB << 30;
  guint n_frames = (guint) plan->job.average.n_frames;

  if (n_frames * frame_bytes > limit)
    return gg_fail (
        error, GG_ERROR_LIMIT,
        "average=%u would keep more than the limit of %d GiB; average at most %u frames "
        "of %dx%d, or have the camera send a smaller region",
        n_frames, MAX_HISTORY_GIB, (guint) (limit / frame_bytes), in->width, in->height);
  plan->auxiliaries[GG_AUXILIARY_HISTORY].size = n_frames * frame_bytes;
  plan->auxiliaries[GG_AUXILIARY_SUMS].size = n_samples * sizeof (guint32);
  plan->auxiliaries[GG_AUXILIARY_MEANS].size = n_samples * sizeof (float);
  return TRUE;
}

static gboolean
reserve_overlap (GgPlan *plan, GError **error)
{
  const GgInput *in = &plan->job.input;
  gsize n_rows = (gsize) gg_plan_count_rows (&plan->job);
  /* Room for the longest rows with which a whole frame fits the payload. */
  gsize spare = in->size - MIN (in->size, gg_layout_get_bytes (&plan->layout));
  gsize stride = in->row_bits / 8 + spare / (gsize) MAX (in->height - 1, 1);

  plan->auxiliaries[GG_AUXILIARY_JOINED].size = (n_rows * stride + 3) / 4 * 4;
  return gg_check_image_size ("With overlap=, the image", (guint64) in->width, n_rows,
                              (guint64) in->encoding.bits, error);
}

gboolean
gg_sequence_reserve (GgPlan *plan, GError **error)
{
  return (plan->job.average.n_frames == 0 || reserve_average (plan, error)) &&
         (plan->job.overlap.n_rows == 0 || reserve_overlap (plan, error));
}

const char *
gg_sequence_find_objection (const GgLayout *layout)
{
  const GgEncoding *encoding = &layout->info->encoding;

  if (encoding->packing == GG_PACKING_PLANAR)
    return "the rows of a planar format lie apart; set another PixelFormat";
  if (layout->row_bits % 8 != 0 || layout->width % (guint) encoding->group != 0)
    return "its rows share bytes; set a Width that is a multiple of 4";
  return NULL;
}

gboolean
gg_sequence_check_frame (const GgPlan *plan, const GgLayout *layout, GError **error)
{
  guint n_rows = (guint) plan->job.overlap.n_rows;

  if (n_rows == 0)
    return TRUE;
  const char *objection = gg_sequence_find_objection (layout);
  if (objection == NULL && ((guint64) layout->height + n_rows) * (layout->row_bits / 8) >
                               plan->auxiliaries[GG_AUXILIARY_JOINED].size)
    objection = "its rows have more padding than when the stream was started; start it again";
  return objection == NULL ||
         gg_fail (error, GG_ERROR_INVALID, "overlap= cannot take the frame: %s", objection);
}
