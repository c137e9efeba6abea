/* Reading and changing features, with a running stream paused where a change needs that. */
#include "camera/camera.h"

#include "base/error.h"
#include "base/text.h"
#include "camera/feature-file.h"
#include "camera/locks.h"
#include "genicam/selectors.h"

#include <string.h>

/* Pausing would not help a feature that something else locks. */
static gboolean
needs_pause (GgCamera *camera, ArvGcNode *node)
{
  return gg_node_reshapes (node) ||
         (gg_node_is_locked (node) && !gg_node_is_locked_when_stopped (camera->tree, node));
}

static GgChanges
find_changes (const GPtrArray *assignments)
{
  static const struct {
    const char *prefix;
    GgChanges changes;
  } kinds[] = {{"Trigger", GG_CHANGE_TRIGGERS},
               {"UserSet", GG_CHANGE_TRIGGERS},
               {"AcquisitionBurst", GG_CHANGE_TRIGGERS},
               {"AcquisitionFrameCount", GG_CHANGE_TRIGGERS},
               {"ExposureMode", GG_CHANGE_TRIGGERS},
               {"Acquisition", GG_CHANGE_PACE},
               {"Exposure", GG_CHANGE_PACE},
               {"TriggerMode", GG_CHANGE_PACE},
               {"DeviceLinkThroughput", GG_CHANGE_PACE},
               {"GevSCPD", GG_CHANGE_PACE},
               {"StreamBytes", GG_CHANGE_PACE},
               {"Reverse", GG_CHANGE_REVERSAL | GG_CHANGE_OFFSETS},
               {"Offset", GG_CHANGE_OFFSETS},
               {"Center", GG_CHANGE_OFFSETS}};
  GgChanges changes = 0;

  for (guint i = 0; i < assignments->len; i++)
    for (gsize k = 0; k < G_N_ELEMENTS (kinds); k++)
      if (g_ascii_strncasecmp (((GgAssignment *) assignments->pdata[i])->name, kinds[k].prefix,
                               strlen (kinds[k].prefix)) == 0)
        changes |= kinds[k].changes;
  return changes;
}

/* Selectors that the host keeps can be moved without control of the camera. */
static gboolean
stays_on_host (const GgTree *tree, const GPtrArray *assignments)
{
  for (guint i = 0; i < assignments->len; i++) {
    const GgAssignment *assignment = assignments->pdata[i];
    ArvGcNode *node = gg_tree_look_up (tree, assignment->name, NULL);
    if (node != NULL && (!gg_selector_is_on_host (node) || assignment->selection != NULL))
      return FALSE;
  }
  return TRUE;
}

/* A lone assignment that is bound to fail does not disturb the stream. */
static gboolean
any_needs_pause (GgCamera *camera, const GPtrArray *assignments)
{
  for (guint i = 0; i < assignments->len; i++) {
    const GgAssignment *assignment = assignments->pdata[i];
    ArvGcNode *node = gg_tree_find (camera->tree, assignment->name, NULL);
    if (node != NULL && needs_pause (camera, node) &&
        (assignments->len > 1 || gg_node_check (node, assignment->value, FALSE, NULL)))
      return TRUE;
  }
  return FALSE;
}

gboolean
gg_camera_apply (GgCamera *camera, const GPtrArray *assignments, GgLoadFlags flags, GError **error)
{
  GgSource *source = &camera->source;
  g_autoptr (GError) failure = NULL;
  GgPause *pause = NULL;

  gg_source_settle (source);
  gboolean ok = gg_camera_enter (camera, error);
  /* Another thread may start a stream in the moment that the lock is let go. */
  while (ok && gg_source_is_claimed (source) && any_needs_pause (camera, assignments)) {
    gg_camera_leave (camera);
    if (gg_source_is_called_by_stage ())
      return gg_fail (error, GG_ERROR_BUSY,
                      "That setting restarts the stream, which waits for its stages; from a stage, "
                      "use gg_camera_set_async()");
    gg_camera_resume (camera, &pause, NULL);
    pause = gg_source_pause (source, NULL);
    ok = gg_camera_enter (camera, error);
  }

  if (ok) {
    ok = (!camera->is_read_only || stays_on_host (camera->tree, assignments) ||
          gg_camera_check_writable (camera, &failure)) &&
         gg_assignments_apply (assignments, camera->tree, flags, camera->history, &failure);
    gboolean has_resized =
        camera->acquisition != NULL && pause == NULL &&
        !gg_acquisition_follow_settings (camera->acquisition, find_changes (assignments));
    gg_camera_leave (camera);
    if (has_resized && !gg_source_is_called_by_stage ())
      pause = gg_source_pause (source, NULL);
  }
  if (failure != NULL)
    gg_camera_explain (camera, g_steal_pointer (&failure), error);
  return gg_camera_resume (camera, &pause, ok ? error : NULL) && ok;
}

static gboolean
assign_one (GgCamera *camera, const char *feature, const char *value, GError **error)
{
  g_autoptr (GPtrArray) assignments = gg_assignments_new ();

  gg_assignments_add (assignments, 0, feature, value);
  return gg_camera_apply (camera, assignments, GG_LOAD_DEFAULT, error);
}

/* A rate does nothing, or is locked, until it is switched on and made manual. */
static gboolean
assign_rate (GgCamera *camera, const char *feature, const char *value, GError **error)
{
  static const char *const switches[][2] = {{"AcquisitionFrameRateEnable", "true"},
                                            {"AcquisitionFrameRateAuto", "Off"}};
  char *before[G_N_ELEMENTS (switches)];

  for (gsize i = 0; i < G_N_ELEMENTS (switches); i++) {
    before[i] = gg_camera_get (camera, switches[i][0], NULL);
    if (before[i] != NULL)
      assign_one (camera, switches[i][0], switches[i][1], NULL);
  }
  gboolean ok = assign_one (camera, feature, value, error);
  for (gsize i = G_N_ELEMENTS (switches); i-- > 0; g_free (before[i]))
    if (!ok && before[i] != NULL)
      assign_one (camera, switches[i][0], before[i], NULL);
  return ok;
}

static gboolean
assign (GgCamera *camera, const char *feature, const char *value, GError **error)
{
  g_return_val_if_fail (camera != NULL && feature != NULL, FALSE);
  return value != NULL && g_ascii_strcasecmp (feature, "AcquisitionFrameRate") == 0
             ? assign_rate (camera, feature, value, error)
             : assign_one (camera, feature, value, error);
}

gboolean
gg_camera_set (GgCamera *camera, const char *feature, const char *value, GError **error)
{
  g_return_val_if_fail (value != NULL, FALSE);
  return assign (camera, feature, value, error);
}

gboolean
gg_camera_execute (GgCamera *camera, const char *command, GError **error)
{
  return assign (camera, command, NULL, error);
}

gboolean
gg_camera_set_integer (GgCamera *camera, const char *feature, gint64 value, GError **error)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, value);
  return assign (camera, feature, text, error);
}

gboolean
gg_camera_set_float (GgCamera *camera, const char *feature, double value, GError **error)
{
  g_autofree char *text = gg_text_from_double (value);
  return assign (camera, feature, text, error);
}

gboolean
gg_camera_set_boolean (GgCamera *camera, const char *feature, gboolean value, GError **error)
{
  return assign (camera, feature, value ? "true" : "false", error);
}

char *
gg_camera_get (GgCamera *camera, const char *feature, GError **error)
{
  g_return_val_if_fail (camera != NULL && feature != NULL, NULL);
  if (!gg_camera_enter (camera, error))
    return NULL;

  ArvGcNode *node = gg_tree_find (camera->tree, feature, error);
  char *value = node != NULL ? gg_node_read_as (node, feature, error) : NULL;
  gg_camera_leave (camera);
  return value;
}

gboolean
gg_camera_get_integer (GgCamera *camera, const char *feature, gint64 *value, GError **error)
{
  g_autofree char *text = gg_camera_get (camera, feature, error);
  return text != NULL &&
         (gg_text_to_integer (text, value) || gg_text_to_address (text, value) ||
          gg_fail (error, GG_ERROR_INVALID, "%s is %s, not an integer", feature, text));
}

gboolean
gg_camera_get_float (GgCamera *camera, const char *feature, double *value, GError **error)
{
  g_autofree char *text = gg_camera_get (camera, feature, error);
  gint64 address = 0;

  if (text != NULL && gg_text_to_address (text, &address)) {
    *value = (double) address;
    return TRUE;
  }
  return text != NULL &&
         (gg_text_to_double (text, value) ||
          gg_fail (error, GG_ERROR_INVALID, "%s is %s, not a number", feature, text));
}

gboolean
gg_camera_get_boolean (GgCamera *camera, const char *feature, gboolean *value, GError **error)
{
  g_autofree char *text = gg_camera_get (camera, feature, error);
  return text != NULL &&
         (gg_text_to_boolean (text, value) ||
          gg_fail (error, GG_ERROR_INVALID, "%s is %s, not a boolean", feature, text));
}

gboolean
gg_camera_load_features (GgCamera *camera, const char *path, GgLoadFlags flags, GError **error)
{
  g_return_val_if_fail (camera != NULL && path != NULL, FALSE);
  g_autoptr (GPtrArray) assignments = gg_feature_file_read (path, error);

  if (assignments == NULL)
    return FALSE;
  if (gg_camera_apply (camera, assignments, flags, error))
    return TRUE;
  gg_prefix_error (error, "%s: ", path);
  return FALSE;
}

gboolean
gg_camera_save_features (GgCamera *camera, const char *path, GError **error)
{
  g_return_val_if_fail (camera != NULL && path != NULL, FALSE);
  if (!gg_camera_enter (camera, error))
    return FALSE;

  gboolean ok = gg_feature_file_write (path, camera->tree, camera->identity, error);
  gg_camera_leave (camera);
  return ok;
}

GPtrArray *
gg_camera_collect_settings (GgCamera *camera, GError **error)
{
  if (!gg_camera_enter (camera, error))
    return NULL;

  GPtrArray *settings = gg_settings_collect_with_selections (camera->tree, error);
  gg_camera_leave (camera);
  return settings;
}
