/* Dark frames and flat fields: the mean of many exposures, and how good it is. */
#pragma once

#include "cli/calibrate/calibration.h"
#include "image/picture.h"

/* Of 16-bit samples. Makes `*place` at the first. `as_one_row` takes the mean of its rows. */
gboolean add_exposure (Exposures **place, const GgPicture *picture, gboolean as_one_row,
                       GError **error);
void free_exposures (Exposures *exposures);

/* As floats. (transfer full) */
GgPicture *find_mean_exposure (const Exposures *self, GError **error);

gboolean make_dark_frame (Calibration *calibration, GError **error);
gboolean make_flat_field (Calibration *calibration, GError **error);

/* Samples that a mosaic's cell and the channels make alike share a site. */
#define N_SITES 12

static inline guint
find_site (const GgPicture *picture, gsize sample)
{
  gsize pixel = sample / picture->n_channels;
  return (guint) (pixel % picture->width % 2 + pixel / picture->width % 2 * 2 +
                  sample % picture->n_channels * 4);
}
