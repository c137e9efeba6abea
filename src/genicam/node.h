/* One GenICam feature as text. Aravis's own conversions read 010 as octal and check no range. */
#pragma once

#include "genicam/access.h"

#include <gpugrab/feature.h>

/* FALSE for nodes that are no feature, such as categories and ports. */
gboolean gg_node_get_type (ArvGcNode *node, GgFeatureKind *type);

/* An enumeration's available entries. (transfer full) */
GStrv gg_node_list_choices (ArvGcNode *node);

/* The available entry of that name, in any letter case. NULL also if `node` is no enumeration. */
ArvGcNode *gg_node_find_entry (ArvGcNode *node, const char *name);

char *gg_node_read (ArvGcNode *node, GError **error);

/* Whether it can be read and has that value. `node` may be NULL. */
gboolean gg_node_has_value (ArvGcNode *node, const char *text);

/* A number, a boolean or an entry's value, whatever the access mode says. `fallback` if `node` is
 * NULL, of another type, or cannot be read. */
double gg_node_get_number (ArvGcNode *node, double fallback);

/* Writes one without any check. Does nothing to a `node` that is NULL or of another type. */
void gg_node_set_number (ArvGcNode *node, double value);

/* The name of an enumeration's present entry, whatever the access mode says. NULL if no entry has
 * its value. (transfer full) */
char *gg_node_get_entry_name (ArvGcNode *node);

/* Whether `text` is a value that the feature could take. An enumeration's missing entry is
 * GG_ERROR_NOT_FOUND if `is_selection`, as it then names something that the camera lacks. */
gboolean gg_node_check (ArvGcNode *node, const char *text, gboolean is_selection, GError **error);

/* Checks and writes; a NULL `text` runs a command. A feature that cannot be written but has the
 * value already is no failure. */
gboolean gg_node_write (ArvGcNode *node, const char *text, GError **error);
