/* Opening and listing. */
#include "support/producer/producer.h"

#include "base/clock.h"

#include <string.h>

#define N_CAMERAS 2

GMutex producer_lock;
GCond producer_changed;

static gboolean is_initialised;
static Camera cameras[N_CAMERAS];
static Port system_port = {.kind = SYSTEM, .camera = cameras};
static Port interface_port = {.kind = INTERFACE, .camera = cameras};
static const char *const ids[N_CAMERAS] = {"Link0", "Link1"};
static const char *const serials[N_CAMERAS] = {"CXP100", "CXP101"};

static _Thread_local GgGcStatus last_status;
static _Thread_local const char *last_text = "";

GgGcStatus
refuse (GgGcStatus status, const char *text)
{
  last_text = text;
  return last_status = status;
}

GgGcStatus
answer_number (guint64 number, gsize width, void *answer, gsize *size)
{
  if (*size < width)
    return GG_GC_BUFFER_TOO_SMALL;
  memcpy (answer, &number, *size = width);
  return GG_GC_SUCCESS;
}

GgGcStatus
answer_text (const char *text, void *answer, gsize *size)
{
  if (*size <= strlen (text))
    return GG_GC_BUFFER_TOO_SMALL;
  memcpy (answer, text, *size = strlen (text) + 1);
  return GG_GC_SUCCESS;
}

GgGcStatus
GCGetLastError (GgGcStatus *status, char *text, gsize *size)
{
  *status = last_status;
  return answer_text (last_text, text, size);
}

static void
make_camera (int index)
{
  Camera *camera = &cameras[index];

  *camera = (Camera){.model = gg_model_new (NULL, serials[index], FALSE),
                     .device = {DEVICE, camera, FALSE},
                     .stream = {STREAM, camera, FALSE},
                     .remote = {REMOTE, camera, FALSE}};
  reset_settings (camera);
}

void
reset_cameras (void)
{
  GG_HOLD (&producer_lock);

  for (int i = 0; i < N_CAMERAS; i++) {
    MUST (!cameras[i].device.is_open);
    g_clear_pointer (&cameras[i].model, gg_model_free);
    make_camera (i);
  }
}

/* Like real ones, the cameras keep their state while the library is closed. */
GgGcStatus
GCInitLib (void)
{
  GG_HOLD (&producer_lock);

  if (is_initialised)
    return GG_GC_RESOURCE_IN_USE;
  for (int i = 0; i < N_CAMERAS; i++)
    if (cameras[i].model == NULL)
      make_camera (i);
  is_initialised = TRUE;
  return GG_GC_SUCCESS;
}

GgGcStatus
GCCloseLib (void)
{
  GG_HOLD (&producer_lock);
  MUST (is_initialised && !system_port.is_open);
  is_initialised = FALSE;
  return GG_GC_SUCCESS;
}

static GgGcStatus
open_port (Port *port, GgGcHandle *handle)
{
  if (port->is_open)
    return refuse (GG_GC_RESOURCE_IN_USE, "It is open already");
  port->is_open = TRUE;
  *handle = port;
  return GG_GC_SUCCESS;
}

static GgGcStatus
close_port (Port *port, PortKind kind)
{
  MUST (port->kind == kind && port->is_open);
  port->is_open = FALSE;
  return GG_GC_SUCCESS;
}

GgGcStatus
TLOpen (GgGcHandle *system)
{
  GG_HOLD (&producer_lock);
  MUST (is_initialised);
  return open_port (&system_port, system);
}

GgGcStatus
TLClose (GgGcHandle system)
{
  GG_HOLD (&producer_lock);
  MUST (!interface_port.is_open);
  return close_port (system, SYSTEM);
}

GgGcStatus
TLUpdateInterfaceList (GgGcHandle system, guint8 *has_changed, guint64 timeout_ms)
{
  *has_changed = FALSE;
  return GG_GC_SUCCESS;
}

/* The first cannot be opened, as when a board lacks its firmware. */
GgGcStatus
TLGetNumInterfaces (GgGcHandle system, guint32 *count)
{
  *count = 2;
  return GG_GC_SUCCESS;
}

GgGcStatus
TLGetInterfaceID (GgGcHandle system, guint32 index, char *id, gsize *size)
{
  return answer_text (index == 0 ? "Board0" : "Board1", id, size);
}

GgGcStatus
TLOpenInterface (GgGcHandle system, const char *id, GgGcHandle *interface)
{
  GG_HOLD (&producer_lock);
  return g_str_equal (id, "Board1") ? open_port (&interface_port, interface) : GG_GC_ERROR;
}

GgGcStatus
IFClose (GgGcHandle interface)
{
  GG_HOLD (&producer_lock);
  MUST (!cameras[0].device.is_open && !cameras[1].device.is_open);
  return close_port (interface, INTERFACE);
}

/* As of the last update. */
static int listed[N_CAMERAS];
static guint32 n_listed;

GgGcStatus
IFUpdateDeviceList (GgGcHandle interface, guint8 *has_changed, guint64 timeout_ms)
{
  GG_HOLD (&producer_lock);

  n_listed = 0;
  for (int i = 0; i < N_CAMERAS; i++)
    if (gg_now_ns () >= cameras[i].model->outage_end_ns)
      listed[n_listed++] = i;
  *has_changed = TRUE;
  return GG_GC_SUCCESS;
}

GgGcStatus
IFGetNumDevices (GgGcHandle interface, guint32 *count)
{
  GG_HOLD (&producer_lock);
  *count = n_listed;
  return GG_GC_SUCCESS;
}

GgGcStatus
IFGetDeviceID (GgGcHandle interface, guint32 index, char *id, gsize *size)
{
  GG_HOLD (&producer_lock);
  MUST (index < n_listed);
  return answer_text (ids[listed[index]], id, size);
}

static Camera *
find_camera (const char *id)
{
  MUST (g_str_equal (id, ids[0]) || g_str_equal (id, ids[1]));
  return &cameras[g_str_equal (id, ids[1])];
}

static GgGcStatus
describe_device (const Camera *camera, gint32 command, void *answer, gsize *size)
{
  switch (command) {
  case GG_GC_DEVICE_VENDOR:
    return answer_text (camera->model->strings[GG_SIM_VENDOR], answer, size);
  case GG_GC_DEVICE_MODEL:
    return answer_text (camera->model->strings[GG_SIM_MODEL], answer, size);
  case GG_GC_DEVICE_SERIAL:
    return answer_text (camera->model->strings[GG_SIM_SERIAL], answer, size);
  case GG_GC_DEVICE_USER_NAME:
    return answer_text (camera->model->strings[GG_SIM_USER_ID], answer, size);
  case GG_GC_DEVICE_LINK_TYPE:
    return answer_text ("CXP", answer, size);
  case GG_GC_DEVICE_ACCESS_STATUS:
    return answer_number (camera->device.is_open ? GG_GC_STATUS_BUSY : GG_GC_STATUS_READ_WRITE,
                          sizeof (gint32), answer, size);
  default:
    return GG_GC_NOT_IMPLEMENTED;
  }
}

GgGcStatus
IFGetDeviceInfo (GgGcHandle interface, const char *id, GG_GC_QUERY)
{
  GG_HOLD (&producer_lock);
  return describe_device (find_camera (id), command, answer, size);
}

GgGcStatus
DevGetInfo (GgGcHandle device, GG_GC_QUERY)
{
  GG_HOLD (&producer_lock);
  return describe_device (((Port *) device)->camera, command, answer, size);
}

GgGcStatus
IFOpenDevice (GgGcHandle interface, const char *id, gint32 access, GgGcHandle *device)
{
  GG_HOLD (&producer_lock);
  Camera *camera = find_camera (id);

  if (!camera->device.is_open) {
    camera->opened_ns = gg_now_ns ();
    camera->is_read_only = access == GG_GC_ACCESS_READ_ONLY;
    camera->remote.is_open = TRUE;
    reset_settings (camera);
  }
  return open_port (&camera->device, device);
}

GgGcStatus
DevClose (GgGcHandle device)
{
  GG_HOLD (&producer_lock);
  Camera *camera = ((Port *) device)->camera;

  MUST (!camera->stream.is_open);
  camera->remote.is_open = FALSE;
  return close_port (device, DEVICE);
}

GgGcStatus
DevGetPort (GgGcHandle device, GgGcHandle *port)
{
  *port = &((Port *) device)->camera->remote;
  return GG_GC_SUCCESS;
}

GgGcStatus
DevGetDataStreamID (GgGcHandle device, guint32 index, char *id, gsize *size)
{
  return index == 0 ? answer_text ("Stream0", id, size) : GG_GC_INVALID_PARAMETER;
}

GgGcStatus
DevOpenDataStream (GgGcHandle device, const char *id, GgGcHandle *stream)
{
  GG_HOLD (&producer_lock);
  Camera *camera = ((Port *) device)->camera;

  MUST (!camera->stream.is_open);
  if (camera->is_read_only)
    return refuse (GG_GC_ACCESS_DENIED, "The device is open for reading");
  camera->buffers = g_ptr_array_new ();
  return open_port (&camera->stream, stream);
}

GgGcStatus
DSClose (GgGcHandle stream)
{
  GG_HOLD (&producer_lock);
  Camera *camera = ((Port *) stream)->camera;

  MUST (!camera->is_grabbing && !camera->has_event && camera->buffers->len == 0);
  g_clear_pointer (&camera->buffers, g_ptr_array_unref);
  return close_port (stream, STREAM);
}
