/* Which steps make sense for which input and output. */
#pragma once

#include "pipeline/plan.h"

/* Reads the plan's pipeline, layout, output and input description. */
gboolean gg_rules_check (const GgPlan *plan, GError **error);

/* Why polar= cannot tell which sample of such a frame has which angle, or NULL. */
const char *gg_rules_find_cell_objection (const GgLayout *layout);
