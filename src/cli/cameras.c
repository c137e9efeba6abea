#include "cli/cameras.h"

void
add_setup_options (GOptionContext *context, SetupOptions *options)
{
  const GOptionEntry entries[] = {
      TEXT_OPTION ("setup", &options->path,
                   "Cameras, features and pipelines, as `gpugrab view` saves them", "FILE"),
      TEXT_OPTION ("auto-exposure", &options->auto_exposure,
                   "on, off, or such as 'target=0.3 exposure=20,10000 gain=0,12'", "TEXT"),
      {0}};
  g_option_context_add_main_entries (context, entries, NULL);
}

void
clear_setup_options (SetupOptions *options)
{
  g_free (options->path);
  g_free (options->auto_exposure);
  g_clear_pointer (&options->setup, gg_setup_free);
}

static void
clear_choice (gpointer choice)
{
  g_free (((ChosenCamera *) choice)->address);
}

/* Another address takes the settings of the set-up's only camera, as a spare or a replay would. */
static gboolean
choose_camera (GgSetup *setup, const char *operand, ChosenCamera *choice, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (setup != NULL && gg_setup_find_camera (setup, operand, &choice->index, &cause)) {
    operand = gg_setup_get_address (setup, choice->index);
  } else if (setup != NULL && !gg_setup_find_camera (setup, NULL, &choice->index, NULL)) {
    g_propagate_error (error, g_steal_pointer (&cause));
    return FALSE;
  }
  choice->address = g_strdup (operand);
  return TRUE;
}

GArray *
choose_cameras (SetupOptions *options, char *const *operands, guint count, GError **error)
{
  g_autoptr (GArray) chosen = g_array_new (FALSE, TRUE, sizeof (ChosenCamera));

  if (options->path != NULL && (options->setup = gg_setup_load (options->path, error)) == NULL)
    return NULL;
  g_array_set_clear_func (chosen, clear_choice);
  g_array_set_size (chosen, count == 0 && options->setup != NULL
                                ? gg_setup_get_camera_count (options->setup)
                                : count);
  for (guint i = 0; i < chosen->len; i++)
    if (!choose_camera (options->setup,
                        count > 0 ? operands[i] : gg_setup_get_camera_name (options->setup, i),
                        &g_array_index (chosen, ChosenCamera, i), error))
      return NULL;
  return g_steal_pointer (&chosen);
}

GArray *
choose_cameras_or_only (SetupOptions *options, char *const *operands, guint count, GError **error)
{
  if (count > 0 || options->path != NULL)
    return choose_cameras (options, operands, count, error);

  g_autofree char *only = find_only_camera (error);
  return only != NULL ? choose_cameras (options, &only, 1, error) : NULL;
}

const char *
get_first_pipeline (const SetupOptions *options, guint index)
{
  const char *text =
      options->setup != NULL ? gg_setup_get_pipeline_text (options->setup, index, 0) : NULL;
  return text != NULL ? text : "";
}

gboolean
set_up_stream (const SetupOptions *options, guint index, const CameraOptions *camera,
               GgStream *stream, GError **error)
{
  GgCamera *device = gg_source_get_camera (gg_stream_get_source (stream));

  if (device == NULL && has_camera_options (camera))
    return gg_fail (error, GG_ERROR_INVALID,
                    "A replay has no features for --set, --features or --trigger");
  return (options->setup == NULL || gg_setup_apply (options->setup, index, stream, error)) &&
         (device == NULL || apply_camera_options (camera, device, error)) &&
         (options->auto_exposure == NULL ||
          gg_stream_set_auto_exposure (stream, options->auto_exposure, error));
}
