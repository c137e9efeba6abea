#include "genicam/mend.h"

#include "base/text.h"
#include "genicam/edit.h"
#include "genicam/reading.h"

/* Aravis leaves a boolean out of a formula, which then gives 0. Through an integer it counts. */
static gboolean
wrap_booleans (ArvGcNode *node, gpointer genicam)
{
  FOR_EACH_CHILD (child, node) {
    ArvGcNode *variable = gg_property_is (child, "pVariable") ? gg_property_follow (child) : NULL;
    if (!ARV_IS_GC_BOOLEAN (variable))
      continue;
    g_autofree char *name = g_strconcat ("GgIntegerOf", gg_node_get_name (variable), NULL);
    if (arv_gc_get_node (genicam, name) == NULL)
      gg_node_add_property (gg_description_add_node (genicam, "Integer", name), "pValue",
                            gg_node_get_name (variable));
    gg_property_replace_text (child, name);
  }
  return TRUE;
}

/* Aravis takes a variable that is called EXP, for one, for the function. */
static gboolean
rename_variables (ArvGcNode *node, gpointer data G_GNUC_UNUSED)
{
  static const char *const functions[] = {"ABS", "ACOS",  "ASIN", "ATAN", "CEIL",  "COS",
                                          "EXP", "FLOOR", "LG",   "LN",   "NEG",   "ROUND",
                                          "SGN", "SIN",   "SQRT", "TAN",  "TRUNC", NULL};

  FOR_EACH_CHILD (variable, node) {
    const char *name = gg_property_is (variable, "pVariable")
                           ? arv_gc_property_node_get_name (ARV_GC_PROPERTY_NODE (variable))
                           : NULL;
    if (name == NULL || gg_text_find (name, functions) < 0)
      continue;
    g_autofree char *pattern = g_strdup_printf ("\\b%s\\b(?!\\s*\\()", name),
                    *other = g_strconcat ("GG_", name, NULL);
    g_autoptr (GRegex) uses = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);

    FOR_EACH_CHILD (formula, node)
      if (gg_property_is (formula, "Formula") || gg_property_is (formula, "FormulaTo") ||
          gg_property_is (formula, "FormulaFrom") || gg_property_is (formula, "Expression")) {
        g_autofree char *text =
            g_regex_replace_literal (uses, gg_property_get_text (formula), -1, 0, other, 0, NULL);
        gg_property_replace_text (formula, text);
      }
    arv_dom_element_set_attribute (ARV_DOM_ELEMENT (variable), "Name", other);
  }
  return TRUE;
}

void
gg_description_mend (ArvGc *genicam)
{
  gg_nodes_for_each (genicam, wrap_booleans, genicam);
  gg_nodes_for_each (genicam, rename_variables, NULL);
  gg_description_prepare_readings (genicam);
}
