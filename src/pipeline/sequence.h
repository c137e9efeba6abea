/* What average= and overlap= need of frames, and the memory in which they keep earlier ones. */
#pragma once

#include "pipeline/plan.h"

/* Sizes their auxiliaries, within the limits. */
gboolean gg_sequence_reserve (GgPlan *plan, GError **error);

/* Why overlap= cannot join such frames, or NULL. */
const char *gg_sequence_find_objection (const GgLayout *layout);

/* For a frame that may have another stride than the plan's. */
gboolean gg_sequence_check_frame (const GgPlan *plan, const GgLayout *layout, GError **error);
