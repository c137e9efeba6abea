/* GgSnapshot: a copy of a camera's description that asks the camera for each register once, and
 * never writes to it. Selectors move in the copy alone. */
#pragma once

#include "genicam/node-map.h"
#include "sim/register-space.h"

typedef struct {
  GgNodeMap *map;
  GgRegisters *registers; /* as the camera gave them */
  ArvDevice *device;      /* set it to NULL, and the camera is asked no more */
  GError *silence;        /* set once the camera has not answered */

  /* For registers in chunks; may be NULL. */
  gboolean (*read_chunk) (gpointer owner, guint32 id, gint64 offset, guint8 *bytes, gsize size);
  gpointer owner;

  GgRegisters *written, *refused;
} GgSnapshot;

/* With the selectors that the host keeps as they are in `tree`. */
GgSnapshot *gg_snapshot_new (const GgTree *tree, GError **error);
void gg_snapshot_free (GgSnapshot *snapshot);

/* Brings a range into `registers`. */
gboolean gg_snapshot_fetch (GgSnapshot *snapshot, guint64 address, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgSnapshot, gg_snapshot_free)
