/* The requests that change a camera's features and pipelines. */
#include "cli/view/actions.h"

#include "cli/view/arguments.h"
#include "cli/view/shown-frame.h"
#include "pipeline/words.h"

#include <math.h>
#include <string.h>

#define MAX_NAMED_FEATURES 1000

static GgCamera *
need_device (const ViewCamera *camera, GError **error)
{
  GgCamera *device = gg_source_get_camera (gg_stream_get_source (camera->stream));

  if (device == NULL)
    gg_set_error (error, GG_ERROR_UNSUPPORTED, "A replay has no features");
  return device;
}

static GStrv
read_names (JsonArray *array)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < MIN (json_array_get_length (array), MAX_NAMED_FEATURES); i++)
    if (json_node_get_value_type (json_array_get_element (array, i)) == G_TYPE_STRING)
      g_strv_builder_add (names, json_array_get_string_element (array, i));
  return g_strv_builder_end (names);
}

/* Those in "names", with null for one that the camera lacks; or all. */
static gboolean
list_features (ViewCamera *camera, Request *request, GError **error)
{
  GgCamera *device = need_device (camera, error);
  JsonArray *wanted = get_array_argument (request, "names");
  g_auto (GStrv) names = device == NULL   ? NULL
                         : wanted != NULL ? read_names (wanted)
                                          : gg_camera_list_features (device, error);

  json_builder_begin_array (json_builder_set_member_name (request->reply, "features"));
  for (char **name = names; names != NULL && *name != NULL; name++) {
    g_autoptr (GError) cause = NULL;
    g_autoptr (GgFeature) feature = gg_camera_describe_feature (device, *name, &cause);

    if (feature != NULL) {
      add_json_feature (request->reply, feature);
    } else if (cause->code != GG_ERROR_CAMERA) {
      json_builder_add_null_value (request->reply);
    } else {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  }
  json_builder_end_array (request->reply);
  return names != NULL;
}

/* A GenTL producer runs on this host, and may take such text as the name of a file. */
static gboolean
is_producers_text (GgFeature *feature, const char *name)
{
  return strchr (name, '.') != NULL && (gg_feature_get_kind (feature) == GG_FEATURE_STRING ||
                                        gg_feature_get_kind (feature) == GG_FEATURE_BYTES);
}

/* Without a "value", it runs a command. */
static gboolean
set_feature (ViewCamera *camera, Request *request, GError **error)
{
  GgCamera *device = need_device (camera, error);
  const char *name = device != NULL ? need_text (request, "name", error) : NULL;
  const char *value = get_text_argument (request, "value");
  g_autoptr (GgFeature) feature =
      name != NULL ? gg_camera_describe_feature (device, name, error) : NULL;
  g_autofree char *auto_exposure = gg_stream_dup_auto_exposure (camera->stream);

  if (feature == NULL)
    return FALSE;
  if (is_producers_text (feature, name))
    return gg_fail (error, GG_ERROR_INVALID, "%s may name a file, so only --set may change it",
                    name);
  gboolean ok = value != NULL ? gg_camera_set (device, name, value, error)
                              : gg_camera_execute (device, name, error);

  g_mutex_lock (&camera->lock);
  camera->has_new_features = TRUE;
  g_mutex_unlock (&camera->lock);
  /* Its longest exposure follows the rate, as it will in a program that opens the set-up. */
  if (ok && auto_exposure != NULL && strstr (name, "FrameRate") != NULL)
    gg_stream_set_auto_exposure (camera->stream, auto_exposure, NULL);
  return ok && restart_stream (camera, error);
}

static gboolean
set_auto_exposure (ViewCamera *camera, Request *request, GError **error)
{
  return gg_stream_set_auto_exposure (camera->stream, get_text_argument (request, "text"), error);
}

/* Without a "text", it removes the pipeline. */
static gboolean
set_pipeline (ViewCamera *camera, Request *request, GError **error)
{
  const char *name = need_text (request, "name", error),
             *text = get_text_argument (request, "text");
  g_autofree char *admitted =
      name != NULL && text != NULL ? admit_pipeline (camera->folder, text, error) : NULL;

  return name != NULL && (text == NULL || admitted != NULL) &&
         set_named_pipeline (camera, name, admitted, error);
}

/* Gives the shown pipeline's `key` that value, or removes it if `value` is NULL. */
static gboolean
change_key (ViewCamera *camera, const char *key, const char *value, GError **error)
{
  const NamedPipeline *shown = get_shown_pipeline (camera);
  g_autofree char *others = gg_pipeline_filter (shown->text, GG_KEYS (key), FALSE, NULL);
  g_autofree char *word = g_strconcat (key, "=", value, NULL);
  g_autoptr (GString) text = g_string_new (others);

  if (value != NULL)
    gg_words_append (text, word);
  g_autofree char *admitted = admit_pipeline (camera->folder, text->str, error);
  return admitted != NULL && set_named_pipeline (camera, shown->name, admitted, error);
}

static gboolean
set_key (ViewCamera *camera, Request *request, GError **error)
{
  const char *key = need_text (request, "key", error);
  return key != NULL && change_key (camera, key, get_text_argument (request, "value"), error);
}

/* From an "area" of the picture, which the pipeline may have cropped, turned or scaled. */
static gboolean
set_region (ViewCamera *camera, Request *request, GError **error)
{
  double area[4], points[8], starts[2], lengths[2];
  guint size[2];

  if (!get_numbers_argument (request, "area", area, 4))
    return gg_fail (error, GG_ERROR_INVALID, "An area is four numbers");
  for (int i = 0; i < 8; i++)
    points[i] = area[i % 2] + (i >> (1 + i % 2) & 1) * area[2 + i % 2];
  if (!map_to_frame (camera, points, 4, size, error))
    return FALSE;
  for (int axis = 0; axis < 2; axis++) {
    double least = size[axis], most = 0;

    for (int i = axis; i < 8; i += 2) {
      least = fmin (least, round (points[i] + 0.5));
      most = fmax (most, round (points[i] + 0.5));
    }
    starts[axis] = fmax (least, 0);
    lengths[axis] = fmin (most, size[axis]) - starts[axis];
  }
  if (lengths[0] < 1 || lengths[1] < 1)
    return gg_fail (error, GG_ERROR_INVALID, "The region holds no pixel of the frame");
  g_autofree char *value =
      g_strdup_printf ("%.0fx%.0f+%.0f+%.0f", lengths[0], lengths[1], starts[0], starts[1]);
  return change_key (camera, "region", value, error);
}

static gboolean
show (ViewCamera *camera, Request *request, GError **error)
{
  const char *name = need_text (request, "name", error);
  return name != NULL && show_pipeline (camera, name, error);
}

static gboolean
diagnose (ViewCamera *camera, Request *request, GError **error G_GNUC_UNUSED)
{
  g_autoptr (GgFindings) findings = gg_findings_new_for_stream (camera->stream);

  json_builder_begin_array (json_builder_set_member_name (request->reply, "findings"));
  for (guint i = 0; i < gg_findings_get_count (findings); i++) {
    add_json_integer (json_builder_begin_object (request->reply), "level",
                      gg_findings_get_level (findings, i));
    add_json_string (request->reply, "text", gg_findings_get_text (findings, i));
    add_json_string (request->reply, "remedy", gg_findings_get_remedy (findings, i));
    json_builder_end_object (request->reply);
  }
  json_builder_end_array (request->reply);
  return TRUE;
}

static gboolean
restart (ViewCamera *camera, Request *request G_GNUC_UNUSED, GError **error)
{
  return restart_stream (camera, error);
}

Action *
find_action (const char *verb)
{
  static const struct {
    const char *verb;
    Action *action;
  } actions[] = {{"features", list_features},
                 {"set", set_feature},
                 {"auto_exposure", set_auto_exposure},
                 {"pipeline", set_pipeline},
                 {"key", set_key},
                 {"region", set_region},
                 {"show", show},
                 {"diagnose", diagnose},
                 {"restart", restart},
                 {"snapshot", save_snapshot},
                 {"record", switch_recording},
                 {"save", save_setup},
                 {"calibrate", run_calibration}};

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    if (g_strcmp0 (verb, actions[i].verb) == 0)
      return actions[i].action;
  return NULL;
}
