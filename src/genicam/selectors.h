/* Stepping through the values of selectors. */
#pragma once

#include "genicam/tree.h"

/* Whether the host keeps the selector, so that moving it sends nothing to the camera. */
gboolean gg_selector_is_on_host (ArvGcNode *selector);

/* Whether it shares its register with a feature that it selects. There is then one copy of that
 * feature, and the "selector" is a setting: moving it changes what the camera does. */
gboolean gg_selector_is_setting (ArvGcNode *selector);

/* Its first `limit` values. (transfer full) */
GStrv gg_selector_list_values (ArvGcNode *selector, guint limit);

typedef struct {
  guint limit; /* of values for each selector, and its square of selections in all */
  void (*visit) (ArvGcNode *node, gpointer data);
  gpointer data;
} GgSelections;

/* Visits the node under every selection, the present one last, and leaves the selectors so. */
void gg_selections_visit (const GgTree *tree, ArvGcNode *node, const GgSelections *selections);
