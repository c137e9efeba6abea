/* GgProducer: a vendor's GenTL library. The standard lets a process open each once, so all who use
 * one share it. Thread-safe; the calls block. */
#pragma once

#include "gentl/interface.h"

typedef struct {
  char *path;
  GgGcFunctions call;
  GgGcHandle system;

  guint refs; /* under the lock of all producers */
  gboolean has_initialised;
  GMutex lock; /* guards the interfaces, and is held while devices are listed or opened */
  GHashTable *interfaces; /* id -> the handle of one that is open */
} GgProducer;

/* Runs the file's code. Fails with GG_ERROR_NOT_FOUND, GG_ERROR_INVALID, GG_ERROR_BUSY or
 * GG_ERROR_CAMERA. */
GgProducer *gg_producer_open (const char *path, GError **error);
GgProducer *gg_producer_ref (GgProducer *producer);
void gg_producer_unref (GgProducer *producer);

/* What the producer says of the calling thread's last failure. (transfer full) */
char *gg_producer_explain (const GgProducer *producer, GgGcStatus status);

/* For a status that is no success, fails with GG_ERROR_BUSY or GG_ERROR_CAMERA. */
gboolean gg_producer_check (const GgProducer *producer, GgGcStatus status, const char *call,
                            GError **error);

/* The files in the folders of GENICAM_GENTL64_PATH, each once. (transfer full) */
GStrv gg_list_producer_paths (void);

typedef struct {
  GgGcHandle interface;
  char *interface_id, *id, *vendor, *model, *serial, *user_name, *link_type;
  char *name; /* that no other of the producer's devices answers to */
  int access_status;
} GgGentlListing;

/* An array of them, in the producer's order. An interface that fails is left out. */
GArray *gg_producer_list_devices (GgProducer *producer, GError **error);

/* The one with that id, serial number or user's name, or INTERFACE/ID; NULL takes the first. */
const GgGentlListing *gg_pick_gentl_listing (const GArray *listings, const char *name,
                                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgProducer, gg_producer_unref)
