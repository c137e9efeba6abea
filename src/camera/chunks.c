#include "camera/chunks.h"

struct GgChunkReader {
  ArvChunkParser *parser;
  guint count;
  GgChunk wanted[GG_MAX_CHUNKS];
  gboolean has_warned;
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
  ArvGcNode *node = arv_gc_get_node (tree->genicam, name);

  if (node != NULL && (ARV_IS_GC_INTEGER (node) || ARV_IS_GC_FLOAT (node)) &&
      reader->count < GG_MAX_CHUNKS)
    reader->wanted[reader->count++] =
        (GgChunk){.name = g_intern_string (name), .is_integer = ARV_IS_GC_INTEGER (node)};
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

  for (char **entry = entries; *entry != NULL; entry++)
    if (gg_node_write (selector, *entry, NULL) && is_on (tree, "ChunkEnable"))
      want (reader, tree, *entry);
  if (selected != NULL)
    gg_node_write (selector, selected, NULL);
  reader->parser = arv_camera_create_chunk_parser (camera);
  return reader;
}

void
gg_chunk_reader_free (GgChunkReader *reader)
{
  g_clear_object (&reader->parser);
  g_free (reader);
}

void
gg_chunk_reader_read (GgChunkReader *reader, ArvBuffer *buffer, GgRawFrame *raw)
{
  /* Asking for a chunk would log a critical. */
  if (!arv_buffer_has_chunks (buffer)) {
    if (!reader->has_warned && reader->count > 0)
      g_message ("Frames come without chunk values; some cameras' chunks need Aravis 0.8.32");
    reader->has_warned = TRUE;
    return;
  }

  for (guint i = 0; i < reader->count; i++) {
    g_autoptr (GError) absent = NULL;
    GgChunk chunk = reader->wanted[i];

    if (chunk.is_integer)
      chunk.integer =
          arv_chunk_parser_get_integer_value (reader->parser, buffer, chunk.name, &absent);
    chunk.real = chunk.is_integer ? (double) chunk.integer
                                  : arv_chunk_parser_get_float_value (reader->parser, buffer,
                                                                      chunk.name, &absent);
    if (absent == NULL)
      raw->chunks[raw->n_chunks++] = chunk;
  }
}
