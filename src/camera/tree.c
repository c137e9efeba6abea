#include "camera/tree.h"

#include "base/error.h"
#include "base/text.h"

/* Bounds the walks through a description that refers to itself. */
#define MAX_DEPTH 8

/* The text of a child such as <pSelected>, or NULL if it has another tag. */
static const char *
get_property (ArvDomNode *child, const char *tag)
{
  if (g_strcmp0 (arv_dom_node_get_node_name (child), tag) != 0)
    return NULL;
  ArvDomNode *text = arv_dom_node_get_first_child (child);
  return text != NULL ? arv_dom_node_get_node_value (text) : NULL;
}

#define FOR_EACH_CHILD(child, node)                                                                \
  for (ArvDomNode * (child) = arv_dom_node_get_first_child (ARV_DOM_NODE (node)); (child) != NULL; \
       (child) = arv_dom_node_get_next_sibling (child))

static const char *
find_property (ArvGcNode *node, const char *tag)
{
  FOR_EACH_CHILD (child, node)
    if (get_property (child, tag) != NULL)
      return get_property (child, tag);
  return NULL;
}

gboolean
gg_node_is_selector (ArvGcNode *node)
{
  return find_property (node, "pSelected") != NULL;
}

gboolean
gg_node_is_streamable (ArvGcNode *node)
{
  return g_strcmp0 (find_property (node, "Streamable"), "Yes") == 0;
}

static void
add_feature (GgTree *tree, ArvGcNode *node, const char *category)
{
  g_hash_table_insert (tree->categories, node, gg_text_make_printable (category));
  g_ptr_array_add (tree->features, node);
  g_ptr_array_add (tree->names, (gpointer) gg_node_get_name (node));

  FOR_EACH_CHILD (child, node) {
    const char *name = get_property (child, "pSelected");
    ArvGcNode *selected = name != NULL ? arv_gc_get_node (tree->genicam, name) : NULL;
    if (selected == NULL)
      continue;
    if (!g_hash_table_contains (tree->selectors, selected))
      g_hash_table_insert (tree->selectors, selected, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (tree->selectors, selected), node);
  }
}

static void
add_category (GgTree *tree, ArvGcNode *category, const char *path, int depth)
{
  FOR_EACH_CHILD (child, category) {
    const char *name = get_property (child, "pFeature");
    ArvGcNode *node = name != NULL ? arv_gc_get_node (tree->genicam, name) : NULL;
    GgFeatureKind type;

    if (node == NULL || g_hash_table_contains (tree->categories, node))
      continue;
    /* A name with control characters could not be typed, and must not be printed. */
    g_autofree char *printable = gg_text_make_printable (name);
    if (ARV_IS_GC_CATEGORY (node) && depth < MAX_DEPTH) {
      g_autofree char *inner = g_strconcat (path, depth > 0 ? "/" : "", name, NULL);
      g_hash_table_insert (tree->categories, node, NULL);
      add_category (tree, node, inner, depth + 1);
    } else if (gg_node_get_type (node, &type) && g_str_equal (name, printable)) {
      add_feature (tree, node, path);
    }
  }
}

GgTree *
gg_tree_new (ArvGc *genicam)
{
  GgTree *tree = g_new (GgTree, 1);
  ArvGcNode *root = arv_gc_get_node (genicam, "Root");

  *tree = (GgTree){genicam, g_ptr_array_new (), g_ptr_array_new (),
                   g_hash_table_new_full (NULL, NULL, NULL, g_free),
                   g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref)};
  if (root != NULL)
    add_category (tree, root, "", 0);
  g_ptr_array_add (tree->names, NULL);
  return tree;
}

void
gg_tree_free (GgTree *tree)
{
  g_ptr_array_unref (tree->features);
  g_ptr_array_unref (tree->names);
  g_hash_table_unref (tree->categories);
  g_hash_table_unref (tree->selectors);
  g_free (tree);
}

ArvGcNode *
gg_tree_find (const GgTree *tree, const char *name, GError **error)
{
  const char *const *names = (const char *const *) tree->names->pdata;
  /* An exact name also reaches the features that no category lists. */
  ArvGcNode *node = arv_gc_get_node (tree->genicam, name);
  int place = node == NULL ? gg_text_find (name, names) : -1;
  GgFeatureKind type;

  if (place >= 0)
    node = tree->features->pdata[place];
  if (node != NULL && gg_node_get_type (node, &type)) {
    g_autoptr (GError) unreachable = NULL;
    if (arv_gc_feature_node_is_implemented (ARV_GC_FEATURE_NODE (node), &unreachable) ||
        unreachable != NULL)
      return node;
    gg_set_error (error, GG_ERROR_NOT_FOUND, "This model of camera does not implement %s", name);
  } else if (error != NULL) {
    gg_set_error (error, GG_ERROR_NOT_FOUND, "The camera has no feature \"%s\"; did you mean %s?",
                  name, gg_text_nearest (name, names));
  }
  return NULL;
}

static void
collect_selectors (const GgTree *tree, ArvGcNode *node, GPtrArray *found, int depth)
{
  GPtrArray *direct = g_hash_table_lookup (tree->selectors, node);

  for (guint i = 0; direct != NULL && i < direct->len && depth < MAX_DEPTH; i++) {
    collect_selectors (tree, direct->pdata[i], found, depth + 1);
    if (!g_ptr_array_find (found, direct->pdata[i], NULL))
      g_ptr_array_add (found, direct->pdata[i]);
  }
}

GPtrArray *
gg_tree_list_selectors (const GgTree *tree, ArvGcNode *node)
{
  GPtrArray *found = g_ptr_array_new ();
  collect_selectors (tree, node, found, 0);
  return found;
}

/* FALSE if the node's value comes through another port than `*port`. */
static gboolean
find_only_port (const GgTree *tree, ArvGcNode *node, ArvGcNode **port, int depth)
{
  static const char *const tags[] = {"pValue",   "pVariable", "pPort",         "pIndex",
                                     "pAddress", "pLength",   "pValueIndexed", "pValueDefault"};

  if (node == NULL || depth > MAX_DEPTH)
    return FALSE;
  if (ARV_IS_GC_PORT (node)) {
    *port = *port != NULL ? *port : node;
    return *port == node;
  }
  FOR_EACH_CHILD (child, node)
    for (gsize i = 0; i < G_N_ELEMENTS (tags); i++) {
      const char *name = get_property (child, tags[i]);
      if (name != NULL &&
          !find_only_port (tree, arv_gc_get_node (tree->genicam, name), port, depth + 1))
        return FALSE;
    }
  return TRUE;
}

gboolean
gg_tree_find_chunk_id (const GgTree *tree, const char *name, guint32 *id)
{
  ArvGcNode *port = NULL;
  gboolean has_one_port =
      find_only_port (tree, arv_gc_get_node (tree->genicam, name), &port, 0) && port != NULL;
  const char *text = has_one_port ? find_property (port, "ChunkID") : NULL;

  if (text != NULL)
    *id = (guint32) g_ascii_strtoull (text, NULL, 16);
  return text != NULL;
}
