/* A camera as a source: opening it, and what a stream asks of it. */
#include "camera/camera.h"

#include "base/descriptors.h"
#include "base/lock.h"
#include "camera/discover.h"
#include "camera/open.h"
#include "camera/packet-size.h"
#include "camera/payload.h"
#include "camera/receivers.h"
#include "genicam/errors.h"
#include "genicam/formats.h"
#include "genicam/soundness.h"
#include "gentl/device.h"

#include <gpugrab/aravis.h>
#include <string.h>

static gboolean
read_integer (const GgTree *tree, const char *name, gint64 *value, GError **error)
{
  ArvGcNode *node = arv_gc_get_node (tree->genicam, name);
  GError *cause = NULL;

  if (!ARV_IS_GC_INTEGER (node))
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "The camera cannot stream over this link: it has no integer feature %s", name);
  *value = arv_gc_integer_get_value (ARV_GC_INTEGER (node), &cause);
  return gg_arv_ok (cause, name, error);
}

/* A frame grabber that unpacks or crops says in its stream module what it makes of the image. */
static gboolean
read_layout (const GgTree *tree, GgLayout *layout, GError **error)
{
  static const char *const names[] = {"Stream.PixelFormat", "Stream.Width", "Stream.Height"};
  gint64 values[G_N_ELEMENTS (names)];

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if ((values[i] = gg_tree_get_count (tree, names[i])) == 0 &&
        !read_integer (tree, names[i] + strlen ("Stream."), &values[i], error))
      return FALSE;

  g_autoptr (GgFormatNames) formats = gg_format_names_new (tree);
  GgFormat format = (GgFormat) values[0];
  if (!gg_layout_init (layout, format, gg_format_names_find (formats, format), (guint) values[1],
                       (guint) values[2], error))
    return FALSE;
  layout->x = (guint) gg_tree_get_count (tree, "OffsetX");
  layout->y = (guint) gg_tree_get_count (tree, "OffsetY");
  layout->readout = gg_read_readout (tree);
  return TRUE;
}

static gboolean
plan_buffers (GgCamera *camera, gsize *buffer_bytes, GError **error)
{
  const GgTransportOps *transport = gg_transports[camera->plan.receiver];
  GgBufferNeeds needs = {0};
  gint64 size = 0;

  if ((transport->state_needs != NULL &&
       !transport->state_needs (arv_camera_get_device (camera->aravis), &needs, error)) ||
      (!read_integer (camera->tree, "PayloadSize", &size,
                      needs.payload_bytes == 0 ? error : NULL) &&
       needs.payload_bytes == 0))
    return FALSE;
  camera->plan.cameras_payload_bytes = (guint64) size;
  size = needs.payload_bytes != 0 ? (gint64) needs.payload_bytes : size;
  if (size < 1 || (guint64) size > GG_MAX_IMAGE_BYTES)
    return gg_fail (
        error, GG_ERROR_LIMIT,
        "The camera's payload is %" G_GINT64_FORMAT " bytes, but must be from 1 to 2 GiB", size);
  camera->source.least_buffers = needs.least_count;
  *buffer_bytes = (gsize) size + needs.spare_bytes;
  return TRUE;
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
    gg_tree_write (camera->tree, "AcquisitionMode", "Continuous", NULL);
  camera->has_negotiated = TRUE;
  return !arv_camera_is_gv_device (camera->aravis) ||
         gg_choose_packet_size (camera->tree, negotiate, error);
}

static gboolean
camera_describe (GgSource *source, GgLayout *layout, gsize *payload_bytes, GError **error)
{
  GgCamera *camera = source->camera;

  if (!gg_camera_check_writable (camera, error) || !gg_camera_enter (camera, error))
    return FALSE;
  GError *failure = NULL;
  camera->plan.receiver = gg_camera_get_receiver (camera);
  gboolean ok = prepare (camera, &failure) &&
                read_layout (camera->tree, &camera->plan.layout, &failure) &&
                plan_buffers (camera, payload_bytes, &failure);
  *layout = camera->plan.layout;
  gg_camera_leave (camera);
  return ok || gg_camera_explain (camera, failure, error);
}

static gboolean
camera_start (GgSource *source, GgPool *pool, GgSink *sink, GError **error)
{
  GgCamera *camera = source->camera;

  if (!gg_check_spare_descriptors (error) || !gg_camera_enter (camera, error))
    return FALSE;
  camera->acquisition = gg_acquisition_new (camera, pool, sink);
  GError *failure = NULL;
  gboolean ok = gg_acquisition_start (camera->acquisition, &failure);
  gg_alarm_set (camera->alarm, &camera->alarm->is_streaming, ok);
  gg_camera_leave (camera);
  return ok || gg_camera_explain (camera, failure, error);
}

static void
camera_requeue (GgSource *source G_GNUC_UNUSED, GgRawFrame *raw)
{
  gg_acquisition_requeue (raw->table->owner, raw->buffer);
}

static void
camera_stop (GgSource *source)
{
  GgCamera *camera = source->camera;
  GG_HOLD (&camera->lock);

  gg_alarm_set (camera->alarm, &camera->alarm->is_streaming, FALSE);
  if (camera->acquisition == NULL)
    return;
  camera->last_link = gg_acquisition_survey (camera->acquisition);
  gg_acquisition_free (g_steal_pointer (&camera->acquisition),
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
    g_object_unref (gg_camera_steal_connection (camera));
  gg_alarm_unref (camera->alarm);
  g_ptr_array_unref (camera->history);
  g_mutex_clear (&camera->triggers.lock);
  g_mutex_clear (&camera->lock);
  g_free (camera->identity);
  g_free (camera->route);
  g_clear_object (&camera->gige_address);
}

static const GgSourceOps camera_ops = {camera_describe, camera_start, camera_requeue, camera_stop,
                                       camera_finalize};

static GgSource *
new_source (ArvCamera *aravis, const char *route, const char *address, gboolean is_read_only)
{
  GgCamera *camera = gg_source_new (sizeof (GgCamera), &camera_ops, address);

  camera->source.camera = camera;
  camera->route = g_strdup (route);
  camera->identity = gg_discover_get_identity (aravis);
  camera->alarm = gg_alarm_new ();
  g_mutex_init (&camera->lock);
  g_mutex_init (&camera->triggers.lock);
  camera->is_read_only = is_read_only;
  camera->receivers = gg_find_receivers (arv_camera_get_device (aravis));
  camera->receiver = MAX (g_bit_nth_lsf (camera->receivers, -1), 0);
  camera->wants_reconnect = camera->wants_packet_merging = TRUE;
  camera->history = gg_assignments_new ();
  gg_camera_connect (camera, aravis);
  camera->control_thread = g_thread_pool_new (gg_camera_run_task, camera, 1, FALSE, NULL);
  camera->watchdog = g_thread_new ("gg-watchdog", gg_camera_watch, camera);
  return &camera->source;
}

GgSource *
gg_camera_open (const char *route, const char *address, gboolean is_read_only, GError **error)
{
  ArvCamera *aravis = gg_discover_open (route, is_read_only, error);
  if (aravis == NULL)
    return NULL;

  /* "The first device" may be another when this one has gone. */
  const GgGentlDevice *device = gg_gentl_device_of (arv_camera_get_device (aravis));
  return new_source (aravis, device != NULL ? device->address : route, address, is_read_only);
}

GgSource *
gg_source_new_from_aravis (ArvCamera *camera, GError **error)
{
  g_return_val_if_fail (ARV_IS_CAMERA (camera), NULL);
  g_autofree char *address = gg_discover_get_address (camera);

  if (!gg_description_check (arv_device_get_genicam (arv_camera_get_device (camera)), FALSE,
                             error) ||
      !gg_discover_check_control (camera, address, error))
    return NULL;
  return new_source (g_object_ref (camera), address, address, FALSE);
}

void
gg_camera_set_reconnect (GgCamera *camera, gboolean reconnect)
{
  g_return_if_fail (camera != NULL);
  g_atomic_int_set (&camera->wants_reconnect, reconnect);
}
