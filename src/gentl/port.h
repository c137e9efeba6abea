/* GgGentlPort: the registers of a camera or of one of a producer's modules, with their GenICam
 * description, as an ArvDevice. It emits "control-lost" when they stop answering. */
#pragma once

#include "gentl/producer.h"

#include <arv.h>

G_DECLARE_FINAL_TYPE (GgGentlPort, gg_gentl_port, GG, GENTL_PORT, ArvDevice)

/* The handle must outlast the last use of the port. Fails with GG_ERROR_CAMERA, GG_ERROR_INVALID,
 * GG_ERROR_LIMIT or GG_ERROR_UNSUPPORTED. */
GgGentlPort *gg_gentl_port_new (GgProducer *producer, GgGcHandle handle, GError **error);

/* Reads a place that has been read before, and returns whether that still works. */
gboolean gg_gentl_port_probe (GgGentlPort *self);
