#include "cli/view/view.h"

#include "base/lock.h"
#include "base/names.h"
#include "base/path.h"
#include "cli/view/actions.h"
#include "cli/view/arguments.h"

#define TICK_MS 100

static void
add_pipelines (JsonBuilder *json, const ViewCamera *camera)
{
  json_builder_begin_array (json_builder_set_member_name (json, "pipelines"));
  for (guint i = 0; i < camera->pipelines->len; i++) {
    const NamedPipeline *pipeline = camera->pipelines->pdata[i];
    g_autofree char *text = shorten_pipeline (camera->folder, pipeline->text);

    add_json_string (json_builder_begin_object (json), "name", pipeline->name);
    add_json_string (json, "text", text);
    json_builder_end_object (json);
  }
  add_json_integer (json_builder_end_array (json), "shown", camera->shown);
}

static void
add_recording (JsonBuilder *json, const ViewCamera *camera)
{
  g_autoptr (GError) failure = gg_recorder_dup_error (camera->recorder);
  g_autofree char *name = gg_path_shorten (camera->recording, camera->folder->path);

  add_json_string (json_builder_begin_object (json_builder_set_member_name (json, "recording")),
                   "file", name);
  add_json_integer (json, "written",
                    (gint64) gg_recorder_get_counter (camera->recorder, GG_RECORDER_WRITTEN));
  add_json_integer (json, "lost",
                    (gint64) gg_recorder_get_counter (camera->recorder, GG_RECORDER_LOST));
  add_json_string (json, "error", failure != NULL ? failure->message : NULL);
  json_builder_end_object (json);
}

/* None of this waits for the camera, so the page stays alive while that is lost. */
static void
add_status (JsonBuilder *json, ViewCamera *camera)
{
  GgStream *stream = camera->stream;
  g_autoptr (GError) failure = gg_stream_dup_error (stream);
  g_autofree char *device = gg_stream_dup_device_description (stream);
  g_autofree char *reason = gg_stream_dup_incomplete_reason (stream);
  g_autofree char *auto_exposure = gg_stream_dup_auto_exposure (stream);

  add_json_string (json_builder_begin_object (json), "name", camera->name);
  add_json_string (json, "title", camera->title);
  add_json_boolean (json, "has_features",
                    gg_source_get_camera (gg_stream_get_source (stream)) != NULL);
  add_json_string (json, "state", gg_state_get_name (gg_stream_get_state (stream)));
  add_json_string (json, "error", failure != NULL ? failure->message : NULL);
  add_json_string (json, "backend", gg_backend_names[gg_stream_get_backend (stream)]);
  add_json_string (json, "device", device);
  for (GgCounter i = 0; gg_counter_names[i] != NULL; i++)
    add_json_integer (json, gg_counter_names[i], (gint64) gg_stream_get_counter (stream, i));
  add_json_integer (json, "reconnects", gg_stream_get_reconnect_count (stream));
  add_json_string (json, "incomplete_reason", reason);
  add_json_string (json, "auto_exposure", auto_exposure);
  add_json_string (json, "exposure_state",
                   gg_exposure_state_names[gg_stream_get_exposure_state (stream)]);

  GG_HOLD (&camera->lock);
  add_json_integer (json, "kernels_ns", find_kernels_ns (camera));
  add_pipelines (json, camera);
  if (camera->recorder != NULL)
    add_recording (json, camera);
  json_builder_end_object (json);
}

static void
answer_with_status (const View *view, Request *request)
{
  add_json_string (request->reply, "folder", view->folder.path);
  add_json_string (request->reply, "setup", view->setup_name);
  json_builder_begin_array (json_builder_set_member_name (request->reply, "cameras"));
  for (guint i = 0; i < view->cameras->len; i++)
    add_status (request->reply, view->cameras->pdata[i]);
  json_builder_end_array (request->reply);
  finish_request (request, NULL);
}

static void
on_request (Request *request, gpointer data)
{
  const View *view = data;
  const char *verb = get_text_argument (request, "do");
  Action *action = find_action (verb);
  /* One thread alone uses the set-up. */
  double index = action == save_setup ? 0 : get_number_argument (request, "camera");
  ViewCamera *camera =
      index >= 0 && index < view->cameras->len ? view->cameras->pdata[(guint) index] : NULL;
  g_autoptr (GError) error = NULL;

  if (g_strcmp0 (verb, "status") == 0) {
    answer_with_status (view, request);
  } else if (camera != NULL && g_strcmp0 (verb, "picture") == 0) {
    queue_picture (camera, request);
  } else if (camera != NULL && action != NULL) {
    queue_action (camera, action, request);
  } else {
    gg_set_error (&error, GG_ERROR_INVALID, "There is no such %s",
                  camera != NULL ? "request" : "camera");
    finish_request (request, error);
  }
}

static gboolean
on_tick (gpointer data)
{
  const View *view = data;

  for (guint i = 0; i < view->cameras->len; i++)
    follow_watchers (view->cameras->pdata[i]);
  return G_SOURCE_CONTINUE;
}

gboolean
init_view (View *view, const char *folder, GError **error)
{
  *view = (View){.cameras = g_ptr_array_new_with_free_func ((GDestroyNotify) free_view_camera),
                 .setup = gg_setup_new (),
                 .setup_name = g_strdup ("setup.ini")};
  return open_folder (&view->folder, folder, error);
}

ViewCamera *
add_view_camera (View *view, const char *name, GgStream *stream)
{
  ViewCamera *camera = new_view_camera (name, stream, &view->folder, view);

  g_ptr_array_add (view->cameras, camera);
  return camera;
}

gboolean
start_view (View *view, const char *ip, guint port, GError **error)
{
  view->server = new_server (ip, port, on_request, view, error);
  for (guint i = 0; view->server != NULL && i < view->cameras->len; i++)
    if (!gg_stream_start (((ViewCamera *) view->cameras->pdata[i])->stream, error))
      return FALSE;
  view->timer = g_timeout_add (TICK_MS, on_tick, view);
  return view->server != NULL;
}

gboolean
close_view (View *view, GError **error)
{
  gboolean ok = TRUE;

  g_clear_handle_id (&view->timer, g_source_remove);
  if (view->server != NULL)
    close_server (view->server);
  for (guint i = 0; i < view->cameras->len; i++)
    ok = close_view_camera (view->cameras->pdata[i], ok ? error : NULL) && ok;
  g_clear_pointer (&view->server, free_server);
  g_ptr_array_unref (view->cameras);
  gg_setup_free (view->setup);
  g_free (view->setup_name);
  clear_folder (&view->folder);
  return ok;
}
