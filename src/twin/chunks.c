#include "twin/chunks.h"

#include "genicam/chunk-switches.h"
#include "twin/solver.h"

#include <string.h>

#define MAX_CHUNKS 24
#define CHUNK_BYTES 64

G_STATIC_ASSERT (MAX_CHUNKS *(CHUNK_BYTES + 8) + 8 + 3 <= GG_SIM_CHUNK_BYTES);

typedef struct {
  guint32 id;
  gsize size; /* as far as the description reads it */
  guint8 bytes[CHUNK_BYTES];
} Chunk;

struct GgTwinChunks {
  GPtrArray *nodes;
  gboolean is_choosing;
  guint32 image_id;
  guint count;
  Chunk chunks[MAX_CHUNKS];
};

GgTwinChunks *
gg_twin_chunks_new (void)
{
  GgTwinChunks *chunks = g_new0 (GgTwinChunks, 1);
  chunks->nodes = g_ptr_array_new ();
  return chunks;
}

void
gg_twin_chunks_free (GgTwinChunks *chunks)
{
  g_ptr_array_unref (chunks->nodes);
  g_free (chunks);
}

/* While choosing, reading a chunk is what brings it into being. */
static guint8 *
reach (GgTwinChunks *chunks, guint32 id, gint64 offset, gsize size)
{
  Chunk *chunk = chunks->chunks;

  if (offset < 0 || (gsize) offset + size > CHUNK_BYTES)
    return NULL;
  while (chunk < chunks->chunks + chunks->count && chunk->id != id)
    chunk++;
  if (chunk == chunks->chunks + chunks->count) {
    if (!chunks->is_choosing || chunks->count == MAX_CHUNKS)
      return NULL;
    chunks->chunks[chunks->count++] = (Chunk){.id = id};
  }
  if (chunks->is_choosing)
    chunk->size = MAX (chunk->size, ((gsize) offset + size + 3) / 4 * 4);
  return chunk->bytes + offset;
}

gboolean
gg_twin_chunks_read (GgTwinChunks *chunks, guint32 id, gint64 offset, guint8 *bytes, gsize size)
{
  const guint8 *place = reach (chunks, id, offset, size);
  return place != NULL && memcpy (bytes, place, size) != NULL;
}

gboolean
gg_twin_chunks_write (GgTwinChunks *chunks, guint32 id, gint64 offset, const guint8 *bytes,
                      gsize size)
{
  guint8 *place = reach (chunks, id, offset, size);
  return place != NULL && memcpy (place, bytes, size) != NULL;
}

void
gg_twin_chunks_choose (GgTwinChunks *chunks, const GgNodeMap *map)
{
  gboolean has_selector = gg_tree_find (map->tree, "ChunkSelector", NULL) != NULL;

  chunks->count = 0;
  chunks->image_id = GG_SIM_IMAGE_CHUNK_ID;
  g_ptr_array_set_size (chunks->nodes, 0);
  if (!gg_tree_has_value (map->tree, "ChunkModeActive", "true"))
    return;

  g_autoptr (GPtrArray) all = gg_node_map_list_chunks (map);
  g_autoptr (GHashTable) switches = gg_tree_read_chunk_switches (map->tree);
  gg_node_map_find_image_chunk (map, &chunks->image_id);
  for (guint i = 0; i < all->len; i++) {
    ArvGcNode *node = all->pdata[i];
    const char *state = g_hash_table_lookup (switches, gg_node_get_name (node));

    if (has_selector && g_strcmp0 (state, "true") != 0)
      continue;
    chunks->is_choosing = TRUE;
    gg_node_get_number (node, 0);
    chunks->is_choosing = FALSE;
    g_ptr_array_add (chunks->nodes, node);
  }
}

static void
fill (ArvGcNode *node, const GgModel *model, const GgShot *shot)
{
  double number = gg_model_get (model, GG_SIM_FRAMES_SENT), gain = model->values[GG_SIM_GAIN][0];
  const struct {
    const char *name;
    double value;
  } values[] = {{"ChunkExposureTime", gg_model_get (model, GG_SIM_EXPOSURE)},
                {"ChunkGain", gain},
                {"ChunkGainAll", gain},
                {"ChunkCounterValue", number},
                {"ChunkFrameID", number},
                {"ChunkFrameCounter", number},
                {"ChunkAcquisitionFrameCount", number},
                {"ChunkLineStatusAll", gg_model_get (model, GG_SIM_LINE_STATUS)},
                {"ChunkTimestamp", (double) shot->timestamp_ns},
                {"ChunkOffsetX", shot->layout.x},
                {"ChunkOffsetY", shot->layout.y},
                {"ChunkWidth", shot->layout.width},
                {"ChunkHeight", shot->layout.height},
                {"ChunkPixelFormat", shot->wire_format}};

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    if (g_ascii_strcasecmp (gg_node_get_name (node), values[i].name) == 0)
      gg_solve_number (node, GG_ASPECT_VALUE, values[i].value, NULL);
}

void
gg_twin_chunks_add (GgTwinChunks *chunks, const GgModel *model, GgShot *shot)
{
  /* A shot without pixels is only being measured. */
  for (guint i = 0; i < chunks->nodes->len && shot->image != NULL; i++)
    fill (chunks->nodes->pdata[i], model, shot);
  gg_shot_end_image_chunk (shot, chunks->image_id);
  for (const Chunk *chunk = chunks->chunks; chunk < chunks->chunks + chunks->count; chunk++)
    gg_shot_add_chunk (shot, chunk->id, chunk->bytes, chunk->size);
}
