#include "support/descriptions.h"

#include "camera/camera.h"

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer states)
{
  g_string_append_printf (states, "%d%s", state, error != NULL ? "!" : "");
}

START_TEST (replays_settings_after_a_power_cycle)
{
  g_auto (Bench) bench = new_bench ("");
  g_autoptr (GString) states = g_string_new (NULL);

  /* On a camera with its defaults, the offset only fits after the width that comes later. */
  set_features (bench.camera,
                COUNTING "OffsetX=7800 Width=300 GainSelector=Red Gain=1 GainSelector=Blue Gain=2 "
                         "GainSelector=Red Gain=3 GainSelector=Green");
  gg_stream_attach_state (bench.stream, NULL, on_state, states, NULL);
  OK (gg_stream_start (bench.stream, &test_error));
  g_autoptr (GgFrame) held = next_frame (bench.stream);

  inject (bench.simulator, "SimOutageTime=200 DeviceReset");
  EVENTUALLY (g_str_equal (states->str, "123!2"));
  catch_up (&bench);
  require_intact (held);
  ck_assert_uint_eq (gg_stream_get_reconnect_count (bench.stream), 1);
  ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_MISSED), 0);
  require_feature (bench.camera, "OffsetX", "7800");
  require_feature (bench.camera, "GainSelector", "Green");
  set_features (bench.camera, "GainSelector=Red");
  require_feature (bench.camera, "Gain", "3");
  set_features (bench.camera, "GainSelector=Blue");
  require_feature (bench.camera, "Gain", "2");
}
END_TEST

/* The camera drops a silent controller but keeps its settings, in which the first width is too
 * large. */
START_TEST (passes_over_a_setting_that_a_later_one_overrode)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING "Height=8 Width=8000 BinningHorizontal=2");
  OK (gg_stream_start (bench.stream, &test_error));
  inject (bench.simulator, "SimOutageTime=4000 SimStall");
  EVENTUALLY (gg_stream_get_reconnect_count (bench.stream) == 1);
  catch_up (&bench);
  require_feature (bench.camera, "Width", "4096");
}
END_TEST

static void
keep_message (const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
              const char *message, gpointer messages)
{
  g_async_queue_push (messages, g_strdup (message));
}

/* As Basler's ChunkSelector is once ChunkModeActive is off again. */
START_TEST (names_a_setting_whose_selector_is_now_unavailable)
{
  g_autoptr (GAsyncQueue) messages = g_async_queue_new_full (g_free);
  g_auto (Bench) bench = open_description (
      FEATURE ("Integer", "LampMode", "0x20000", "")
          FEATURE ("Integer", "LampSelector", "0x20004",
                   "<pIsAvailable>LampMode</pIsAvailable><pSelected>LampPower</pSelected>")
              FEATURE ("Integer", "LampPower", "0x20008", ""),
      "");

  set_features (bench.camera, "LampMode=1 LampSelector=2 LampPower=5 LampMode=0");
  OK (gg_stream_start (bench.stream, &test_error));
  guint handler = g_log_set_handler ("gpugrab", G_LOG_LEVEL_MESSAGE, keep_message, messages);
  inject (bench.simulator, "SimOutageTime=0 DeviceReset");
  EVENTUALLY (gg_stream_get_reconnect_count (bench.stream) == 1);
  g_log_remove_handler ("gpugrab", handler);

  g_autofree char *message = g_async_queue_try_pop (messages);
  ck_assert_ptr_nonnull (message);
  REQUIRE (strstr (message, "LampPower under LampSelector=2: LampSelector is not available") !=
               NULL,
           "%s", message);
}
END_TEST

START_TEST (waits_for_the_same_camera_after_it_was_killed)
{
  g_auto (Bench) bench = new_bench ("");
  const char *ipv4 = gg_source_get_address (bench.source) + strlen ("gige:");
  g_autofree char *serial = gg_simulator_get (bench.simulator, "DeviceSerialNumber", NULL);

  set_features (bench.camera, COUNTING);
  OK (gg_stream_start (bench.stream, &test_error));
  catch_up (&bench);
  gg_simulator_free (bench.simulator);
  bench.simulator = gg_simulator_new (ipv4, NULL, NULL);
  inject (bench.simulator, "DeviceSerialNumber=impostor");
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_RECONNECTING);
  FAILS (gg_stream_pop_frame (bench.stream, 1500000, &test_error), GG_ERROR_TIMEOUT, "");

  OK (gg_simulator_set (bench.simulator, "DeviceSerialNumber", serial, &test_error));
  g_autoptr (GgFrame) frame = next_frame (bench.stream);
  ck_assert_uint_eq (require_intact (frame), 1);
}
END_TEST

/* Each call holds Aravis's connection for seconds, which leaves its heartbeat no turn. */
START_TEST (notices_a_loss_while_the_program_keeps_calling)
{
  g_auto (Bench) bench = new_bench ("");
  guint n_calls = 0;

  OK (gg_stream_start (bench.stream, &test_error));
  gg_frame_unref (next_frame (bench.stream));
  inject (bench.simulator, "SimOutageTime=3600000 SimStall");
  for (; gg_stream_get_state (bench.stream) == GG_STATE_RUNNING; g_usleep (20000)) {
    g_free (gg_camera_get (bench.camera, "Gain", NULL));
    ck_assert_uint_lt (n_calls++, 10);
  }
  ck_assert_int_eq (gg_stream_get_state (bench.stream), GG_STATE_RECONNECTING);
  inject (bench.simulator, "SimOutageTime=0 SimStall");
}
END_TEST

START_TEST (stops_while_the_camera_is_dead_and_starts_when_it_is_back)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING);
  OK (gg_stream_start (bench.stream, &test_error));
  inject (bench.simulator, "SimOutageTime=3600000 DeviceReset");
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_RECONNECTING);
  gg_stream_stop (bench.stream);
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_IDLE);
  FAILS (gg_stream_start (bench.stream, &test_error), GG_ERROR_CAMERA, "lost");

  inject (bench.simulator, "SimOutageTime=0 DeviceReset");
  EVENTUALLY (gg_camera_set (bench.camera, "Gain", "1", NULL));
  OK (gg_stream_start (bench.stream, &test_error));
  catch_up (&bench);
}
END_TEST

static void
dawdle (ArvDevice *device G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
  g_usleep (G_USEC_PER_SEC / 2);
}

START_TEST (aravis_may_still_be_signalling_a_loss_when_the_camera_is_let_go)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING);
  g_signal_connect (arv_camera_get_device (bench.camera->aravis), "control-lost",
                    G_CALLBACK (dawdle), NULL);
  OK (gg_stream_start (bench.stream, &test_error));
  inject (bench.simulator, "SimOutageTime=1 DeviceReset");
  EVENTUALLY (gg_stream_get_reconnect_count (bench.stream) == 1);
  g_usleep (G_USEC_PER_SEC);
  catch_up (&bench);
}
END_TEST

static gpointer
open_and_start (gpointer data G_GNUC_UNUSED)
{
  g_autoptr (GgSource) source = gg_source_open ("sim", NULL);
  GgCamera *camera = gg_source_get_camera (source);
  GgStream *stream = gg_stream_new (source, NULL);

  gg_camera_set (camera, "ChunkModeActive", "1", NULL);
  gg_camera_set (camera, "ChunkEnable", "1", NULL);
  gg_camera_set (camera, "Height", "16", NULL);
  gg_stream_start (stream, NULL);
  return stream;
}

/* As they are when a switch that feeds them all has lost its power. */
START_TEST (cameras_can_be_opened_at_the_same_moment)
{
  GThread *threads[8];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("opener", open_and_start, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++) {
    g_autoptr (GgStream) stream = g_thread_join (threads[i]);
    g_autoptr (GgFrame) frame = next_frame (stream);
    ck_assert_uint_eq (gg_frame_get_chunk_count (frame), 1);
  }
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, notices_a_loss_while_the_program_keeps_calling,
           aravis_may_still_be_signalling_a_loss_when_the_camera_is_let_go,
           cameras_can_be_opened_at_the_same_moment, replays_settings_after_a_power_cycle,
           passes_over_a_setting_that_a_later_one_overrode,
           names_a_setting_whose_selector_is_now_unavailable,
           waits_for_the_same_camera_after_it_was_killed,
           stops_while_the_camera_is_dead_and_starts_when_it_is_back)
