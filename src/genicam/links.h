/* How the nodes of a GenICam description refer to each other. */
#pragma once

#include <arv.h>

#define FOR_EACH_CHILD(child, node)                                                                \
  for (ArvDomNode * (child) = arv_dom_node_get_first_child (ARV_DOM_NODE (node)); (child) != NULL; \
       (child) = arv_dom_node_get_next_sibling (child))

/* With its module's prefix, if it has been given one. Empty for NULL. */
const char *gg_node_get_name (ArvGcNode *node);
void gg_node_set_prefix (ArvGcNode *node, const char *prefix);

/* A property is a child such as <Length>4</Length> or <pValue>WidthReg</pValue>. */
gboolean gg_property_is (ArvDomNode *property, const char *tag);

/* Not for one that names a node. */
const char *gg_property_get_text (ArvDomNode *property);

/* The node that the property names, or NULL. */
ArvGcNode *gg_property_follow (ArvDomNode *property);

/* Whether a node's value is computed from what the property names; an address is not that. */
gboolean gg_property_is_operand (ArvDomNode *property);

/* These find the node's first property with that tag, or give NULL. */
ArvGcPropertyNode *gg_node_find_property (ArvGcNode *node, const char *tag);
const char *gg_node_get_text (ArvGcNode *node, const char *tag);
ArvGcNode *gg_node_follow (ArvGcNode *node, const char *tag);

/* The node that holds this one's value just now, or NULL. An index may be read from the camera. */
ArvGcNode *gg_node_get_target (ArvGcNode *node);

/* The register at the end of those targets, or NULL for a value that the host keeps or computes. */
ArvGcNode *gg_node_find_register (ArvGcNode *node);

/* What has a register's address and port: itself, or the StructReg around it. */
ArvGcNode *gg_register_get_owner (ArvGcNode *node);

/* Calls `func` for every node of the description, enumeration entries included, until it fails. */
typedef gboolean (*GgNodeFunc) (ArvGcNode *node, gpointer data);
gboolean gg_nodes_for_each (ArvGc *genicam, GgNodeFunc func, gpointer data);
