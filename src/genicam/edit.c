#include "genicam/edit.h"

static ArvDomNode *
add_element (gpointer parent, const char *tag)
{
  ArvDomDocument *document = arv_dom_node_get_owner_document (parent);
  return arv_dom_node_append_child (parent,
                                    ARV_DOM_NODE (arv_dom_document_create_element (document, tag)));
}

static void
add_text (ArvDomNode *property, const char *text)
{
  ArvDomDocument *document = arv_dom_node_get_owner_document (property);
  arv_dom_node_append_child (property,
                             ARV_DOM_NODE (arv_dom_document_create_text_node (document, text)));
}

void
gg_node_add_property (gpointer node, const char *tag, const char *text)
{
  add_text (add_element (node, tag), text);
}

ArvDomNode *
gg_description_add_node (ArvGc *genicam, const char *tag, const char *name)
{
  ArvDomNode *node =
      add_element (arv_dom_document_get_document_element (ARV_DOM_DOCUMENT (genicam)), tag);

  arv_dom_element_set_attribute (ARV_DOM_ELEMENT (node), "Name", name);
  return node;
}

/* Aravis keeps the text that it has once read, until the property gets a further child. */
void
gg_property_replace_text (ArvDomNode *property, const char *text)
{
  FOR_EACH_CHILD (piece, property)
    arv_dom_node_set_node_value (piece, "");
  add_text (property, text);
}
