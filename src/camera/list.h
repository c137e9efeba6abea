/* Finding a camera by one of its names. */
#pragma once

#include <arv.h>
#include <gpugrab/camera.h>

/* gige:IPV4, usb:GUID or gentl:FILE#ID. A GigE camera must be in reach. Broadcasts unless
 * `is_usb_only`. (transfer full) */
char *gg_camera_list_resolve (const char *name, gboolean is_usb_only, GError **error);
