/* Opening cameras. */
#pragma once

#include <arv.h>
#include <gpugrab/camera.h>

/* Opens `gige:IPV4`, `usb:ID`, `gentl:FILE#ID`, or a camera by one of its names. Takes control of
 * it unless `is_read_only`. */
ArvCamera *gg_discover_open (const char *address, gboolean is_read_only, GError **error);

/* Fails if another program controls the camera. */
gboolean gg_discover_check_control (ArvCamera *camera, const char *address, GError **error);

/* An address that reaches an open camera again without a broadcast. (transfer full) */
char *gg_discover_get_address (ArvCamera *camera);

/* Vendor, model and serial number. (transfer full) */
char *gg_discover_get_identity (ArvCamera *camera);
