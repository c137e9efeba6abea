#include "cli/options.h"

#include "base/names.h"
#include "base/text.h"

GOptionContext *
new_option_context (const char *operands, const char *summary, const char *examples,
                    const GOptionEntry *entries)
{
  GOptionContext *context = g_option_context_new (operands);
  g_autofree char *description = g_strconcat ("Examples:\n", examples, NULL);

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  g_option_context_add_main_entries (context, entries, NULL);
  return context;
}

void
add_camera_options (GOptionContext *context, CameraOptions *options)
{
  const GOptionEntry entries[] = {
      LIST_OPTION ("set", &options->settings, "Set a feature, or run a command; may repeat",
                   "Name=Value"),
      LIST_OPTION ("features", &options->feature_files,
                   "Load a feature file before any --set; may repeat", "FILE"),
      FLAG_OPTION ("skip-unknown", &options->skip_unknown,
                   "Pass over what the camera lacks in such a file"),
      TEXT_OPTION ("trigger", &options->trigger, "What each frame waits for, such as Line0; or off",
                   "SOURCE"),
      TEXT_OPTION ("trigger-activation", &options->activation, "Such as RisingEdge or FallingEdge",
                   "EDGE"),
      TEXT_OPTION ("trigger-delay-us", &options->delay_text,
                   "The time from a trigger to its exposure", "US"),
      TEXT_OPTION ("burst", &options->burst_text, "How many frames each trigger gives", "N"),
      {0}};
  g_option_context_add_main_entries (context, entries, NULL);
}

void
add_processing_options (GOptionContext *context, ProcessingOptions *options)
{
  const GOptionEntry entries[] = {
      {"pipeline", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->pipelines,
       "What to make of each frame, as key=value pairs; may repeat", "TEXT"},
      TEXT_OPTION ("backend", &options->backend, "Where to process (default: auto)",
                   "auto|cuda|cpu"),
      TEXT_OPTION ("gpu", &options->gpu, "The CUDA device index", "N"),
      TEXT_OPTION ("upload", &options->upload, "How frames reach the GPU (default: auto)",
                   "auto|dma|mapped"),
      TEXT_OPTION ("priority", &options->priority, "Against other work on the GPU (default: high)",
                   "high|normal"),
      FLAG_OPTION ("busy-wait", &options->busy_wait,
                   "Spin rather than sleep, for the lowest latency"),
      TEXT_OPTION ("stage-limit-ms", &options->stage_limit,
                   "How long an own stage may take (default: 10000; 0: no limit)", "MS"),
      TEXT_OPTION ("pinning-budget-mib", &options->pinning_budget,
                   "The most memory to page-lock (default: a quarter of RAM)", "MIB"),
      {0}};
  g_option_context_add_main_entries (context, entries, NULL);
}

gboolean
parse_options (GOptionContext *context, char ***arguments, guint min_operands, guint max_operands,
               GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!g_option_context_parse_strv (context, arguments, &cause))
    return gg_fail (error, GG_ERROR_INVALID, "%s; see `%s --help`", cause->message,
                    g_get_prgname ());

  guint n_operands = g_strv_length (*arguments) - 1;
  if (n_operands < min_operands)
    return gg_fail (error, GG_ERROR_INVALID, "An argument is missing; see `%s --help`",
                    g_get_prgname ());
  if (n_operands > max_operands)
    return gg_fail (error, GG_ERROR_INVALID,
                    "Unexpected argument \"%s\"; quote text that has spaces, and see `%s --help`",
                    (*arguments)[max_operands + 1], g_get_prgname ());
  return TRUE;
}

gboolean
read_integer_option (const char *name, const char *text, gint64 least, gint64 most, gint64 *value,
                     GError **error)
{
  return text == NULL || (gg_text_to_integer (text, value) && *value >= least && *value <= most) ||
         gg_fail (error, GG_ERROR_INVALID,
                  "%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                  ", not \"%s\"",
                  name, least, most, text);
}

gboolean
read_number_option (const char *name, const char *text, double most, double *value, GError **error)
{
  return text == NULL || (gg_text_to_double (text, value) && *value > 0 && *value <= most) ||
         gg_fail (error, GG_ERROR_INVALID, "%s takes a number above 0 and up to %.0f, not \"%s\"",
                  name, most, text);
}

gboolean
read_choice_option (const char *name, const char *text, const char *const *choices, int *value,
                    GError **error)
{
  if (text == NULL || (*value = gg_text_find (text, choices)) >= 0)
    return TRUE;
  g_autofree char *list = g_strjoinv (", ", (char **) choices);
  return gg_fail (error, GG_ERROR_INVALID, "%s takes one of %s, not \"%s\"", name, list, text);
}

char *
find_only_camera (GError **error)
{
  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  guint count = gg_camera_list_count_candidates (list);

  if (count == 0)
    gg_set_error (error, GG_ERROR_NOT_FOUND,
                  "No camera was found; name one as gige:IPV4, or try `gpugrab grab sim`");
  else if (count > 1)
    gg_set_error (error, GG_ERROR_INVALID, "%u cameras were found; name one from `gpugrab list`",
                  count);
  return count == 1 ? g_strdup (gg_camera_list_get_info (list, 0, GG_CAMERA_INFO_ADDRESS)) : NULL;
}

GStrv
split_setting (const char *setting)
{
  GStrv parts = g_strsplit (setting[0] != '\0' ? setting : " ", "=", 2);

  for (char **part = parts; *part != NULL; part++)
    g_strstrip (*part);
  return parts;
}

static gboolean
has_trigger_details (const CameraOptions *options)
{
  return options->activation != NULL || options->delay_text != NULL || options->burst_text != NULL;
}

gboolean
has_camera_options (const CameraOptions *options)
{
  return options->settings != NULL || options->feature_files != NULL || options->trigger != NULL ||
         has_trigger_details (options);
}

static gboolean
apply_trigger_options (const CameraOptions *options, GgCamera *camera, GError **error)
{
  gboolean is_off = options->trigger == NULL || g_ascii_strcasecmp (options->trigger, "off") == 0;
  double delay_us = -1;
  gint64 burst = 1;

  if (is_off && has_trigger_details (options))
    return gg_fail (error, GG_ERROR_INVALID,
                    "--trigger-activation, --trigger-delay-us and --burst need --trigger SOURCE");
  if (options->delay_text != NULL &&
      (!gg_text_to_double (options->delay_text, &delay_us) || delay_us < 0))
    return gg_fail (error, GG_ERROR_INVALID, "--trigger-delay-us takes a number from 0, not \"%s\"",
                    options->delay_text);
  return options->trigger == NULL ||
         (read_integer_option ("--burst", options->burst_text, 1, G_MAXINT, &burst, error) &&
          gg_camera_set_trigger (camera, is_off ? NULL : options->trigger, options->activation,
                                 delay_us, (guint) burst, error));
}

gboolean
apply_camera_options (const CameraOptions *options, GgCamera *camera, GError **error)
{
  for (char **file = options->feature_files; file != NULL && *file != NULL; file++)
    if (!gg_camera_load_features (
            camera, *file, options->skip_unknown ? GG_LOAD_SKIP_UNKNOWN : GG_LOAD_DEFAULT, error))
      return FALSE;
  if (!apply_trigger_options (options, camera, error))
    return FALSE;

  for (char **setting = options->settings; setting != NULL && *setting != NULL; setting++) {
    g_auto (GStrv) parts = split_setting (*setting);
    if (!(parts[1] != NULL ? gg_camera_set (camera, parts[0], parts[1], error)
                           : gg_camera_execute (camera, parts[0], error)))
      return FALSE;
  }
  return TRUE;
}

char *
join_pipeline_options (const ProcessingOptions *options, const char *base, GError **error)
{
  char *text = g_strdup (base);

  for (char **more = options->pipelines; text != NULL && more != NULL && *more != NULL; more++) {
    g_autofree char *earlier = text;
    text = gg_pipeline_join (earlier, *more, error);
  }
  return text;
}

GgPipeline *
read_pipeline_options (const ProcessingOptions *options, const char *base, const char *output,
                       GError **error)
{
  g_autofree char *text = join_pipeline_options (options, base, error);
  g_autoptr (GgPipeline) pipeline = text != NULL ? gg_pipeline_parse (text, error) : NULL;

  if (pipeline == NULL || output == NULL || gg_pipeline_has_key (pipeline, "output"))
    return g_steal_pointer (&pipeline);
  g_autofree char *with_output = g_strconcat ("output=", output, " ", text, NULL);
  return gg_pipeline_parse (with_output, error);
}

gboolean
apply_processing_options (const ProcessingOptions *options, GgStream *stream, GError **error)
{
  int backend = GG_BACKEND_AUTO, upload = GG_UPLOAD_AUTO, priority = GG_PRIORITY_HIGH;
  gint64 gpu = -1, limit_ms = -1, budget_mib = 0;

  if (!read_choice_option ("--backend", options->backend, gg_backend_names, &backend, error) ||
      !read_choice_option ("--upload", options->upload, gg_upload_names, &upload, error) ||
      !read_choice_option ("--priority", options->priority, gg_priority_names, &priority, error) ||
      !read_integer_option ("--stage-limit-ms", options->stage_limit, 0, G_MAXINT, &limit_ms,
                            error) ||
      !read_integer_option ("--gpu", options->gpu, 0, G_MAXINT, &gpu, error) ||
      !read_integer_option ("--pinning-budget-mib", options->pinning_budget, 1, G_MAXINT,
                            &budget_mib, error))
    return FALSE;

  gg_set_pinning_budget_bytes ((guint64) budget_mib << 20);
  if (stream == NULL)
    return TRUE;
  gg_stream_set_backend (stream, (GgBackend) backend);
  gg_stream_set_upload (stream, (GgUpload) upload);
  gg_stream_set_priority (stream, (GgPriority) priority);
  gg_stream_set_busy_wait (stream, options->busy_wait);
  if (limit_ms >= 0)
    gg_stream_set_stage_limit_us (stream, limit_ms > 0 ? 1000 * limit_ms : GG_WAIT_FOREVER);
  if (gpu >= 0)
    gg_stream_set_gpu (stream, (guint) gpu);
  return TRUE;
}

void
clear_camera_options (CameraOptions *options)
{
  g_strfreev (options->settings);
  g_strfreev (options->feature_files);
  g_free (options->trigger);
  g_free (options->activation);
  g_free (options->delay_text);
  g_free (options->burst_text);
}

void
clear_processing_options (ProcessingOptions *options)
{
  g_strfreev (options->pipelines);
  g_free (options->priority);
  g_free (options->backend);
  g_free (options->gpu);
  g_free (options->upload);
  g_free (options->stage_limit);
  g_free (options->pinning_budget);
}
