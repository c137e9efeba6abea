#include "genicam/selectors.h"

gboolean
gg_selector_is_on_host (ArvGcNode *selector)
{
  return gg_node_find_register (selector) == NULL;
}

gboolean
gg_selector_is_setting (ArvGcNode *selector)
{
  ArvGcNode *own = gg_node_find_register (selector);
  guint64 address = own != NULL ? arv_gc_register_get_address (ARV_GC_REGISTER (own), NULL) : 0;

  FOR_EACH_CHILD (child, selector) {
    ArvGcNode *other = own != NULL && gg_property_is (child, "pSelected")
                           ? gg_node_find_register (gg_property_follow (child))
                           : NULL;
    if (other != NULL && arv_gc_register_get_address (ARV_GC_REGISTER (other), NULL) == address)
      return TRUE;
  }
  return FALSE;
}

GStrv
gg_selector_list_values (ArvGcNode *selector, guint limit)
{
  if (ARV_IS_GC_ENUMERATION (selector))
    return gg_node_list_choices (selector);

  GPtrArray *values = g_ptr_array_new ();
  GgIntegerRange range;
  if (ARV_IS_GC_INTEGER (selector) && gg_node_get_integer_range (selector, &range, NULL) &&
      range.minimum <= range.maximum) {
    guint64 first = (guint64) range.minimum, step = (guint64) range.increment;
    for (guint64 i = 0; i <= ((guint64) range.maximum - first) / step && i < limit; i++)
      g_ptr_array_add (values, g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) (first + i * step)));
  }
  g_ptr_array_add (values, NULL);
  return (GStrv) g_ptr_array_free (values, FALSE);
}

static void
visit_from (ArvGcNode *node, const GPtrArray *selectors, guint level,
            const GgSelections *selections, guint *n_left)
{
  if (level == selectors->len) {
    *n_left -= *n_left > 0;
    selections->visit (node, selections->data);
    return;
  }

  ArvGcNode *selector = selectors->pdata[level];
  g_autofree char *present =
      *n_left > 0 && !gg_selector_is_setting (selector) ? gg_node_read (selector, NULL) : NULL;

  if (present != NULL && gg_node_check (selector, present, TRUE, NULL)) {
    g_auto (GStrv) values = gg_selector_list_values (selector, selections->limit);
    for (char **value = values; *value != NULL && *n_left > 0; value++)
      if (!g_str_equal (*value, present) && gg_node_write (selector, *value, NULL))
        visit_from (node, selectors, level + 1, selections, n_left);
    gg_node_write (selector, present, NULL);
  }
  visit_from (node, selectors, level + 1, selections, n_left);
}

void
gg_selections_visit (const GgTree *tree, ArvGcNode *node, const GgSelections *selections)
{
  g_autoptr (GPtrArray) selectors = gg_tree_list_selectors (tree, node);
  guint n_left = selections->limit * selections->limit;

  visit_from (node, selectors, 0, selections, &n_left);
}
