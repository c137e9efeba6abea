#include "pipeline/camera-model.h"

#include "base/matrix.h"

#include <math.h>

/* The view of a sensor that is tilted about x, and then about y. */
static void
find_tilt (double about_x, double about_y, double *tilt)
{
  const double first[] = {
      1, 0, 0, 0, cos (about_x), sin (about_x), 0, -sin (about_x), cos (about_x)};
  const double second[] = {cos (about_y), 0, -sin (about_y), 0, 1, 0,
                           sin (about_y), 0, cos (about_y)};

  gg_matrix_multiply (second, first, tilt);
  const double onto_plane[] = {tilt[8], 0, -tilt[2], 0, tilt[8], -tilt[5], 0, 0, 1};
  gg_matrix_multiply (onto_plane, tilt, tilt);
}

gboolean
gg_camera_model_set_matrices (GgCameraModel *model, const double *camera, const double *rotation,
                              const double *projection)
{
  /* OpenCV's maps leave the skew out. */
  const double unskewed[] = {camera[0], 0, camera[2], 0, camera[4], camera[5], 0, 0, 1};

  find_tilt (model->coefficients[12], model->coefficients[13], model->to_pixel);
  gg_matrix_multiply (unskewed, model->to_pixel, model->to_pixel);
  gg_matrix_multiply (projection, rotation, model->to_ray);
  return gg_matrix_invert (model->to_ray, model->to_ray);
}

void
gg_camera_model_resample (GgCameraModel *model, int axis, double step, double start)
{
  for (int i = 0; i < 3; i++) {
    model->to_ray[3 * i + 2] += start * model->to_ray[3 * i + axis];
    model->to_ray[3 * i + axis] *= step;
    model->to_pixel[3 * axis + i] =
        (model->to_pixel[3 * axis + i] - start * model->to_pixel[6 + i]) / step;
  }
}

void
gg_camera_model_distort (const GgCameraModel *model, double *x, double *y)
{
  const double *k = model->coefficients;
  double point[] = {*x, *y, 1};

  gg_matrix_apply (model->to_ray, point, point);
  double depth = point[2] > 0 ? point[2] : NAN;
  double u = point[0] / depth, v = point[1] / depth, r2 = u * u + v * v;

  if (model->is_fisheye) {
    double radius = sqrt (r2), angle = atan (radius), a2 = angle * angle;
    double bent = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    double scale = radius > 0 ? bent / radius : 1;

    point[0] = scale * u;
    point[1] = scale * v;
  } else {
    double scale =
        (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));

    point[0] = scale * u + 2 * k[2] * u * v + k[3] * (r2 + 2 * u * u) + r2 * (k[8] + r2 * k[9]);
    point[1] = scale * v + k[2] * (r2 + 2 * v * v) + 2 * k[3] * u * v + r2 * (k[10] + r2 * k[11]);
  }
  point[2] = 1;
  gg_matrix_apply (model->to_pixel, point, point);
  *x = point[0] / point[2];
  *y = point[1] / point[2];
}
