/* All that a user does in the first hour, with the twin of the vendor's description that
 * GPUGRAB_TEST_DESCRIPTION names. models.sh runs it on every description. */
#include "support/cameras.h"
#include "support/fake-usb.h"

#include <math.h>

#define WIDTH 320
#define HEIGHT 200
#define OFFSET_X 16
#define OFFSET_Y 8

static const guint8 colour[] = {200, 100, 50};

static gboolean
has (GgCamera *camera, const char *name)
{
  g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, name, NULL);
  return feature != NULL && gg_feature_is_writable (feature);
}

static gboolean
offers (GgCamera *camera, const char *name, const char *choice)
{
  g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, name, NULL);
  return feature != NULL && g_strv_contains (gg_feature_get_choices (feature), choice);
}

static gboolean
is_implemented (GgCamera *camera, const char *name)
{
  g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, name, NULL);
  return feature != NULL;
}

static void
require_near (GgCamera *camera, const char *name, double wanted)
{
  double value = 0;

  OK (gg_camera_get_float (camera, name, &value, &test_error));
  REQUIRE (fabs (value - wanted) <= wanted / 100, "%s is %g, not %g", name, value, wanted);
}

static const char *
write_picture (void)
{
  g_autoptr (GString) file = g_string_new ("P6 640 480 255\n");

  for (int i = 0; i < 640 * 480; i++)
    g_string_append_len (file, (const char *) colour, sizeof colour);
  return write_scratch ("colour.ppm", file->str, (gssize) file->len);
}

static gboolean
is_gige (const char *path)
{
  g_autofree char *xml = NULL;

  OK (g_file_get_contents (path, &xml, NULL, &test_error));
  return strstr (xml, "\"GevSCPSPacketSize\"") != NULL;
}

static Bench
open_model (const char *path)
{
  if (!is_gige (path)) {
    fake_usb_plug_twin (path, write_picture ());
    return open_bench (NULL, "usb:" FAKE_USB_SERIAL, "output=rgb8");
  }
  GgSimulator *twin = gg_simulator_new_twin (NULL, path, write_picture (), &test_error);
  OK (twin);
  return open_bench (twin, gg_simulator_get_address (twin), "output=rgb8");
}

static void
set_inside (Bench *bench, const char *name, const char *value)
{
  OK (bench->simulator != NULL ? gg_simulator_set (bench->simulator, name, value, &test_error)
                               : fake_usb_set (name, value, &test_error));
}

static void
lists_features (GgCamera *camera)
{
  g_auto (GStrv) names = gg_camera_list_features (camera, &test_error);

  OK (names);
  ck_assert_uint_gt (g_strv_length (names), 5);
  for (char **name = names; *name != NULL; name++) {
    g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, *name, &test_error);
    OK (feature);
  }
}

static void
takes_settings (Bench *bench)
{
  GgCamera *camera = bench->camera;

  set_features (camera, "Width=320 Height=200 OffsetX=16 OffsetY=8");
  require_feature (camera, "Width", "320");
  FAILS (gg_camera_set (camera, "Width", "99999", &test_error), GG_ERROR_INVALID, "range");
  if (bench->simulator != NULL) {
    set_features (camera, "GevSCPSPacketSize=8000 GevSCPD=8");
    require_feature (camera, "GevSCPSPacketSize", "8000");
  }
  /* Only a frame grabber's module may have an exposure time that cannot be set. */
  if (is_implemented (camera, "ExposureTime") && is_implemented (camera, "PayloadSize"))
    ck_assert (has (camera, "ExposureTime"));
  if (has (camera, "ExposureTime")) {
    set_features (camera, "ExposureTime=5000");
    require_near (camera, "ExposureTime", 5000);
  }
  if (is_implemented (camera, "AcquisitionFrameRate")) {
    set_features (camera, "AcquisitionFrameRate=200");
    require_near (camera, "AcquisitionFrameRate", 200);
  }
}

/* The part of the light that passes the polarizer of a pixel of the region, under the chart that
 * docs/simulator.md describes. */
static double
find_passed_part (int x, int y)
{
  static const int polarizers_degrees[2][2] = {{90, 45}, {135, 0}};
  int row = (OFFSET_Y + y) / 80 % 6, column = (OFFSET_X + x) / 80 % 6;
  double angle = (polarizers_degrees[y % 2][x % 2] - 30 * column) * G_PI / 180;

  return (1 + row / 5.0 * cos (2 * angle)) / 2;
}

/* Without polar=, a polarized format is mono, also one whose cells lie in an RGGB mosaic. */
static double
find_wanted (const char *format, int x, int y, int channel)
{
  double grey = 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];

  if (strstr (format, "Polarized") != NULL)
    return find_passed_part (x, y) *
           (g_str_has_prefix (format, "Bayer") ? colour[x / 2 % 2 + y / 2 % 2] : grey);
  return strstr (format, "Mono") != NULL ? grey : colour[channel];
}

/* The picture is at full brightness after 10 ms. */
static void
require_picture (GgCamera *camera, GgFrame *frame, const char *format)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  double scale = has (camera, "ExposureTime") ? 0.5 : 1;
  const guint8 *pixels = host_pixels (frame);

  ck_assert_uint_eq (gg_image_get_width (image), WIDTH);
  ck_assert_uint_eq (gg_image_get_height (image), HEIGHT);
  for (int i = 0; i < 3 * WIDTH * HEIGHT; i++) {
    double wanted = scale * find_wanted (format, i / 3 % WIDTH, i / 3 / WIDTH, i % 3);
    REQUIRE (fabs (pixels[i] - wanted) <= 2, "%s: byte %d is %d, not %g", format, i, pixels[i],
             wanted);
  }
}

static void
streams_every_format (Bench *bench)
{
  g_autoptr (GgFeature) formats = gg_camera_describe_feature (bench->camera, "PixelFormat", NULL);

  for (const char *const *name = gg_feature_get_choices (formats); *name != NULL; name++) {
    OK (gg_camera_set (bench->camera, "PixelFormat", *name, &test_error));
    OK (gg_stream_start (bench->stream, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench->stream);
    gg_stream_stop (bench->stream);
    require_picture (bench->camera, frame, *name);
  }
  OK (gg_camera_set (bench->camera, "PixelFormat",
                     offers (bench->camera, "PixelFormat", "Mono8")
                         ? "Mono8"
                         : gg_feature_get_choices (formats)[0],
                     &test_error));
}

static void
streams_exact_bytes (Bench *bench)
{
  guint64 last_id = 0, last_timestamp_ns = 0, shortest_ns = G_MAXUINT64;

  set_inside (bench, "SimPattern", "Counter");
  OK (set_pipeline (bench->stream, NULL, "output=raw"));
  OK (gg_stream_start (bench->stream, &test_error));
  for (int i = 0; i < 5; i++) {
    g_autoptr (GgFrame) frame = next_frame (bench->stream);
    require_counter (host_pixels (frame), (gsize) WIDTH * HEIGHT, host_pixels (frame)[0]);
    ck_assert (i == 0 || gg_frame_get_id (frame) > last_id);
    shortest_ns = MIN (shortest_ns, gg_frame_get_timestamp_ns (frame) - last_timestamp_ns);
    last_id = gg_frame_get_id (frame);
    last_timestamp_ns = gg_frame_get_timestamp_ns (frame);
  }
  gg_stream_stop (bench->stream);
  /* A busy host only ever makes the twin slower than its rate. */
  ck_assert_uint_ge (shortest_ns, 4900000);
}

static void
triggers (Bench *bench)
{
  GgCamera *camera = bench->camera;
  static const char *const outer[] = {"AcquisitionStart", "FrameBurstStart"};

  /* As another program may have left it. */
  for (gsize i = 0; i < G_N_ELEMENTS (outer); i++)
    if (offers (camera, "TriggerSelector", outer[i])) {
      OK (gg_camera_set (camera, "TriggerSelector", outer[i], &test_error));
      set_features (camera, "TriggerSource=Line1 TriggerMode=On");
    }
  if (offers (camera, "TriggerSource", "Software")) {
    OK (gg_camera_set_trigger_source (camera, "Software", &test_error));
    if (offers (camera, "TriggerSelector", outer[0]))
      set_features (camera, "TriggerSelector=AcquisitionStart");
    OK (gg_stream_start (bench->stream, &test_error));
    for (int i = 0; i < 3; i++) {
      guint64 number = gg_camera_trigger (camera, &test_error);
      OK (number);
      g_autoptr (GgFrame) frame = next_frame (bench->stream);
      ck_assert_uint_eq (gg_frame_get_trigger_number (frame), number);
    }
    FAILS (gg_stream_pop_frame (bench->stream, 40000, &test_error), GG_ERROR_TIMEOUT, "");
    gg_stream_stop (bench->stream);
  }
  OK (gg_camera_set_trigger_source (camera, NULL, &test_error));
  OK (gg_stream_start (bench->stream, &test_error));
  gg_frame_unref (next_frame (bench->stream));
  FAILS (gg_camera_trigger (camera, &test_error), GG_ERROR_INVALID, "runs freely");
  gg_stream_stop (bench->stream);
}

static void
obeys_actions (Bench *bench)
{
  if (bench->simulator == NULL || !(offers (bench->camera, "TriggerSource", "Action0") ||
                                    offers (bench->camera, "TriggerSource", "Action1")))
    return;

  g_autoptr (GgRig) rig = gg_rig_new (&bench->stream, 1, NULL);
  if (!is_implemented (bench->camera, "ActionDeviceKey")) {
    FAILS (gg_rig_use_actions (rig, NULL, 0, &test_error), GG_ERROR_UNSUPPORTED, "ActionDeviceKey");
    return;
  }
  OK (gg_rig_use_actions (rig, NULL, 0, &test_error));
  OK (gg_rig_start (rig, &test_error));
  guint64 number = gg_rig_trigger (rig, &test_error);
  OK (number);
  g_autoptr (GgFrameSet) set = gg_rig_pop_set (rig, PATIENCE_US, &test_error);
  OK (set);
  ck_assert (gg_frame_set_is_complete (set) && gg_frame_set_get_trigger_number (set) == number);
  g_clear_pointer (&rig, gg_rig_unref);
  gg_wait_for_cleanup ();
  OK (gg_camera_set_trigger_source (bench->camera, NULL, &test_error));
}

static void
delivers_chunks (Bench *bench)
{
  GgCamera *camera = bench->camera;
  double exposure_us = 0;

  if (!has (camera, "ChunkModeActive") || !has (camera, "ExposureTime"))
    return;
  set_features (camera, "ChunkModeActive=true");
  gboolean has_exposure = offers (camera, "ChunkSelector", "ExposureTime");
  if (has_exposure)
    set_features (camera, "ChunkSelector=ExposureTime ChunkEnable=true");
  OK (gg_stream_start (bench->stream, &test_error));
  g_autoptr (GgFrame) frame = next_frame (bench->stream);
  gg_stream_stop (bench->stream);

  require_counter (host_pixels (frame), (gsize) WIDTH * HEIGHT, host_pixels (frame)[0]);
  if (has_exposure || !is_implemented (camera, "ChunkSelector")) {
    ck_assert (gg_frame_get_chunk_float (frame, "ChunkExposureTime", &exposure_us));
    ck_assert_double_eq_tol (exposure_us, 5000, 50);
  }
  set_features (camera, "ChunkModeActive=false");
}

static char *
save (GgCamera *camera, const char *name)
{
  char *text = NULL;

  OK (gg_camera_save_features (camera, scratch_path (name), &test_error));
  OK (g_file_get_contents (scratch_path (name), &text, NULL, &test_error));
  return text;
}

static void
require_same_lines (const char *a, const char *b)
{
  gsize same = 0;

  while (a[same] == b[same] && a[same] != '\0')
    same++;
  same -= a[same] != b[same] ? MIN (same, 60) : 0;
  REQUIRE (g_str_equal (a, b), "The files differ:\n%.160s\n---\n%.160s", a + same, b + same);
}

/* A set-up file holds what a feature file does. This doubles the time, so only some models
 * take it. */
static void
loads_as_a_set_up (Bench *bench, const char *saved)
{
  g_autoptr (GgSetup) setup = gg_setup_new ();
  guint index = 0;

  OK (gg_setup_add_camera (setup, "one", bench->stream, &index, &test_error));
  OK (gg_setup_save (setup, scratch_path ("setup.ini"), &test_error));
  if (has (bench->camera, "Width"))
    set_features (bench->camera, "Width=128 Height=64");
  if (has (bench->camera, "ExposureTime")) {
    OK (gg_stream_set_auto_exposure (bench->stream, "on", &test_error));
    OK (gg_stream_set_auto_exposure (bench->stream, NULL, &test_error));
    set_features (bench->camera, "ExposureTime=700");
  }
  g_autoptr (GgSetup) loaded = gg_setup_load (scratch_path ("setup.ini"), &test_error);
  OK (loaded != NULL && gg_setup_apply (loaded, index, bench->stream, &test_error));
  g_autofree char *again = save (bench->camera, "again.pfs");
  require_same_lines (saved, again);
}

static void
saves_and_loads (Bench *bench)
{
  GgCamera *camera = bench->camera;
  g_autofree char *saved = save (camera, "saved.pfs");
  gboolean has_exposure = has (camera, "ExposureTime");

  if (has (camera, "Width"))
    set_features (camera, "Width=128 Height=64 OffsetX=400");
  if (has_exposure)
    set_features (camera, "ExposureTime=700");
  if (offers (camera, "TriggerSource", "Software"))
    OK (gg_camera_set_trigger_source (camera, "Software", &test_error));
  if (strchr (saved, '\t') == NULL)
    return;

  OK (gg_camera_load_features (camera, scratch_path ("saved.pfs"), GG_LOAD_DEFAULT, &test_error));
  g_autofree char *again = save (camera, "again.pfs");
  require_same_lines (saved, again);
  if (g_getenv ("GPUGRAB_TEST_SETUP") != NULL)
    loads_as_a_set_up (bench, saved);
  if (has (camera, "Width"))
    require_feature (camera, "Width", "320");
  if (has_exposure)
    require_near (camera, "ExposureTime", 5000);
}

static void
reconnects (Bench *bench)
{
  OK (gg_stream_start (bench->stream, &test_error));
  gg_frame_unref (next_frame (bench->stream));
  set_inside (bench, "SimOutageTime", "0");
  if (bench->simulator != NULL) {
    set_inside (bench, "DeviceReset", NULL);
  } else {
    fake_usb_unplug ();
    EVENTUALLY (gg_stream_get_state (bench->stream) == GG_STATE_RECONNECTING);
    fake_usb_plug_twin (g_getenv ("GPUGRAB_TEST_DESCRIPTION"), write_picture ());
  }
  EVENTUALLY (gg_stream_get_reconnect_count (bench->stream) == 1);

  g_autoptr (GgFrame) frame = next_frame (bench->stream);
  ck_assert_uint_eq (gg_image_get_width (gg_frame_get_image (frame, NULL)), WIDTH);
  if (has (bench->camera, "ExposureTime"))
    require_near (bench->camera, "ExposureTime", 5000);
}

START_TEST (works_at_the_first_try)
{
  const char *path = g_getenv ("GPUGRAB_TEST_DESCRIPTION");
  REQUIRE (path != NULL, "GPUGRAB_TEST_DESCRIPTION names no description");
  g_auto (Bench) bench = open_model (path);

  /* It starts once for each format, and the usual pool takes longer to make than a frame. */
  gg_stream_set_buffer_count (bench.stream, 8);
  gg_stream_set_slot_count (bench.stream, 4);
  lists_features (bench.camera);
  if (has (bench.camera, "Width"))
    takes_settings (&bench);
  if (is_implemented (bench.camera, "PayloadSize")) {
    streams_every_format (&bench);
    streams_exact_bytes (&bench);
    triggers (&bench);
    obeys_actions (&bench);
    delivers_chunks (&bench);
    saves_and_loads (&bench);
    reconnects (&bench);
    g_print ("Passed whole, on %s\n", bench.simulator != NULL ? "GigE" : "USB");
  } else {
    /* A frame grabber works the size out for a CoaXPress camera, or it is that grabber's module. */
    saves_and_loads (&bench);
    FAILS (gg_stream_start (bench.stream, &test_error), GG_ERROR_UNSUPPORTED, "no integer feature");
    g_print ("Passed for features alone\n");
  }
  clear_bench (&bench);
  fake_usb_unplug ();
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, works_at_the_first_try)
