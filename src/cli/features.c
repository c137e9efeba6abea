#include "cli/options.h"

#include "base/text.h"

#include <stdio.h>

static const char examples[] =
    "  gpugrab features sim\n"
    "  gpugrab features gige:192.168.1.20 --set ExposureTime=2000 --save line3.pfs\n"
    "  gpugrab features gige:192.168.1.20 --get ExposureTime --get Gain\n"
    "  gpugrab features gige:192.168.1.20 --twin camera.twin\n"
    "  gpugrab features gige:192.168.1.20 --features other-model.pfs --skip-unknown\n";

static void
print_range (double minimum, double maximum, double increment)
{
  printf ("  [%.15g to %.15g", minimum, maximum);
  if (increment > 1)
    printf (" in steps of %.15g", increment);
  printf ("]");
}

static void
print_feature (GgFeature *feature)
{
  const char *value = gg_feature_get_value (feature), *unit = gg_feature_get_unit (feature);
  g_autofree char *choices = g_strjoinv (", ", (char **) gg_feature_get_choices (feature));
  double minimum = 0, maximum = 0, increment = 0;

  printf ("  %s", gg_feature_get_name (feature));
  if (gg_feature_get_kind (feature) == GG_FEATURE_COMMAND)
    printf (" (command)");
  else if (value == NULL)
    printf (" (not available)");
  else
    printf (" = %.200s%s%s", value, unit[0] != '\0' ? " " : "", unit);

  if (value != NULL && !gg_feature_is_writable (feature))
    printf ("  (read-only)");
  else if (value != NULL && gg_feature_get_range (feature, &minimum, &maximum, &increment))
    print_range (minimum, maximum, increment);
  else if (choices[0] != '\0')
    printf ("  [%s]", choices);
  printf ("\n");
}

static gboolean
print_tree (GgCamera *camera, GError **error)
{
  g_auto (GStrv) names = gg_camera_list_features (camera, error);
  g_autofree char *category = NULL;

  for (char **name = names; names != NULL && *name != NULL; name++) {
    g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, *name, error);
    if (feature == NULL)
      return FALSE;
    if (g_strcmp0 (category, gg_feature_get_category (feature)) != 0) {
      g_free (category);
      category = g_strdup (gg_feature_get_category (feature));
      puts (category);
    }
    print_feature (feature);
  }
  return names != NULL;
}

static gboolean
print_as_json (GgCamera *camera, GStrv wanted, GError **error)
{
  g_auto (GStrv) names =
      wanted != NULL ? g_strdupv (wanted) : gg_camera_list_features (camera, error);
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_array (
      json_builder_set_member_name (json_builder_begin_object (json), "features"));
  for (char **name = names; names != NULL && *name != NULL; name++) {
    g_autoptr (GgFeature) feature = gg_camera_describe_feature (camera, *name, error);
    if (feature == NULL)
      return FALSE;
    add_json_feature (json, feature);
  }
  if (names != NULL)
    print_json (json_builder_end_object (json_builder_end_array (json)));
  return names != NULL;
}

static gboolean
print_values (GgCamera *camera, GStrv names, GError **error)
{
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *value = gg_camera_get (camera, *name, error);
    if (value == NULL)
      return FALSE;
    puts (value);
  }
  return TRUE;
}

static GgSource *
open_camera (const char *address, gboolean needs_control, GError **error)
{
  GgSource *source = gg_source_open (address, error);

  if (source != NULL || needs_control || (*error)->code != GG_ERROR_BUSY)
    return source;
  g_clear_error (error);
  if ((source = gg_source_open_read_only (address, error)) != NULL)
    say ("%s is controlled by another program, so its features can only be read\n", address);
  return source;
}

static gboolean
save (GgCamera *camera, gboolean (*func) (GgCamera *, const char *, GError **), const char *path,
      GError **error)
{
  if (path != NULL && !func (camera, path, error))
    return FALSE;
  if (path != NULL)
    say ("Saved %s\n", path);
  return TRUE;
}

int
command_features (char ***arguments, GError **error)
{
  g_auto (CameraOptions) options = {0};
  g_autofree char *settings_path = NULL, *twin_path = NULL;
  g_auto (GStrv) wanted = NULL;
  gboolean json = FALSE;
  const GOptionEntry entries[] = {
      LIST_OPTION ("get", &wanted, "Print only this feature's value; may repeat", "NAME"),
      FLAG_OPTION ("json", &json, "Print JSON"),
      TEXT_OPTION ("save", &settings_path, "Write a feature file instead of showing the features",
                   "FILE"),
      TEXT_OPTION ("twin", &twin_path, "Save the camera for `gpugrab simulate --twin` instead",
                   "FILE"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "CAMERA", "Sets a camera's features, then shows or saves them.", examples, entries);

  add_camera_options (context, &options);
  if (!parse_options (context, arguments, 1, 1, error))
    return EXIT_BAD_INPUT;

  /* Saving settings moves selectors, which some cameras keep themselves. */
  g_autoptr (GgSource) source =
      open_camera ((*arguments)[1], has_camera_options (&options) || settings_path != NULL, error);
  GgCamera *camera = source != NULL ? gg_source_get_camera (source) : NULL;
  if (source != NULL && camera == NULL)
    gg_set_error (error, GG_ERROR_INVALID,
                  "A replay has no features; its folder has them as features.pfs");
  gboolean ok =
      camera != NULL && apply_camera_options (&options, camera, error) &&
      save (camera, gg_camera_save_twin, twin_path, error) &&
      save (camera, gg_camera_save_features, settings_path, error) &&
      (json             ? print_as_json (camera, wanted, error)
       : wanted != NULL ? print_values (camera, wanted, error)
                        : settings_path != NULL || twin_path != NULL || print_tree (camera, error));
  return ok ? EXIT_DONE : exit_status_for (*error);
}
