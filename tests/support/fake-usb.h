/* A stand-in for libusb with one USB3 Vision camera on its bus, run by the simulator's model.
 * Linked into a program, it takes the place of the real library under Aravis. */
#pragma once

#include <glib.h>

#define FAKE_USB_SERIAL "U3V42"

/* Plugging in powers the camera up with its defaults. */
void fake_usb_plug (void);
void fake_usb_unplug (void);

/* The same for a camera with a vendor's description, and a picture. Each may be NULL. */
void fake_usb_plug_twin (const char *twin_path, const char *image_path);

/* As gg_simulator_set(). */
gboolean fake_usb_set (const char *name, const char *value, GError **error);

/* Whether another program has claimed the camera. */
void fake_usb_set_busy (gboolean busy);
