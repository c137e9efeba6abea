#include "camera/discover.h"

#include "base/cleanup.h"
#include "base/lock.h"
#include "base/text.h"
#include "camera/errors.h"
#include "camera/gige.h"

#include <string.h>

#define N_INFOS (GG_CAMERA_INFO_SERIAL + 1)

typedef struct {
  char *infos[N_INFOS];
  char *key; /* the GigE id or USB GUID as the camera spelt it, printable or not */
} Entry;

struct GgCameraList {
  GArray *entries;
};

/* Aravis keeps one list for the process, which each update rebuilds. */
static GMutex aravis_list_lock;

GMutex gg_aravis_parser_lock;

static void
clear_entry (gpointer data)
{
  Entry *entry = data;
  for (int i = 0; i < N_INFOS; i++)
    g_free (entry->infos[i]);
  g_free (entry->key);
}

static void
add_cameras (GgCameraList *list, ArvInterface *interface)
{
  gboolean is_usb = interface == arv_uv_interface_get_instance ();

  arv_interface_update_device_list (interface);
  for (guint i = 0; i < arv_interface_get_n_devices (interface); i++) {
    g_autofree char *address =
        is_usb ? g_strconcat ("usb:", arv_interface_get_device_physical_id (interface, i), NULL)
               : g_strconcat ("gige:", arv_interface_get_device_address (interface, i), NULL);
    const char *infos[N_INFOS] = {arv_interface_get_device_id (interface, i), address,
                                  arv_interface_get_device_vendor (interface, i),
                                  arv_interface_get_device_model (interface, i),
                                  arv_interface_get_device_serial_nbr (interface, i)};
    Entry entry = {.key = g_strdup (is_usb ? address + strlen ("usb:") : infos[GG_CAMERA_INFO_ID])};

    for (int info = 0; info < N_INFOS; info++)
      entry.infos[info] = gg_text_make_printable (infos[info] != NULL ? infos[info] : "");
    g_array_append_val (list->entries, entry);
  }
}

static GgCameraList *
list_cameras (gboolean may_broadcast)
{
  GgCameraList *list = g_new (GgCameraList, 1);

  list->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (list->entries, clear_entry);
  add_cameras (list, arv_uv_interface_get_instance ());
  if (may_broadcast)
    add_cameras (list, arv_gv_interface_get_instance ());
  return list;
}

GgCameraList *
gg_camera_list_new (void)
{
  GG_HOLD (&aravis_list_lock);
  return list_cameras (TRUE);
}

void
gg_camera_list_free (GgCameraList *list)
{
  g_return_if_fail (list != NULL);
  g_array_unref (list->entries);
  g_free (list);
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
answers_to (const Entry *entry, const char *name)
{
  return g_ascii_strcasecmp (name, entry->infos[GG_CAMERA_INFO_ID]) == 0 ||
         g_ascii_strcasecmp (name, entry->infos[GG_CAMERA_INFO_SERIAL]) == 0 ||
         g_ascii_strcasecmp (name, strchr (entry->infos[GG_CAMERA_INFO_ADDRESS], ':') + 1) == 0;
}

static const Entry *
pick (const GgCameraList *list, const char *name, GError **error)
{
  g_autoptr (GString) ids = g_string_new (NULL);
  const Entry *found = NULL;
  guint n_found = 0;

  for (guint i = 0; i < list->entries->len; i++) {
    const Entry *entry = &g_array_index (list->entries, Entry, i);
    g_string_append_printf (ids, "%s%s", i > 0 ? ", " : "", entry->infos[GG_CAMERA_INFO_ID]);
    if (answers_to (entry, name)) {
      found = entry;
      n_found++;
    }
  }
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

static ArvDevice *
open_listed (const char *name, gboolean may_broadcast, GError **error)
{
  GG_HOLD (&aravis_list_lock);
  g_autoptr (GgCameraList) list = list_cameras (may_broadcast);
  const Entry *entry = pick (list, name, error);
  g_autoptr (GError) cause = NULL;

  if (entry == NULL)
    return NULL;
  g_mutex_lock (&gg_aravis_parser_lock);
  /* Aravis would look up an unknown GigE name in DNS, and sets the error twice for a USB id. */
  ArvDevice *device =
      g_str_has_prefix (entry->infos[GG_CAMERA_INFO_ADDRESS], "usb:")
          ? arv_uv_device_new_from_guid (entry->key, &cause)
          : arv_interface_open_device (arv_gv_interface_get_instance (), entry->key, &cause);
  g_mutex_unlock (&gg_aravis_parser_lock);
  if (device == NULL) {
    g_autofree char *message =
        gg_text_make_printable (cause != NULL ? cause->message : "it is gone");
    gboolean is_busy = strstr (message, "LIBUSB_ERROR_BUSY") != NULL;
    gg_set_error (error, is_busy ? GG_ERROR_BUSY : GG_ERROR_CAMERA, "Cannot open %s%s (%s)", name,
                  is_busy ? ": it is controlled by another program; close that first" : "",
                  message);
  }
  return device;
}

static ArvDevice *
open_gige (const char *ipv4, GError **error)
{
  g_autoptr (GInetAddress) camera = g_inet_address_new_from_string (ipv4);
  g_autoptr (GError) cause = NULL;

  if (camera == NULL || g_inet_address_get_family (camera) != G_SOCKET_FAMILY_IPV4) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "\"%s\" is not an IPv4 address; write it like gige:192.168.1.20", ipv4);
    return NULL;
  }

  /* A camera that is not there must not hold the lock for as long as Aravis would wait for it. */
  g_autoptr (GInetAddress) own = gg_gige_knock (camera, &cause);
  ArvDevice *device = NULL;
  if (own != NULL) {
    GG_HOLD (&gg_aravis_parser_lock);
    device = arv_gv_device_new (own, camera, &cause);
  }
  g_autofree char *message = device == NULL ? gg_text_make_printable (cause->message) : NULL;
  if (device == NULL)
    gg_set_error (
        error, GG_ERROR_NOT_FOUND,
        "No camera answers at %s (%s); check its power, cable and subnet with `gpugrab list`", ipv4,
        message);
  return device;
}

gboolean
gg_discover_check_control (ArvCamera *camera, const char *address, GError **error)
{
  ArvDevice *device = arv_camera_get_device (camera);

  if (!ARV_IS_GV_DEVICE (device) || arv_gv_device_is_controller (ARV_GV_DEVICE (device)))
    return TRUE;
  /* This process may be just closing it. */
  gg_cleanup_wait_briefly ();
  return arv_gv_device_take_control (ARV_GV_DEVICE (device), NULL) ||
         gg_fail (
             error, GG_ERROR_BUSY,
             "%s is controlled by another program; close that, or wait a few seconds if it has "
             "crashed",
             address);
}

static ArvDevice *
open_device (const char *address, GError **error)
{
  if (g_ascii_strncasecmp (address, "gige:", 5) == 0)
    return open_gige (address + 5, error);
  if (g_hostname_is_ip_address (address))
    return open_gige (address, error);
  if (g_ascii_strncasecmp (address, "usb:", 4) == 0)
    return open_listed (address + 4, FALSE, error);
  return open_listed (address, TRUE, error);
}

ArvCamera *
gg_discover_open (const char *address, GError **error)
{
  GError *cause = NULL;
  g_autoptr (ArvDevice) device = open_device (address, &cause);

  if (g_error_matches (cause, GG_ERROR, GG_ERROR_BUSY)) {
    gg_cleanup_wait_briefly ();
    g_clear_error (&cause);
    device = open_device (address, &cause);
  }
  if (device == NULL) {
    g_propagate_error (error, cause);
    return NULL;
  }

  g_autoptr (ArvCamera) camera = arv_camera_new_with_device (device, &cause);
  if (!gg_arv_ok (cause, address, error) || !gg_discover_check_control (camera, address, error))
    return NULL;
  return g_steal_pointer (&camera);
}

static char *
get_serial (ArvCamera *camera)
{
  const char *serial = arv_camera_get_device_serial_number (camera, NULL);
  return gg_text_make_printable (serial != NULL ? serial : "");
}

char *
gg_discover_get_address (ArvCamera *camera)
{
  ArvDevice *device = arv_camera_get_device (camera);

  if (!ARV_IS_GV_DEVICE (device)) {
    g_autofree char *serial = get_serial (camera);
    return g_strconcat ("usb:", serial, NULL);
  }
  GSocketAddress *place = arv_gv_device_get_device_address (ARV_GV_DEVICE (device));
  g_autofree char *ipv4 =
      g_inet_address_to_string (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (place)));
  return g_strconcat ("gige:", ipv4, NULL);
}

char *
gg_discover_get_identity (ArvCamera *camera)
{
  const char *vendor = arv_camera_get_vendor_name (camera, NULL);
  const char *model = arv_camera_get_model_name (camera, NULL);
  g_autofree char *serial = get_serial (camera);
  g_autofree char *identity = g_strdup_printf ("%s::%s -- %s", vendor != NULL ? vendor : "",
                                               model != NULL ? model : "", serial);
  return gg_text_make_printable (identity);
}
