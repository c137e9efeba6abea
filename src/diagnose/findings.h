/* A list of findings, and the checks that add to one. */
#pragma once

#include "camera/link.h"
#include "platform/udp.h"

#include <gpugrab/doctor.h>

GgFindings *gg_findings_new (void);
void gg_findings_add (GgFindings *findings, GgFindingLevel level, const char *topic,
                      const char *format, ...) G_GNUC_PRINTF (4, 5);

/* For the latest finding, unless that is GG_FINDING_OK. */
void gg_findings_prescribe (GgFindings *findings, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The first line of a file of the kernel's, or NULL. (transfer full) */
char *gg_read_kernel_text (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* The number that it begins with, or -1. */
double gg_read_kernel_number (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* `root` goes before /sys and /dev. */
void gg_check_gpus (GgFindings *findings, const char *root);
void gg_check_pcie (GgFindings *findings, const char *root, const char *bus_id);

void gg_check_network (GgFindings *findings);

typedef struct {
  GgHostAddress host; /* its address is 0 if there is no such interface */
  int mtu;
  double bytes_per_second; /* 0 if unknown */
} GgInterface;

/* That which has this address of the host's. */
GgInterface gg_interface_find (guint32 ipv4);
void gg_check_interface (GgFindings *findings, const GgInterface *interface, gboolean has_camera);
