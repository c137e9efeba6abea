#include "frame/image.h"

#include "pipeline/geometry.h"

#include <math.h>
#include <string.h>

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

/* What stages have made of the size that the built-in steps wrote. */
static void
find_scale (const GgImage *image, double *across, double *down)
{
  *across = (double) image->shape.width / image->job.write.width;
  *down = (double) image->shape.height / image->job.write.height;
}

void
gg_image_get_content (GgImage *image, guint *x, guint *y, guint *width, guint *height)
{
  g_return_if_fail (image != NULL && x != NULL && y != NULL && width != NULL && height != NULL);
  const GgRect *content = &image->job.geometry.content;
  double across = 1, down = 1;

  find_scale (image, &across, &down);
  *x = (guint) lround (across * content->x);
  *y = (guint) lround (down * content->y);
  *width = (guint) lround (across * (content->x + content->width)) - *x;
  *height = (guint) lround (down * (content->y + content->height)) - *y;
}

void
gg_image_map_to_sensor (GgImage *image, double x, double y, double *sensor_x, double *sensor_y)
{
  g_return_if_fail (image != NULL && sensor_x != NULL && sensor_y != NULL);
  double across = 1, down = 1;

  find_scale (image, &across, &down);
  x = (x + 0.5) / across - 0.5;
  y = (y + 0.5) / down - 0.5;
  gg_geometry_trace (image->plan, &image->job, &x, &y);
  *sensor_x = x;
  *sensor_y = y;
}

void
gg_image_map_points_to_sensor (GgImage *image, const double *points, gsize count, double *mapped)
{
  g_return_if_fail (image != NULL && (count == 0 || (points != NULL && mapped != NULL)));

  for (gsize i = 0; i < 2 * count; i += 2)
    gg_image_map_to_sensor (image, points[i], points[i + 1], &mapped[i], &mapped[i + 1]);
}

static void
enclose (GgImage *image, double x, double y, double *box)
{
  gg_image_map_to_sensor (image, x - 0.5, y - 0.5, &x, &y);
  box[0] = fmin (box[0], x + 0.5);
  box[1] = fmin (box[1], y + 0.5);
  box[2] = fmax (box[2], x + 0.5);
  box[3] = fmax (box[3], y + 0.5);
}

void
gg_image_map_boxes_to_sensor (GgImage *image, const double *boxes, gsize count, double *mapped)
{
  g_return_if_fail (image != NULL && (count == 0 || (boxes != NULL && mapped != NULL)));
  /* Only a warp bends a side. */
  int n_steps = image->job.geometry.warp != GG_WARP_NONE ? 64 : 1;

  for (const double *box = boxes; count > 0; count--, box += 4, mapped += 4) {
    double bounds[] = {NAN, NAN, NAN, NAN};

    for (int step = 0; step <= n_steps; step++) {
      double x = box[0] + (box[2] - box[0]) * step / n_steps;
      double y = box[1] + (box[3] - box[1]) * step / n_steps;

      enclose (image, x, box[1], bounds);
      enclose (image, x, box[3], bounds);
      enclose (image, box[0], y, bounds);
      enclose (image, box[2], y, bounds);
    }
    memcpy (mapped, bounds, sizeof bounds);
  }
}

static double
place_on_sensor (const GgAxis *axis, double place)
{
  place = place * gg_axis_get_step (axis) + gg_axis_get_centre (axis);
  return axis->is_reversed && axis->extent > 0 ? axis->extent - 1 - place : place;
}

void
gg_image_locate_on_sensor (GgImage *image, double x, double y, double *sensor_x, double *sensor_y)
{
  g_return_if_fail (image != NULL && sensor_x != NULL && sensor_y != NULL);
  const GgLayout *layout = image->input != NULL ? image->input : &image->plan->layout;

  gg_image_map_to_sensor (image, x, y, &x, &y);
  *sensor_x = place_on_sensor (&layout->readout.axes[0], layout->x + x);
  *sensor_y = place_on_sensor (&layout->readout.axes[1], layout->y + y);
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
