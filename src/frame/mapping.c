/* Where an image lies in its frame, and on the sensor. */
#include "frame/image.h"

#include "pipeline/geometry.h"

#include <math.h>
#include <string.h>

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

guint
gg_image_get_overlap_rows (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return image->shape.size > 0 && image->job.overlap.is_joined ? (guint) image->job.overlap.n_rows
                                                               : 0;
}

gint64
gg_image_get_first_row (GgImage *image)
{
  g_return_val_if_fail (image != NULL, 0);
  return (gint64) image->input_row - gg_image_get_overlap_rows (image) + image->job.geometry.crop_y;
}

void
gg_image_get_tile (GgImage *image, guint tile, guint *x, guint *y, guint *width, guint *height)
{
  g_return_if_fail (tile < gg_image_get_tile_count (image));
  g_return_if_fail (x != NULL && y != NULL && width != NULL && height != NULL);
  GgRect crop = gg_geometry_find_tile (&image->job, tile);

  *x = (guint) crop.x;
  *y = (guint) crop.y;
  *width = (guint) crop.width;
  *height = (guint) crop.height;
}

static void
trace (const GgImage *image, guint tile, double x, double y, double *sensor_x, double *sensor_y)
{
  double across = 1, down = 1;

  find_scale (image, &across, &down);
  x = (x + 0.5) / across - 0.5;
  y = (y + 0.5) / down - 0.5;
  gg_geometry_trace_tile (image->plan, &image->job, tile, &x, &y);
  *sensor_x = x;
  *sensor_y = y;
}

void
gg_image_map_to_sensor (GgImage *image, double x, double y, double *sensor_x, double *sensor_y)
{
  g_return_if_fail (image != NULL && sensor_x != NULL && sensor_y != NULL);
  trace (image, 0, x, y, sensor_x, sensor_y);
}

void
gg_image_map_points_to_sensor (GgImage *image, const double *points, gsize count, double *mapped)
{
  gg_image_map_tile_points_to_sensor (image, 0, points, count, mapped);
}

void
gg_image_map_tile_points_to_sensor (GgImage *image, guint tile, const double *points, gsize count,
                                    double *mapped)
{
  g_return_if_fail (tile < gg_image_get_tile_count (image));
  g_return_if_fail (count == 0 || (points != NULL && mapped != NULL));

  for (gsize i = 0; i < 2 * count; i += 2)
    trace (image, tile, points[i], points[i + 1], &mapped[i], &mapped[i + 1]);
}

static void
enclose (const GgImage *image, guint tile, double x, double y, double *box)
{
  trace (image, tile, x - 0.5, y - 0.5, &x, &y);
  box[0] = fmin (box[0], x + 0.5);
  box[1] = fmin (box[1], y + 0.5);
  box[2] = fmax (box[2], x + 0.5);
  box[3] = fmax (box[3], y + 0.5);
}

void
gg_image_map_boxes_to_sensor (GgImage *image, const double *boxes, gsize count, double *mapped)
{
  gg_image_map_tile_boxes_to_sensor (image, 0, boxes, count, mapped);
}

void
gg_image_map_tile_boxes_to_sensor (GgImage *image, guint tile, const double *boxes, gsize count,
                                   double *mapped)
{
  g_return_if_fail (tile < gg_image_get_tile_count (image));
  g_return_if_fail (count == 0 || (boxes != NULL && mapped != NULL));
  /* Only a warp bends a side. */
  int n_steps = image->job.geometry.warp != GG_WARP_NONE ? 64 : 1;

  for (const double *box = boxes; count > 0; count--, box += 4, mapped += 4) {
    double bounds[] = {NAN, NAN, NAN, NAN};

    for (int step = 0; step <= n_steps; step++) {
      double x = box[0] + (box[2] - box[0]) * step / n_steps;
      double y = box[1] + (box[3] - box[1]) * step / n_steps;

      enclose (image, tile, x, box[1], bounds);
      enclose (image, tile, x, box[3], bounds);
      enclose (image, tile, box[0], y, bounds);
      enclose (image, tile, box[2], y, bounds);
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
  gg_image_locate_tile_on_sensor (image, 0, x, y, sensor_x, sensor_y);
}

void
gg_image_locate_tile_on_sensor (GgImage *image, guint tile, double x, double y, double *sensor_x,
                                double *sensor_y)
{
  g_return_if_fail (tile < gg_image_get_tile_count (image) && sensor_x != NULL && sensor_y != NULL);
  const GgLayout *layout = image->input != NULL ? image->input : &image->plan->layout;

  trace (image, tile, x, y, &x, &y);
  *sensor_x = place_on_sensor (&layout->readout.axes[0], layout->x + x);
  *sensor_y = place_on_sensor (&layout->readout.axes[1], layout->y + y);
}
