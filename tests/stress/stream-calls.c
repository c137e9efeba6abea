#include "stress/world.h"

#include "stream/stream.h"
#include "support/stages.h"

#include <poll.h>

#define SMALL_SETUP                                                                                \
  "[gpugrab]\nversion=1\n[camera a]\naddress=sim\n[features a]\nGain {GainSelector:Red}=1"

static void
change_setting (GgStream *stream)
{
  switch (below (10)) {
  case 0:
    gg_stream_set_policy (stream, below (2));
    break;
  case 1:
    gg_stream_set_buffer_count (stream, 1 + below (8));
    break;
  case 2:
    gg_stream_set_slot_count (stream, 1 + below (12));
    break;
  case 3:
    gg_stream_set_host_copy (stream, (gboolean) below (2));
    break;
  case 4:
    gg_stream_set_timing (stream, (gboolean) below (2));
    break;
  case 5:
    gg_stream_set_upload (stream, below (3));
    gg_stream_set_priority (stream, below (2));
    break;
  case 6:
    gg_stream_set_busy_wait (stream, below (8) == 0);
    break;
  case 7:
    gg_stream_set_stage_limit_us (stream, below (2) ? PATIENCE_US : GG_WAIT_FOREVER);
    break;
  case 8:
    if (!test_backend_is ("cpu"))
      gg_stream_set_gpu (stream, 0);
    break;
  default:
    if (!test_backend_is ("fake"))
      gg_stream_set_backend (stream, test_backend_is ("cpu") ? GG_BACKEND_CPU : GG_BACKEND_CUDA);
  }
}

/* The main pipeline always leaves the pixels as they are. Some of the others suit no source. */
static void
change_pipeline (GgStream *stream)
{
  gboolean is_main = below (2) == 0;
  const char *text =
      is_main ? ONE_OF ("output=raw", "", "stats=on", "output=mono8 stage=tally")
              : ONE_OF ("resize=20x30 output=chw16f", "rotate=90 output=bgr8", "crop=100x40+0+0",
                        "output=mono8 stage=top stage=invert", "region=9x9+3+3 window=auto",
                        "pattern=rggb balance=once", "stage=fail", "stage=own", "resize=");
  g_autoptr (GgPipeline) pipeline = NULL;
  GError *error = NULL;

  g_autofree char *joined = gg_pipeline_join ("", text, NULL);
  if (TRY (pipeline = gg_pipeline_parse (joined, &error))) {
    gg_pipeline_unref (gg_pipeline_ref (pipeline));
    g_assert_false (gg_pipeline_has_key (pipeline, "flip"));
  }
  TRY (gg_stream_set_pipeline (stream, is_main ? GG_MAIN_PIPELINE : "side", pipeline, &error));
}

GgStream *
new_random_stream (GgSource *source)
{
  GgStream *stream = gg_stream_new (source, NULL);

  gg_stream_set_device_opener (stream, test_device_opener ());
  gg_stream_set_buffer_count (stream, 6);
  gg_stream_set_slot_count (stream, 6);
  change_setting (stream);
  return stream;
}

static void
read_status (GgStream *stream)
{
  GError *error = gg_stream_dup_error (stream);
  struct pollfd descriptor = {gg_stream_get_fd (stream), POLLIN, 0};

  g_assert_true (poll (&descriptor, 1, 0) >= 0 && descriptor.revents != POLLNVAL);
  g_assert_null (gg_stream_get_wait_handle (stream));
  g_assert_true (error == NULL || error->domain == GG_ERROR);
  gg_free_error (error);
  g_assert_cmpuint (gg_stream_get_counter (stream, below (GG_COUNTER_CANCELLED + 1)), <, 1000000);
  g_assert_cmpuint (gg_stream_get_reconnect_count (stream), <, 1000);
  g_assert_true (gg_state_get_name (gg_stream_get_state (stream)) &&
                 gg_counter_get_name (below (6)));
  gg_stream_get_exposure_state (stream);
  g_free (gg_stream_dup_auto_exposure (stream));
  gg_stream_get_backend (stream);
  gg_stream_get_memory (stream);
  gg_stream_get_upload (stream);
  gg_stream_get_spare_slot_count (stream);
  g_free (gg_stream_dup_incomplete_reason (stream));
  g_free (gg_stream_dup_device_description (stream));
  g_free (gg_stream_dup_plain_copy_reason (stream));
}

static void
diagnose (GgStream *stream)
{
  g_autoptr (GgFindings) findings = gg_findings_new_for_stream (stream);

  for (guint i = 0; i < gg_findings_get_count (findings); i++)
    g_assert_true (gg_findings_get_topic (findings, i)[0] &&
                   gg_findings_get_text (findings, i)[0] &&
                   (gg_findings_get_level (findings, i) != GG_FINDING_OK ||
                    gg_findings_get_remedy (findings, i) == NULL));
  g_free (gg_stream_diagnose (stream));
}

/* A camera's features are not put back, as they may hold a fault that has been lifted since. */
static void
use_setup (GgStream *stream)
{
  g_autoptr (GgSetup) setup = gg_setup_new ();
  const char *path = new_path ();
  GError *error = NULL;
  guint index = 0;

  if (!TRY (gg_setup_add_camera (setup, "one", stream, &index, &error)) ||
      !TRY (gg_setup_add_pipeline (setup, index, GG_MAIN_PIPELINE, "stats=on", &error)) ||
      !TRY (gg_setup_save (setup, path, &error)))
    return;
  g_autoptr (GgSetup) loaded = gg_setup_load (path, NULL);
  g_assert_true (gg_setup_get_camera_count (loaded) == 1 &&
                 gg_setup_find_camera (loaded, gg_setup_get_camera_name (loaded, 0), &index, NULL));
  g_assert_cmpstr (gg_setup_get_address (loaded, 0), ==,
                   gg_source_get_address (gg_stream_get_source (stream)));
  g_assert_cmpstr (gg_setup_get_pipeline_text (loaded, 0, 0), ==, "stats=on");
  g_assert_null (gg_setup_get_pipeline_name (loaded, 0, 1));
  g_assert_null (gg_stream_new_from_setup (path, "two", NULL));
  if (gg_source_get_camera (gg_stream_get_source (stream)) == NULL)
    TRY (gg_setup_apply (loaded, 0, stream, &error));

  g_autoptr (GgSetup) small =
      g_file_set_contents (path, SMALL_SETUP, -1, NULL) ? gg_setup_load (path, NULL) : NULL;
  TRY (gg_setup_apply_features (small, 0, gg_source_get_camera (world.sources[below (2)]), &error));
}

void
configure_stream (void)
{
  g_autoptr (GgStream) stream = LOOK (&world.streams[below (N_STREAMS)], gg_stream_ref);
  guint choice = below (12);
  GError *error = NULL;

  if (stream == NULL)
    return;
  if (choice < 3)
    change_setting (stream);
  else if (choice < 7)
    change_pipeline (stream);
  else if (choice < 8)
    TRY (gg_stream_set_stage_enabled (stream, ONE_OF ("tally", "top"), below (2), &error));
  else if (choice < 9)
    read_status (stream);
  else if (choice < 10)
    TRY (gg_stream_set_auto_exposure (stream, ONE_OF ("on", "off", "target=0.9", "?"), &error));
  else if (choice < 11)
    use_setup (stream);
  else
    diagnose (stream);
}

static void
act_in_callback (GgStream *stream, Place *place)
{
  guint choice = below (100);

  if (choice == 0)
    gg_stream_stop (stream);
  else if (choice == 1)
    PUT (place, NULL, gg_stream_unref);
  else if (choice < 5)
    gg_stream_attach (stream, NULL, NULL, NULL, NULL);
}

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer place)
{
  act_in_callback (stream, place);
  inspect_frame (frame);
  if (below (4) == 0)
    PUT (&world.frames[below (N_HELD)], gg_frame_ref (frame), gg_frame_unref);
}

static void
on_state (GgStream *stream, GgState state, const GError *error, gpointer place)
{
  g_assert_true ((error != NULL) == (state == GG_STATE_FAILED || state == GG_STATE_RECONNECTING));
  act_in_callback (stream, place);
}

static void
on_started (GObject *object G_GNUC_UNUSED, GAsyncResult *result, gpointer data G_GNUC_UNUSED)
{
  GError *error = NULL;

  TRY (gg_stream_start_finish (result, &error));
  g_atomic_int_add (&world.n_awaited, -1);
}

void
drive_stream (void)
{
  guint index = below (N_STREAMS), choice = below (16);
  Place *place = &world.streams[index];
  g_autoptr (GgStream) stream = LOOK (place, gg_stream_ref);
  GError *error = NULL;

  if (stream == NULL || choice == 0) {
    PUT (place, new_random_stream (world.sources[index]), gg_stream_unref);
  } else if (choice < 3) {
    gg_stream_stop (stream);
  } else if (choice < 5) {
    gg_stream_attach (stream, NULL, on_frame, place, NULL);
  } else if (choice < 6) {
    gg_stream_attach_state (stream, NULL, below (4) > 0 ? on_state : NULL, place, NULL);
  } else if (choice < 10) {
    g_atomic_int_inc (&world.n_awaited);
    gg_stream_start_async (stream, NULL, on_started, NULL);
  } else {
    TRY (gg_stream_start (stream, &error));
  }
}

static gboolean
refuse (GgStage *stage G_GNUC_UNUSED, GgImage *input G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED,
        GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "No");
  return FALSE;
}

/* The last two take a second each. */
void
use_library (void)
{
  guint choice = below (100);
  GError *error = NULL;

  if (choice < 50) {
    TRY (gg_stage_register ("own", below (3) > 0 ? refuse : NULL, NULL, NULL, &error));
  } else if (choice < 98) {
    gg_set_pinning_budget_bytes (choice < 53 ? MAX (gg_get_pinned_bytes (), 1) : 0);
    g_assert_true (gg_get_pinning_budget_bytes () > 0 && gg_get_version ()[0] != '\0');
  } else if (choice < 99) {
    gg_findings_free (gg_findings_new_for_host ());
  } else if (below (4) == 0) {
    gg_findings_free (gg_findings_new_for_cameras ());
    g_assert_false (gg_change_camera_address ("none", "127.0.0.9/33", GG_ADDRESS_DEFAULT, NULL));
  } else {
    g_autoptr (GgCameraList) list = gg_camera_list_new ();
    g_assert_cmpuint (gg_camera_list_count_candidates (list), <=, gg_camera_list_get_count (list));
    for (guint i = 0; i < gg_camera_list_get_count (list); i++)
      g_assert_nonnull (gg_camera_list_get_info (list, i, below (GG_CAMERA_INFO_REMEDY + 1)));
  }
}
