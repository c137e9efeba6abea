/* Finding and opening cameras. */
#pragma once

#include <arv.h>
#include <gpugrab/camera.h>

/* Aravis parses every camera's XML with one static state, so two parses at once crash. */
extern GMutex gg_aravis_parser_lock;

/* Opens `gige:IPV4`, `usb:ID`, or a camera's id or serial number, and takes control of it. */
ArvCamera *gg_discover_open (const char *address, GError **error);

/* Fails if another program controls the camera. */
gboolean gg_discover_check_control (ArvCamera *camera, const char *address, GError **error);

/* An address that reaches an open camera again without a broadcast. (transfer full) */
char *gg_discover_get_address (ArvCamera *camera);

/* Vendor, model and serial number. (transfer full) */
char *gg_discover_get_identity (ArvCamera *camera);
