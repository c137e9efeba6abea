#include "genicam/triggers.h"

static const char *
offer (ArvGcNode *selector, const char *name)
{
  return gg_node_find_entry (selector, name) != NULL ? name : NULL;
}

GgTriggerNames
gg_tree_name_triggers (const GgTree *tree)
{
  ArvGcNode *selector = gg_tree_find (tree, "TriggerSelector", NULL);
  GgTriggerNames names = {offer (selector, "FrameStart"), offer (selector, "FrameBurstStart"),
                          offer (selector, "AcquisitionStart"), "AcquisitionBurstFrameCount"};

  if (names.burst != NULL || names.start == NULL)
    return names;
  /* Before FrameStart and FrameBurstStart were in the standard, AcquisitionStart was used for both.
   * A frame count that no acquisition mode needs can only be the length of its burst. */
  if (names.frame == NULL) {
    names.frame = g_steal_pointer (&names.start);
  } else if (gg_tree_look_up (tree, "AcquisitionFrameCount", NULL) != NULL &&
             offer (gg_tree_find (tree, "AcquisitionMode", NULL), "MultiFrame") == NULL) {
    names.burst = g_steal_pointer (&names.start);
    names.burst_count = "AcquisitionFrameCount";
  }
  return names;
}

gboolean
gg_trigger_source_is_internal (const char *source)
{
  return source != NULL && (g_ascii_strcasecmp (source, "Freerun") == 0 ||
                            g_ascii_strcasecmp (source, "FixedRate") == 0);
}
