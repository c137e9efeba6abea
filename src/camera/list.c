#include "camera/list.h"

#include "base/descriptors.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/text.h"
#include "gentl/device.h"
#include "gige/force-ip.h"

#include <string.h>

#define N_INFOS (GG_CAMERA_INFO_REMEDY + 1)

typedef struct {
  char *infos[N_INFOS];
  char *route;                /* with a USB GUID as the camera spelt it, printable or not */
  const GgSighting *sighting; /* NULL but for GigE */
} Entry;

struct GgCameraList {
  guint n_native; /* the first entries, which need no producer */
  GArray *entries;
  GArray *sightings;
};

/* Aravis keeps one list for the process, which each update rebuilds. */
static GMutex aravis_list_lock;

static void
clear_entry (gpointer data)
{
  Entry *entry = data;
  for (int i = 0; i < N_INFOS; i++)
    g_free (entry->infos[i]);
  g_free (entry->route);
}

static void
add_entry (GgCameraList *list, const char *const infos[N_INFOS], const GgSighting *sighting)
{
  Entry entry = {.route = g_strdup (infos[GG_CAMERA_INFO_ADDRESS]), .sighting = sighting};

  for (int info = 0; info < N_INFOS; info++)
    entry.infos[info] = gg_text_make_printable (infos[info] != NULL ? infos[info] : "");
  g_array_append_val (list->entries, entry);
}

static void
add_usb_cameras (GgCameraList *list)
{
  GG_HOLD (&aravis_list_lock);
  ArvInterface *interface = arv_uv_interface_get_instance ();

  arv_interface_update_device_list (interface);
  for (guint i = 0; i < arv_interface_get_n_devices (interface); i++) {
    g_autofree char *address =
        g_strconcat ("usb:", arv_interface_get_device_physical_id (interface, i), NULL);
    add_entry (list,
               (const char *const[N_INFOS]){arv_interface_get_device_id (interface, i), address,
                                            arv_interface_get_device_vendor (interface, i),
                                            arv_interface_get_device_model (interface, i),
                                            arv_interface_get_device_serial_nbr (interface, i),
                                            "usb", "", "", "yes", "unknown"},
               NULL);
  }
}

/* The id that Aravis gives the camera. */
static char *
make_id (const GgSighting *camera, const char *serial)
{
  g_autofree char *whole = g_strdup_printf ("%s-%s-%s", camera->vendor, camera->model, serial);
  GString *id = g_string_new (NULL);

  for (const char *at = whole; *at != '\0'; at++)
    if ((guchar) *at >= ' ')
      g_string_append_c (id, *at);
  return g_string_free (id, FALSE);
}

static void
add_gige_camera (GgCameraList *list, const GgSighting *camera)
{
  g_autofree char *mac = gg_text_from_mac (camera->mac),
                  *ipv4 = gg_text_from_ipv4 (camera->address);
  const char *serial = camera->serial[0] != '\0' ? camera->serial : mac;
  g_autofree char *id = make_id (camera, serial), *address = g_strconcat ("gige:", ipv4, NULL);
  g_autofree char *holder = gg_text_from_ipv4 (camera->holder);
  g_autofree char *target =
      camera->is_reachable ? NULL : gg_gige_suggest_address (camera, list->sightings);
  /* By its MAC address, as a name that the camera chose has no place in a command. */
  g_autofree char *remedy =
      target != NULL ? g_strdup_printf ("gpugrab address %s %s", mac, target) : NULL;

  add_entry (list,
             (const char *const[N_INFOS]){id, address, camera->vendor, camera->model, serial,
                                          camera->host.name, mac, camera->user_name,
                                          camera->is_reachable ? "yes" : "no",
                                          !camera->is_reachable ? "unknown"
                                          : !camera->is_held    ? "nobody"
                                          : camera->holder != 0 ? holder
                                                                : "somebody",
                                          remedy},
             camera);
}

static void
add_gentl_device (GgCameraList *list, const GgProducer *producer, const GgGentlListing *device)
{
  g_autofree char *address = gg_gentl_make_address (producer, device);
  int access = device->access_status;

  add_entry (list,
             (const char *const[N_INFOS]){
                 device->name, address, device->vendor, device->model, device->serial,
                 device->interface_id, "", device->user_name,
                 access == GG_GC_STATUS_NO_ACCESS ? "no" : "yes",
                 access == GG_GC_STATUS_READ_WRITE                                 ? "nobody"
                 : access == GG_GC_STATUS_READ_ONLY || access >= GG_GC_STATUS_BUSY ? "somebody"
                                                                                   : "unknown"},
             NULL);
}

static void
add_gentl_devices (GgCameraList *list)
{
  g_auto (GStrv) paths = gg_list_producer_paths ();

  for (char **path = paths; *path != NULL; path++) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (GgProducer) producer = gg_producer_open (*path, &failure);
    g_autoptr (GArray) devices =
        producer != NULL ? gg_producer_list_devices (producer, &failure) : NULL;

    if (producer != NULL && devices == NULL)
      gg_prefix_error (&failure, "%s: ", *path);
    if (devices == NULL)
      g_message ("Passing over a GenTL producer: %s", failure->message);
    for (guint i = 0; devices != NULL && i < devices->len; i++)
      add_gentl_device (list, producer, &g_array_index (devices, GgGentlListing, i));
  }
}

static GgCameraList *
list_cameras (gboolean may_broadcast)
{
  GgCameraList *list = g_new (GgCameraList, 1);

  list->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (list->entries, clear_entry);
  g_autoptr (GError) shortage = NULL;
  if (gg_check_spare_descriptors (&shortage))
    add_usb_cameras (list);
  else
    g_message ("Cannot look for USB cameras: %s", shortage->message);
  list->sightings =
      may_broadcast ? gg_gige_discover () : g_array_new (FALSE, FALSE, sizeof (GgSighting));
  for (guint i = 0; i < list->sightings->len; i++)
    add_gige_camera (list, &g_array_index (list->sightings, GgSighting, i));
  return list;
}

GgCameraList *
gg_camera_list_new (void)
{
  GgCameraList *list = list_cameras (TRUE);

  list->n_native = gg_camera_list_get_count (list);
  add_gentl_devices (list);
  return list;
}

void
gg_camera_list_free (GgCameraList *list)
{
  g_return_if_fail (list != NULL);
  g_array_unref (list->entries);
  g_array_unref (list->sightings);
  g_free (list);
}

guint
gg_camera_list_count_candidates (GgCameraList *list)
{
  g_return_val_if_fail (list != NULL, 0);
  return list->n_native > 0 ? list->n_native : gg_camera_list_get_count (list);
}

guint
gg_camera_list_get_count (GgCameraList *list)
{
  g_return_val_if_fail (list != NULL, 0);
  return list->entries->len;
}

const char *
gg_camera_list_get_info (GgCameraList *list, guint index, GgCameraInfo info)
{
  g_return_val_if_fail (index < gg_camera_list_get_count (list) && info < N_INFOS, NULL);
  return g_array_index (list->entries, Entry, index).infos[info];
}

static gboolean
is_named (const Entry *entry, const char *name, GgCameraInfo info)
{
  return name[0] != '\0' && g_ascii_strcasecmp (name, entry->infos[info]) == 0;
}

static gboolean
answers_to (const Entry *entry, const char *name, gboolean by_user_name)
{
  gint64 mac = 0;

  if (by_user_name)
    return is_named (entry, name, GG_CAMERA_INFO_USER_NAME);
  return is_named (entry, name, GG_CAMERA_INFO_ID) ||
         is_named (entry, name, GG_CAMERA_INFO_SERIAL) ||
         is_named (entry, name, GG_CAMERA_INFO_ADDRESS) ||
         g_ascii_strcasecmp (name, strchr (entry->infos[GG_CAMERA_INFO_ADDRESS], ':') + 1) == 0 ||
         (entry->sighting != NULL && strchr (name, '.') == NULL &&
          gg_text_to_address (name, &mac) && (guint64) mac == entry->sighting->mac);
}

static void
append_id (GString *ids, const Entry *entry)
{
  g_string_append_printf (ids, "%s%s", ids->len > 0 ? ", " : "", entry->infos[GG_CAMERA_INFO_ID]);
}

/* A name that a user gave counts only where it is no camera's id or serial number. */
static const Entry *
pick (const GgCameraList *list, const char *name, GError **error)
{
  g_autoptr (GString) ids = g_string_new (NULL);
  const Entry *entries = (const Entry *) list->entries->data, *found = NULL;
  guint n_found = 0;

  for (int by_user_name = 0; by_user_name < 2 && n_found == 0; by_user_name++)
    for (guint i = 0; i < list->entries->len; i++)
      if (answers_to (&entries[i], name, by_user_name)) {
        append_id (ids, found = &entries[i]);
        n_found++;
      }
  for (guint i = 0; i < list->entries->len && n_found == 0; i++)
    append_id (ids, &entries[i]);

  if (n_found > 1)
    gg_set_error (error, GG_ERROR_INVALID, "%u cameras answer to \"%s\"; use one of the ids %s",
                  n_found, name, ids->str);
  else if (n_found == 0)
    gg_set_error (
        error, GG_ERROR_NOT_FOUND,
        "No camera \"%s\" was found (found: %s); check its power, cable and permissions with "
        "`gpugrab list`, or try gige:IPV4 or sim",
        name, ids->len > 0 ? ids->str : "none");
  return n_found == 1 ? found : NULL;
}

char *
gg_camera_list_resolve (const char *name, gboolean is_usb_only, GError **error)
{
  g_autoptr (GgCameraList) list = list_cameras (!is_usb_only);
  g_autoptr (GError) failure = NULL;
  const Entry *entry = pick (list, name, &failure);

  /* A vendor's producer also lists its GigE and USB cameras, which gpugrab would rather drive. */
  if (!is_usb_only && g_error_matches (failure, GG_ERROR, GG_ERROR_NOT_FOUND)) {
    add_gentl_devices (list);
    g_clear_error (&failure);
    entry = pick (list, name, &failure);
  }
  if (entry == NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }
  /* One in the host's subnet may only have been slow to answer. */
  if (entry->sighting == NULL || entry->sighting->is_reachable ||
      gg_host_address_covers (&entry->sighting->host, entry->sighting->address))
    return g_strdup (entry->route);
  gg_set_error (error, GG_ERROR_NOT_FOUND,
                "%s is at %s, outside the subnet of %s; move it with `%s`", name,
                entry->infos[GG_CAMERA_INFO_ADDRESS], entry->infos[GG_CAMERA_INFO_INTERFACE],
                entry->infos[GG_CAMERA_INFO_REMEDY][0] != '\0' ? entry->infos[GG_CAMERA_INFO_REMEDY]
                                                               : "gpugrab address");
  return NULL;
}

gboolean
gg_change_camera_address (const char *name, const char *target, GgAddressFlags flags,
                          GError **error)
{
  g_return_val_if_fail (name != NULL && target != NULL, FALSE);
  if (!gg_gige_check_target (target, error))
    return FALSE;

  g_autoptr (GgCameraList) list = list_cameras (TRUE);
  const Entry *entry = pick (list, name, error);
  if (entry != NULL && entry->sighting == NULL)
    return gg_fail (error, GG_ERROR_UNSUPPORTED, "%s is a USB camera, and has no address", name);
  return entry != NULL && gg_gige_move (entry->sighting, list->sightings, target,
                                        (flags & GG_ADDRESS_PERSISTENT) != 0,
                                        (flags & GG_ADDRESS_FORCE) != 0, error);
}
