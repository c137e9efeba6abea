#include "gentl/device.h"

#include "base/error.h"
#include "base/lock.h"
#include "genicam/mend.h"

#include <string.h>

#define KEY "gg-gentl-device"

static void
free_device (GgGentlDevice *device)
{
  for (int i = 0; i < GG_N_MODULES; i++)
    g_clear_object (&device->modules[i]);
  if (device->stream != NULL)
    device->producer->call.DSClose (device->stream);
  if (device->handle != NULL)
    device->producer->call.DevClose (device->handle);
  g_clear_pointer (&device->producer, gg_producer_unref);
  g_clear_error (&device->stream_failure);
  g_free (device->link_type);
  g_free (device->address);
  g_free (device);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgGentlDevice, free_device)

GgGentlDevice *
gg_gentl_device_of (ArvDevice *camera)
{
  return g_object_get_data (G_OBJECT (camera), KEY);
}

char *
gg_gentl_make_address (const GgProducer *producer, const GgGentlListing *listing)
{
  return g_strconcat (GG_GENTL_PREFIX, producer->path, "#", listing->name, NULL);
}

/* Both a path and a name may have a #, so the path ends at the first after which it is a file. */
static char *
split_place (const char *place, const char **name)
{
  for (const char *mark = strchr (place, '#'); mark != NULL; mark = strchr (mark + 1, '#')) {
    g_autofree char *path = g_strndup (place, (gsize) (mark - place));

    if (g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
      *name = mark[1] != '\0' ? mark + 1 : NULL;
      return g_steal_pointer (&path);
    }
  }
  return g_strdup (place);
}

/* Some producers know no control but an exclusive one, and some no access for reading alone. */
static gboolean
open_handle (GgGentlDevice *device, const GgGentlListing *listing, gboolean is_read_only,
             GError **error)
{
  GgProducer *producer = device->producer;
  GG_HOLD (&producer->lock);
  GgGcStatus status = GG_GC_ERROR;
  GgGcHandle handle = NULL;

  for (int access = is_read_only ? GG_GC_ACCESS_READ_ONLY : GG_GC_ACCESS_CONTROL;
       access <= GG_GC_ACCESS_EXCLUSIVE && status != GG_GC_SUCCESS &&
       status != GG_GC_RESOURCE_IN_USE;
       access++)
    status = producer->call.IFOpenDevice (listing->interface, listing->id, access, &handle);
  device->handle = status == GG_GC_SUCCESS ? handle : NULL;
  return gg_producer_check (producer, status, "Opening the device", error);
}

/* Without one, the camera's features can still be used. */
static void
open_stream (GgGentlDevice *device)
{
  const GgGcFunctions *call = &device->producer->call;
  char id[1024] = "";
  gsize size = sizeof id - 1;
  GgGcHandle stream = NULL;

  if (gg_producer_check (device->producer, call->DevGetDataStreamID (device->handle, 0, id, &size),
                         "DevGetDataStreamID", &device->stream_failure) &&
      gg_producer_check (device->producer, call->DevOpenDataStream (device->handle, id, &stream),
                         "DevOpenDataStream", &device->stream_failure))
    device->stream = stream;
}

static void
open_modules (GgGentlDevice *device, GgGcHandle interface)
{
  const GgGcHandle handles[GG_N_MODULES] = {device->producer->system, interface, device->handle,
                                            device->stream};

  for (int i = 0; i < GG_N_MODULES && handles[i] != NULL; i++) {
    g_autoptr (GError) cause = NULL;

    device->modules[i] = gg_gentl_port_new (device->producer, handles[i], &cause);
    if (cause != NULL)
      g_debug ("A module of %s has no features: %s", device->address, cause->message);
    else
      gg_description_mend (arv_device_get_genicam (ARV_DEVICE (device->modules[i])));
  }
}

static GgGentlPort *
open_camera (GgGentlDevice *device, const char *name, gboolean is_read_only, GError **error)
{
  GgProducer *producer = device->producer;
  g_autoptr (GArray) listings = gg_producer_list_devices (producer, error);
  const GgGentlListing *listing =
      listings != NULL ? gg_pick_gentl_listing (listings, name, error) : NULL;
  GgGcHandle remote = NULL;

  if (listing == NULL || !open_handle (device, listing, is_read_only, error) ||
      !gg_producer_check (producer, producer->call.DevGetPort (device->handle, &remote),
                          "DevGetPort", error))
    return NULL;
  device->address = gg_gentl_make_address (producer, listing);
  device->link_type = g_strdup (listing->link_type);
  open_stream (device);
  open_modules (device, listing->interface);
  return gg_gentl_port_new (producer, remote, error);
}

ArvDevice *
gg_gentl_open (const char *place, gboolean is_read_only, GError **error)
{
  const char *name = NULL;
  g_autofree char *path = split_place (place, &name);
  g_autoptr (GgGentlDevice) device = g_new0 (GgGentlDevice, 1);

  if ((device->producer = gg_producer_open (path, error)) == NULL)
    return NULL;
  GgGentlPort *camera = open_camera (device, name, is_read_only, error);
  if (camera == NULL) {
    gg_prefix_error (error, "%s: ", path);
    return NULL;
  }
  g_object_set_data_full (G_OBJECT (camera), KEY, g_steal_pointer (&device),
                          (GDestroyNotify) free_device);
  return ARV_DEVICE (camera);
}

void
gg_gentl_add_modules (const GgGentlDevice *device, GgTree *tree)
{
  static const char *const prefixes[GG_N_MODULES] = {"System", "Interface", "Device", "Stream"};

  for (int i = 0; i < GG_N_MODULES; i++)
    if (device->modules[i] != NULL)
      gg_tree_add_module (tree, prefixes[i],
                          arv_device_get_genicam (ARV_DEVICE (device->modules[i])));
}

guint64
gg_gentl_ask_stream (const GgGentlDevice *device, gint32 command, guint64 fallback)
{
  GgGcAnswer answer = GG_GC_NO_ANSWER;

  return device->producer->call.DSGetInfo (device->stream, command, GG_GC_INTO (answer)) ==
                 GG_GC_SUCCESS
             ? answer.number
             : fallback;
}
