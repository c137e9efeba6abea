#include "stress/world.h"

static void
inspect_batch (GgFrameSet *set)
{
  gsize size = gg_frame_set_get_batch_size_bytes (set), dimensions[GG_MAX_DIMENSIONS];
  g_autofree guint8 *pixels = g_malloc (size + 1);
  GError *error = NULL;
  guint8 mask[2];

  gg_frame_set_get_mask (set, mask);
  g_assert_true ((gg_frame_set_get_batch_dimensions (set, dimensions) > 0) == (size > 0));
  if (!test_backend_is ("fake") && below (4) == 0)
    TRY (gg_frame_set_add_cuda_stream (set, NULL, &error));
  if (!TRY (gg_frame_set_download_batch (set, pixels, size, &error)))
    return;
  if (gg_frame_set_get_batch_host_data (set) != NULL)
    g_assert_cmpmem (gg_frame_set_get_batch_host_data (set), size, pixels, size);
  for (gsize i = 0; i < size / 2 && !mask[0]; i++)
    g_assert_cmpuint (pixels[i], ==, 0);
  if (!mask[0])
    return;
  GgFrame *first = gg_frame_set_get_frame (set, 0);
  GgImage *image = gg_frame_get_image (first, NULL);
  g_assert_true (gg_frame_set_get_batch_data (set) == gg_image_get_device_data (image));
  g_assert_cmpint (gg_frame_set_get_batch_output (set), ==, gg_image_get_output (image));
  g_assert_cmpint (gg_frame_set_get_batch_gpu (set), ==, gg_frame_get_gpu (first));
}

static void
keep_set (GgFrameSet *set)
{
  guint n_frames = 0;

  for (guint i = 0; i < gg_frame_set_get_count (set); i++) {
    GgFrame *frame = gg_frame_set_get_frame (set, i);
    if (frame != NULL)
      inspect_frame (frame);
    n_frames += frame != NULL;
  }
  g_assert_true (gg_frame_set_is_complete (set) == (n_frames == 2));
  inspect_batch (set);
  gg_frame_set_get_time_ns (set);
  gg_frame_set_get_trigger_number (set);
  PUT (&world.set, gg_frame_set_ref (set), gg_frame_set_unref);
}

static void
on_set (GgRig *rig, GgFrameSet *set, gpointer data G_GNUC_UNUSED)
{
  guint choice = below (100);

  if (choice == 0)
    gg_rig_stop (rig);
  else if (choice == 1)
    PUT (&world.rig, NULL, gg_rig_unref);
  keep_set (set);
}

static void
on_state (GgRig *rig, GgState state, const GError *error, gpointer data G_GNUC_UNUSED)
{
  g_assert_true ((error != NULL) == (state == GG_STATE_FAILED));
  if (below (50) == 0)
    gg_rig_stop (rig);
}

static GgRig *
new_rig (void)
{
  g_autoptr (GgStream) left = new_random_stream (world.sources[N_STREAMS]);
  g_autoptr (GgStream) right = new_random_stream (world.sources[N_STREAMS + 1]);

  return gg_rig_new ((GgStream *[]){left, right}, 2, NULL);
}

static void
configure (GgRig *rig)
{
  gint64 offset_ns = 0;
  double drift_ppm = 0;

  gg_rig_set_match (rig, below (3));
  gg_rig_set_tolerance_us (rig, below (3) * 4000);
  gg_rig_set_wait_us (rig, below (3) * 20000);
  gg_rig_set_complete_only (rig, below (4) == 0);
  gg_rig_set_policy (rig, below (2));
  if (below (8) == 0)
    gg_rig_set_batch_length (rig, below (3));
  else
    gg_rig_set_batched (rig, below (2) == 0);
  gg_rig_needs_release (rig);
  gg_rig_get_state (rig);
  gg_rig_attach_state (rig, NULL, below (3) ? on_state : NULL, NULL, NULL);
  gg_rig_get_counter (rig, below (GG_RIG_LATE_FRAMES + 1));
  gg_rig_get_clock (rig, below (2), &offset_ns, &drift_ppm);
  g_assert_cmpint (gg_rig_get_fd (rig), >=, 0);
  g_assert_null (gg_rig_get_wait_handle (rig));
}

static void
on_done (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer is_start)
{
  GError *error = NULL;

  TRY (is_start ? gg_rig_start_finish (result, &error)
                : gg_rig_trigger_finish (result, &error) > 0);
  g_atomic_int_add (&world.n_awaited, -1);
}

static void
call_later (GgRig *rig)
{
  g_atomic_int_inc (&world.n_awaited);
  if (below (2))
    gg_rig_start_async (rig, NULL, on_done, rig);
  else
    gg_rig_trigger_async (rig, NULL, on_done, NULL);
}

void
use_rig (void)
{
  g_autoptr (GgRig) rig = LOOK (&world.rig, gg_rig_ref);
  g_autoptr (GgFrameSet) set = NULL;
  guint choice = below (30);
  GError *error = NULL;

  if (rig == NULL || choice == 0)
    PUT (&world.rig, new_rig (), gg_rig_unref);
  else if (choice < 3)
    gg_rig_stop (rig);
  else if (choice < 5)
    call_later (rig);
  else if (choice < 9)
    TRY (gg_rig_start (rig, &error));
  else if (choice < 12)
    configure (rig);
  else if (choice < 14)
    gg_rig_attach (rig, NULL, below (2) ? on_set : NULL, NULL, NULL);
  else if (choice < 19)
    TRY (gg_rig_trigger (rig, &error));
  else if (choice < 20)
    TRY (below (2) ? gg_rig_synchronise (rig, 0, &error)
                   : gg_rig_use_actions (rig, NULL, 0, &error));
  else if (TRY (set = gg_rig_pop_set (rig, below (3) * 5000, &error)))
    keep_set (set);
}
