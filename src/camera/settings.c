/* Reading and changing features, with a running stream paused where a change needs that. */
#include "camera/camera.h"

#include "base/error.h"
#include "base/text.h"
#include "camera/feature-file.h"

/* Many cameras let these be written during acquisition, and then ignore them or send frames that
 * no longer fit. */
static const char *const reshaping_prefixes[] = {
    "Width",           "Height",        "PixelFormat",     "Binning",    "Decimation",
    "ChunkModeActive", "ChunkEnable",   "ComponentEnable", "RegionMode", "GevSCPSPacketSize",
    "UserSetLoad",     "DeviceScanType"};

static gboolean
needs_pause (GgCamera *camera, ArvGcNode *node)
{
  for (gsize i = 0; i < G_N_ELEMENTS (reshaping_prefixes); i++)
    if (g_str_has_prefix (gg_node_get_name (node), reshaping_prefixes[i]))
      return TRUE;
  if (!gg_node_is_locked (node))
    return FALSE;

  /* Pausing would not help a feature that something else locks. */
  arv_camera_set_integer (camera->aravis, "TLParamsLocked", 0, NULL);
  gboolean is_locked_anyway = gg_node_is_locked (node);
  arv_camera_set_integer (camera->aravis, "TLParamsLocked", camera->receiver != NULL, NULL);
  return !is_locked_anyway;
}

/* A lone assignment that is bound to fail does not disturb the stream. */
static gboolean
script_needs_pause (GgCamera *camera, const GPtrArray *script)
{
  for (guint i = 0; i < script->len; i++) {
    const GgAssignment *assignment = script->pdata[i];
    ArvGcNode *node = gg_tree_find (camera->tree, assignment->name, NULL);
    if (node != NULL && needs_pause (camera, node) &&
        (script->len > 1 || gg_node_check (node, assignment->value, FALSE, NULL)))
      return TRUE;
  }
  return FALSE;
}

static gboolean
resume (GgPause **pause, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (*pause == NULL || (*pause)->resume (pause, &failure))
    return TRUE;
  if (*pause != NULL)
    (*pause)->abandon (*pause, failure);
  *pause = NULL;
  g_propagate_prefixed_error (error, g_steal_pointer (&failure), "The stream cannot go on: ");
  return FALSE;
}

static gboolean
apply (GgCamera *camera, const GPtrArray *script, GgLoadFlags flags, GError **error)
{
  GgSource *source = &camera->source;
  GgPause *pause = NULL;

  gg_source_settle (source);
  gboolean ok = gg_camera_enter (camera, error);
  /* Another thread may start a stream in the moment that the lock is let go. */
  while (ok && gg_source_is_claimed (source) && script_needs_pause (camera, script)) {
    gg_camera_leave (camera);
    resume (&pause, NULL);
    pause = gg_source_pause (source, NULL);
    ok = gg_camera_enter (camera, error);
  }

  if (ok) {
    ok = gg_script_apply (script, camera->tree, flags, camera->history, error);
    gboolean has_resized = camera->receiver != NULL && pause == NULL &&
                           !gg_receiver_follow_settings (camera->receiver);
    gg_camera_leave (camera);
    if (has_resized)
      pause = gg_source_pause (source, NULL);
  }
  return resume (&pause, ok ? error : NULL) && ok;
}

static gboolean
assign (GgCamera *camera, const char *feature, const char *value, GError **error)
{
  g_return_val_if_fail (camera != NULL && feature != NULL, FALSE);
  g_autoptr (GPtrArray) script = gg_script_new ();

  gg_script_add (script, 0, feature, value);
  return apply (camera, script, GG_LOAD_DEFAULT, error);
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

gboolean
gg_camera_set_trigger_source (GgCamera *camera, const char *source, GError **error)
{
  g_autoptr (GError) no_selector = NULL;

  if (source != NULL && source[0] == '\0')
    source = NULL;
  /* Older cameras call their per-frame trigger AcquisitionStart, or have no selector at all. */
  if (!assign (camera, "TriggerSelector", "FrameStart", &no_selector) &&
      no_selector->code == GG_ERROR_INVALID)
    assign (camera, "TriggerSelector", "AcquisitionStart", NULL);
  return (source == NULL || assign (camera, "TriggerSource", source, error)) &&
         assign (camera, "TriggerMode", source != NULL ? "On" : "Off", error);
}

char *
gg_camera_get (GgCamera *camera, const char *feature, GError **error)
{
  g_return_val_if_fail (camera != NULL && feature != NULL, NULL);
  if (!gg_camera_enter (camera, error))
    return NULL;

  ArvGcNode *node = gg_tree_find (camera->tree, feature, error);
  char *value = node != NULL ? gg_node_read (node, error) : NULL;
  gg_camera_leave (camera);
  return value;
}

gboolean
gg_camera_get_integer (GgCamera *camera, const char *feature, gint64 *value, GError **error)
{
  g_autofree char *text = gg_camera_get (camera, feature, error);
  return text != NULL &&
         (gg_text_to_integer (text, value) ||
          gg_fail (error, GG_ERROR_INVALID, "%s is %s, not an integer", feature, text));
}

gboolean
gg_camera_get_float (GgCamera *camera, const char *feature, double *value, GError **error)
{
  g_autofree char *text = gg_camera_get (camera, feature, error);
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
  g_autoptr (GPtrArray) script = gg_feature_file_read (path, error);

  if (script == NULL)
    return FALSE;
  if (apply (camera, script, flags, error))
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
