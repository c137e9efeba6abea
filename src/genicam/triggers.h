/* What a camera calls its triggers. */
#pragma once

#include "genicam/tree.h"

/* Entries of TriggerSelector; NULL where the camera has none for that. */
typedef struct {
  const char *frame; /* each trigger gives one frame */
  const char *burst; /* each gives as many as the feature `burst_count` says */
  const char *start; /* it only begins the acquisition */
  const char *burst_count;
} GgTriggerNames;

GgTriggerNames gg_tree_name_triggers (const GgTree *tree);

/* Whether a trigger with this source fires by itself, as Allied Vision's Freerun does. */
gboolean gg_trigger_source_is_internal (const char *source);
