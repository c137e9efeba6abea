#include "genicam/links.h"

gboolean
gg_property_is (ArvDomNode *property, const char *tag)
{
  return ARV_IS_GC_PROPERTY_NODE (property) &&
         g_strcmp0 (arv_dom_node_get_node_name (property), tag) == 0;
}

const char *
gg_property_get_text (ArvDomNode *property)
{
  const char *text = arv_gc_property_node_get_string (ARV_GC_PROPERTY_NODE (property), NULL);
  return text != NULL ? text : "";
}

ArvGcNode *
gg_property_follow (ArvDomNode *property)
{
  return arv_gc_property_node_get_linked_node (ARV_GC_PROPERTY_NODE (property));
}

gboolean
gg_property_is_operand (ArvDomNode *property)
{
  return gg_property_is (property, "pValue") || gg_property_is (property, "pVariable") ||
         gg_property_is (property, "pValueIndexed") || gg_property_is (property, "pValueDefault");
}

ArvGcPropertyNode *
gg_node_find_property (ArvGcNode *node, const char *tag)
{
  FOR_EACH_CHILD (child, node)
    if (gg_property_is (child, tag))
      return ARV_GC_PROPERTY_NODE (child);
  return NULL;
}

const char *
gg_node_get_text (ArvGcNode *node, const char *tag)
{
  ArvGcPropertyNode *property = gg_node_find_property (node, tag);
  return property != NULL ? gg_property_get_text (ARV_DOM_NODE (property)) : NULL;
}

ArvGcNode *
gg_node_follow (ArvGcNode *node, const char *tag)
{
  ArvGcPropertyNode *property = gg_node_find_property (node, tag);
  return property != NULL ? gg_property_follow (ARV_DOM_NODE (property)) : NULL;
}

ArvGcNode *
gg_node_get_target (ArvGcNode *node)
{
  ArvGcPropertyNode *index =
      ARV_IS_GC_REGISTER (node) ? NULL : gg_node_find_property (node, "pIndex");
  if (index == NULL)
    return gg_node_follow (node, "pValue");

  gint64 chosen = arv_gc_property_node_get_int64 (index, NULL);
  FOR_EACH_CHILD (child, node)
    if (ARV_IS_GC_VALUE_INDEXED_NODE (child) &&
        arv_gc_value_indexed_node_get_index (ARV_GC_VALUE_INDEXED_NODE (child)) == chosen)
      return gg_property_is (child, "pValueIndexed") ? gg_property_follow (child) : NULL;
  return gg_node_follow (node, "pValueDefault");
}

ArvGcNode *
gg_node_find_register (ArvGcNode *node)
{
  while (node != NULL && !ARV_IS_GC_REGISTER (node))
    node = gg_node_get_target (node);
  return node;
}

ArvGcNode *
gg_register_get_owner (ArvGcNode *node)
{
  return ARV_IS_GC_STRUCT_ENTRY_NODE (node)
             ? ARV_GC_NODE (arv_dom_node_get_parent_node (ARV_DOM_NODE (node)))
             : node;
}

gboolean
gg_nodes_for_each (ArvGc *genicam, GgNodeFunc func, gpointer data)
{
  ArvDomNode *top = ARV_DOM_NODE (genicam), *at = arv_dom_node_get_first_child (top);

  /* No recursion, as a description may nest to any depth. */
  while (at != NULL && at != top) {
    gboolean is_node = ARV_IS_GC_FEATURE_NODE (at);
    if (is_node && !func (ARV_GC_NODE (at), data))
      return FALSE;
    if (is_node && arv_dom_node_has_child_nodes (at)) {
      at = arv_dom_node_get_first_child (at);
      continue;
    }
    while (at != top && arv_dom_node_get_next_sibling (at) == NULL)
      at = arv_dom_node_get_parent_node (at);
    at = at != top ? arv_dom_node_get_next_sibling (at) : top;
  }
  return TRUE;
}

#define PREFIXED_NAME "gg-prefixed-name"

const char *
gg_node_get_name (ArvGcNode *node)
{
  const char *name = node != NULL ? g_object_get_data (G_OBJECT (node), PREFIXED_NAME) : "";

  if (name == NULL)
    name = arv_gc_feature_node_get_name (ARV_GC_FEATURE_NODE (node));
  return name != NULL ? name : "";
}

void
gg_node_set_prefix (ArvGcNode *node, const char *prefix)
{
  const char *name = arv_gc_feature_node_get_name (ARV_GC_FEATURE_NODE (node));

  g_object_set_data_full (G_OBJECT (node), PREFIXED_NAME, g_strconcat (prefix, ".", name, NULL),
                          g_free);
}
