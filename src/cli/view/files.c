/* The requests that write into the folder. Only a set-up is ever written over. */
#include "cli/view/actions.h"

#include "base/lock.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/calibrate/calibration.h"
#include "cli/view/arguments.h"
#include "cli/view/preview.h"
#include "cli/view/shown-frame.h"
#include "frame/picture.h"

static void
reply_with_file (const ViewCamera *camera, Request *request, const char *path)
{
  g_autofree char *name = gg_path_shorten (path, camera->folder->path);
  add_json_string (request->reply, "file", name);
}

gboolean
save_snapshot (ViewCamera *camera, Request *request, GError **error)
{
  GgImage *image = NULL;
  g_autoptr (GgFrame) frame = take_shown_frame (camera, &image, error);

  if (frame == NULL)
    return FALSE;
  GgPicture picture = gg_image_view (frame, image);
  gboolean fits_png = gg_file_check_fit (".png", &picture, NULL) &&
                      !makes_stack (gg_pipeline_get_text (gg_image_get_pipeline (image)));
  g_autofree char *path =
      make_timed_path (camera->folder, camera->name, NULL, fits_png ? ".png" : ".npy");
  reply_with_file (camera, request, path);
  return gg_image_save (image, path, error);
}

gboolean
switch_recording (ViewCamera *camera, Request *request, GError **error)
{
  gboolean is_wanted = get_flag_argument (request, "on");

  if (is_wanted == (camera->recorder != NULL))
    return gg_fail (error, GG_ERROR_INVALID,
                    is_wanted ? "It is recording already" : "It is not recording");
  g_autofree char *path =
      is_wanted ? make_timed_path (camera->folder, camera->name, NULL, "") : NULL;
  GgRecorder *started =
      is_wanted ? gg_recorder_new (gg_stream_get_source (camera->stream), path, error) : NULL;
  if (is_wanted && started == NULL)
    return FALSE;

  reply_with_file (camera, request, is_wanted ? path : camera->recording);
  g_mutex_lock (&camera->lock);
  g_autoptr (GgRecorder) ended = camera->recorder;
  camera->recorder = started;
  g_free (camera->recording);
  camera->recording = g_steal_pointer (&path);
  g_mutex_unlock (&camera->lock);

  if (ended == NULL)
    return TRUE;
  gboolean ok = gg_recorder_finish (ended, error);
  add_json_integer (request->reply, "written",
                    (gint64) gg_recorder_get_counter (ended, GG_RECORDER_WRITTEN));
  add_json_integer (request->reply, "lost",
                    (gint64) gg_recorder_get_counter (ended, GG_RECORDER_LOST));
  return ok;
}

static gboolean
add_to_setup (GgSetup *setup, ViewCamera *camera, GError **error)
{
  guint index = 0;

  if (!gg_setup_add_camera (setup, camera->name, camera->stream, &index, error))
    return FALSE;
  GG_HOLD (&camera->lock);
  for (guint i = 0; i < camera->pipelines->len; i++) {
    const NamedPipeline *pipeline = camera->pipelines->pdata[i];
    if (!gg_setup_add_pipeline (setup, index, pipeline->name, pipeline->text, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_setup_path (const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  g_autoptr (GgSetup) old = gg_setup_load (path, NULL);

  if (old != NULL)
    return TRUE;
  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return gg_fail (error, GG_ERROR_INVALID, "%s exists, and is no set-up; choose another name",
                    path);
  return g_str_has_suffix (lower, ".ini") ||
         gg_fail (error, GG_ERROR_INVALID, "The name of a new set-up must end in .ini");
}

gboolean
save_setup (ViewCamera *camera, Request *request, GError **error)
{
  const View *view = camera->view;
  const char *name = need_text (request, "file", error);
  g_autofree char *path = name != NULL ? admit_path (camera->folder, name, error) : NULL;

  if (path == NULL || !check_setup_path (path, error))
    return FALSE;
  for (guint i = 0; i < view->cameras->len; i++)
    if (!add_to_setup (view->setup, view->cameras->pdata[i], error))
      return FALSE;
  reply_with_file (camera, request, path);
  return gg_setup_save (view->setup, path, error);
}

static gboolean
read_calibration (ViewCamera *camera, const Request *request, Calibration *calibration,
                  GError **error)
{
  const char *name = get_text_argument (request, "kind");
  int kind = gg_text_find (name != NULL ? name : "", calibration_names);
  guint size[2];

  if (kind < 0)
    return gg_fail (error, GG_ERROR_INVALID, "There is no such calibration");
  calibration->kind = (CalibrationKind) kind;
  calibration->pipeline = get_shown_pipeline (camera)->text;
  if (kind == CALIBRATE_DARK && gg_stream_get_exposure_state (camera->stream) != GG_EXPOSURE_OFF)
    return gg_fail (error, GG_ERROR_INVALID,
                    "A dark frame holds for one exposure and gain; switch the automatic exposure "
                    "off, and set those that you will use");
  if (kind != CALIBRATE_COLOUR)
    return TRUE;
  if (!get_numbers_argument (request, "corners", calibration->corners, 8))
    return gg_fail (error, GG_ERROR_INVALID, "The chart needs four corners");
  return map_to_frame (camera, calibration->corners, 4, size, error);
}

static gboolean
take_frames (ViewCamera *camera, Calibration *calibration, GError **error)
{
  g_autoptr (GgPipeline) pipeline = make_calibration_pipeline (calibration, error);
  gboolean ok = pipeline != NULL && set_extra_pipeline (camera, CALIBRATION_NAME, pipeline, error);

  for (guint64 number = 0;
       ok && calibration->n_frames < get_default_frame_count (calibration->kind);) {
    g_autoptr (GgFrame) frame = await_frame (camera, &number, error);
    GgImage *image = frame != NULL ? gg_frame_get_image (frame, CALIBRATION_NAME) : NULL;

    /* The newest frame may still be one of the calibration before. */
    ok = frame != NULL && (image == NULL || gg_image_get_pipeline (image) != pipeline ||
                           add_calibration_frame (calibration, frame, image, error));
  }
  set_extra_pipeline (camera, NULL, NULL, NULL);
  return ok;
}

gboolean
run_calibration (ViewCamera *camera, Request *request, GError **error)
{
  g_auto (Calibration) calibration = {0};

  if (!read_calibration (camera, request, &calibration, error))
    return FALSE;
  g_autofree char *path =
      make_timed_path (camera->folder, camera->name, calibration_names[calibration.kind],
                       calibration.kind == CALIBRATE_DEFECTS ? ".png" : ".npy");
  calibration.out = path;
  if (!take_frames (camera, &calibration, error) || !finish_calibration (&calibration, error))
    return FALSE;

  g_autofree char *text = make_calibrated_pipeline (&calibration, error);
  add_calibration_json (request->reply, &calibration);
  return text != NULL &&
         set_named_pipeline (camera, get_shown_pipeline (camera)->name, text, error);
}
