/* The decisions of the automatic exposure. It has no camera, thread or clock.
 *
 * A camera applies a setting some frames late, and does not say when. So after each change the loop
 * waits until it sees the effect, and never corrects the same error twice. */
#pragma once

#include <glib.h>

/* As shares of full scale, and of all samples. */
typedef struct {
  double mean, saturated;
} GgBrightness;

typedef struct {
  double target;
  /* Of the change whose effect has not been seen yet. */
  gboolean is_waiting, waits_one_more;
  double mean_before, mean_expected;
} GgExposureLoop;

/* Whether a frame shows the latest change. It is the `n_frames`th to have arrived since. */
gboolean gg_exposure_loop_is_current (GgExposureLoop *loop, GgBrightness frame, guint n_frames);

/* By how much to multiply exposure time and gain together; exactly 1 near the target. */
double gg_exposure_loop_find_factor (const GgExposureLoop *loop, GgBrightness frame);

/* `factor` is what the limits have left of it. Two settings may reach different frames. */
void gg_exposure_loop_note_change (GgExposureLoop *loop, GgBrightness frame, double factor,
                                   guint n_settings);
