#include "camera/camera.h"

#include "base/cleanup.h"
#include "base/lock.h"
#include "camera/discover.h"
#include "camera/errors.h"
#include "camera/gige.h"
#include "camera/open.h"

#include <gpugrab/aravis.h>

void
gg_alarm_set (GgAlarm *alarm, gboolean *flag, gboolean value)
{
  GG_HOLD (&alarm->lock);
  *flag = value;
  g_cond_signal (&alarm->rung);
}

gboolean
gg_alarm_get (GgAlarm *alarm, const gboolean *flag)
{
  GG_HOLD (&alarm->lock);
  return *flag;
}

static void
clear_alarm (gpointer data)
{
  GgAlarm *alarm = data;
  g_cond_clear (&alarm->rung);
  g_mutex_clear (&alarm->lock);
}

static void
unref_alarm (gpointer alarm, GClosure *closure G_GNUC_UNUSED)
{
  g_atomic_rc_box_release_full (alarm, clear_alarm);
}

/* A signal holds a reference on Aravis's own thread. Were that the last, the thread would join
 * itself and abort. A GigE device shows when the signal is over; for USB a pause has to do. */
static void
unref_after_signal (gpointer device)
{
  do
    g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  while (ARV_IS_GV_DEVICE (device) && arv_gv_device_is_controller (device));
  g_object_unref (device);
}

static void
on_control_lost (ArvDevice *device, GgAlarm *alarm)
{
  gg_cleanup_later (unref_after_signal, g_object_ref (device));
  gg_alarm_set (alarm, &alarm->is_lost, TRUE);
}

void
gg_camera_connect (GgCamera *camera, ArvCamera *aravis)
{
  ArvDevice *device = arv_camera_get_device (aravis);

  camera->aravis = aravis;
  camera->tree = gg_tree_new (arv_device_get_genicam (device));
  camera->has_negotiated = FALSE;
  gg_alarm_set (camera->alarm, &camera->alarm->is_lost, FALSE);
  g_signal_connect_data (device, "control-lost", G_CALLBACK (on_control_lost),
                         g_atomic_rc_box_acquire (camera->alarm), unref_alarm, 0);
}

static ArvCamera *
steal_connection (GgCamera *camera)
{
  g_signal_handlers_disconnect_by_data (arv_camera_get_device (camera->aravis), camera->alarm);
  g_clear_pointer (&camera->tree, gg_tree_free);
  return g_steal_pointer (&camera->aravis);
}

void
gg_camera_disconnect (GgCamera *camera)
{
  gg_alarm_set (camera->alarm, &camera->alarm->is_lost, TRUE);
  if (camera->aravis != NULL)
    gg_cleanup_later (g_object_unref, steal_connection (camera));
}

gboolean
gg_camera_enter (GgCamera *camera, GError **error)
{
  g_mutex_lock (&camera->lock);
  if (!gg_alarm_get (camera->alarm, &camera->alarm->is_lost))
    return TRUE;
  g_mutex_unlock (&camera->lock);
  return gg_fail (error, GG_ERROR_CAMERA,
                  "%s has been lost, and is not back; check its power and cable",
                  camera->source.address);
}

void
gg_camera_leave (GgCamera *camera)
{
  g_mutex_unlock (&camera->lock);
}

static gboolean
read_layout (ArvCamera *aravis, GgLayout *layout, gsize *payload_bytes, GError **error)
{
  static const char *const names[] = {"PixelFormat", "Width", "Height", "PayloadSize"};
  gint64 values[G_N_ELEMENTS (names)];

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    GError *cause = NULL;
    values[i] = arv_camera_get_integer (aravis, names[i], &cause);
    if (!gg_arv_ok (cause, names[i], error))
      return FALSE;
  }
  if (values[3] < 1 || (guint64) values[3] > GG_MAX_IMAGE_BYTES)
    return gg_fail (error, GG_ERROR_LIMIT,
                    "The camera's payload is %" G_GINT64_FORMAT
                    " bytes, but must be from 1 to 2 GiB",
                    values[3]);

  const char *vendor = arv_camera_get_vendor_name (aravis, NULL);
  GgFormat format = (GgFormat) values[0];
  *payload_bytes = (gsize) values[3];
  return gg_layout_init (layout, format, gg_format_find_for_vendor (format, vendor ? vendor : ""),
                         (guint) values[1], (guint) values[2], error);
}

static gboolean
has_set (const GgCamera *camera, const char *name)
{
  for (guint i = 0; i < camera->history->len; i++)
    if (g_str_equal (((GgAssignment *) camera->history->pdata[i])->name, name))
      return TRUE;
  return FALSE;
}

/* What must be settled before the payload size is read, as it can change that. */
static gboolean
prepare (GgCamera *camera, GError **error)
{
  gboolean negotiate = !camera->has_negotiated && !has_set (camera, "GevSCPSPacketSize");

  /* A program before this one may have left the camera taking single frames. */
  if (!has_set (camera, "AcquisitionMode"))
    arv_camera_set_string (camera->aravis, "AcquisitionMode", "Continuous", NULL);
  camera->has_negotiated = TRUE;
  return !arv_camera_is_gv_device (camera->aravis) ||
         gg_gige_prepare (camera->aravis, negotiate, g_atomic_int_get (&camera->wants_packet_ring),
                          error);
}

static gboolean
camera_describe (GgSource *source, GgLayout *layout, gsize *payload_bytes, GError **error)
{
  GgCamera *camera = source->camera;

  if (!gg_camera_enter (camera, error))
    return FALSE;
  gboolean ok =
      prepare (camera, error) && read_layout (camera->aravis, layout, payload_bytes, error);
  gg_camera_leave (camera);
  return ok;
}

static gboolean
camera_start (GgSource *source, GgPool *pool, GgSink *sink, GError **error)
{
  GgCamera *camera = source->camera;

  if (!gg_camera_enter (camera, error))
    return FALSE;
  camera->receiver = gg_receiver_new (source, camera->aravis, pool, sink);
  gboolean ok = gg_receiver_start (camera->receiver, camera->tree, error);
  gg_alarm_set (camera->alarm, &camera->alarm->is_streaming, ok);
  gg_camera_leave (camera);
  return ok;
}

static void
camera_requeue (GgSource *source G_GNUC_UNUSED, GgRawFrame *raw)
{
  gg_receiver_requeue (raw->shelf->owner, raw->buffer);
}

static void
camera_stop (GgSource *source)
{
  GgCamera *camera = source->camera;
  GG_HOLD (&camera->lock);

  gg_alarm_set (camera->alarm, &camera->alarm->is_streaming, FALSE);
  if (camera->receiver == NULL)
    return;
  camera->last_link = gg_receiver_survey (camera->receiver);
  gg_receiver_free (g_steal_pointer (&camera->receiver),
                    gg_alarm_get (camera->alarm, &camera->alarm->is_lost));
}

static void
camera_finalize (GgSource *source)
{
  GgCamera *camera = source->camera;

  g_thread_pool_free (camera->control_thread, FALSE, TRUE);
  gg_alarm_set (camera->alarm, &camera->alarm->is_closing, TRUE);
  g_thread_join (camera->watchdog);
  if (camera->aravis != NULL)
    g_object_unref (steal_connection (camera));
  unref_alarm (camera->alarm, NULL);
  g_ptr_array_unref (camera->history);
  g_mutex_clear (&camera->lock);
  g_free (camera->identity);
  g_free (camera->route);
}

static const GgSourceOps camera_ops = {camera_describe, camera_start, camera_requeue, camera_stop,
                                       camera_finalize};

static GgSource *
new_source (ArvCamera *aravis, const char *route, const char *address)
{
  GgCamera *camera = gg_source_new (sizeof (GgCamera), &camera_ops, address);

  camera->source.camera = camera;
  camera->route = g_strdup (route);
  camera->identity = gg_discover_get_identity (aravis);
  camera->alarm = g_atomic_rc_box_new0 (GgAlarm);
  g_mutex_init (&camera->alarm->lock);
  g_cond_init (&camera->alarm->rung);
  g_mutex_init (&camera->lock);
  camera->wants_reconnect = TRUE;
  camera->history = gg_script_new ();
  gg_camera_connect (camera, aravis);
  camera->control_thread = g_thread_pool_new (gg_camera_run_task, camera, 1, FALSE, NULL);
  camera->watchdog = g_thread_new ("gg-watchdog", gg_camera_watch, camera);
  return &camera->source;
}

GgSource *
gg_camera_open (const char *route, const char *address, GError **error)
{
  ArvCamera *aravis = gg_discover_open (route, error);
  return aravis != NULL ? new_source (aravis, route, address) : NULL;
}

GgSource *
gg_source_new_from_aravis (ArvCamera *camera, GError **error)
{
  g_return_val_if_fail (ARV_IS_CAMERA (camera), NULL);
  g_autofree char *address = gg_discover_get_address (camera);

  if (!gg_discover_check_control (camera, address, error))
    return NULL;
  return new_source (g_object_ref (camera), address, address);
}

void
gg_camera_set_reconnect (GgCamera *camera, gboolean reconnect)
{
  g_return_if_fail (camera != NULL);
  g_atomic_int_set (&camera->wants_reconnect, reconnect);
}

void
gg_camera_set_packet_ring (GgCamera *camera, gboolean packet_ring)
{
  g_return_if_fail (camera != NULL);
  g_atomic_int_set (&camera->wants_packet_ring, packet_ring);
}
