/* gpugrabsrc in pipelines that the test watches from an appsink. */
#include "support/cameras.h"

#include <dlfcn.h>
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>

#define PATIENCE (PATIENCE_US * GST_USECOND)

typedef struct {
  GgSimulator *simulator;
  GstElement *pipeline, *source, *sink;
} Player;

/* Another build of it can be held to the same tests. */
static const char *
get_plugin (void)
{
  return g_getenv ("GPUGRAB_TEST_PLUGIN") != NULL ? g_getenv ("GPUGRAB_TEST_PLUGIN") : PLUGIN;
}

/* Nothing in it drops buffers, so it holds as many as have not been pulled. */
static Player
play (const char *settings, const char *properties)
{
  Player player = {.simulator = gg_simulator_new (NULL, NULL, NULL)};

  g_setenv ("GST_REGISTRY", scratch_path ("registry"), TRUE);
  g_setenv ("GST_REGISTRY_FORK", "no", TRUE);
  gst_init (NULL, NULL);
  gst_object_unref (gst_plugin_load_file (get_plugin (), NULL));
  g_autofree char *text =
      g_strdup_printf ("gpugrabsrc name=source camera=%s backend=%s features=\"" COUNTING
                       "%s\" %s ! queue max-size-buffers=0 max-size-time=0 max-size-bytes=0 ! "
                       "appsink name=sink sync=false enable-last-sample=false",
                       gg_simulator_get_address (player.simulator),
                       test_backend_is ("cuda") ? "cuda" : "cpu", settings, properties);
  OK (player.pipeline = gst_parse_launch (text, &test_error));
  player.source = gst_bin_get_by_name (GST_BIN (player.pipeline), "source");
  player.sink = gst_bin_get_by_name (GST_BIN (player.pipeline), "sink");
  ck_assert_int_ne (gst_element_set_state (player.pipeline, GST_STATE_PLAYING),
                    GST_STATE_CHANGE_FAILURE);
  return player;
}

static void
clear_player (Player *player)
{
  if (player->pipeline == NULL)
    return;
  gst_element_set_state (player->pipeline, GST_STATE_NULL);
  gst_object_unref (player->sink);
  gst_object_unref (player->source);
  gst_clear_object (&player->pipeline);
  /* The plug-in has the shared library, and this program a copy of its own. */
  void (*wait_for_cleanup) (void) = NULL;
  *(gpointer *) &wait_for_cleanup = dlsym (dlopen (get_plugin (), RTLD_NOW), "gg_wait_for_cleanup");
  wait_for_cleanup ();
  gg_simulator_free (player->simulator);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Player, clear_player)

static GstSample *
pull (Player *player)
{
  GstSample *sample = gst_app_sink_try_pull_sample (GST_APP_SINK (player->sink), PATIENCE);
  ck_assert_ptr_nonnull (sample);
  return sample;
}

static GstMessage *
expect_message (Player *player, GstMessageType type)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (player->pipeline);
  GstMessage *message = gst_bus_timed_pop_filtered (bus, PATIENCE, type);
  ck_assert_ptr_nonnull (message);
  return message;
}

/* Only a wrapped frame has the meta. */
static gboolean
check_and_tell_if_wrapped (GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstMapInfo map;

  gst_buffer_map (buffer, &map, GST_MAP_READ);
  require_counter (map.data, map.size, GST_BUFFER_OFFSET (buffer));
  gst_buffer_unmap (buffer, &map);
  return gst_buffer_get_video_meta (buffer) != NULL;
}

/* Aravis would discard the frames after a restart of the ids, until its stream was made anew. */
START_TEST (takes_the_direct_receiver)
{
  g_auto (Player) player = play ("SimFirstId=50 AcquisitionFrameRate=20", "receiver=direct");
  guint64 id = G_MAXUINT64;

  gst_sample_unref (pull (&player));
  inject (player.simulator, "SimFirstId=1 SimResetIds");
  for (guint64 number = 2; id >= 50; number++) {
    g_autoptr (GstSample) sample = pull (&player);
    guint8 first_byte = 0;

    id = GST_BUFFER_OFFSET (gst_sample_get_buffer (sample));
    gst_buffer_extract (gst_sample_get_buffer (sample), 0, &first_byte, 1);
    ck_assert_uint_eq (first_byte, number % 251);
  }
}
END_TEST

START_TEST (goes_on_with_live_frames_after_a_pause)
{
  g_auto (Player) player = play ("", "");
  guint n_stale = 0;

  gst_sample_unref (pull (&player));
  gst_element_set_state (player.pipeline, GST_STATE_PAUSED);
  Bench bench = {.simulator = player.simulator};
  guint64 paused = ask_simulator (&bench, "SimFramesSent");
  EVENTUALLY (ask_simulator (&bench, "SimFramesSent") > paused + 60);
  gst_element_set_state (player.pipeline, GST_STATE_PLAYING);
  for (guint64 id = 0; id < paused + 50;) {
    g_autoptr (GstSample) sample = pull (&player);
    id = GST_BUFFER_OFFSET (gst_sample_get_buffer (sample));
    n_stale += id > paused && id < paused + 50;
  }
  /* That is the one which it was waiting for at the pause. */
  ck_assert_uint_le (n_stale, 1);
}
END_TEST

START_TEST (goes_on_after_pauses_that_end_at_once)
{
  g_auto (Player) player = play ("", "");
  Bench bench = {.simulator = player.simulator};

  for (guint64 i = 0, id = 0; i < 20; i++) {
    gst_element_get_state (player.pipeline, NULL, NULL, PATIENCE);
    gst_element_set_state (player.pipeline, GST_STATE_PAUSED);
    gst_element_set_state (player.pipeline, GST_STATE_PLAYING);
    for (guint64 sent = ask_simulator (&bench, "SimFramesSent"); id <= sent;) {
      g_autoptr (GstSample) sample = pull (&player);
      id = GST_BUFFER_OFFSET (gst_sample_get_buffer (sample));
    }
  }
}
END_TEST

START_TEST (refuses_a_stack_of_pictures)
{
  static const char *const cases[][2] = {
      {"", "pipeline=tiles=64x64+8"},
      {"", "pipeline=\"tiles=64x64+8 output=nv12\""},
      {"PixelFormat=Polarized8", "pipeline=polar=angles"},
      {"PixelFormat=Polarized8", "pipeline=polar=stokes"},
      {"PixelFormat=BayerRGPolarized12p", "pipeline=polar=angles"}};

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (Player) player = play (cases[i][0], cases[i][1]);
    g_autoptr (GstMessage) message = expect_message (&player, GST_MESSAGE_ERROR);
    g_autoptr (GError) error = NULL;

    gst_message_parse_error (message, &error, NULL);
    REQUIRE (strstr (error->message, "stack of pictures") != NULL, "%s: %s", cases[i][1],
             error->message);
  }
}
END_TEST

START_TEST (applies_a_pipeline_that_comes_with_refused_features)
{
  g_auto (Player) player = play ("", "");

  gst_sample_unref (pull (&player));
  gst_element_set_state (player.pipeline, GST_STATE_PAUSED);
  g_object_set (player.source, "features", "Wdith=8", "pipeline", "crop=64x32+0+0", NULL);
  gst_element_set_state (player.pipeline, GST_STATE_PLAYING);
  gst_message_unref (expect_message (&player, GST_MESSAGE_WARNING));
  for (gsize size = 0, n_left = 2000; size != (gsize) 64 * 32; n_left--) {
    g_autoptr (GstSample) sample = pull (&player);
    size = gst_buffer_get_size (gst_sample_get_buffer (sample));
    REQUIRE (n_left > 0, "The pipeline was not applied");
  }
}
END_TEST

START_TEST (held_buffers_stay_intact_and_stall_nothing)
{
  Player player = play ("", "slot-count=6");
  GstSample *held[40];

  for (int i = 0; i < 40; i++)
    held[i] = pull (&player);
  clear_player (&player);
  for (int i = 0; i < 40; i++) {
    ck_assert_int_eq (check_and_tell_if_wrapped (held[i]), i < 4);
    gst_sample_unref (held[i]);
  }
}
END_TEST

START_TEST (timestamps_are_live_and_losses_are_discontinuities)
{
  g_auto (Player) player = play ("SimFrameLossRatio=0.2", "");
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  guint64 last_id = G_MAXUINT, n_gaps = 0;
  GstClockTime last_time = 0, latency = 0;
  gboolean is_live = FALSE;

  for (int i = 0; i < 60; i++) {
    g_autoptr (GstSample) sample = pull (&player);
    GstBuffer *buffer = gst_sample_get_buffer (sample);
    gboolean follows = GST_BUFFER_OFFSET (buffer) == last_id + 1;

    check_and_tell_if_wrapped (sample);
    ck_assert_int_eq (GST_BUFFER_IS_DISCONT (buffer), !follows);
    ck_assert (GST_BUFFER_PTS (buffer) > last_time &&
               GST_BUFFER_DURATION (buffer) == 5 * GST_MSECOND);
    ck_assert_uint_le (GST_BUFFER_PTS (buffer),
                       gst_element_get_current_running_time (player.source));
    n_gaps += !follows;
    last_id = GST_BUFFER_OFFSET (buffer);
    last_time = GST_BUFFER_PTS (buffer);
  }
  ck_assert_uint_gt (n_gaps, 3);
  ck_assert (gst_element_query (player.source, query));
  gst_query_parse_latency (query, &is_live, &latency, NULL);
  ck_assert (is_live && latency > 10 * GST_MSECOND);
}
END_TEST

static void
pull_until (Player *player, GstVideoFormat format, int width)
{
  GstVideoInfo video;

  gst_video_info_init (&video);
  for (int i = 0; video.width != width || GST_VIDEO_INFO_FORMAT (&video) != format; i++) {
    g_autoptr (GstSample) sample = pull (player);
    ck_assert (i < 5000 && gst_video_info_from_caps (&video, gst_sample_get_caps (sample)));
    ck_assert_uint_eq (gst_buffer_get_size (gst_sample_get_buffer (sample)), video.size);
  }
}

START_TEST (caps_follow_the_region_and_the_pipeline)
{
  g_auto (Player) player = play ("", "");

  pull_until (&player, GST_VIDEO_FORMAT_GRAY8, 320);
  g_object_set (player.source, "features", "Width=101 PixelFormat=Mono12", NULL);
  pull_until (&player, GST_VIDEO_FORMAT_GRAY16_LE, 101);
  g_object_set (player.source, "features", "PixelFormat=BayerRG12", NULL);
  pull_until (&player, GST_VIDEO_FORMAT_RGB, 101);
  g_object_set (player.source, "pipeline", "resize=33x21 output=nv12", NULL);
  pull_until (&player, GST_VIDEO_FORMAT_NV12, 33);
  g_object_set (player.source, "pipeline", "nonsense", NULL);
  gst_message_unref (expect_message (&player, GST_MESSAGE_WARNING));
  g_object_set (player.source, "pipeline", "output=bgr8", NULL);
  pull_until (&player, GST_VIDEO_FORMAT_BGR, 101);
}
END_TEST

START_TEST (reconnections_reach_the_bus)
{
  g_auto (Player) player = play ("", "");

  gst_sample_unref (pull (&player));
  inject (player.simulator, "SimOutageTime=100 DeviceReset");
  gst_message_unref (expect_message (&player, GST_MESSAGE_WARNING));
  for (gboolean expected = FALSE, connected = FALSE; expected <= TRUE; expected++) {
    g_autoptr (GstMessage) message = expect_message (&player, GST_MESSAGE_ELEMENT);
    ck_assert (
        gst_structure_get_boolean (gst_message_get_structure (message), "connected", &connected));
    ck_assert_int_eq (connected, expected);
  }
}
END_TEST

/* No frame will ever come, so without the unlock this would hang. */
START_TEST (stops_and_starts_again_while_waiting_for_a_trigger)
{
  g_auto (Player) player = play ("TriggerMode=On", "");

  ck_assert_ptr_null (gst_app_sink_try_pull_sample (GST_APP_SINK (player.sink), 300 * GST_MSECOND));
  gst_element_set_state (player.pipeline, GST_STATE_PAUSED);
  gst_element_set_state (player.pipeline, GST_STATE_READY);
  g_object_set (player.source, "features", "TriggerMode=Off", NULL);
  gst_element_set_state (player.pipeline, GST_STATE_PLAYING);
  pull_until (&player, GST_VIDEO_FORMAT_GRAY8, 320);
}
END_TEST

START_TEST (a_stream_that_cannot_start_is_an_error)
{
  g_auto (Player) player = play ("", "pipeline=demosaic=best");
  g_autoptr (GstMessage) message = expect_message (&player, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  gst_message_parse_error (message, &error, NULL);
  ck_assert_ptr_nonnull (strstr (error->message, "not a Bayer format"));
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, takes_the_direct_receiver, goes_on_with_live_frames_after_a_pause,
           goes_on_after_pauses_that_end_at_once, refuses_a_stack_of_pictures,
           applies_a_pipeline_that_comes_with_refused_features,
           held_buffers_stay_intact_and_stall_nothing,
           timestamps_are_live_and_losses_are_discontinuities,
           caps_follow_the_region_and_the_pipeline, reconnections_reach_the_bus,
           stops_and_starts_again_while_waiting_for_a_trigger,
           a_stream_that_cannot_start_is_an_error)
