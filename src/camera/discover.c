#include "camera/discover.h"

#include "base/cleanup.h"
#include "base/descriptors.h"
#include "base/lock.h"
#include "base/text.h"
#include "camera/gige.h"
#include "camera/list.h"
#include "genicam/errors.h"
#include "genicam/node-map.h"
#include "genicam/soundness.h"
#include "gentl/device.h"

#include <string.h>

/* The camera does not say who holds it, and often that is a stream that was never freed. */
#define HELD "is controlled by another program, or is still open in this one"

static gboolean
refuse_as_busy (const char *address, GError **error)
{
  return gg_fail (error, GG_ERROR_BUSY,
                  "%s " HELD "; close it there, or wait a few seconds after a crash", address);
}

static ArvDevice *
open_usb (const char *guid, const char *name, GError **error)
{
  g_autoptr (GError) cause = NULL;

  g_mutex_lock (&gg_aravis_parser_lock);
  ArvDevice *device = arv_uv_device_new_from_guid (guid, &cause);
  g_mutex_unlock (&gg_aravis_parser_lock);
  if (device == NULL) {
    const char *message = cause != NULL ? cause->message : "it is gone";
    gboolean is_busy = strstr (message, "LIBUSB_ERROR_BUSY") != NULL;
    gg_set_error (error, is_busy ? GG_ERROR_BUSY : GG_ERROR_CAMERA, "Cannot open %s%s (%s)", name,
                  is_busy ? ": it " HELD "; close it there first" : "", message);
  }
  return device;
}

static ArvDevice *
open_gige (const char *ipv4, const char *name, gboolean is_read_only, GError **error)
{
  g_autoptr (GInetAddress) camera = g_inet_address_new_from_string (ipv4);
  g_autoptr (GError) cause = NULL;

  if (camera == NULL || g_inet_address_get_family (camera) != G_SOCKET_FAMILY_IPV4) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "\"%s\" is not an IPv4 address; write it like gige:192.168.1.20", ipv4);
    return NULL;
  }

  /* A camera that is not there must not hold the lock for as long as Aravis would wait for it. */
  GgHold hold = GG_HOLD_NONE;
  g_autoptr (GInetAddress) own = gg_gige_knock (camera, &hold, &cause);
  ArvDevice *device = NULL;
  if (hold == GG_HOLD_EXCLUSIVE || (hold == GG_HOLD_CONTROL && !is_read_only)) {
    refuse_as_busy (name, error);
    return NULL;
  }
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
         refuse_as_busy (address, error);
}

static ArvDevice *
open_device (const char *address, gboolean is_read_only, GError **error)
{
  if (g_ascii_strncasecmp (address, "gige:", 5) == 0)
    return open_gige (address + 5, address, is_read_only, error);
  if (g_ascii_strncasecmp (address, GG_GENTL_PREFIX, strlen (GG_GENTL_PREFIX)) == 0)
    return gg_gentl_open (address + strlen (GG_GENTL_PREFIX), is_read_only, error);
  if (g_hostname_is_ip_address (address))
    return open_gige (address, address, is_read_only, error);

  gboolean is_usb = g_ascii_strncasecmp (address, "usb:", 4) == 0;
  const char *name = is_usb ? address + 4 : address;
  g_autofree char *route = gg_camera_list_resolve (name, is_usb, error);
  if (route == NULL)
    return NULL;
  if (g_str_has_prefix (route, GG_GENTL_PREFIX))
    return gg_gentl_open (route + strlen (GG_GENTL_PREFIX), is_read_only, error);
  return g_str_has_prefix (route, "usb:") ? open_usb (route + 4, name, error)
                                          : open_gige (route + 5, name, is_read_only, error);
}

ArvCamera *
gg_discover_open (const char *address, gboolean is_read_only, GError **error)
{
  GError *cause = NULL;
  g_autoptr (ArvDevice) device =
      gg_check_spare_descriptors (&cause) ? open_device (address, is_read_only, &cause) : NULL;

  /* This process may be just closing it. */
  if (g_error_matches (cause, GG_ERROR, GG_ERROR_BUSY)) {
    gg_cleanup_wait_briefly ();
    g_clear_error (&cause);
    device = open_device (address, is_read_only, &cause);
  }
  if (device == NULL) {
    g_propagate_error (error, cause);
    return NULL;
  }
  if (!gg_description_check (arv_device_get_genicam (device), FALSE, error)) {
    gg_prefix_error (error, "%s: ", address);
    return NULL;
  }

  /* Aravis takes control of every camera that it can. */
  if (is_read_only && ARV_IS_GV_DEVICE (device) &&
      arv_gv_device_is_controller (ARV_GV_DEVICE (device)))
    arv_gv_device_leave_control (ARV_GV_DEVICE (device), NULL);
  g_autoptr (ArvCamera) camera = arv_camera_new_with_device (device, &cause);
  if (!gg_arv_ok (cause, address, error) ||
      (!is_read_only && !gg_discover_check_control (camera, address, error)))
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
  g_autofree char *ipv4 =
      gg_text_from_ipv4 (gg_get_ipv4 (arv_gv_device_get_device_address (ARV_GV_DEVICE (device))));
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
