/* The _async twins, which make their blocking call on a thread of GLib's. */
#include "rig/rig.h"

typedef struct {
  GgRig *rig;
  guint64 n_stops; /* at the call, so that a stop right after it counts */
} Order;

static void
start_in_thread (GTask *task, gpointer object G_GNUC_UNUSED, gpointer data,
                 GCancellable *cancellable G_GNUC_UNUSED)
{
  g_autoptr (GgRig) rig = ((Order *) data)->rig;
  GError *error = NULL;

  if (g_task_return_error_if_cancelled (task))
    return;
  if (gg_rig_start_since (rig, ((Order *) data)->n_stops, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
trigger_in_thread (GTask *task, gpointer object G_GNUC_UNUSED, gpointer data,
                   GCancellable *cancellable G_GNUC_UNUSED)
{
  g_autoptr (GgRig) rig = ((Order *) data)->rig;
  GError *error = NULL;

  if (g_task_return_error_if_cancelled (task))
    return;
  guint64 number = gg_rig_trigger (rig, &error);
  if (number > 0)
    g_task_return_int (task, (gssize) number);
  else
    g_task_return_error (task, error);
}

static void
run (GgRig *rig, GTaskThreadFunc func, GCancellable *cancellable, GAsyncReadyCallback callback,
     gpointer user_data)
{
  g_return_if_fail (rig != NULL);
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Order order = {gg_rig_ref (rig), gg_rig_count_stops (rig)};

  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, g_memdup2 (&order, sizeof order), g_free);
  g_task_run_in_thread (task, func);
}

void
gg_rig_start_async (GgRig *rig, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer user_data)
{
  run (rig, start_in_thread, cancellable, callback, user_data);
}

gboolean
gg_rig_start_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
gg_rig_trigger_async (GgRig *rig, GCancellable *cancellable, GAsyncReadyCallback callback,
                      gpointer user_data)
{
  run (rig, trigger_in_thread, cancellable, callback, user_data);
}

guint64
gg_rig_trigger_finish (GAsyncResult *result, GError **error)
{
  gssize number = g_task_propagate_int (G_TASK (result), error);
  return (guint64) MAX (number, 0);
}
