#include "camera/camera.h"

#include "base/error.h"
#include "base/text.h"

struct GgFeature {
  char *name, *category, *unit, *description, *value;
  GgFeatureKind type;
  gboolean is_writable;
  double minimum, maximum, increment;
  GStrv choices;
};

char **
gg_camera_list_features (GgCamera *camera, GError **error)
{
  g_return_val_if_fail (camera != NULL, NULL);
  if (!gg_camera_enter (camera, error))
    return NULL;

  GPtrArray *names = g_ptr_array_new ();
  for (char **name = (char **) camera->tree->names->pdata; *name != NULL; name++)
    if (gg_tree_find (camera->tree, *name, NULL) != NULL)
      g_ptr_array_add (names, g_strdup (*name));
  gg_camera_leave (camera);
  g_ptr_array_add (names, NULL);
  return (char **) g_ptr_array_free (names, FALSE);
}

static char *
keep (const char *text)
{
  return gg_text_make_printable (text != NULL ? text : "");
}

/* Returns the unit. */
static const char *
read_range (ArvGcNode *node, GgFeature *feature)
{
  if (feature->type == GG_FEATURE_INTEGER) {
    ArvGcInteger *integer = ARV_GC_INTEGER (node);
    feature->minimum = (double) arv_gc_integer_get_min (integer, NULL);
    feature->maximum = (double) arv_gc_integer_get_max (integer, NULL);
    feature->increment = (double) arv_gc_integer_get_inc (integer, NULL);
    return arv_gc_integer_get_unit (integer);
  }
  if (feature->type == GG_FEATURE_FLOAT) {
    ArvGcFloat *real = ARV_GC_FLOAT (node);
    double increment = arv_gc_float_get_inc (real, NULL);
    feature->minimum = arv_gc_float_get_min (real, NULL);
    feature->maximum = arv_gc_float_get_max (real, NULL);
    feature->increment = increment > G_MINDOUBLE ? increment : 0;
    return arv_gc_float_get_unit (real);
  }
  return NULL;
}

static GgFeature *
describe (GgCamera *camera, ArvGcNode *node, GError **error)
{
  g_autoptr (GError) unreadable = NULL;
  char *value = gg_node_read (node, &unreadable);

  if (g_error_matches (unreadable, GG_ERROR, GG_ERROR_CAMERA)) {
    g_propagate_error (error, g_steal_pointer (&unreadable));
    return NULL;
  }

  GgFeature *feature = g_new0 (GgFeature, 1);
  gg_node_get_type (node, &feature->type);
  feature->value = value;
  feature->name = keep (gg_node_get_name (node));
  feature->category = keep (g_hash_table_lookup (camera->tree->categories, node));
  feature->description = keep (arv_gc_feature_node_get_description (ARV_GC_FEATURE_NODE (node)));
  feature->unit = keep (read_range (node, feature));
  feature->choices =
      feature->type == GG_FEATURE_ENUMERATION ? gg_node_list_choices (node) : g_new0 (char *, 1);
  /* What a running stream locks, pausing it unlocks. */
  feature->is_writable = gg_node_is_available (node) && gg_node_allows_writing (node) &&
                         (camera->receiver != NULL || !gg_node_is_locked (node));
  return feature;
}

GgFeature *
gg_camera_describe_feature (GgCamera *camera, const char *name, GError **error)
{
  g_return_val_if_fail (camera != NULL && name != NULL, NULL);
  if (!gg_camera_enter (camera, error))
    return NULL;

  ArvGcNode *node = gg_tree_find (camera->tree, name, error);
  GgFeature *feature = node != NULL ? describe (camera, node, error) : NULL;
  gg_camera_leave (camera);
  return feature;
}

void
gg_feature_free (GgFeature *feature)
{
  g_return_if_fail (feature != NULL);
  g_free (feature->name);
  g_free (feature->category);
  g_free (feature->unit);
  g_free (feature->description);
  g_free (feature->value);
  g_strfreev (feature->choices);
  g_free (feature);
}

const char *
gg_feature_get_name (GgFeature *feature)
{
  return feature->name;
}

GgFeatureKind
gg_feature_get_kind (GgFeature *feature)
{
  return feature->type;
}

const char *
gg_feature_get_category (GgFeature *feature)
{
  return feature->category;
}

const char *
gg_feature_get_unit (GgFeature *feature)
{
  return feature->unit;
}

const char *
gg_feature_get_description (GgFeature *feature)
{
  return feature->description;
}

const char *
gg_feature_get_value (GgFeature *feature)
{
  return feature->value;
}

gboolean
gg_feature_is_writable (GgFeature *feature)
{
  return feature->is_writable;
}

gboolean
gg_feature_get_range (GgFeature *feature, double *minimum, double *maximum, double *increment)
{
  *minimum = feature->minimum;
  *maximum = feature->maximum;
  *increment = feature->increment;
  return feature->type == GG_FEATURE_INTEGER || feature->type == GG_FEATURE_FLOAT;
}

const char *const *
gg_feature_get_choices (GgFeature *feature)
{
  return (const char *const *) feature->choices;
}
