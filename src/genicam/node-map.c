#include "genicam/node-map.h"

#include "base/error.h"
#include "genicam/edit.h"
#include "genicam/mend.h"
#include "genicam/soundness.h"

#include <string.h>

/* A chunk's address is this bit, its id, and an offset from the middle of 29 bits. */
#define CHUNK_SPACE (G_GUINT64_CONSTANT (1) << 62)
#define OFFSET_BITS 29
#define OFFSET_BIAS (1 << (OFFSET_BITS - 1))
#define CHUNK_PORT "GgChunkPort"

GMutex gg_aravis_parser_lock;

G_DECLARE_FINAL_TYPE (GgPortDevice, gg_port_device, GG, PORT_DEVICE, ArvDevice)

struct _GgPortDevice { /* NOLINT: GObject's macros need this name */
  ArvDevice parent;
  const GgPortOps *ops;
  gpointer owner;
};

G_DEFINE_TYPE (GgPortDevice, gg_port_device, ARV_TYPE_DEVICE) /* NOLINT: GObject's own casts */

static gboolean
report (gboolean ok, GError **error)
{
  if (!ok)
    g_set_error_literal (error, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_INVALID_PARAMETER,
                         "that register or value is not allowed just now");
  return ok;
}

static gboolean
read_memory (ArvDevice *device, guint64 address, guint32 size, void *buffer, GError **error)
{
  GgPortDevice *port = GG_PORT_DEVICE (device);
  return report (port->ops->read (port->owner, address, buffer, size), error);
}

static gboolean
write_memory (ArvDevice *device, guint64 address, guint32 size, void *buffer, GError **error)
{
  GgPortDevice *port = GG_PORT_DEVICE (device);
  return report (port->ops->write != NULL && port->ops->write (port->owner, address, buffer, size),
                 error);
}

static void
gg_port_device_class_init (GgPortDeviceClass *klass)
{
  ARV_DEVICE_CLASS (klass)->read_memory = read_memory;
  /* Newer versions of Aravis take a const buffer. */
  ARV_DEVICE_CLASS (klass)->write_memory = (gpointer) write_memory;
}

static void
gg_port_device_init (GgPortDevice *self G_GNUC_UNUSED)
{
}

static void
add_chunk_address (gpointer node, guint32 id)
{
  g_autofree char *base = g_strdup_printf ("%" G_GUINT64_FORMAT,
                                           CHUNK_SPACE | (guint64) id << OFFSET_BITS | OFFSET_BIAS);
  gg_node_add_property (node, "Address", base);
}

/* Aravis's own chunk ports cannot read extended chunk payloads before 0.8.32, and they read past a
 * chunk that is shorter than described. */
static gboolean
move_into_chunk_space (ArvGcNode *node, gpointer n_moved)
{
  ArvGcNode *port = ARV_IS_GC_REGISTER_NODE (node) ? gg_node_follow (node, "pPort") : NULL;
  const char *id = port != NULL ? gg_node_get_text (port, "ChunkID") : NULL;

  if (id != NULL) {
    add_chunk_address (node, (guint32) g_ascii_strtoull (id, NULL, 16));
    gg_property_replace_text (ARV_DOM_NODE (gg_node_find_property (node, "pPort")), CHUNK_PORT);
    ++*(guint *) n_moved;
  }
  return TRUE;
}

/* Allied Vision's GigE cameras send this chunk, and leave it to their SDK to describe. */
static void
describe_ancillary_data (ArvGc *genicam)
{
  static const char *const fields[][3] = {
      {"ChunkAcquisitionFrameCount", "0", "4"}, {"ChunkUserValue", "4", "4"},
      {"ChunkExposureTime", "8", "4"},          {"ChunkGain", "12", "4"},
      {"ChunkSyncInLevels", "16", "2"},         {"ChunkSyncOutLevels", "18", "2"}};

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    if (arv_gc_get_node (genicam, fields[i][0]) != NULL)
      continue;
    ArvDomNode *node = gg_description_add_node (genicam, "IntReg", fields[i][0]);
    add_chunk_address (node, 1000);
    gg_node_add_property (node, "Address", fields[i][1]);
    gg_node_add_property (node, "Length", fields[i][2]);
    gg_node_add_property (node, "pPort", CHUNK_PORT);
    gg_node_add_property (node, "Endianess", "BigEndian");
  }
}

GgNodeMap *
gg_node_map_new (const char *xml, gsize size, gboolean is_strict, const GgPortOps *ops,
                 gpointer owner, GError **error)
{
  g_autoptr (GgNodeMap) map = g_new0 (GgNodeMap, 1);
  g_autofree char *exposed = gg_description_expose_offsets (xml, size);
  guint n_chunk_registers = 0;

  map->port = g_object_new (gg_port_device_get_type (), NULL);
  GG_PORT_DEVICE (map->port)->ops = ops;
  GG_PORT_DEVICE (map->port)->owner = owner;
  g_mutex_lock (&gg_aravis_parser_lock);
  map->genicam = exposed != NULL ? arv_gc_new (map->port, exposed, strlen (exposed)) : NULL;
  g_mutex_unlock (&gg_aravis_parser_lock);
  if (map->genicam == NULL) {
    gg_set_error (error, GG_ERROR_INVALID, "The description is not GenICam XML");
    return NULL;
  }
  if (!gg_description_check (map->genicam, is_strict, error))
    return NULL;

  gg_description_mend (map->genicam);
  gg_description_add_node (map->genicam, "Port", CHUNK_PORT);
  gg_nodes_for_each (map->genicam, move_into_chunk_space, &n_chunk_registers);
  if (n_chunk_registers == 0 && arv_gc_get_node (map->genicam, "NonImagePayloadSize") != NULL)
    describe_ancillary_data (map->genicam);
  map->tree = gg_tree_new (map->genicam);
  return g_steal_pointer (&map);
}

void
gg_node_map_free (GgNodeMap *map)
{
  g_clear_pointer (&map->tree, gg_tree_free);
  g_clear_object (&map->genicam);
  g_object_unref (map->port);
  g_free (map);
}

static gboolean
reads_chunk (ArvGcNode *node)
{
  if (ARV_IS_GC_REGISTER (node))
    return g_strcmp0 (gg_node_get_name (gg_node_follow (gg_register_get_owner (node), "pPort")),
                      CHUNK_PORT) == 0;
  FOR_EACH_CHILD (child, node)
    if (gg_property_is_operand (child) && gg_property_follow (child) != NULL &&
        reads_chunk (gg_property_follow (child)))
      return TRUE;
  return FALSE;
}

typedef struct {
  const GgTree *tree;
  GPtrArray *listed, *unlisted;
} Chunks;

static gboolean
add_if_chunk (ArvGcNode *node, gpointer data)
{
  Chunks *chunks = data;

  if (g_str_has_prefix (gg_node_get_name (node), "Chunk") &&
      !g_str_equal (gg_node_get_name (node), "ChunkImage") &&
      (ARV_IS_GC_INTEGER (node) || ARV_IS_GC_FLOAT (node)) && reads_chunk (node))
    g_ptr_array_add (g_hash_table_contains (chunks->tree->categories, node) ? chunks->listed
                                                                            : chunks->unlisted,
                     node);
  return TRUE;
}

GPtrArray *
gg_node_map_list_chunks (const GgNodeMap *map)
{
  Chunks chunks = {map->tree, g_ptr_array_new (), g_ptr_array_new ()};

  /* Where categories list the chunks, the other nodes are only their parts. */
  gg_nodes_for_each (map->genicam, add_if_chunk, &chunks);
  gboolean are_listed = chunks.listed->len > 0;
  g_ptr_array_unref (are_listed ? chunks.unlisted : chunks.listed);
  return are_listed ? chunks.listed : chunks.unlisted;
}

gboolean
gg_node_map_find_image_chunk (const GgNodeMap *map, guint32 *id)
{
  ArvGcNode *image = gg_node_find_register (arv_gc_get_node (map->genicam, "ChunkImage"));
  guint32 found = 0;
  gint64 offset = 0;

  if (image == NULL ||
      !gg_address_is_in_chunk (arv_gc_register_get_address (ARV_GC_REGISTER (image), NULL), &found,
                               &offset))
    return FALSE;
  if (id != NULL)
    *id = found;
  return TRUE;
}

gboolean
gg_address_is_in_chunk (guint64 address, guint32 *id, gint64 *offset)
{
  *id = (guint32) (address >> OFFSET_BITS);
  *offset = (gint64) (address & ((1u << OFFSET_BITS) - 1)) - OFFSET_BIAS;
  return address >> (32 + OFFSET_BITS) == CHUNK_SPACE >> (32 + OFFSET_BITS);
}
