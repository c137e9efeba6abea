#include "camera/chunks.h"

#include "camera/snapshot.h"
#include "genicam/chunk-switches.h"

#include <string.h>

typedef struct {
  guint32 id; /* of the first chunk that it is read from */
  ArvGcNode *node;
  const char *name;
} Wanted;

struct GgChunkReader {
  /* A chunk's value may also need registers of the camera's, which are read once. */
  GgSnapshot *snapshot;
  gboolean knows_image_id;
  guint32 image_id;
  GArray *wanted;

  Wanted *learning; /* while there is no payload, and reading a node shows its chunk */
  const guint8 *payload;
  gsize size;
  GgChunkLayout layout;
};

/* Each chunk ends in its id and its size, so they are found from the back. */
static gboolean
step_back (const GgChunkReader *reader, GgChunkPlace *place)
{
  guint32 tag[2];

  if (place->start < sizeof tag)
    return FALSE;
  gsize end = place->start - sizeof tag;
  memcpy (tag, reader->payload + end, sizeof tag);
  for (int i = 0; i < 2; i++)
    tag[i] = reader->layout.has_big_endian_tags ? g_ntohl (tag[i]) : tag[i];
  *place = (GgChunkPlace){tag[0], end - tag[1], tag[1]};
  return tag[1] <= end && tag[1] > 0;
}

static gboolean
find_chunk (const GgChunkReader *reader, guint32 id, GgChunkPlace *place)
{
  for (guint i = 0; i < reader->layout.count; i++)
    if ((*place = reader->layout.places[i]).id == id)
      return TRUE;
  if (reader->layout.count > 0)
    return FALSE;
  for (*place = (GgChunkPlace){.start = reader->size}; step_back (reader, place);)
    if (place->id == id)
      return TRUE;
  return FALSE;
}

static gboolean
read_chunk (gpointer owner, guint32 id, gint64 offset, guint8 *bytes, gsize size)
{
  GgChunkReader *reader = owner;
  GgChunkPlace place;

  if (reader->learning != NULL) {
    reader->learning->id = id;
    memset (bytes, 0, size);
    return TRUE;
  }
  if (!find_chunk (reader, id, &place))
    return FALSE;
  gsize start = offset < 0 ? place.size + (gsize) offset : (gsize) offset;
  if (start > place.size || size > place.size - start)
    return FALSE;
  memcpy (bytes, reader->payload + place.start + start, size);
  return TRUE;
}

static void
choose (GgChunkReader *reader, const GgTree *tree)
{
  g_autoptr (GPtrArray) nodes = gg_node_map_list_chunks (reader->snapshot->map);
  g_autoptr (GHashTable) switches = gg_tree_read_chunk_switches (tree);

  for (guint i = 0; i < nodes->len; i++) {
    Wanted wanted = {0, nodes->pdata[i], g_intern_string (gg_node_get_name (nodes->pdata[i]))};

    /* One without a switch is delivered whenever it comes. */
    if (g_strcmp0 (g_hash_table_lookup (switches, wanted.name), "false") == 0)
      continue;
    reader->learning = &wanted;
    gg_node_get_number (wanted.node, 0);
    reader->learning = NULL;
    if (g_hash_table_contains (switches, wanted.name))
      g_array_prepend_val (reader->wanted, wanted);
    else
      g_array_append_val (reader->wanted, wanted);
  }
}

GgChunkReader *
gg_chunk_reader_new (const GgTree *tree)
{
  GgSnapshot *snapshot =
      gg_tree_has_value (tree, "ChunkModeActive", "true") ? gg_snapshot_new (tree, NULL) : NULL;
  if (snapshot == NULL)
    return NULL;

  GgChunkReader *reader = g_new0 (GgChunkReader, 1);
  reader->snapshot = snapshot;
  reader->knows_image_id = gg_node_map_find_image_chunk (snapshot->map, &reader->image_id);
  reader->wanted = g_array_new (FALSE, FALSE, sizeof (Wanted));
  snapshot->read_chunk = read_chunk;
  snapshot->owner = reader;
  choose (reader, tree);
  snapshot->device = NULL;
  return reader;
}

void
gg_chunk_reader_free (GgChunkReader *reader)
{
  gg_snapshot_free (reader->snapshot);
  g_array_unref (reader->wanted);
  g_free (reader);
}

void
gg_chunk_reader_read (GgChunkReader *reader, const GgChunkLayout *layout, GgRawFrame *raw)
{
  reader->payload = raw->data;
  reader->size = raw->size;
  reader->layout = *layout;
  for (guint i = 0; i < reader->wanted->len && raw->n_chunks < GG_MAX_CHUNKS; i++) {
    const Wanted *wanted = &g_array_index (reader->wanted, Wanted, i);
    GgChunk chunk = {.name = wanted->name, .is_integer = ARV_IS_GC_INTEGER (wanted->node)};
    g_autoptr (GError) unreadable = NULL;
    GgChunkPlace place;

    if (!find_chunk (reader, wanted->id, &place))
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

static gsize
measure_if_image (const GgChunkReader *reader, const GgChunkPlace *first)
{
  return !reader->knows_image_id || first->id == reader->image_id ? first->size : 0;
}

gsize
gg_chunk_reader_measure_image (const GgChunkReader *reader)
{
  for (guint i = 0; i < reader->layout.count; i++)
    if (reader->layout.places[i].start == 0)
      return measure_if_image (reader, &reader->layout.places[i]);
  for (GgChunkPlace place = {.start = reader->size}; step_back (reader, &place);)
    if (place.start == 0)
      return measure_if_image (reader, &place);
  return 0;
}
