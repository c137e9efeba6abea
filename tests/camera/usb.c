/* Aravis's real USB3 Vision code, on a stand-in for libusb. */
#include "support/cameras.h"
#include "support/fake-usb.h"

#include <arv.h>

static Bench
plug_and_open (void)
{
  fake_usb_plug ();
  Bench bench = open_bench (NULL, "usb:" FAKE_USB_SERIAL, "");
  set_features (bench.camera, COUNTING);
  return bench;
}

START_TEST (streams_into_the_pool)
{
  g_auto (Bench) bench = plug_and_open ();
  OK (gg_stream_start (bench.stream, &test_error));
  for (guint64 id = 0; id < 20; id++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_eq (gg_frame_get_id (frame), id);
    ck_assert_uint_eq (require_intact (frame), id + 1);
  }

  /* Larger than one transfer of 1 MiB. */
  set_features (bench.camera, "AcquisitionFrameRate=30 Width=1501 Height=1000");
  g_autoptr (GgFrame) large = next_frame (bench.stream);
  ck_assert_uint_eq (gg_image_get_width (gg_frame_get_image (large, NULL)), 1501);
  require_intact (large);
  clear_bench (&bench);
  fake_usb_unplug ();
}
END_TEST

START_TEST (never_delivers_a_short_transfer)
{
  g_auto (Bench) bench = plug_and_open ();
  guint64 last_id = 0;

  set_features (bench.camera, "SimTruncateRatio=0.5");
  OK (gg_stream_start (bench.stream, &test_error));
  for (int i = 0; i < 30; i++) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    require_intact (frame);
    last_id = gg_frame_get_id (frame);
  }
  gg_stream_stop (bench.stream);
  ck_assert_uint_ge (counted (bench.stream, GG_COUNTER_INCOMPLETE), last_id + 1 - 30);
  ck_assert_uint_gt (last_id, 35);
  clear_bench (&bench);
  fake_usb_unplug ();
}
END_TEST

START_TEST (comes_back_after_replugging)
{
  g_auto (Bench) bench = plug_and_open ();
  OK (gg_stream_start (bench.stream, &test_error));

  for (guint round = 1; round <= 3; round++) {
    g_autoptr (GgFrame) held = next_frame (bench.stream);
    fake_usb_unplug ();
    EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_RECONNECTING);
    FAILS (gg_camera_set (bench.camera, "Gain", "1", &test_error), GG_ERROR_CAMERA, "lost");
    fake_usb_plug ();
    g_autoptr (GgFrame) fresh = next_frame (bench.stream);
    ck_assert_uint_eq (require_intact (fresh), 1);
    require_intact (held);
    ck_assert_uint_eq (gg_stream_get_reconnect_count (bench.stream), round);
  }

  gg_camera_set_reconnect (bench.camera, FALSE);
  fake_usb_unplug ();
  EVENTUALLY (gg_stream_get_state (bench.stream) == GG_STATE_FAILED);
  FAILS (gg_stream_pop_frame (bench.stream, 0, &test_error), GG_ERROR_CAMERA, "Lost usb:");
}
END_TEST

START_TEST (names_a_missing_or_claimed_camera)
{
  FAILS (gg_source_open ("usb:nothing", &test_error), GG_ERROR_NOT_FOUND, "found: none");
  fake_usb_plug ();
  fake_usb_set_busy (TRUE);
#if !ARAVIS_CHECK_VERSION(0, 8, 27)
  /* Aravis's own, as it finalizes a device that it could not open, which is tried twice. */
  for (int i = 0; i < 2; i++)
    g_test_expect_message ("GLib", G_LOG_LEVEL_CRITICAL, "*g_thread_join*");
#endif
  FAILS (gg_source_open ("usb:" FAKE_USB_SERIAL, &test_error), GG_ERROR_BUSY,
         "another program, or is still open in this one");
  fake_usb_set_busy (FALSE);
  fake_usb_unplug ();
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, streams_into_the_pool, never_delivers_a_short_transfer,
           comes_back_after_replugging, names_a_missing_or_claimed_camera)
