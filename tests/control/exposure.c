/* The automatic exposure: its loop against a model of many scenes, and then on the simulator. */
#include "control/auto-exposure.h"
#include "control/exposure-loop.h"
#include "support/cameras.h"

#include <math.h>

#define N_FRAMES 40
#define N_SAMPLES 500
#define TARGET 0.3

static gboolean
is_on_target (double mean)
{
  return fabs (mean / TARGET - 1) <= 0.05;
}

typedef struct {
  guint n_off_target; /* up to the last frame that is */
  guint n_crossings;  /* from clearly too bright to clearly too dark, or back */
} Course;

static Course
judge_course (const double *means)
{
  Course course = {0};
  int side = 0;

  for (guint i = 0; i < N_FRAMES; i++) {
    if (is_on_target (means[i]))
      continue;
    course.n_off_target = i + 1;
    course.n_crossings += side == (means[i] > TARGET ? -1 : 1);
    side = means[i] > TARGET ? 1 : -1;
  }
  return course;
}

/* Brightness grows as the `contrast`th power across the scene, beside a lamp of that share. */
static GgBrightness
expose (double contrast, double lamp, double light)
{
  GgBrightness frame = {0};

  for (int i = 0; i < N_SAMPLES; i++) {
    double value = i < lamp * N_SAMPLES ? 1 : light * pow ((i + 0.5) / N_SAMPLES, contrast);
    frame.mean += MIN (value, 1) / N_SAMPLES;
    frame.saturated += value >= 1 ? 1.0 / N_SAMPLES : 0;
  }
  return frame;
}

static Course
follow_model (double contrast, double lamp, double step, guint delay, GRand *random)
{
  GgExposureLoop loop = {.target = TARGET};
  double means[N_FRAMES], set[N_FRAMES + 1] = {0.01};

  while (expose (contrast, lamp, set[0]).mean < TARGET)
    set[0] *= 1.01;
  for (guint i = 0, n_since = 1; i < N_FRAMES; i++, n_since++) {
    double flicker = g_rand_double_range (random, 0.995, 1.005);
    GgBrightness frame = expose (contrast, lamp, flicker * step * set[i - MIN (i, delay)]);
    double factor = gg_exposure_loop_is_current (&loop, frame, n_since)
                        ? gg_exposure_loop_find_factor (&loop, frame)
                        : 1;

    means[i] = frame.mean;
    set[i + 1] = set[i] * factor;
    if (factor != 1) {
      gg_exposure_loop_note_change (&loop, frame, factor, 1);
      n_since = 0;
    }
  }
  return judge_course (means);
}

START_TEST (the_loop_settles_on_any_scene_at_any_delay)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  const double contrasts[] = {0, 0.3, 1, 2, 4}, steps[] = {8, 0.125, 2, 0.5, 1.15};

  for (guint i = 0; i < 5 * 5 * 2 * 6; i++) {
    double contrast = contrasts[i % 5], step = steps[i / 5 % 5], lamp = 0.1 * (i / 25 % 2 == 1);
    guint delay = i / 50;
    Course course = follow_model (contrast, lamp, step, delay, random);

    REQUIRE (course.n_crossings <= 1 && course.n_off_target <= (delay == 0 ? 10 : 6 * (delay + 1)),
             "Contrast %g, lamp %g, step %g, delay %u: %u frames and %u crossings", contrast, lamp,
             step, delay, course.n_off_target, course.n_crossings);
  }
}
END_TEST

static Bench
new_exposed_bench (const char *pipeline, const char *settings)
{
  Bench bench = new_bench (pipeline);

  set_features (bench.camera, "Width=96 Height=480 PixelFormat=BayerRG12 TriggerMode=On");
  OK (gg_stream_set_auto_exposure (bench.stream, settings, &test_error));
  OK (gg_stream_start (bench.stream, &test_error));
  return bench;
}

/* A frame comes only once the last has had its answer, so the host's speed does not count. */
static double
take_mean (Bench *bench)
{
  OK (gg_camera_trigger (bench->camera, &test_error));
  g_autoptr (GgFrame) frame = next_frame (bench->stream);
  GgImage *image = gg_frame_get_image (frame, NULL);
  double sum = 0;

  EVENTUALLY (gg_auto_exposure_is_idle (bench->stream));
  for (guint site = 0; site < 4; site++)
    sum += gg_image_get_statistic (image, (site + 1) / 2, GG_STATISTIC_MEAN);
  return sum / 4 / 4095;
}

static Course
follow_light (Bench *bench, const char *light)
{
  double means[N_FRAMES];

  inject (bench->simulator, light);
  for (guint i = 0; i < N_FRAMES; i++)
    means[i] = take_mean (bench);
  return judge_course (means);
}

static double
read_number (Bench *bench, const char *feature)
{
  double value = 0;

  OK (gg_camera_get_float (bench->camera, feature, &value, &test_error));
  return value;
}

START_TEST (settles_within_ten_frames_of_an_eightfold_step)
{
  g_auto (Bench) bench = new_exposed_bench ("", "on");
  const char *const lights[] = {"SimLight=1", "SimLight=8", "SimLight=1", "SimLight=0.125",
                                "SimLight=1"};

  for (gsize i = 0; i < G_N_ELEMENTS (lights); i++) {
    Course course = follow_light (&bench, lights[i]);
    g_print ("%s: %u frames\n", lights[i], course.n_off_target);
    ck_assert_uint_le (course.n_off_target, 10);
    ck_assert_int_eq (gg_stream_get_exposure_state (bench.stream), GG_EXPOSURE_SETTLED);
    /* Gain comes in only once the exposure fills the time between frames. */
    ck_assert ((read_number (&bench, "Gain") > 0) == (i == 3));
    ck_assert_double_le (read_number (&bench, "ExposureTime"), 1e6 / 30);
  }
}
END_TEST

START_TEST (does_not_oscillate_when_settings_come_three_frames_late)
{
  g_auto (Bench) bench = new_exposed_bench ("", "on");
  const char *const lights[] = {"SimSettingDelay=3", "SimLight=8", "SimLight=1", "SimLight=0.125",
                                "SimLight=1"};

  for (gsize i = 0; i < G_N_ELEMENTS (lights); i++) {
    Course course = follow_light (&bench, lights[i]);
    g_print ("%s: %u frames, %u crossings\n", lights[i], course.n_off_target, course.n_crossings);
    ck_assert_uint_ge (course.n_off_target, 4);
    ck_assert_uint_le (course.n_off_target, 20);
    ck_assert_uint_le (course.n_crossings, 1);
  }
}
END_TEST

START_TEST (keeps_to_its_limits_and_says_so)
{
  g_auto (Bench) bench = new_exposed_bench ("", "Exposure = 500,4000 GAIN=1,6");

  set_features (bench.camera, "GainSelector=Red");
  follow_light (&bench, "SimLight=0");
  ck_assert_int_eq (gg_stream_get_exposure_state (bench.stream), GG_EXPOSURE_TOO_DARK);
  require_feature (bench.camera, "GainSelector", "Red");
  require_feature (bench.camera, "Gain", "0");
  set_features (bench.camera, "GainSelector=All");
  require_feature (bench.camera, "Gain", "6");
  require_feature (bench.camera, "ExposureTime", "4000");

  follow_light (&bench, "SimLight=1000");
  ck_assert_int_eq (gg_stream_get_exposure_state (bench.stream), GG_EXPOSURE_TOO_BRIGHT);
  require_feature (bench.camera, "Gain", "1");
  require_feature (bench.camera, "ExposureTime", "500");

  OK (gg_stream_set_auto_exposure (bench.stream, "off", &test_error));
  ck_assert_int_eq (gg_stream_get_exposure_state (bench.stream), GG_EXPOSURE_OFF);
  ck_assert_ptr_null (gg_stream_dup_auto_exposure (bench.stream));
}
END_TEST

START_TEST (meters_the_region_and_goes_on_after_a_refusal)
{
  g_auto (Bench) bench = new_exposed_bench ("region=40x480+0+0", "gain=off");

  ck_assert_uint_le (follow_light (&bench, "SimLight=2").n_off_target, 10);
  double time_us = read_number (&bench, "ExposureTime");

  /* Nobody takes these frames. */
  gg_stream_stop (bench.stream);
  gg_stream_set_policy (bench.stream, GG_POLICY_LATEST);
  set_features (bench.camera, "TriggerMode=Off");
  OK (gg_stream_start (bench.stream, &test_error));
  inject (bench.simulator, "SimDenyWrites=1 SimLight=1");
  EVENTUALLY (gg_stream_get_exposure_state (bench.stream) == GG_EXPOSURE_REFUSED);
  inject (bench.simulator, "SimDenyWrites=0");
  EVENTUALLY (gg_stream_get_exposure_state (bench.stream) == GG_EXPOSURE_SETTLED);
  ck_assert_double_eq_tol (read_number (&bench, "ExposureTime") / time_us, 2, 0.2);
}
END_TEST

START_TEST (refuses_with_the_cause)
{
  g_auto (Bench) bench = new_bench ("");
  g_auto (Line) line = new_line ("");
  const char *const texts[][2] = {{"target=30", "0.01 to 0.95"},
                                  {"exposure=100", "exposure=LEAST,MOST"},
                                  {"exposure=200,100", "exposure=LEAST,MOST"},
                                  {"speed=2", "\"speed=2\""},
                                  {"exposure=2e7,3e7", "which is 1 to 1e+07"},
                                  {"gain=50,60", "which is 0 to 48"}};

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    FAILS (gg_stream_set_auto_exposure (bench.stream, texts[i][0], &test_error), GG_ERROR_INVALID,
           texts[i][1]);
  FAILS (gg_stream_set_auto_exposure (line.stream, "on", &test_error), GG_ERROR_UNSUPPORTED,
         "no camera");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, the_loop_settles_on_any_scene_at_any_delay,
           settles_within_ten_frames_of_an_eightfold_step,
           does_not_oscillate_when_settings_come_three_frames_late, keeps_to_its_limits_and_says_so,
           meters_the_region_and_goes_on_after_a_refusal, refuses_with_the_cause)
