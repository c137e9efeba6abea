/* The _async twins, which queue their blocking call for the camera's control thread. */
#include "camera/camera.h"

typedef enum {
  SET,
  GET,
  EXECUTE,
  TRIGGER,
  LOAD,
  SAVE
} Verb;

typedef struct {
  Verb verb;
  char *subject, *value;
  GgLoadFlags flags;
} Call;

static void
free_call (gpointer data)
{
  Call *call = data;
  g_free (call->subject);
  g_free (call->value);
  g_free (call);
}

/* Returns the text that was read, or a trigger's number; NULL for the rest. */
static gpointer
perform (GgCamera *camera, const Call *call, GError **error)
{
  guint64 number = 0;

  switch (call->verb) {
  case GET:
    return gg_camera_get (camera, call->subject, error);
  case TRIGGER:
    number = gg_camera_trigger (camera, error);
    return g_memdup2 (&number, sizeof number);
  case SET:
    gg_camera_set (camera, call->subject, call->value, error);
    break;
  case EXECUTE:
    gg_camera_execute (camera, call->subject, error);
    break;
  case LOAD:
    gg_camera_load_features (camera, call->subject, call->flags, error);
    break;
  case SAVE:
    gg_camera_save_features (camera, call->subject, error);
    break;
  }
  return NULL;
}

void
gg_camera_run_task (gpointer data, gpointer camera)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;

  if (g_task_return_error_if_cancelled (task))
    return;
  g_autofree gpointer result = perform (camera, g_task_get_task_data (task), &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_steal_pointer (&result), g_free);
}

/* Closing the camera waits for the queue, so a call needs no reference to it. */
static void
queue (GgCamera *camera, Call call, GCancellable *cancellable, GAsyncReadyCallback callback,
       gpointer user_data)
{
  g_return_if_fail (camera != NULL);
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);

  /* A call that was made reports its own outcome, however late it is cancelled. */
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, g_memdup2 (&call, sizeof call), free_call);
  g_thread_pool_push (camera->control_thread, task, NULL);
}

static gboolean
finish (GAsyncResult *result, GError **error)
{
  gboolean ok = !g_task_had_error (G_TASK (result));
  g_task_propagate_pointer (G_TASK (result), error);
  return ok;
}

void
gg_camera_set_async (GgCamera *camera, const char *feature, const char *value,
                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  queue (camera, (Call){SET, g_strdup (feature), g_strdup (value), 0}, cancellable, callback,
         user_data);
}

gboolean
gg_camera_set_finish (GAsyncResult *result, GError **error)
{
  return finish (result, error);
}

void
gg_camera_get_async (GgCamera *camera, const char *feature, GCancellable *cancellable,
                     GAsyncReadyCallback callback, gpointer user_data)
{
  queue (camera, (Call){GET, g_strdup (feature), NULL, 0}, cancellable, callback, user_data);
}

char *
gg_camera_get_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
gg_camera_execute_async (GgCamera *camera, const char *command, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  queue (camera, (Call){EXECUTE, g_strdup (command), NULL, 0}, cancellable, callback, user_data);
}

gboolean
gg_camera_execute_finish (GAsyncResult *result, GError **error)
{
  return finish (result, error);
}

void
gg_camera_trigger_async (GgCamera *camera, GCancellable *cancellable, GAsyncReadyCallback callback,
                         gpointer user_data)
{
  queue (camera, (Call){TRIGGER, NULL, NULL, 0}, cancellable, callback, user_data);
}

guint64
gg_camera_trigger_finish (GAsyncResult *result, GError **error)
{
  g_autofree guint64 *number = g_task_propagate_pointer (G_TASK (result), error);
  return number != NULL ? *number : 0;
}

void
gg_camera_load_features_async (GgCamera *camera, const char *path, GgLoadFlags flags,
                               GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  queue (camera, (Call){LOAD, g_strdup (path), NULL, flags}, cancellable, callback, user_data);
}

gboolean
gg_camera_load_features_finish (GAsyncResult *result, GError **error)
{
  return finish (result, error);
}

void
gg_camera_save_features_async (GgCamera *camera, const char *path, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  queue (camera, (Call){SAVE, g_strdup (path), NULL, 0}, cancellable, callback, user_data);
}

gboolean
gg_camera_save_features_finish (GAsyncResult *result, GError **error)
{
  return finish (result, error);
}
