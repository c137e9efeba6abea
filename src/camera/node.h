/* One GenICam feature as text. Aravis's own conversions read 010 as octal and check no range. */
#pragma once

#include <arv.h>
#include <gpugrab/feature.h>

static inline const char *
gg_node_get_name (ArvGcNode *node)
{
  return arv_gc_feature_node_get_name (ARV_GC_FEATURE_NODE (node));
}

/* FALSE for nodes that are no feature, such as categories and ports. */
gboolean gg_node_get_type (ArvGcNode *node, GgFeatureKind *type);

/* Implemented, and available with the other features as they are. */
gboolean gg_node_is_available (ArvGcNode *node);
gboolean gg_node_allows_writing (ArvGcNode *node);
gboolean gg_node_is_locked (ArvGcNode *node);

/* An enumeration's available entries. (transfer full) */
GStrv gg_node_list_choices (ArvGcNode *node);

char *gg_node_read (ArvGcNode *node, GError **error);

/* Whether `text` is a value that the feature could take. An enumeration's missing entry is
 * GG_ERROR_NOT_FOUND if `is_selection`, as it then names something that the camera lacks. */
gboolean gg_node_check (ArvGcNode *node, const char *text, gboolean is_selection, GError **error);

/* Checks and writes; a NULL `text` runs a command. A feature that cannot be written but has the
 * value already is no failure. */
gboolean gg_node_write (ArvGcNode *node, const char *text, GError **error);
