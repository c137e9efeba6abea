#include "control/exposure-loop.h"

#include <math.h>

#define TOLERANCE 0.04
#define MAX_FACTOR 16.0

/* A change that does not show by then, as in a picture that stays white, is taken as applied. */
#define MAX_WAITING_FRAMES 10

/* A step of the mean, as a logarithm, that noise does not explain. */
#define CLEAR_STEP 0.2

/* Keeps a black picture's ratios finite. */
#define LEAST_MEAN 1e-5

/* The mean of the saturated samples, in full scales, if they are spread as evenly as the others. */
static double
estimate_highlights (GgBrightness frame)
{
  return MIN ((1 + 1 / MAX (1 - frame.saturated, 1e-3)) / 2, 4);
}

static double
get_unsaturated_part (GgBrightness frame)
{
  return MAX (frame.mean - frame.saturated, LEAST_MEAN);
}

gboolean
gg_exposure_loop_is_current (GgExposureLoop *loop, GgBrightness frame, guint n_frames)
{
  if (n_frames == 0)
    return FALSE;
  if (!loop->is_waiting)
    return TRUE;
  double expected = log (loop->mean_expected / loop->mean_before);
  double seen = log (MAX (frame.mean, LEAST_MEAN) / loop->mean_before);
  gboolean shows = (expected < 0 ? -seen : seen) > MIN (fabs (expected) / 2, CLEAR_STEP);

  loop->is_waiting = (!shows || loop->waits_one_more) && n_frames < MAX_WAITING_FRAMES;
  loop->waits_one_more &= !shows;
  return !loop->is_waiting;
}

double
gg_exposure_loop_find_factor (const GgExposureLoop *loop, GgBrightness frame)
{
  double rest = get_unsaturated_part (frame), highlights = estimate_highlights (frame);
  double if_still_saturated = (loop->target - frame.saturated) / rest;
  double factor = if_still_saturated * highlights >= 1
                      ? if_still_saturated
                      : loop->target / (rest + frame.saturated * highlights);

  return fabs (frame.mean / loop->target - 1) <= TOLERANCE
             ? 1
             : CLAMP (factor, 1 / MAX_FACTOR, MAX_FACTOR);
}

void
gg_exposure_loop_note_change (GgExposureLoop *loop, GgBrightness frame, double factor,
                              guint n_settings)
{
  loop->is_waiting = TRUE;
  loop->waits_one_more = n_settings > 1;
  loop->mean_before = MAX (frame.mean, LEAST_MEAN);
  loop->mean_expected = factor * get_unsaturated_part (frame) +
                        frame.saturated * MIN (factor * estimate_highlights (frame), 1);
}
