#include "cli/calibrate/exposures.h"

#include "image/file.h"

#include <math.h>

/* As shares of full scale, or of all samples. */
#define BRIGHTEST_DARK 0.2
#define DIMMEST_FLAT 0.1
#define MOST_SATURATED 0.01

/* Frames go to the two sums in turn. What differs between them is noise, and not the pattern. */
struct Exposures {
  GgPicture shape;
  float *sums[2];
  guint counts[2];
  guint64 n_samples, n_saturated;
};

gboolean
add_exposure (Exposures **place, const GgPicture *picture, gboolean as_one_row, GError **error)
{
  guint n_folded = as_one_row ? picture->height : 1, height = picture->height / n_folded;
  gsize n_samples = gg_picture_count_samples (picture) / n_folded;
  const guint16 *samples = picture->data;
  Exposures *self = *place;

  if (self == NULL) {
    self = *place = g_new0 (Exposures, 1);
    self->shape = *picture;
    self->shape.height = height;
    for (int half = 0; half < 2; half++)
      self->sums[half] = g_new0 (float, n_samples);
  }
  if (picture->width != self->shape.width || height != self->shape.height ||
      picture->n_channels != self->shape.n_channels ||
      picture->full_scale != self->shape.full_scale)
    return gg_fail (error, GG_ERROR_INVALID,
                    "A frame of %ux%u differs in size or format from the first, of %ux%u",
                    picture->width, picture->height, self->shape.width, self->shape.height);

  int half = self->counts[0] > self->counts[1];
  for (gsize i = 0; i < n_samples; i++) {
    guint64 sum = 0;

    for (gsize row = 0; row < n_folded; row++) {
      sum += samples[row * n_samples + i];
      self->n_saturated += samples[row * n_samples + i] >= picture->full_scale;
    }
    self->sums[half][i] += (float) ((double) sum / n_folded);
  }
  self->n_samples += n_folded * n_samples;
  self->counts[half]++;
  return TRUE;
}

void
free_exposures (Exposures *exposures)
{
  g_free (exposures->sums[0]);
  g_free (exposures->sums[1]);
  g_free (exposures);
}

GgPicture *
find_mean_exposure (const Exposures *self, GError **error)
{
  GgPicture *mean = gg_picture_new (self->shape.width, self->shape.height, self->shape.n_channels,
                                    GG_SAMPLE_F32, error);

  for (gsize i = 0; mean != NULL && i < gg_picture_count_samples (mean); i++)
    ((float *) mean->data)[i] = (float) (((double) self->sums[0][i] + self->sums[1][i]) /
                                         (self->counts[0] + self->counts[1]));
  return mean;
}

typedef struct {
  double sum, squares, count;
} Spread;

static void
add_to_spread (Spread *spread, double value)
{
  *spread = (Spread){spread->sum + value, spread->squares + value * value, spread->count + 1};
}

static double
find_deviation (const Spread *spread)
{
  return sqrt (MAX (spread->squares / spread->count - pow (spread->sum / spread->count, 2), 0));
}

typedef struct {
  double level;   /* of the brightest site, in counts */
  double pattern; /* root mean square; in counts, or relative */
  double noise;   /* that is left in the mean, likewise; NaN of a single frame */
} Quality;

static Quality
judge_mean (const Exposures *self, const GgPicture *mean, gboolean is_relative)
{
  const float *values = mean->data;
  Spread sites[N_SITES] = {0}, pattern = {0}, differences = {0};
  double a = self->counts[0], b = self->counts[1], level = 0;

  for (gsize i = 0; i < gg_picture_count_samples (mean); i++)
    add_to_spread (&sites[find_site (mean, i)], values[i]);
  for (gsize i = 0; i < gg_picture_count_samples (mean); i++) {
    const Spread *site = &sites[find_site (mean, i)];
    double usual = site->sum / site->count;

    level = MAX (level, usual);
    add_to_spread (&pattern, (values[i] - usual) / (is_relative ? MAX (usual, 1) : 1));
    add_to_spread (&differences, (self->sums[0][i] / a - self->sums[1][i] / MAX (b, 1)) /
                                     (is_relative ? MAX (values[i], 1) : 1));
  }
  return (Quality){level, find_deviation (&pattern),
                   b > 0 ? find_deviation (&differences) * sqrt (a * b) / (a + b) : NAN};
}

static gboolean
save_mean (Calibration *calibration, const GgPicture *mean, Quality quality, const char *fault,
           GError **error)
{
  const char *unit = calibration->unit;
  g_autofree char *left =
      isnan (calibration->error_left)
          ? g_strdup ("One frame does not tell how much noise is left.")
          : g_strdup_printf ("The error left is %.3g %s; four times the frames would halve it.",
                             calibration->error_left, unit);

  calibration->report = g_strdup_printf (
      "The mean of %u frame%s has a level of %.4g counts, and %s of %.3g %s (RMS). %s",
      calibration->n_frames, calibration->n_frames > 1 ? "s" : "", quality.level, fault,
      calibration->error_before, unit, left);
  return gg_file_write (calibration->out, mean, error);
}

gboolean
make_dark_frame (Calibration *calibration, GError **error)
{
  const Exposures *self = calibration->exposures;
  g_autoptr (GgPicture) mean = find_mean_exposure (self, error);

  if (mean == NULL)
    return FALSE;
  Quality quality = judge_mean (self, mean, FALSE);
  if (quality.level > BRIGHTEST_DARK * self->shape.full_scale)
    return gg_fail (error, GG_ERROR_INVALID,
                    "The frames are not dark, but at %.0f%% of full scale; cap the lens",
                    100 * quality.level / self->shape.full_scale);
  calibration->error_before = quality.pattern;
  calibration->error_left = quality.noise;
  calibration->unit = "counts";
  return save_mean (calibration, mean, quality, "a fixed pattern", error);
}

gboolean
make_flat_field (Calibration *calibration, GError **error)
{
  const Exposures *self = calibration->exposures;
  g_autoptr (GgPicture) mean = find_mean_exposure (self, error);

  if (mean == NULL)
    return FALSE;
  Quality quality = judge_mean (self, mean, TRUE);
  double saturated = (double) self->n_saturated / (double) self->n_samples;
  if (saturated > MOST_SATURATED)
    return gg_fail (error, GG_ERROR_INVALID,
                    "%.0f%% of the samples are saturated; shorten the exposure", 100 * saturated);
  if (quality.level < DIMMEST_FLAT * self->shape.full_scale)
    return gg_fail (error, GG_ERROR_INVALID,
                    "The frames are at only %.1f%% of full scale; expose them to about half",
                    100 * quality.level / self->shape.full_scale);
  calibration->error_before = 100 * quality.pattern;
  calibration->error_left = 100 * quality.noise;
  calibration->unit = "%";
  return save_mean (calibration, mean, quality, "an unevenness", error);
}
