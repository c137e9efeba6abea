#include "genicam/tree.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

/* Bounds the walks through categories and selectors that refer to each other. */
#define MAX_DEPTH 8

/* A standard name, and then what older cameras call the same thing. */
static const char *const legacy_names[][5] = {
    {"AcquisitionFrameRate", "AcquisitionFrameRateAbs"},
    {"AcquisitionFrameRateEnable", "AcquisitionFrameRateEnabled"},
    {"DeviceSerialNumber", "DeviceID"},
    {"ExposureTime", "ExposureTimeAbs"},
    {"Gain", "GainAbs", "GainRaw"},
    {"PtpDataSetLatch", "GevIEEE1588DataSetLatch"},
    {"PtpEnable", "GevIEEE1588", "PtpMode"},
    {"PtpStatus", "GevIEEE1588Status", "GevIEEE1588StatusLatched"},
    {"TimestampLatch", "GevTimestampControlLatch", "TimestampControlLatch",
     "timestampControlLatch"},
    {"TimestampLatchValue", "GevTimestampValue", "TimestampValue", "timestampValue", "Timestamp"},
    {"TriggerDelay", "TriggerDelayAbs"},
};

gboolean
gg_node_is_selector (ArvGcNode *node)
{
  return gg_node_find_property (node, "pSelected") != NULL;
}

static void
add_feature (GgTree *tree, ArvGcNode *node, const char *category)
{
  g_hash_table_insert (tree->categories, node, gg_text_make_printable (category));
  g_ptr_array_add (tree->features, node);
  g_ptr_array_add (tree->names, (gpointer) gg_node_get_name (node));

  FOR_EACH_CHILD (child, node) {
    ArvGcNode *selected = gg_property_is (child, "pSelected") ? gg_property_follow (child) : NULL;
    if (selected == NULL)
      continue;
    if (!g_hash_table_contains (tree->selectors, selected))
      g_hash_table_insert (tree->selectors, selected, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (tree->selectors, selected), node);
  }
}

static void
add_category (GgTree *tree, ArvGcNode *category, const char *path, int depth, const char *prefix)
{
  FOR_EACH_CHILD (child, category) {
    ArvGcNode *node = gg_property_is (child, "pFeature") ? gg_property_follow (child) : NULL;
    GgFeatureKind type;

    if (node == NULL || g_hash_table_contains (tree->categories, node))
      continue;
    const char *name = gg_node_get_name (node);
    /* A name with control characters could not be typed, and must not be printed. */
    g_autofree char *printable = gg_text_make_printable (name);
    if (ARV_IS_GC_CATEGORY (node) && depth < MAX_DEPTH) {
      g_autofree char *inner = g_strconcat (path, path[0] != '\0' ? "/" : "", name, NULL);
      g_hash_table_insert (tree->categories, node, NULL);
      add_category (tree, node, inner, depth + 1, prefix);
    } else if (gg_node_get_type (node, &type) && g_str_equal (name, printable)) {
      if (prefix != NULL)
        gg_node_set_prefix (node, prefix);
      add_feature (tree, node, path);
    }
  }
}

GgTree *
gg_tree_new (ArvGc *genicam)
{
  GgTree *tree = g_new (GgTree, 1);
  ArvGcNode *root = arv_gc_get_node (genicam, "Root");

  *tree = (GgTree){genicam,
                   g_ptr_array_new (),
                   g_ptr_array_new (),
                   g_hash_table_new_full (NULL, NULL, NULL, g_free),
                   g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref),
                   0};
  if (root != NULL)
    add_category (tree, root, "", 0, NULL);
  tree->n_own = tree->features->len;
  g_ptr_array_add (tree->names, NULL);
  return tree;
}

void
gg_tree_add_module (GgTree *tree, const char *prefix, ArvGc *genicam)
{
  ArvGcNode *root = arv_gc_get_node (genicam, "Root");

  g_ptr_array_set_size (tree->names, (gint) tree->features->len);
  if (root != NULL)
    add_category (tree, root, prefix, 0, prefix);
  g_ptr_array_add (tree->names, NULL);
}

void
gg_tree_free (GgTree *tree)
{
  g_ptr_array_unref (tree->features);
  g_ptr_array_unref (tree->names);
  g_hash_table_unref (tree->categories);
  g_hash_table_unref (tree->selectors);
  g_free (tree);
}

static ArvGcNode *
find_own (const GgTree *tree, const char *name)
{
  /* An exact name also reaches the features that no category lists. */
  ArvGcNode *node = arv_gc_get_node (tree->genicam, name);
  int place = node == NULL ? gg_text_find (name, (const char *const *) tree->names->pdata) : -1;
  GgFeatureKind type;

  const char *dot = strchr (name, '.');
  if (node == NULL && place < 0 && dot != NULL) {
    int length = (int) (dot - name);
    g_autofree char *full = g_strdup_printf ("%.*s.%.*s%s", length, name, length, name, dot + 1);
    place = gg_text_find (full, (const char *const *) tree->names->pdata);
  }
  if (place >= 0)
    node = tree->features->pdata[place];
  return node != NULL && gg_node_get_type (node, &type) ? node : NULL;
}

ArvGcNode *
gg_tree_look_up (const GgTree *tree, const char *name, GError **error)
{
  ArvGcNode *own = find_own (tree, name), *unimplemented = own;

  for (gsize i = 0; i < G_N_ELEMENTS (legacy_names); i++) {
    const char *const *row = legacy_names[i];
    if (g_ascii_strcasecmp (name, row[0]) != 0)
      continue;
    if (own != NULL && gg_node_is_implemented (own))
      return own;
    for (gsize k = 1; k < G_N_ELEMENTS (legacy_names[i]) && row[k] != NULL; k++) {
      ArvGcNode *legacy = find_own (tree, row[k]);
      if (legacy != NULL && gg_node_is_implemented (legacy))
        return legacy;
      unimplemented = unimplemented != NULL ? unimplemented : legacy;
    }
  }
  if (unimplemented == NULL && error != NULL)
    gg_set_error (error, GG_ERROR_NOT_FOUND, "The camera has no feature \"%s\"; did you mean %s?",
                  name, gg_text_nearest (name, (const char *const *) tree->names->pdata));
  return unimplemented;
}

ArvGcNode *
gg_tree_find (const GgTree *tree, const char *name, GError **error)
{
  ArvGcNode *node = gg_tree_look_up (tree, name, error);

  if (node == NULL || gg_node_is_implemented (node))
    return node;
  gg_set_error (error, GG_ERROR_NOT_FOUND, "This model of camera does not implement %s%s", name,
                g_hash_table_contains (tree->selectors, node) ? " under the present selection"
                                                              : "");
  return NULL;
}

gboolean
gg_node_stands_in_for_boolean (ArvGcNode *node, const char *name)
{
  return g_ascii_strcasecmp (name, "PtpEnable") == 0 && ARV_IS_GC_ENUMERATION (node) &&
         g_str_equal (gg_node_get_name (node), "PtpMode");
}

char *
gg_node_read_as (ArvGcNode *node, const char *name, GError **error)
{
  g_autofree char *value = gg_node_read (node, error);

  if (value != NULL && gg_node_stands_in_for_boolean (node, name))
    return g_strdup (g_str_equal (value, "Off") ? "false" : "true");
  return g_steal_pointer (&value);
}

double
gg_tree_get_number (const GgTree *tree, const char *name, double fallback)
{
  ArvGcNode *node = gg_tree_find (tree, name, NULL);
  return node != NULL && gg_node_is_available (node) ? gg_node_get_number (node, fallback)
                                                     : fallback;
}

gboolean
gg_tree_has_value (const GgTree *tree, const char *name, const char *text)
{
  return gg_node_has_value (gg_tree_look_up (tree, name, NULL), text);
}

gboolean
gg_tree_write (const GgTree *tree, const char *name, const char *text, GError **error)
{
  ArvGcNode *node = gg_tree_find (tree, name, error);
  return node != NULL && gg_node_write (node, text, error);
}

static void
collect_selectors (const GgTree *tree, ArvGcNode *node, GPtrArray *found, int depth)
{
  GPtrArray *direct = g_hash_table_lookup (tree->selectors, node);

  for (guint i = 0; direct != NULL && i < direct->len && depth < MAX_DEPTH; i++) {
    collect_selectors (tree, direct->pdata[i], found, depth + 1);
    if (!g_ptr_array_find (found, direct->pdata[i], NULL))
      g_ptr_array_add (found, direct->pdata[i]);
  }
}

GPtrArray *
gg_tree_list_selectors (const GgTree *tree, ArvGcNode *node)
{
  GPtrArray *found = g_ptr_array_new ();
  collect_selectors (tree, node, found, 0);
  return found;
}
