/* GgGentlDevice: a camera behind a GenTL producer. It belongs to the ArvDevice of the camera's own
 * port, and closes with that. */
#pragma once

#include "genicam/tree.h"
#include "gentl/port.h"

#define GG_GENTL_PREFIX "gentl:"

/* The producer's modules that lead to the camera. */
typedef enum {
  GG_MODULE_SYSTEM,
  GG_MODULE_INTERFACE,
  GG_MODULE_DEVICE,
  GG_MODULE_STREAM,
  GG_N_MODULES
} GgModule;

typedef struct {
  GgProducer *producer;
  GgGcHandle handle;
  GgGcHandle stream; /* the first; NULL if none could be opened */
  GError *stream_failure;
  GgGentlPort *modules[GG_N_MODULES]; /* NULL for one without a description */
  char *address;                      /* that opens this very device again */
  char *link_type;                    /* such as CXP, GEV or U3V */
} GgGentlDevice;

/* `place` is FILE or FILE#NAME. */
ArvDevice *gg_gentl_open (const char *place, gboolean is_read_only, GError **error);

/* NULL for another kind of device. */
GgGentlDevice *gg_gentl_device_of (ArvDevice *camera);

/* (transfer full) */
char *gg_gentl_make_address (const GgProducer *producer, const GgGentlListing *listing);

/* Makes the modules' features reachable as System.NAME, Interface.NAME and so on. */
void gg_gentl_add_modules (const GgGentlDevice *device, GgTree *tree);

/* A number that the stream module gives, or `fallback`. */
guint64 gg_gentl_ask_stream (const GgGentlDevice *device, gint32 command, guint64 fallback);
