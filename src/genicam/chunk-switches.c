#include "genicam/chunk-switches.h"

#include "genicam/selectors.h"

typedef struct {
  ArvGcNode *selector;
  GHashTable *switches;
} Reading;

static guint
hash_name (gconstpointer name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  return g_str_hash (lower);
}

static gboolean
is_same_name (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp (a, b) == 0;
}

static void
read_switch (ArvGcNode *node, gpointer data)
{
  const Reading *reading = data;
  g_autofree char *entry = gg_node_read (reading->selector, NULL);
  g_autofree char *state = entry != NULL ? gg_node_read (node, NULL) : NULL;

  if (state != NULL)
    g_hash_table_insert (reading->switches, g_strconcat ("Chunk", entry, NULL),
                         g_steal_pointer (&state));
}

GHashTable *
gg_tree_read_chunk_switches (const GgTree *tree)
{
  Reading reading = {gg_tree_find (tree, "ChunkSelector", NULL),
                     g_hash_table_new_full (hash_name, is_same_name, g_free, g_free)};
  ArvGcNode *enable = gg_tree_look_up (tree, "ChunkEnable", NULL);

  if (reading.selector != NULL && enable != NULL)
    gg_selections_visit (tree, enable, &(GgSelections){256, read_switch, &reading});
  return reading.switches;
}
