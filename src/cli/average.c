#include "cli/average.h"

#include "image/file.h"

struct Average {
  GgPicture shape;
  double *sums;
  guint64 count;
};

Average *
average_new (void)
{
  return g_new0 (Average, 1);
}

void
average_free (Average *average)
{
  g_free (average->sums);
  g_free (average);
}

gboolean
average_add (Average *average, const GgPicture *picture, GError **error)
{
  gsize n_samples = gg_picture_count_samples (picture);

  if (picture->is_bytes)
    return gg_fail (error, GG_ERROR_INVALID,
                    "--average needs samples, not packed bytes; leave output= out");
  if (average->count == 0) {
    average->shape = *picture;
    average->sums = g_new0 (double, n_samples);
  }
  if (picture->width != average->shape.width || picture->height != average->shape.height)
    return gg_fail (error, GG_ERROR_INVALID, "Cannot average frames of %ux%u and %ux%u",
                    average->shape.width, average->shape.height, picture->width, picture->height);

  for (gsize i = 0; i < n_samples; i++)
    average->sums[i] += gg_picture_get_sample (picture, i);
  average->count++;
  return TRUE;
}

gboolean
average_save (const Average *average, const char *path, GError **error)
{
  GgPicture mean = average->shape;

  if (mean.type == GG_SAMPLE_F16 || gg_file_get_kind (path) == GG_FILE_NPY)
    mean.type = GG_SAMPLE_F32;
  g_autofree gpointer data = mean.data = g_malloc (gg_picture_get_bytes (&mean));
  for (gsize i = 0; i < gg_picture_count_samples (&mean); i++) {
    double value = average->sums[i] / (double) average->count;
    if (mean.type == GG_SAMPLE_F32)
      ((float *) data)[i] = (float) value;
    else if (mean.type == GG_SAMPLE_U16)
      ((guint16 *) data)[i] = (guint16) (value + 0.5);
    else
      ((guint8 *) data)[i] = (guint8) (value + 0.5);
  }
  return gg_file_write (path, &mean, error);
}
