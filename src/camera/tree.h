/* An index of a camera's GenICam description. Making it asks the camera nothing. */
#pragma once

#include "camera/node.h"

typedef struct {
  ArvGc *genicam;
  GPtrArray *features;    /* the nodes under Root, in its order */
  GPtrArray *names;       /* theirs, ending in NULL */
  GHashTable *categories; /* node -> path */
  GHashTable *selectors;  /* node -> GPtrArray of the nodes that select it directly */
} GgTree;

GgTree *gg_tree_new (ArvGc *genicam);
void gg_tree_free (GgTree *tree);

/* Ignores letter case, and names the nearest feature if there is none. */
ArvGcNode *gg_tree_find (const GgTree *tree, const char *name, GError **error);

/* All that select `node`, the outermost first. (transfer container) */
GPtrArray *gg_tree_list_selectors (const GgTree *tree, ArvGcNode *node);

/* The chunk that a feature is read from. FALSE if it needs anything besides that one chunk. */
gboolean gg_tree_find_chunk_id (const GgTree *tree, const char *name, guint32 *id);

gboolean gg_node_is_selector (ArvGcNode *node);
gboolean gg_node_is_streamable (ArvGcNode *node);
