#include "frame/image.h"

gpointer
gg_image_get_device_data (GgImage *image)
{
  g_return_val_if_fail (image != NULL, NULL);
  return image->device_data;
}

gpointer
gg_image_get_host_data (GgImage *image)
{
  g_return_val_if_fail (image != NULL, NULL);
  return image->host_data;
}

guint
gg_image_get_width (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->shape.width;
}

guint
gg_image_get_height (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->shape.height;
}

gsize
gg_image_get_stride_bytes (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->shape.pitch;
}

gsize
gg_image_get_size_bytes (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->shape.size;
}

GgOutput
gg_image_get_output (GgImage *image)
{
  g_return_val_if_fail (image != NULL, GG_OUTPUT_RAW);
  return image->shape.output;
}

guint
gg_image_get_channel_count (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->shape.n_channels;
}

guint
gg_image_get_tile_count (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return MAX (image->shape.n_tiles, 1);
}

guint
gg_image_get_component_count (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return MAX (image->shape.n_components, 1);
}

gboolean
gg_image_is_bgr (GgImage *image)
{
  g_return_val_if_fail (image != NULL, FALSE);
  return image->shape.is_bgr;
}

GgPipeline *
gg_image_get_pipeline (GgImage *image)
{
  g_return_val_if_fail (image != NULL, NULL);
  return image->plan->pipeline;
}

guint
gg_image_get_statistics_channel_count (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  if (image->statistics == NULL)
    return 0;
  return image->job.input.is_mosaic ? 3 : (guint) image->job.input.n_planes;
}

static gboolean
is_balance_held (const GgImage *image)
{
  return image->plan->pipeline->settings[GG_KEY_BALANCE].keyword == GG_BALANCE_ONCE &&
         image->job.correction.auto_balance == NULL;
}

double
gg_image_get_statistic (GgImage *image, guint channel, GgStatistic statistic)
{
  g_return_val_if_fail (channel < gg_image_get_statistics_channel_count (image), 0);
  const GgTotals *totals = &image->statistics->channels[channel];

  /* A mosaic one pixel wide or high lacks a colour. */
  if (totals->count == 0 && statistic != GG_STATISTIC_BALANCE)
    return 0;
  switch (statistic) {
  case GG_STATISTIC_MINIMUM:
    return totals->minimum;
  case GG_STATISTIC_MAXIMUM:
    return totals->maximum;
  case GG_STATISTIC_MEAN:
    return totals->sum / totals->count;
  case GG_STATISTIC_SATURATED:
    return totals->saturated;
  case GG_STATISTIC_FOCUS:
    return totals->focus / totals->count;
  case GG_STATISTIC_BALANCE:
    return is_balance_held (image) ? image->job.correction.balance[channel]
                                   : image->statistics->balance[channel];
  default:
    g_return_val_if_reached (0);
  }
}

const guint32 *
gg_image_get_histogram (GgImage *image, guint channel, guint *n_bins)
{
  g_return_val_if_fail (channel < gg_image_get_statistics_channel_count (image), NULL);
  g_return_val_if_fail (n_bins != NULL, NULL);
  *n_bins = GG_HISTOGRAM_BINS;
  return image->statistics->histogram[channel];
}

void
gg_image_get_window (GgImage *image, double *low, double *high)
{
  g_return_if_fail (image != NULL && low != NULL && high != NULL);
  const GgSetting *given = &image->plan->pipeline->settings[GG_KEY_WINDOW];
  gboolean is_found = gg_setting_is_keyword (given) && image->statistics != NULL;

  *low = is_found ? image->statistics->window.low : given->numbers[0];
  *high = is_found                ? image->statistics->window.high
          : given->n_numbers == 2 ? given->numbers[1]
                                  : image->job.input.full_scale;
}
