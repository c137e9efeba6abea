/* Ties the features of the simulator's model to those of a description, by their standard names. */
#pragma once

#include "genicam/tree.h"
#include "sim/model.h"

typedef struct GgBindings GgBindings;

GgBindings *gg_bindings_new (const GgTree *tree, GgModel *model);
void gg_bindings_free (GgBindings *bindings);

/* The description's node for a feature of the model, or NULL. */
ArvGcNode *gg_bindings_get_node (const GgBindings *bindings, GgSimFeatureId id);

/* Makes the selection that the model numbers `selected`, and returns what gg_bindings_deselect()
 * needs; or NAN if the description has no such selection. */
double gg_bindings_select (GgBindings *bindings, GgSimFeatureId id, guint selected);
void gg_bindings_deselect (GgBindings *bindings, GgSimFeatureId id, double before);

/* Whether the selector is on that selection. */
gboolean gg_bindings_is_selected (const GgBindings *bindings, GgSimFeatureId id, guint selected);

/* Gives the model all that the registers say, as at power-up. */
void gg_bindings_start (GgBindings *bindings);

/* Gives it what has changed in them. A refusal leaves the model as it was. */
GgSimStatus gg_bindings_pull (GgBindings *bindings);

/* Puts into the registers what only the model knows: sizes, clocks, counts and states. */
void gg_bindings_publish (GgBindings *bindings);

/* The same for the limits and the size of the region, which follow binning and each other. */
void gg_bindings_publish_region (GgBindings *bindings);

/* The same for any one feature. */
void gg_bindings_put (GgBindings *bindings, GgSimFeatureId id);
