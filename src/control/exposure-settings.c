#include "control/exposure-settings.h"

#include "base/error.h"
#include "base/text.h"
#include "pipeline/words.h"

#include <gpugrab/camera.h>
#include <gpugrab/feature.h>
#include <math.h>

#define DEFAULT_TARGET 0.3
#define LONGEST_WITHOUT_RATE_US 100000

/* Cameras round what they are given, so a smaller change would be made again and again. */
#define LEAST_CHANGE 0.005

static gboolean
read_limits (const char *text, double least, GgLimits *limits)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", 0);

  return g_strv_length (parts) == 2 && gg_text_to_double (parts[0], &limits->least) &&
         gg_text_to_double (parts[1], &limits->most) && limits->least >= least &&
         limits->most >= limits->least;
}

static gboolean
read_word (const char *word, GgExposureSettings *settings)
{
  const char *value = NULL;
  gboolean is_on = FALSE;

  if ((value = gg_word_get_value (word, "target")) != NULL)
    return gg_text_to_double (value, &settings->target) && settings->target >= 0.01 &&
           settings->target <= 0.95;
  if ((value = gg_word_get_value (word, "exposure")) != NULL)
    return settings->has_time_limits = read_limits (value, 0, &settings->time_us);
  if ((value = gg_word_get_value (word, "gain")) == NULL)
    return gg_text_to_boolean (word, &is_on) && is_on;
  settings->sets_gain = g_ascii_strcasecmp (value, "off") != 0;
  return !settings->sets_gain ||
         (settings->has_gain_limits = read_limits (value, -100, &settings->gain_db));
}

gboolean
gg_exposure_settings_parse (const char *text, GgExposureSettings *settings, GError **error)
{
  g_auto (GStrv) words = gg_pipeline_split (text, error);

  *settings = (GgExposureSettings){.target = DEFAULT_TARGET, .sets_gain = TRUE};
  for (char **word = words; words != NULL && *word != NULL; word++)
    if (!read_word (*word, settings))
      return gg_fail (error, GG_ERROR_INVALID,
                      "Bad automatic exposure \"%s\": expected on, off, or any of target= from "
                      "0.01 to 0.95, exposure=LEAST,MOST in microseconds, and gain=LEAST,MOST in "
                      "decibels or gain=off",
                      *word);
  return words != NULL;
}

/* ExposureTime or Gain at one moment. */
typedef struct {
  const char *name;
  gboolean is_in_decibels, is_integer;
  double value, minimum, maximum, increment;
} Level;

static double
from_decibels (double decibels)
{
  return pow (10, decibels / 20);
}

static double
to_linear (const Level *level, double value)
{
  return level->is_in_decibels ? from_decibels (value) : value;
}

/* A gain has a known scale if it is a float: decibels, or without that unit a factor from 1 up. */
static gboolean
read_level (GgCamera *camera, const char *name, Level *level, GError **error)
{
  g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, name, error);
  gboolean is_gain = g_str_equal (name, "Gain");

  *level = (Level){.name = name};
  if (feature == NULL)
    return FALSE;
  if (!gg_feature_is_writable (feature) || gg_feature_get_value (feature) == NULL ||
      !gg_text_to_double (gg_feature_get_value (feature), &level->value) ||
      !gg_feature_get_range (feature, &level->minimum, &level->maximum, &level->increment))
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "The camera's %s cannot be set just now", name);

  gboolean says_decibels = g_ascii_strcasecmp (gg_feature_get_unit (feature), "dB") == 0;
  level->is_integer = gg_feature_get_kind (feature) == GG_FEATURE_INTEGER;
  level->is_in_decibels = is_gain && (says_decibels || level->minimum < 1);
  return !is_gain || says_decibels || !level->is_integer ||
         gg_fail (error, GG_ERROR_UNSUPPORTED,
                  "The camera's gain is %s, in units that it does not state; use gain=off",
                  gg_feature_get_name (feature));
}

/* In linear terms: the part of `limits` that the camera allows, or its nearest value. */
static GgLimits
narrow (const Level *level, GgLimits limits)
{
  double least = to_linear (level, level->minimum), most = to_linear (level, level->maximum);
  return (GgLimits){CLAMP (limits.least, least, most), CLAMP (limits.most, least, most)};
}

/* The nearest value that the camera takes; inside the limits, if its steps allow. */
static double
find_value (const Level *level, GgLimits limits, double linear)
{
  double step = level->is_integer ? MAX (level->increment, 1) : level->increment;

  linear = CLAMP (linear, limits.least, limits.most);
  double value = level->is_in_decibels ? 20 * log10 (linear) : linear;
  if (step > 0) {
    value = level->minimum + step * round ((value - level->minimum) / step);
    value += to_linear (level, value) > limits.most * (1 + 1e-9)    ? -step
             : to_linear (level, value) < limits.least * (1 - 1e-9) ? step
                                                                    : 0;
  } else {
    value = round (1000 * value) / 1000;
  }
  return CLAMP (value, level->minimum, level->maximum);
}

static gboolean
move_level (GgCamera *camera, Level *level, GgLimits limits, double linear, guint *n_settings,
            GError **error)
{
  double value = find_value (level, limits, linear);

  if (fabs (to_linear (level, value) / to_linear (level, level->value) - 1) < LEAST_CHANGE)
    return TRUE;
  ++*n_settings;
  return (level->is_integer ? gg_camera_set_integer (camera, level->name, llround (value), error)
                            : gg_camera_set_float (camera, level->name, value, error)) &&
         gg_camera_get_float (camera, level->name, &level->value, error);
}

/* Selects the gain of all colours. Returns the selection to put back, or NULL. */
static char *
select_whole_gain (GgCamera *camera)
{
  g_autofree char *selected = gg_camera_get (camera, "GainSelector", NULL);

  if (selected == NULL || g_str_has_suffix (selected, "All") ||
      (!gg_camera_set (camera, "GainSelector", "All", NULL) &&
       !gg_camera_set (camera, "GainSelector", "AnalogAll", NULL)))
    return NULL;
  return g_steal_pointer (&selected);
}

static void
restore_selection (GgCamera *camera, char *selected)
{
  if (selected != NULL)
    gg_camera_set (camera, "GainSelector", selected, NULL);
  g_free (selected);
}

static gboolean
scale_levels (GgCamera *camera, const GgExposureSettings *settings, double *factor,
              guint *n_settings, GError **error)
{
  Level time, gain = {.value = 1, .minimum = 1, .maximum = 1};

  if (!read_level (camera, "ExposureTime", &time, error) ||
      (settings->sets_gain && !read_level (camera, "Gain", &gain, error)))
    return FALSE;
  /* Nothing can be scaled from 0. */
  time.minimum = MAX (time.minimum, MIN (time.increment > 0 ? time.increment : 1, time.maximum));
  time.value = MAX (time.value, 1e-3);

  GgLimits times = narrow (&time, settings->time_us);
  GgLimits gains = narrow (&gain, (GgLimits){from_decibels (settings->gain_db.least),
                                             from_decibels (settings->gain_db.most)});
  double before = time.value * to_linear (&gain, gain.value), wanted = before * *factor;
  /* Gain makes up for what the limit cuts off, and not for the rounding of the time. */
  gboolean needs_gain = wanted / gains.least > times.most;
  gboolean ok = move_level (camera, &time, times, wanted / gains.least, n_settings, error) &&
                move_level (camera, &gain, gains, needs_gain ? wanted / time.value : gains.least,
                            n_settings, error);

  *factor = time.value * to_linear (&gain, gain.value) / before;
  return ok;
}

gboolean
gg_exposure_scale (GgCamera *camera, const GgExposureSettings *settings, double *factor,
                   guint *n_settings, GError **error)
{
  char *selected = settings->sets_gain ? select_whole_gain (camera) : NULL;

  *n_settings = 0;
  gboolean ok = scale_levels (camera, settings, factor, n_settings, error);
  restore_selection (camera, selected);
  return ok;
}

static gboolean
check_overlap (const Level *level, GgLimits limits, const char *key, GError **error)
{
  return (limits.most >= to_linear (level, level->minimum) &&
          limits.least <= to_linear (level, level->maximum)) ||
         gg_fail (error, GG_ERROR_INVALID, "%s= lies outside the camera's %s, which is %g to %g",
                  key, level->name, level->minimum, level->maximum);
}

/* Without limits in the text, a gain that cannot be used is left alone. */
static gboolean
take_gain (GgCamera *camera, GgExposureSettings *settings, GError **error)
{
  char *selected = select_whole_gain (camera);
  GgLimits *limits = &settings->gain_db;
  Level gain;

  gg_camera_set (camera, "GainAuto", "Off", NULL);
  settings->sets_gain =
      read_level (camera, "Gain", &gain, settings->has_gain_limits ? error : NULL);
  restore_selection (camera, selected);
  if (settings->has_gain_limits)
    return settings->sets_gain &&
           check_overlap (&gain,
                          (GgLimits){from_decibels (limits->least), from_decibels (limits->most)},
                          "gain", error);
  *limits = (GgLimits){0, 100};
  return TRUE;
}

gboolean
gg_exposure_take_control (GgCamera *camera, GgExposureSettings *settings, GError **error)
{
  g_autoptr (GError) cause = NULL;
  double rate = 0;
  Level time;

  gg_camera_set (camera, "ExposureAuto", "Off", NULL);
  if (!read_level (camera, "ExposureTime", &time, &cause))
    return gg_fail (error, cause->code == GG_ERROR_NOT_FOUND ? GG_ERROR_UNSUPPORTED : cause->code,
                    "No automatic exposure: %s", cause->message);
  /* A longer exposure would lower the frame rate. */
  if (!settings->has_time_limits)
    settings->time_us.most =
        gg_camera_get_float (camera, "AcquisitionFrameRate", &rate, NULL) && rate > 0
            ? 1e6 / rate
            : LONGEST_WITHOUT_RATE_US;
  return (!settings->has_time_limits ||
          check_overlap (&time, settings->time_us, "exposure", error)) &&
         (!settings->sets_gain || take_gain (camera, settings, error));
}
