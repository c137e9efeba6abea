/* A calibrated camera as OpenCV and ROS describe it. */
#pragma once

#include <glib.h>

#define GG_MAX_COEFFICIENTS 14

/* Matrices are row by row. */
typedef struct {
  guint width, height; /* of the images that were calibrated; 0 if unknown */
  gboolean is_fisheye;
  /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tx ty; or a fisheye's k1 to k4. */
  double coefficients[GG_MAX_COEFFICIENTS];
  double to_ray[9];   /* from a rectified pixel to a direction in front of the lens */
  double to_pixel[9]; /* from a distorted point to the camera's pixel */
} GgCameraModel;

/* Sets the two matrices, once the coefficients are there. `projection` is the camera matrix of the
 * rectified image. FALSE if it or the rotation has no inverse. */
gboolean gg_camera_model_set_matrices (GgCameraModel *model, const double *camera,
                                       const double *rotation, const double *projection);

/* Makes it the model of images whose pixel i along `axis` lies at `step` * i + `start`. */
void gg_camera_model_resample (GgCameraModel *model, int axis, double step, double start);

/* From a pixel of the rectified image to where the camera shows it; NaN if behind the camera. */
void gg_camera_model_distort (const GgCameraModel *model, double *x, double *y);
