/* Changing a description after Aravis has parsed it. */
#pragma once

#include "genicam/links.h"

ArvDomNode *gg_description_add_node (ArvGc *genicam, const char *tag, const char *name);
void gg_node_add_property (gpointer node, const char *tag, const char *text);
void gg_property_replace_text (ArvDomNode *property, const char *text);
