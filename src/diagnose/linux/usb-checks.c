/* USB3 Vision cameras as the kernel sees them, which it does even if they cannot be opened. */
#include "diagnose/checks.h"

#include <string.h>
#include <unistd.h>

#define SUPER_SPEED_MBIT 5000

/* A camera has a transfer of 1 MiB under way, and other programs share the allowance. */
#define USBFS_MB_PER_CAMERA 4

static gboolean
has_text (const char *folder, const char *file, const char *expected)
{
  g_autofree char *text = gg_read_kernel_text ("%s/%s", folder, file);
  return g_strcmp0 (text, expected) == 0;
}

static gboolean
is_control_interface (const char *folder)
{
  return has_text (folder, "bInterfaceClass", "ef") &&
         has_text (folder, "bInterfaceSubClass", "05") &&
         has_text (folder, "bInterfaceProtocol", "00");
}

static void
check_camera (GgFindings *findings, const char *root, const char *folder)
{
  g_autofree char *node = g_strdup_printf ("%s/dev/bus/usb/%03.0f/%03.0f", root,
                                           gg_read_kernel_number ("%s/busnum", folder),
                                           gg_read_kernel_number ("%s/devnum", folder));
  g_autofree char *product = gg_read_kernel_text ("%s/product", folder),
                  *vendor = gg_read_kernel_text ("%s/idVendor", folder);
  const char *name = product != NULL ? product : "A camera";
  gboolean is_allowed = access (node, R_OK | W_OK) == 0;
  double speed = gg_read_kernel_number ("%s/speed", folder);

  gg_findings_add (findings, is_allowed ? GG_FINDING_OK : GG_FINDING_WARNING, "usb",
                   "%s: this user %s open %s", name, is_allowed ? "may" : "may not", node);
  guint id = vendor != NULL ? (guint16) g_ascii_strtoull (vendor, NULL, 16) : 0;
  gg_findings_prescribe (
      findings,
      "echo 'SUBSYSTEM==\"usb\", ATTRS{idVendor}==\"%04x\", MODE=\"0666\"' | sudo tee "
      "/etc/udev/rules.d/70-camera-%04x.rules && sudo udevadm control -R && sudo udevadm trigger",
      id, id);
  if (speed < SUPER_SPEED_MBIT) {
    gg_findings_add (findings, GG_FINDING_WARNING, "usb",
                     "%s runs at %.0f Mb/s: use a USB 3 port and cable", name, speed);
    gg_findings_prescribe (findings, "lsusb -t");
  }
}

void
gg_check_usb (GgFindings *findings, const char *root)
{
  g_autofree char *devices = g_strconcat (root, "/sys/bus/usb/devices", NULL);
  g_autoptr (GDir) entries = g_dir_open (devices, 0, NULL);
  double usbfs_mb =
      gg_read_kernel_number ("%s/sys/module/usbcore/parameters/usbfs_memory_mb", root);
  int n_cameras = 0;

  /* An interface is named as its device, with a colon and more. */
  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;) {
    g_autofree char *folder = g_build_filename (devices, name, NULL);
    if (strchr (name, ':') == NULL || !is_control_interface (folder))
      continue;
    *strrchr (folder, ':') = '\0';
    check_camera (findings, root, folder);
    n_cameras++;
  }

  if (usbfs_mb < 0) {
    gg_findings_add (findings, GG_FINDING_OK, "usb", "This host has no USB");
    return;
  }
  /* 0 means no limit. */
  gboolean is_short = usbfs_mb > 0 && usbfs_mb < n_cameras * USBFS_MB_PER_CAMERA;
  gg_findings_add (findings, is_short ? GG_FINDING_WARNING : GG_FINDING_OK, "usb",
                   "usbfs_memory_mb is %.0f, for %d USB3 Vision cameras", usbfs_mb, n_cameras);
  gg_findings_prescribe (findings,
                         "echo 1000 | sudo tee /sys/module/usbcore/parameters/usbfs_memory_mb");
}
