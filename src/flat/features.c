/* Cameras and their features. */
#include "flat/handles.h"

#include "base/text.h"

static GgCamera *
get_camera (GgFlatSession *session, GError **error)
{
  GgCamera *camera = gg_source_get_camera (session->source);

  if (camera == NULL)
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "The session has no camera");
  return camera;
}

/* The camera is NULL after a failure, which `needed`, a string argument, is if it is NULL. */
static GgFlatCall
begin_on_camera (int session, const char *needed, GgCamera **camera)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  *camera = NULL;
  if (call.session != NULL && gg_flat_check_given (needed, "name", &call.error))
    *camera = get_camera (call.session, &call.error);
  return call;
}

static int
call_with_text (int session, gboolean (*func) (GgCamera *, const char *, GError **),
                const char *text)
{
  GgCamera *camera = NULL;
  GgFlatCall call = begin_on_camera (session, text, &camera);

  if (camera != NULL)
    func (camera, text, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_list_cameras (char *text, int size)
{
  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  g_autoptr (GString) lines = g_string_new (NULL);
  GgFlatCall call = {0};

  for (guint i = 0; i < gg_camera_list_get_count (list); i++)
    for (GgCameraInfo info = 0; info <= GG_CAMERA_INFO_SERIAL; info++)
      g_string_append_printf (lines, "%s%c", gg_camera_list_get_info (list, i, info),
                              info < GG_CAMERA_INFO_SERIAL ? '\t' : '\n');
  gg_flat_give_text (lines->str, text, size, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_set_feature (int session, const char *name, const char *value)
{
  GgCamera *camera = NULL;
  GgFlatCall call = begin_on_camera (session, name, &camera);

  if (camera != NULL && GIVEN (call, value))
    gg_camera_set (camera, name, value, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_get_feature (int session, const char *name, char *value, int size)
{
  GgCamera *camera = NULL;
  GgFlatCall call = begin_on_camera (session, name, &camera);
  g_autofree char *text = camera != NULL ? gg_camera_get (camera, name, &call.error) : NULL;

  if (text != NULL)
    gg_flat_give_text (text, value, size, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_get_feature_number (int session, const char *name, double *value)
{
  GgCamera *camera = NULL;
  GgFlatCall call = begin_on_camera (session, name, &camera);

  if (camera != NULL && GIVEN (call, value))
    gg_camera_get_float (camera, name, value, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_set_feature_number (int session, const char *name, double value)
{
  g_autofree char *text = gg_text_from_double (value);
  return gg_flat_set_feature (session, name, text);
}

int
gg_flat_execute (int session, const char *command)
{
  return call_with_text (session, gg_camera_execute, command);
}

int
gg_flat_load_features (int session, const char *path, int skip_unknown)
{
  GgCamera *camera = NULL;
  GgFlatCall call = begin_on_camera (session, path, &camera);

  if (camera != NULL)
    gg_camera_load_features (camera, path, skip_unknown ? GG_LOAD_SKIP_UNKNOWN : GG_LOAD_DEFAULT,
                             &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_save_features (int session, const char *path)
{
  return call_with_text (session, gg_camera_save_features, path);
}

int
gg_flat_set_trigger_source (int session, const char *source)
{
  return call_with_text (session, gg_camera_set_trigger_source, source);
}

int
gg_flat_trigger (int session, long long *number)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION_OR_RIG);
  GgCamera *camera =
      call.object != NULL && !IS_RIG (call) ? get_camera (call.session, &call.error) : NULL;

  if (IS_RIG (call) && GIVEN (call, number))
    *number = (long long) gg_rig_trigger (call.rig->rig, &call.error);
  else if (camera != NULL && GIVEN (call, number))
    *number = (long long) gg_camera_trigger (camera, &call.error);
  return gg_flat_end (&call);
}
