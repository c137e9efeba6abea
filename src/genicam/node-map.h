/* GgNodeMap: a private copy of a camera's description, whose registers are the owner's callbacks.
 * Chunks are registers there too, at addresses that no camera has. */
#pragma once

#include "genicam/tree.h"

/* Aravis parses all XML with one static state, so two parses at once crash. */
extern GMutex gg_aravis_parser_lock;

typedef struct {
  gboolean (*read) (gpointer owner, guint64 address, guint8 *bytes, gsize size);
  gboolean (*write) (gpointer owner, guint64 address, const guint8 *bytes,
                     gsize size); /* or NULL */
} GgPortOps;

typedef struct {
  ArvDevice *port;
  ArvGc *genicam;
  GgTree *tree;
} GgNodeMap;

/* `is_strict` is that of gg_description_check(). Fails with GG_ERROR_INVALID. */
GgNodeMap *gg_node_map_new (const char *xml, gsize size, gboolean is_strict, const GgPortOps *ops,
                            gpointer owner, GError **error);
void gg_node_map_free (GgNodeMap *map);

/* The numbers that come with a frame, by the names that the camera gives them. A camera that
 * describes none but has NonImagePayloadSize gets those of Allied Vision's block of 40 bytes.
 * (transfer container) */
GPtrArray *gg_node_map_list_chunks (const GgNodeMap *map);

/* Whether the description has the image as a chunk, and under which id. `id` may be NULL. */
gboolean gg_node_map_find_image_chunk (const GgNodeMap *map, guint32 *id);

/* FALSE for one of the camera's own addresses. A negative offset counts from the chunk's end. */
gboolean gg_address_is_in_chunk (guint64 address, guint32 *id, gint64 *offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgNodeMap, gg_node_map_free)
