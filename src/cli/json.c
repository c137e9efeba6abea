#include "cli/json.h"

#include "base/names.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

char *
format_json (JsonBuilder *builder, gboolean is_pretty)
{
  g_autoptr (JsonNode) root = json_builder_get_root (builder);
  g_autofree char *json = json_to_string (root, is_pretty);
  GString *text = g_string_new (json);

  /* JSON-GLib escapes every control character but this one. */
  g_string_replace (text, "\x1F", "\\u001f", 0);
  return g_string_free (text, FALSE);
}

void
print_json (JsonBuilder *builder)
{
  g_autofree char *text = format_json (builder, TRUE);
  puts (text);
}

void
add_json_string (JsonBuilder *builder, const char *name, const char *value)
{
  g_autofree char *valid = value != NULL ? g_utf8_make_valid (value, -1) : NULL;

  json_builder_set_member_name (builder, name);
  if (valid != NULL)
    json_builder_add_string_value (builder, valid);
  else
    json_builder_add_null_value (builder);
}

void
add_json_boolean (JsonBuilder *builder, const char *name, gboolean value)
{
  json_builder_add_boolean_value (json_builder_set_member_name (builder, name), value);
}

void
add_json_integer (JsonBuilder *builder, const char *name, gint64 value)
{
  json_builder_add_int_value (json_builder_set_member_name (builder, name), value);
}

void
add_json_number (JsonBuilder *builder, const char *name, double value)
{
  /* JSON has no word for infinity or NaN. */
  if (isfinite (value))
    json_builder_add_double_value (json_builder_set_member_name (builder, name), value);
  else
    add_json_string (builder, name, NULL);
}

/* A number or a boolean as such; an address stays text. */
static void
add_value (JsonBuilder *json, GgFeature *feature)
{
  const char *value = gg_feature_get_value (feature);
  GgFeatureKind kind = gg_feature_get_kind (feature);
  gint64 integer = 0;
  double real = 0;

  if (value != NULL && kind == GG_FEATURE_INTEGER && gg_text_to_integer (value, &integer))
    add_json_integer (json, "value", integer);
  else if (value != NULL && kind == GG_FEATURE_FLOAT && gg_text_to_double (value, &real))
    add_json_number (json, "value", real);
  else if (value != NULL && kind == GG_FEATURE_BOOLEAN)
    add_json_boolean (json, "value", g_str_equal (value, "true"));
  else
    add_json_string (json, "value", value);
}

void
add_json_feature (JsonBuilder *json, GgFeature *feature)
{
  static const char *const kinds[] = {"integer", "float",   "boolean", "enumeration",
                                      "string",  "command", "bytes"};
  static const char *const limit_names[] = {"minimum", "maximum", "increment"};
  GgFeatureKind kind = gg_feature_get_kind (feature);
  double limits[3];

  add_json_string (json_builder_begin_object (json), "name", gg_feature_get_name (feature));
  add_json_string (json, "kind", kinds[kind]);
  add_value (json, feature);
  add_json_boolean (json, "writable", gg_feature_is_writable (feature));
  for (int i = 0; i < 3 && gg_feature_get_range (feature, limits, limits + 1, limits + 2); i++)
    if (kind == GG_FEATURE_INTEGER && fabs (limits[i]) < 9e15)
      add_json_integer (json, limit_names[i], (gint64) limits[i]);
    else
      add_json_number (json, limit_names[i], limits[i]);
  if (kind == GG_FEATURE_ENUMERATION) {
    json_builder_begin_array (json_builder_set_member_name (json, "choices"));
    for (const char *const *choice = gg_feature_get_choices (feature); *choice != NULL; choice++)
      json_builder_add_string_value (json, *choice);
    json_builder_end_array (json);
  }
  add_json_string (json, "unit", gg_feature_get_unit (feature));
  add_json_string (json, "category", gg_feature_get_category (feature));
  add_json_string (json, "description", gg_feature_get_description (feature));
  json_builder_end_object (json);
}

/* All features if `wanted` is NULL. */
const char *
get_channel_name (GgImage *image, guint channel)
{
  static const char *const colours[] = {"red", "green", "blue"};
  return gg_image_get_statistics_channel_count (image) == 1 ? "mono" : colours[channel % 3];
}

void
add_json_statistics (JsonBuilder *json, GgImage *image)
{
  json_builder_begin_array (json_builder_set_member_name (json, "statistics"));
  for (guint channel = 0; channel < gg_image_get_statistics_channel_count (image); channel++) {
    guint n_bins = 0;
    const guint32 *bins = gg_image_get_histogram (image, channel, &n_bins);

    add_json_string (json_builder_begin_object (json), "channel",
                     get_channel_name (image, channel));
    for (GgStatistic i = 0; gg_statistic_names[i] != NULL; i++)
      add_json_number (json, gg_statistic_names[i], gg_image_get_statistic (image, channel, i));
    json_builder_begin_array (json_builder_set_member_name (json, "histogram"));
    for (guint bin = 0; bin < n_bins; bin++)
      json_builder_add_int_value (json, bins[bin]);
    json_builder_end_object (json_builder_end_array (json));
  }
  json_builder_end_array (json);
}
