/* The test producer as a frame grabber whose DMA costs the host nothing. */
#include "cli/bench/cameras.h"

/* It is in the build folder, and is not installed. */
static GgSource *
open_producer (GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program != NULL ? program : "/");
  g_autofree char *path = g_build_filename (folder, "tests", "test-producer.cti", NULL);
  g_autofree char *address = g_strconcat ("gentl:", path, NULL);

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return gg_source_open (address, error);
  gg_set_error (error, GG_ERROR_UNSUPPORTED,
                "It needs the test producer; run gpugrab from its build folder");
  return NULL;
}

static gboolean
set_up (GgCamera *camera, const Work *work, GError **error)
{
  return gg_camera_set (camera, "PixelFormat", work->format, error) &&
         gg_camera_set_integer (camera, "Width", work->width, error) &&
         gg_camera_set_integer (camera, "Height", work->height, error) &&
         gg_camera_set (camera, "SimPattern", "Counter", error) &&
         gg_camera_set (camera, "AcquisitionFrameRate", "1000000", error) &&
         gg_camera_set (camera, "Device.TestStill", "1", error);
}

/* Every frame shows the first of its run. */
static gboolean
check_still (const Trial *trial, GgFrame *frame, GError **error)
{
  return check_counter_frame (trial->work, frame, trial->first_number - gg_frame_get_id (frame),
                              error);
}

static gboolean
measure_size (GgSource *source, const Work *work, Figures *figures, GError **error)
{
  GgCamera *camera = gg_source_get_camera (source);
  double ours[N_ROUNDS], theirs[N_ROUNDS];

  if (!set_up (camera, work, error))
    return FALSE;
  for (guint round = 0; round < N_ROUNDS; round++) {
    Trial fed = {.work = work};
    Trial grabbed = {
        .work = work, .checks_output = round == 0, .camera = source, .check = check_still};
    gint64 n_sent = 0;

    if (!gg_camera_get_integer (camera, "SimFramesSent", &n_sent, error))
      return FALSE;
    grabbed.first_number = (guint64) n_sent + 1;
    if (!run_trial (&fed, error) || !run_trial (&grabbed, error))
      return FALSE;
    ours[round] = grabbed.gigabytes_per_second;
    theirs[round] = fed.gigabytes_per_second;
  }
  *figures = (Figures){.value = find_quantile (ours, N_ROUNDS, 0.5),
                       find_quantile (theirs, N_ROUNDS, 0.5)};
  return TRUE;
}

gboolean
measure_gentl (const Work *work G_GNUC_UNUSED, Figures *figures, GError **error)
{
  g_autoptr (GgSource) source = open_producer (error);

  for (int i = 0; source != NULL && i < N_LINK_WORKS; i++) {
    Figures one;

    if (!measure_size (source, &link_works[i], &one, error))
      return FALSE;
    if (i == 0 || one.value / one.baseline < figures->value / figures->baseline)
      *figures = one;
  }
  return source != NULL;
}
