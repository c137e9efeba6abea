#include "cli/options.h"

#include <stdio.h>

static const char examples[] =
    "  gpugrab features sim\n"
    "  gpugrab features gige:192.168.1.20 --set ExposureTime=2000 --save line3.pfs\n"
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

int
command_features (char ***arguments, GError **error)
{
  g_auto (CameraOptions) options = {0};
  g_autofree char *save = NULL;
  const GOptionEntry entries[] = {
      TEXT_OPTION ("save", &save, "Write a feature file instead of showing the features", "FILE"),
      {0}};
  g_autoptr (GOptionContext) context = new_option_context (
      "CAMERA", "Sets a camera's features, then shows or saves them.", examples, entries);

  add_camera_options (context, &options);
  if (!parse_options (context, arguments, 1, 1, error))
    return EXIT_BAD_INPUT;

  g_autoptr (GgSource) source = gg_source_open ((*arguments)[1], error);
  GgCamera *camera = source != NULL ? gg_source_get_camera (source) : NULL;
  if (source != NULL && camera == NULL)
    gg_set_error (error, GG_ERROR_INVALID,
                  "A replay has no features; its folder has them as features.pfs");
  if (camera == NULL || !apply_camera_options (&options, camera, error) ||
      !(save != NULL ? gg_camera_save_features (camera, save, error) : print_tree (camera, error)))
    return exit_status_for (*error);
  if (save != NULL)
    say ("Saved %s\n", save);
  return EXIT_DONE;
}
