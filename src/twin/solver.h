/* Finding register values that make a node read as wanted. A description's formulas are not turned
 * round: they are tried, which takes them only to rise or fall with each register. */
#pragma once

#include "genicam/node.h"

typedef enum {
  GG_ASPECT_VALUE,
  GG_ASPECT_MINIMUM,
  GG_ASPECT_MAXIMUM,
} GgAspect;

/* The number registers that the aspect comes from, without those in `reserved`, which may be NULL.
 * (transfer container) */
GPtrArray *gg_list_inputs (ArvGcNode *node, GgAspect aspect, GHashTable *reserved);

/* NAN if it cannot be read. */
double gg_measure (ArvGcNode *node, GgAspect aspect);

/* Comes as near as the inputs allow. Returns the one that it set or found right, or NULL. */
ArvGcNode *gg_solve_number (ArvGcNode *node, GgAspect aspect, double wanted, GHashTable *reserved);

/* Makes a condition hold, or not, and changes as few bits as it can. Otherwise changes nothing. */
gboolean gg_solve_condition (ArvGcNode *node, gboolean wanted, GHashTable *reserved);
