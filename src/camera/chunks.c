/* ArvChunkParser is not used: before 0.8.32 it cannot read extended chunk payloads, and it reads
 * past a chunk that is shorter than described. Here the camera's description, with its chunk ports
 * made plain ones, reads from a device that is nothing but one chunk's bytes. */
#include "camera/chunks.h"

#include "base/lock.h"
#include "camera/discover.h"

#include <string.h>

G_DECLARE_FINAL_TYPE (GgChunkDevice, gg_chunk_device, GG, CHUNK_DEVICE, ArvDevice)

struct _GgChunkDevice { /* NOLINT: GObject's macros need this name */
  ArvDevice parent;
  const guint8 *bytes;
  gsize size;
};

G_DEFINE_TYPE (GgChunkDevice, gg_chunk_device, ARV_TYPE_DEVICE) /* NOLINT: GObject's own casts */

static gboolean
read_chunk (ArvDevice *device, guint64 address, guint32 size, void *buffer, GError **error)
{
  GgChunkDevice *chunk = GG_CHUNK_DEVICE (device);

  if (address > chunk->size || size > chunk->size - address) {
    g_set_error_literal (error, ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_INVALID_PARAMETER,
                         "Short chunk");
    return FALSE;
  }
  memcpy (buffer, chunk->bytes + address, size);
  return TRUE;
}

static void
gg_chunk_device_class_init (GgChunkDeviceClass *klass)
{
  ARV_DEVICE_CLASS (klass)->read_memory = read_chunk;
}

static void
gg_chunk_device_init (GgChunkDevice *self G_GNUC_UNUSED)
{
}

typedef struct {
  guint32 id;
  ArvGcNode *node;
  const char *name;
} Wanted;

struct GgChunkReader {
  GgChunkDevice *device;
  ArvGc *genicam;
  gboolean has_big_endian_tags;
  guint count;
  Wanted wanted[GG_MAX_CHUNKS];
};

static gboolean
is_on (const GgTree *tree, const char *name)
{
  ArvGcNode *node = gg_tree_find (tree, name, NULL);
  g_autofree char *value = node != NULL ? gg_node_read (node, NULL) : NULL;
  return g_strcmp0 (value, "true") == 0;
}

static void
want (GgChunkReader *reader, const GgTree *tree, const char *entry)
{
  g_autofree char *name = g_strconcat ("Chunk", entry, NULL);
  Wanted wanted = {.node = arv_gc_get_node (reader->genicam, name)};

  if ((ARV_IS_GC_INTEGER (wanted.node) || ARV_IS_GC_FLOAT (wanted.node)) &&
      reader->count < GG_MAX_CHUNKS && gg_tree_find_chunk_id (tree, name, &wanted.id)) {
    wanted.name = g_intern_string (name);
    reader->wanted[reader->count++] = wanted;
  }
}

static ArvGc *
parse_without_chunk_ids (ArvDevice *camera, GgChunkDevice *device)
{
  g_autoptr (GRegex) ids = g_regex_new ("<ChunkID>[^<]*</ChunkID>", G_REGEX_RAW, 0, NULL);
  gsize size = 0;
  const char *xml = arv_device_get_genicam_xml (camera, &size);
  g_autofree char *plain = g_regex_replace_literal (ids, xml, (gssize) size, 0, "", 0, NULL);
  GG_HOLD (&gg_aravis_parser_lock);

  return arv_gc_new (ARV_DEVICE (device), plain, strlen (plain));
}

GgChunkReader *
gg_chunk_reader_new (ArvCamera *camera, const GgTree *tree)
{
  ArvGcNode *selector = gg_tree_find (tree, "ChunkSelector", NULL);
  if (selector == NULL || !ARV_IS_GC_ENUMERATION (selector) || !is_on (tree, "ChunkModeActive"))
    return NULL;

  GgChunkReader *reader = g_new0 (GgChunkReader, 1);
  g_autofree char *selected = gg_node_read (selector, NULL);
  g_auto (GStrv) entries = gg_node_list_choices (selector);

  reader->device = g_object_new (gg_chunk_device_get_type (), NULL);
  reader->genicam = parse_without_chunk_ids (arv_camera_get_device (camera), reader->device);
  reader->has_big_endian_tags = arv_camera_is_gv_device (camera);
  for (char **entry = entries; *entry != NULL && reader->genicam != NULL; entry++)
    if (gg_node_write (selector, *entry, NULL) && is_on (tree, "ChunkEnable"))
      want (reader, tree, *entry);
  if (selected != NULL)
    gg_node_write (selector, selected, NULL);
  return reader;
}

void
gg_chunk_reader_free (GgChunkReader *reader)
{
  g_clear_object (&reader->genicam);
  g_object_unref (reader->device);
  g_free (reader);
}

/* Each chunk ends in its id and its size, so they are found from the back. */
static gboolean
aim_at_chunk (GgChunkReader *reader, const guint8 *payload, gsize end, guint32 id)
{
  for (guint32 tag[2]; end >= sizeof tag; end -= tag[1]) {
    end -= sizeof tag;
    memcpy (tag, payload + end, sizeof tag);
    for (int i = 0; i < 2; i++)
      tag[i] = reader->has_big_endian_tags ? g_ntohl (tag[i]) : tag[i];
    if (tag[1] > end || tag[1] == 0)
      return FALSE;
    if (tag[0] == id) {
      reader->device->bytes = payload + end - tag[1];
      reader->device->size = tag[1];
      return TRUE;
    }
  }
  return FALSE;
}

void
gg_chunk_reader_read (GgChunkReader *reader, const guint8 *payload, gsize size, GgRawFrame *raw)
{
  for (const Wanted *wanted = reader->wanted; wanted < reader->wanted + reader->count; wanted++) {
    GgChunk chunk = {.name = wanted->name, .is_integer = ARV_IS_GC_INTEGER (wanted->node)};
    g_autoptr (GError) unreadable = NULL;

    if (!aim_at_chunk (reader, payload, size, wanted->id))
      continue;
    if (chunk.is_integer)
      chunk.integer = arv_gc_integer_get_value (ARV_GC_INTEGER (wanted->node), &unreadable);
    chunk.real = chunk.is_integer
                     ? (double) chunk.integer
                     : arv_gc_float_get_value (ARV_GC_FLOAT (wanted->node), &unreadable);
    if (unreadable == NULL)
      raw->chunks[raw->n_chunks++] = chunk;
  }
}
