/* The checks and cures that differ by system. */
#pragma once

#include "diagnose/findings.h"

typedef enum {
  GG_CURE_MTU, /* with a number */
  GG_CURE_LINK_SPEED,
  GG_CURE_RECEIVE_RING,
  GG_CURE_FIREWALL,
  GG_CURE_SOCKET_LIMIT, /* with a number */
  GG_CURE_USB_TREE,
  GG_CURE_PCIE_SLOTS,
  GG_CURE_WATCHDOG,
  GG_CURE_NO_TOOLKIT,
  GG_CURE_NO_DRIVER,
  GG_CURE_OLD_DRIVER,
  GG_CURE_OLD_ARAVIS,
} GgCure;

/* For the latest finding: the command, if the system has one. The first four name an interface. */
void gg_prescribe_cure (GgFindings *findings, GgCure cure, const char *interface, gsize number);

/* What could keep packets from a socket: for the host, and for one interface. */
void gg_check_sockets (GgFindings *findings);
void gg_check_interface_settings (GgFindings *findings, const char *interface);

/* `root` goes before /sys and /dev. */
void gg_check_usb (GgFindings *findings, const char *root);
