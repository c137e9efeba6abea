/* Aravis's own fake camera: a peer that has nothing of gpugrab on its side. */
#include "support/cameras.h"

#include <arv.h>

static void
fill_peer (ArvBuffer *buffer, void *data G_GNUC_UNUSED, guint32 exposure G_GNUC_UNUSED,
           guint32 gain G_GNUC_UNUSED, ArvPixelFormat format G_GNUC_UNUSED)
{
  fill_counter ((guint8 *) arv_buffer_get_data (buffer, NULL), (gsize) 128 * 96,
                arv_buffer_get_frame_id (buffer));
}

/* Its ids wrap after 135 frames. */
START_TEST (streams_from_aravis_own_fake_camera)
{
  g_autoptr (ArvGvFakeCamera) peer = arv_gv_fake_camera_new ("127.0.0.1", "GV01");
#if ARAVIS_CHECK_VERSION(0, 9, 1)
  arv_fake_camera_set_fill_pattern (arv_gv_fake_camera_get_fake_camera (peer), fill_peer, NULL,
                                    NULL);
#else
  arv_fake_camera_set_fill_pattern (arv_gv_fake_camera_get_fake_camera (peer), fill_peer, NULL);
#endif
  g_auto (Bench) bench = open_bench (NULL, "gige:127.0.0.1", "");
  guint64 id = 0;

  set_features (bench.camera, "Width=128 Height=96 PixelFormat=Mono8 AcquisitionFrameRate=200");
  OK (gg_camera_save_features (bench.camera, scratch_path ("peer.pfs"), &test_error));
  OK (gg_camera_load_features (bench.camera, scratch_path ("peer.pfs"), GG_LOAD_DEFAULT,
                               &test_error));
  OK (gg_stream_start (bench.stream, &test_error));
  while (id < 65600) {
    g_autoptr (GgFrame) frame = next_frame (bench.stream);
    ck_assert_uint_gt (gg_frame_get_id (frame), id);
    id = gg_frame_get_id (frame);
    require_counter (host_pixels (frame), (gsize) 128 * 96, (id - 1) % 65535 + 1);
  }
}
END_TEST

TEST_MAIN (NEEDS_NETWORK, streams_from_aravis_own_fake_camera)
