#include "camera/camera.h"

#include "base/error.h"
#include "base/text.h"
#include "camera/locks.h"
#include "genicam/selectors.h"

struct GgFeature {
  char *name, *category, *unit, *description, *value;
  GgFeatureKind type;
  gboolean is_writable;
  GgRange range;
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

static const char *
get_unit (ArvGcNode *node, GgFeatureKind type)
{
  return type == GG_FEATURE_INTEGER ? arv_gc_integer_get_unit (ARV_GC_INTEGER (node))
         : type == GG_FEATURE_FLOAT ? arv_gc_float_get_unit (ARV_GC_FLOAT (node))
                                    : NULL;
}

static GgFeature *
describe (GgCamera *camera, ArvGcNode *node, const char *name, GError **error)
{
  g_autoptr (GError) unreadable = NULL;
  char *value = gg_node_read_as (node, name, &unreadable);
  GgAccess access;

  if (g_error_matches (unreadable, GG_ERROR, GG_ERROR_CAMERA)) {
    g_propagate_error (error, g_steal_pointer (&unreadable));
    return NULL;
  }

  GgFeature *feature = g_new0 (GgFeature, 1);
  gg_node_get_type (node, &feature->type);
  if (gg_node_stands_in_for_boolean (node, name))
    feature->type = GG_FEATURE_BOOLEAN;
  if (feature->type <= GG_FEATURE_FLOAT)
    gg_node_get_range (node, &feature->range, NULL);
  feature->value = value;
  feature->name = keep (gg_node_get_name (node));
  feature->category = keep (g_hash_table_lookup (camera->tree->categories, node));
  feature->description = keep (arv_gc_feature_node_get_description (ARV_GC_FEATURE_NODE (node)));
  feature->unit = keep (get_unit (node, feature->type));
  feature->choices =
      feature->type == GG_FEATURE_ENUMERATION ? gg_node_list_choices (node) : g_new0 (char *, 1);
  /* What a running stream locks, pausing it unlocks. */
  feature->is_writable =
      gg_node_get_access (node, &access, NULL) && access.is_available && access.allows_writing &&
      (!access.is_locked ||
       (camera->acquisition != NULL &&
        (gg_node_reshapes (node) || !gg_node_is_locked_when_stopped (camera->tree, node)))) &&
      (!camera->is_read_only || gg_selector_is_on_host (node));
  return feature;
}

GgFeature *
gg_camera_describe_feature (GgCamera *camera, const char *name, GError **error)
{
  g_return_val_if_fail (camera != NULL && name != NULL, NULL);
  if (!gg_camera_enter (camera, error))
    return NULL;

  ArvGcNode *node = gg_tree_find (camera->tree, name, error);
  GgFeature *feature = node != NULL ? describe (camera, node, name, error) : NULL;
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
  *minimum = feature->range.minimum;
  *maximum = feature->range.maximum;
  *increment = feature->range.increment;
  return feature->type == GG_FEATURE_INTEGER || feature->type == GG_FEATURE_FLOAT;
}

const char *const *
gg_feature_get_choices (GgFeature *feature)
{
  return (const char *const *) feature->choices;
}
