/* GgFeature: what a camera said of one feature at one moment. Its text is safe to print. The two
 * calls on a camera fail as camera.h says. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

typedef enum {
  GG_FEATURE_INTEGER = 0,
  GG_FEATURE_FLOAT = 1,
  GG_FEATURE_BOOLEAN = 2,
  GG_FEATURE_ENUMERATION = 3,
  GG_FEATURE_STRING = 4,
  GG_FEATURE_COMMAND = 5,
  GG_FEATURE_BYTES = 6, /* as text: 0x and two hexadecimal digits a byte */
} GgFeatureKind;

/* The features that the camera implements, in the order of its tree. Blocks.
 * Returns: (transfer full): free with g_strfreev(). */
GG_API char **gg_camera_list_features (GgCamera *camera, GError **error);

/* Blocks. Returns: (transfer full). */
GG_API GgFeature *gg_camera_describe_feature (GgCamera *camera, const char *name, GError **error);

GG_API void gg_feature_free (GgFeature *feature);

GG_API const char *gg_feature_get_name (GgFeature *feature);
GG_API GgFeatureKind gg_feature_get_kind (GgFeature *feature);

/* The path of categories above the feature, such as "AnalogControl" or "A/B". Like the unit and the
 * description, it is empty where the camera gives none. */
GG_API const char *gg_feature_get_category (GgFeature *feature);
GG_API const char *gg_feature_get_unit (GgFeature *feature);
GG_API const char *gg_feature_get_description (GgFeature *feature);

/* Returns: (nullable): NULL for a command, and for a feature that cannot be read just now. */
GG_API const char *gg_feature_get_value (GgFeature *feature);

/* Whether gg_camera_set() or gg_camera_execute() would be let through. */
GG_API gboolean gg_feature_is_writable (GgFeature *feature);

/* FALSE unless the feature is an integer or a float. The increment is 0 if any value will do. */
GG_API gboolean gg_feature_get_range (GgFeature *feature, double *minimum, double *maximum,
                                      double *increment);

/* An enumeration's available entries, ending in NULL; none for other types. */
GG_API const char *const *gg_feature_get_choices (GgFeature *feature);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgFeature, gg_feature_free)

G_END_DECLS
