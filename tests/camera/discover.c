/* What broadcasts, or needs the privileges that a namespace gives. */
#include "support/cameras.h"

#include "simulator/simulator.h"

START_TEST (lists_and_opens_only_discoverable_cameras)
{
  g_autoptr (GgSimulator) shy = gg_simulator_new ("127.0.0.2", NULL, NULL);
  g_autoptr (GgSimulator) loud = gg_simulator_new ("127.0.0.3", NULL, NULL);
  OK (gg_simulator_make_discoverable (loud, &test_error));
  g_autoptr (GgCameraList) list = gg_camera_list_new ();

  ck_assert_uint_eq (gg_camera_list_get_count (list), 1);
  ck_assert_str_eq (gg_camera_list_get_info (list, 0, GG_CAMERA_INFO_ADDRESS), "gige:127.0.0.3");
  const char *const names[] = {gg_camera_list_get_info (list, 0, GG_CAMERA_INFO_ID), "sim7f000003",
                               "127.0.0.3"};
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_auto (Bench) bench = open_bench (NULL, names[i], "");
    require_feature (bench.camera, "DeviceSerialNumber", "SIM7F000003");
  }
  FAILS (gg_source_open (scratch_path (""), &test_error), GG_ERROR_NOT_FOUND, "write replay:");
  FAILS (gg_source_open ("SIM7F000002", &test_error), GG_ERROR_NOT_FOUND,
         "found: gpugrab-Simulator-SIM7F000003");
  FAILS (gg_source_open ("gige:camera", &test_error), GG_ERROR_INVALID, "not an IPv4 address");
  FAILS (gg_source_open ("gige:127.0.0.77", &test_error), GG_ERROR_NOT_FOUND, "No camera answers");
  ck_assert_str_eq (gg_simulator_get_address (shy), "gige:127.0.0.2");
  FAILS (gg_simulator_new ("127.0.0.2", NULL, &test_error), GG_ERROR_BUSY, "127.0.0.2");
  FAILS (gg_simulator_new ("0.0.0.0", NULL, &test_error), GG_ERROR_INVALID, "one host's");
}
END_TEST

START_TEST (finds_a_camera_again_at_a_new_address)
{
  GgSimulator *simulator =
      gg_simulator_new_with_options (&(GgSimulatorOptions){"127.0.0.4", .serial = "rover"}, NULL);
  OK (gg_simulator_make_discoverable (simulator, &test_error));
  g_auto (Bench) bench = open_bench (simulator, "rover", "");

  set_features (bench.camera, COUNTING);
  OK (gg_stream_start (bench.stream, &test_error));
  gg_simulator_free (bench.simulator);
  bench.simulator =
      gg_simulator_new_with_options (&(GgSimulatorOptions){"127.0.0.5", .serial = "rover"}, NULL);
  OK (gg_simulator_make_discoverable (bench.simulator, &test_error));
  EVENTUALLY (gg_stream_get_reconnect_count (bench.stream) == 1);
  catch_up (&bench);
}
END_TEST

START_TEST (receives_through_the_packet_ring_on_request)
{
  g_auto (Bench) bench = new_bench ("");

  set_features (bench.camera, COUNTING);
  gg_camera_set_packet_ring (bench.camera, TRUE);
  if (IS_WINDOWS) {
    FAILS (gg_stream_start (bench.stream, &test_error), GG_ERROR_UNSUPPORTED, "for Linux alone");
    return;
  }
  OK (gg_stream_start (bench.stream, &test_error));
  /* More than fills the socket, which the ring leaves unread. */
  for (int i = 0; i < 400; i++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    require_intact (frame);
  }
}
END_TEST

TEST_MAIN (NEEDS_ISOLATION, lists_and_opens_only_discoverable_cameras,
           finds_a_camera_again_at_a_new_address, receives_through_the_packet_ring_on_request)
