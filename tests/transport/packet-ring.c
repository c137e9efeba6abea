/* Aravis's packet ring on a host with other traffic. It needs the privileges of a namespace. */
#include "support/cameras.h"

START_TEST (takes_no_frame_of_another_camera_while_it_starts)
{
  g_auto (Bench) bench = new_bench ("");
  g_auto (Bench) neighbour = new_bench ("");

  /* Its ids are far from the other camera's, which Aravis would otherwise take for late ones. */
  set_features (neighbour.camera,
                COUNTING "Width=64 Height=16 AcquisitionFrameRate=2000 SimFirstId=10000");
  gg_stream_set_policy (neighbour.stream, GG_POLICY_LATEST);
  set_features (bench.camera, COUNTING "Width=64 Height=16");
  OK (gg_camera_set_trigger_source (bench.camera, "Software", &test_error));
  gg_camera_set_packet_ring (bench.camera, TRUE);

  for (int i = 0; i < 5; i++) {
    OK (gg_stream_start (neighbour.stream, &test_error));
    OK (gg_stream_start (bench.stream, &test_error));
    OK (gg_camera_trigger (bench.camera, &test_error));
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_eq (gg_frame_get_id (frame), 1);
    require_intact (frame);

    /* No buffer was ever lacking, so a frame that is lost must not count as starved. */
    inject (bench.simulator, "SimSkipFrames=1");
    OK (gg_camera_trigger (bench.camera, &test_error));
    gg_frame_unref (next_frame (bench.stream));
    gg_stream_stop (bench.stream);
    gg_stream_stop (neighbour.stream);
    ck_assert_uint_eq (counted (bench.stream, GG_COUNTER_MISSED), 1);
    ck_assert_uint_eq (count_all (bench.stream), 3);
  }
}
END_TEST

TEST_MAIN (NEEDS_ISOLATION, takes_no_frame_of_another_camera_while_it_starts)
