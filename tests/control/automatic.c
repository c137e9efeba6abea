/* region=, balance=once and window=auto, on frames whose right values are known. */
#include "support/cameras.h"

#include <math.h>

#define SIDE 100

typedef guint16 Paint (guint x, guint y, guint number);

static Line
new_painted_line (const char *format, const char *pipeline)
{
  Line line = {.feed = gg_feed_new (gg_format_parse (format, NULL), SIDE, SIDE, NULL)};

  line.stream = new_stream (gg_feed_get_source (line.feed), pipeline);
  OK (gg_stream_start (line.stream, &test_error));
  return line;
}

static void
submit_painted (Line *line, Paint *paint, guint number)
{
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, PATIENCE_US, &test_error);

  OK (buffer);
  for (guint i = 0; i < SIDE * SIDE; i++)
    ((guint16 *) gg_feed_buffer_get_data (buffer))[i] = paint (i % SIDE, i / SIDE, number);
  OK (gg_feed_submit (line->feed, buffer, &test_error));
}

/* Red is 1000 / number of green's 1000, and blue 250. Frame 0 is black. */
static guint16
paint_tinted (guint x, guint y, guint number)
{
  return number == 0 ? 0 : x % 2 != y % 2 ? 1000 : x % 2 == 0 ? (guint16) (1000 / number) : 250;
}

static void
require_red (Line *line, double gain, int value)
{
  g_autoptr (GgFrame) frame = next_frame (line->stream);
  const guint16 *pixels = (const guint16 *) host_pixels (frame);

  ck_assert_double_eq_tol (
      gg_image_get_statistic (gg_frame_get_image (frame, NULL), 0, GG_STATISTIC_BALANCE), gain,
      1e-5);
  ck_assert_int_eq (pixels[0], value);
  ck_assert_int_eq (pixels[SIDE + 1], pixels[1]);
}

START_TEST (the_balance_is_held_from_the_first_frame_with_light)
{
  g_auto (Line) line = new_painted_line ("BayerRG12", "balance=once output=samples");
  const guint numbers[] = {0, 2, 4, 5, 1, 4};

  /* All at once, so that later frames are on their way before the first is done. */
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    submit_painted (&line, paint_tinted, numbers[i]);
  require_red (&line, 1, 0);
  for (gsize i = 1; i < G_N_ELEMENTS (numbers); i++)
    require_red (&line, 2, 2000 / (int) numbers[i]);

  OK (set_pipeline (line.stream, "side", "resize=10x10"));
  submit_painted (&line, paint_tinted, 4);
  require_red (&line, 2, 500);

  OK (set_pipeline (line.stream, NULL, "balance=once output=samples"));
  submit_painted (&line, paint_tinted, 4);
  require_red (&line, 4, 1000);

  gg_stream_stop (line.stream);
  OK (gg_stream_start (line.stream, &test_error));
  submit_painted (&line, paint_tinted, 5);
  require_red (&line, 5, 1000);
}
END_TEST

static double
take_red_gain (Bench *bench, guint width)
{
  for (;;) {
    g_autoptr (GgFrame) frame = next_frame (bench->stream);
    GgImage *image = gg_frame_get_image (frame, NULL);
    if (gg_image_get_width (image) == width)
      return gg_image_get_statistic (image, 0, GG_STATISTIC_BALANCE);
  }
}

START_TEST (the_balance_outlasts_a_change_of_region)
{
  g_auto (Bench) bench = new_bench ("balance=once");

  set_features (bench.camera, "Width=480 Height=480 ExposureTime=2000 GainSelector=Red Gain=6");
  OK (gg_stream_start (bench.stream, &test_error));
  double gain = take_red_gain (&bench, 480);
  ck_assert_double_eq_tol (gain, 0.5, 0.05);
  set_features (bench.camera, "Gain=0 Width=240");
  ck_assert_double_eq (take_red_gain (&bench, 240), gain);
}
END_TEST

/* As a thermal camera sees: a narrow band, from 29000 to 29099, and a few dead and hot pixels. */
static guint16
paint_narrow (guint x, guint y, guint n_outliers)
{
  return y == 0 && x < n_outliers ? 0 : y == 1 && x < n_outliers ? 65535 : (guint16) (29000 + x);
}

static guint16
paint_even (guint x G_GNUC_UNUSED, guint y G_GNUC_UNUSED, guint value)
{
  return (guint16) value;
}

static void
require_window (const char *format, const char *pipeline, Paint *paint, guint number, double low,
                double high)
{
  g_auto (Line) line = new_painted_line (format, pipeline);
  double found[2];

  submit_painted (&line, paint, number);
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  gg_image_get_window (gg_frame_get_image (frame, NULL), &found[0], &found[1]);
  REQUIRE (fabs (found[0] - low) < 0.01 && fabs (found[1] - high) < 0.01, "%s gave %g to %g",
           pipeline, found[0], found[1]);
}

START_TEST (the_window_spans_the_frames_own_values)
{
  require_window ("Mono16", "window=auto", paint_narrow, 0, 29000, 29099);
  require_window ("Mono16", "window=auto black=1000", paint_narrow, 0, 28000, 28099);
  require_window ("Mono16", "window=auto region=10x20+31+5", paint_narrow, 10, 29031, 29040);
  /* Outliers move it no further than to the edges of the histogram's bin. */
  require_window ("Mono16", "window=auto", paint_narrow, 10, 28928, 29183);
  require_window ("Mono16", "window=auto", paint_narrow, 11, 0, 65535);
  require_window ("Mono12", "window=auto", paint_even, 300, 0, 4095);
  require_window ("BayerRG12", "window=auto", paint_tinted, 2, 250, 1000);
  require_window ("BayerRG12", "window=auto balance=3,1,2", paint_tinted, 2, 500, 1500);
  require_window ("Mono12", "window=5,50", paint_even, 7, 5, 50);
  require_window ("Mono12", "", paint_even, 7, 0, 4095);

  g_auto (Line) line = new_painted_line ("Mono16", "window=auto output=mono8");
  submit_painted (&line, paint_narrow, 0);
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  for (int x = 0; x < SIDE; x++)
    ck_assert_int_eq (host_pixels (frame)[x], lround (255.0 * x / 99));
}
END_TEST

START_TEST (a_short_frame_may_end_inside_or_above_the_region)
{
  g_auto (Bench) bench = new_bench ("region=33x50+7+101 window=auto");
  const char *const faults[] = {"SimSentRows=0", "SimSentRows=110", "SimSentRows=60"};
  const guint counts[] = {33 * 50, 33 * 9, 0};

  set_features (bench.camera, COUNTING "ChunkModeActive=0 DeviceScanType=Linescan");
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++) {
    guint n_bins = 0, count = 0;

    inject (bench.simulator, faults[i]);
    OK (gg_stream_start (bench.stream, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    const guint32 *bins = gg_image_get_histogram (gg_frame_get_image (frame, NULL), 0, &n_bins);
    for (guint bin = 0; bin < n_bins; bin++)
      count += bins[bin];
    ck_assert_uint_eq (count, counts[i]);
    gg_stream_stop (bench.stream);
  }
  OK (set_pipeline (bench.stream, NULL, "region=33x50+300+0"));
  FAILS (gg_stream_start (bench.stream, &test_error), GG_ERROR_INVALID, "inside the frame");
}
END_TEST

START_TEST (the_white_of_limited_range_yuv_stays_white_under_a_balance)
{
  g_auto (Line) line = new_painted_line ("YCbCr601_422_8", "balance=0.5,1,0.75 output=rgb8");

  submit_painted (&line, paint_even, 128 << 8 | 235);
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  ck_assert_mem_eq (host_pixels (frame), "\xFF\xFF\xFF", 3);
}
END_TEST

START_TEST (a_part_of_an_image_can_be_downloaded)
{
  g_auto (Line) line = new_line ("");
  guint8 part[300];

  start_line (&line);
  OK (submit_frame (&line));
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  GgImage *image = gg_frame_get_image (frame, NULL);
  OK (gg_image_download_part (image, LINE_BYTES - sizeof part, part, sizeof part, &test_error));
  ck_assert_mem_eq (part, host_pixels (frame) + LINE_BYTES - sizeof part, sizeof part);
  FAILS (gg_image_download_part (image, LINE_BYTES - 1, part, 2, &test_error), GG_ERROR_INVALID,
         "outside an image");
  FAILS (gg_image_download_part (image, G_MAXSIZE, part, 2, &test_error), GG_ERROR_INVALID,
         "outside an image");
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, the_balance_is_held_from_the_first_frame_with_light,
           the_balance_outlasts_a_change_of_region, the_window_spans_the_frames_own_values,
           a_short_frame_may_end_inside_or_above_the_region,
           the_white_of_limited_range_yuv_stays_white_under_a_balance,
           a_part_of_an_image_can_be_downloaded)
