#include "sim/settings.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

static GgSimFeatureId
find_feature (const char *name, GError **error)
{
  const char *names[GG_SIM_N_FEATURES] = {NULL};

  for (int id = 1; id < GG_SIM_N_FEATURES; id++)
    names[id - 1] = gg_sim_features[id].name;
  int place = gg_text_find (name, names);
  if (place < 0)
    gg_set_error (error, GG_ERROR_NOT_FOUND,
                  "The simulator has no feature \"%s\"; did you mean %s?", name,
                  gg_text_nearest (name, names));
  return (GgSimFeatureId) (place + 1);
}

static gboolean
read_value (GgSimFeatureId id, const char *text, double *value)
{
  const char *entry = NULL;
  gint64 integer = 0;
  gboolean boolean = FALSE, ok = FALSE;

  switch (gg_sim_features[id].type) {
  case GG_FEATURE_ENUMERATION:
    for (guint i = 0; !ok && (entry = gg_sim_feature_get_entry (id, i, &integer)) != NULL; i++)
      ok = g_ascii_strcasecmp (entry, text) == 0;
    *value = (double) integer;
    return ok;
  case GG_FEATURE_BOOLEAN:
    ok = gg_text_to_boolean (text, &boolean);
    *value = boolean;
    return ok;
  default:
    return gg_text_to_double (text, value);
  }
}

gboolean
gg_model_set_text (GgModel *model, const char *name, const char *text, GError **error)
{
  GgSimFeatureId id = find_feature (name, error);
  const GgSimFeature *feature = &gg_sim_features[id];
  double value = 1;

  if (id == GG_SIM_NONE)
    return FALSE;
  if ((text == NULL) != (feature->type == GG_FEATURE_COMMAND))
    return gg_fail (error, GG_ERROR_INVALID, "%s is %s command", feature->name,
                    text == NULL ? "not a" : "a");
  /* The owner may write even the read-only ones, such as the serial number. */
  if (text != NULL && feature->type == GG_FEATURE_STRING) {
    strncpy (model->strings[id], text, GG_SIM_STRING_BYTES);
    return TRUE;
  }
  if (text != NULL && feature->type == GG_FEATURE_BYTES)
    return gg_text_to_bytes (text, model->strings[id], GG_SIM_STRING_BYTES) ||
           gg_fail (error, GG_ERROR_INVALID, "%s takes %d bytes as hexadecimal digits",
                    feature->name, GG_SIM_STRING_BYTES);

  GgSimStatus status = text == NULL || read_value (id, text, &value)
                           ? gg_model_set (model, id, value)
                           : GG_SIM_BAD_VALUE;
  if (status == GG_SIM_PROTECTED)
    return gg_fail (error, GG_ERROR_INVALID, "%s is read-only, or locked during acquisition",
                    feature->name);
  if (status != GG_SIM_OK && feature->type <= GG_FEATURE_FLOAT)
    return gg_fail (error, GG_ERROR_INVALID, "%s cannot be %s: its range is %.10g to %.10g%s",
                    feature->name, text, feature->minimum, gg_model_get_maximum (model, id),
                    feature->increment == 2 ? ", and even" : "");
  return status == GG_SIM_OK ||
         gg_fail (error, GG_ERROR_INVALID,
                  "%s cannot be %s; `gpugrab features sim` lists the choices", feature->name, text);
}

char *
gg_model_get_text (const GgModel *model, const char *name, GError **error)
{
  GgSimFeatureId id = find_feature (name, error);
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  const char *entry = NULL;
  gint64 value = 0;

  if (id == GG_SIM_NONE)
    return NULL;
  if (gg_sim_features[id].type == GG_FEATURE_COMMAND) {
    gg_set_error (error, GG_ERROR_INVALID, "%s has no value: it is a command",
                  gg_sim_features[id].name);
    return NULL;
  }
  if (gg_sim_features[id].type == GG_FEATURE_STRING)
    return g_strdup (model->strings[id]);
  if (gg_sim_features[id].type == GG_FEATURE_BYTES)
    return gg_text_from_bytes (model->strings[id], GG_SIM_STRING_BYTES);
  if (gg_sim_features[id].type == GG_FEATURE_BOOLEAN)
    return g_strdup (gg_model_get (model, id) != 0 ? "true" : "false");
  for (guint i = 0; gg_sim_features[id].type == GG_FEATURE_ENUMERATION &&
                    (entry = gg_sim_feature_get_entry (id, i, &value)) != NULL;
       i++)
    if ((double) value == gg_model_get (model, id))
      return g_strdup (entry);
  return g_strdup (g_ascii_formatd (number, sizeof number, "%.16g", gg_model_get (model, id)));
}

gboolean
gg_model_get_kind (const char *name, GgFeatureKind *kind, GError **error)
{
  GgSimFeatureId id = find_feature (name, error);

  if (id != GG_SIM_NONE)
    *kind = gg_sim_features[id].type;
  return id != GG_SIM_NONE;
}
