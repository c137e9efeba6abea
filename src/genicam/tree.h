/* An index of a camera's GenICam description. Making it asks the camera nothing. */
#pragma once

#include "genicam/node.h"

typedef struct {
  ArvGc *genicam;
  GPtrArray *features;    /* the nodes under Root, in its order */
  GPtrArray *names;       /* theirs, ending in NULL */
  GHashTable *categories; /* node -> path */
  GHashTable *selectors;  /* node -> GPtrArray of the nodes that select it directly */
  guint n_own;            /* the first features, which are the camera's; modules' follow */
} GgTree;

GgTree *gg_tree_new (ArvGc *genicam);
void gg_tree_free (GgTree *tree);

/* Adds the features of another description, as PREFIX.NAME. Where a name begins with the prefix
 * again, that may be left out. */
void gg_tree_add_module (GgTree *tree, const char *prefix, ArvGc *genicam);

/* Ignores letter case, takes a standard name to the legacy feature where the camera has only that,
 * and names the nearest feature if there is none. The camera may not implement what it finds. */
ArvGcNode *gg_tree_look_up (const GgTree *tree, const char *name, GError **error);

/* The same for a feature that is implemented, with the selectors as they are. */
ArvGcNode *gg_tree_find (const GgTree *tree, const char *name, GError **error);

/* Whether `name` stands for a boolean, and found a legacy enumeration in which Off means false. */
gboolean gg_node_stands_in_for_boolean (ArvGcNode *node, const char *name);

/* Reads a node as the feature `name` that found it. (transfer full) */
char *gg_node_read_as (ArvGcNode *node, const char *name, GError **error);

/* The calls of node.h, by name. */
double gg_tree_get_number (const GgTree *tree, const char *name, double fallback);
gboolean gg_tree_has_value (const GgTree *tree, const char *name, const char *text);
gboolean gg_tree_write (const GgTree *tree, const char *name, const char *text, GError **error);

/* All that select `node`, the outermost first. (transfer container) */
GPtrArray *gg_tree_list_selectors (const GgTree *tree, ArvGcNode *node);

gboolean gg_node_is_selector (ArvGcNode *node);
