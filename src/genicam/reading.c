#include "genicam/reading.h"

#include "genicam/edit.h"

/* Every register names this node as an invalidator. */
#define INVALIDATOR "GgNewReading"

static gboolean
add_invalidator (ArvGcNode *node, gpointer data G_GNUC_UNUSED)
{
  if (!ARV_IS_GC_REGISTER_NODE (node))
    return TRUE;
  /* With the cache on, Aravis logs a critical for one that does not exist. */
  FOR_EACH_CHILD (child, node)
    if (gg_property_is (child, "pInvalidator") && gg_property_follow (child) == NULL)
      gg_property_replace_text (child, INVALIDATOR);
  gg_node_add_property (node, "pInvalidator", INVALIDATOR);
  return TRUE;
}

void
gg_description_prepare_readings (ArvGc *genicam)
{
  if (arv_gc_get_node (genicam, INVALIDATOR) != NULL)
    return;
  gg_node_add_property (gg_description_add_node (genicam, "Integer", INVALIDATOR), "Value", "0");
  gg_nodes_for_each (genicam, add_invalidator, NULL);
}

GgReading
gg_reading_begin (ArvGcNode *node)
{
  ArvGc *genicam = node != NULL ? arv_gc_node_get_genicam (node) : NULL;
  ArvGcNode *invalidator = genicam != NULL ? arv_gc_get_node (genicam, INVALIDATOR) : NULL;

  if (!ARV_IS_GC_INTEGER_NODE (invalidator) ||
      arv_gc_get_register_cache_policy (genicam) != ARV_REGISTER_CACHE_POLICY_DISABLE)
    return (GgReading){NULL};
  /* Any write counts as a change. */
  arv_gc_integer_set_value (ARV_GC_INTEGER (invalidator), 0, NULL);
  arv_gc_set_register_cache_policy (genicam, ARV_REGISTER_CACHE_POLICY_ENABLE);
  return (GgReading){genicam};
}

void
gg_reading_end (GgReading *reading)
{
  if (reading->genicam != NULL)
    arv_gc_set_register_cache_policy (reading->genicam, ARV_REGISTER_CACHE_POLICY_DISABLE);
}
