/* The element's properties, and what they do to its source and stream. */
#include "element.h"

enum {
  CAMERA = 1,
  FEATURES,
  FEATURE_FILE,
  SETUP,
  AUTO_EXPOSURE,
  PIPELINE,
  BACKEND,
  GPU,
  POLICY,
  SLOTS,
  LOOP,
  RECEIVER
};

static void
set_text (char **place, const GValue *value)
{
  g_free (*place);
  *place = g_value_dup_string (value);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
  GstGpugrabSrc *self = GG_GST_SOURCE (object);
  GgGstSettings *settings = &self->settings;
  char **texts[] = {NULL,
                    &settings->camera,
                    &settings->features,
                    &settings->feature_file,
                    &settings->setup,
                    &settings->auto_exposure,
                    &settings->pipeline};

  GST_OBJECT_LOCK (self);
  if (id <= PIPELINE)
    set_text (texts[id], value);
  else if (id == BACKEND || id == POLICY)
    *(id == BACKEND ? &settings->backend : &settings->policy) = g_value_get_enum (value);
  else if (id == RECEIVER)
    settings->receiver = g_value_get_enum (value);
  else if (id == GPU)
    settings->gpu = g_value_get_int (value);
  else if (id == SLOTS)
    settings->n_slots = g_value_get_uint (value);
  else
    settings->is_looped = g_value_get_boolean (value);
  self->has_new_features |= id == FEATURES;
  self->has_new_pipeline |= id == PIPELINE;
  gboolean is_replay =
      settings->camera != NULL && g_ascii_strncasecmp (settings->camera, "replay:", 7) == 0;
  GST_OBJECT_UNLOCK (self);

  /* A replay is a file like any other: a sink that syncs gives it its pace. */
  if (id == CAMERA)
    gst_base_src_set_live (GST_BASE_SRC (self), !is_replay);
  g_main_context_wakeup (self->context);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
  const GgGstSettings *settings = &GG_GST_SOURCE (object)->settings;

  GST_OBJECT_LOCK (object);
  const char *texts[] = {NULL,
                         settings->camera,
                         settings->features,
                         settings->feature_file,
                         settings->setup,
                         settings->auto_exposure,
                         settings->pipeline};
  if (id <= PIPELINE)
    g_value_set_string (value, texts[id]);
  else if (id == BACKEND || id == POLICY)
    g_value_set_enum (value, id == BACKEND ? settings->backend : settings->policy);
  else if (id == RECEIVER)
    g_value_set_enum (value, settings->receiver);
  else if (id == GPU)
    g_value_set_int (value, settings->gpu);
  else if (id == SLOTS)
    g_value_set_uint (value, settings->n_slots);
  else
    g_value_set_boolean (value, settings->is_looped);
  GST_OBJECT_UNLOCK (object);
}

void
gg_gst_install_properties (GObjectClass *klass)
{
  static const GEnumValue backends[] = {{GG_BACKEND_AUTO, "CUDA if there is a GPU", "auto"},
                                        {GG_BACKEND_CUDA, "CUDA", "cuda"},
                                        {GG_BACKEND_CPU, "The CPU", "cpu"},
                                        {0}};
  static const GEnumValue policies[] = {{GG_POLICY_ORDERED, "Every frame", "ordered"},
                                        {GG_POLICY_LATEST, "The newest frame", "latest"},
                                        {0}};
  static const GEnumValue receivers[] = {
      {GG_RECEIVER_ARAVIS, "Aravis, or the producer of a gentl: address", "aravis"},
      {GG_RECEIVER_DIRECT, "Less CPU and latency, for GigE Vision", "direct"},
      {0}};
  const GParamFlags ready = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  const GParamFlags playing =
      G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  GParamSpec *specs[] = {
      NULL,
      g_param_spec_string ("camera", "Camera",
                           "sim, gige:IPV4, usb:ID, gentl:FILE.cti, replay:FOLDER or a camera's "
                           "id; unset, the only camera that answers",
                           NULL, ready),
      g_param_spec_string ("features", "Features",
                           "Name=Value pairs and commands, separated and quoted as in a shell",
                           NULL, playing),
      g_param_spec_string ("feature-file", "Feature file", "Loaded before the features are set",
                           NULL, ready),
      g_param_spec_string (
          "setup", "Set-up file",
          "Has the camera, which camera= may name, with its features and pipelines", NULL, ready),
      g_param_spec_string ("auto-exposure", "Automatic exposure",
                           "on, off, or such as target=0.3 exposure=20,10000 gain=0,12", NULL,
                           ready),
      g_param_spec_string ("pipeline", "Pipeline", "gpugrab's pipeline text", NULL, playing),
      g_param_spec_enum ("backend", "Backend", "Where to process",
                         g_enum_register_static ("GgGstBackend", backends), GG_BACKEND_AUTO, ready),
      g_param_spec_int ("gpu", "GPU", "The CUDA device index, or -1", -1, G_MAXINT, -1, ready),
      g_param_spec_enum ("policy", "Policy", "Which frames to deliver",
                         g_enum_register_static ("GgGstPolicy", policies), GG_POLICY_ORDERED,
                         ready),
      g_param_spec_uint (
          "slot-count", "Slot count",
          "While downstream holds nearly this many buffers, further ones are copies; 0 chooses", 0,
          4096, 0, ready),
      g_param_spec_boolean ("loop", "Loop", "Play a replay again and again", FALSE, ready),
      g_param_spec_enum ("receiver", "Receiver", "What takes the camera's frames off the link",
                         g_enum_register_static ("GgGstReceiver", receivers), GG_RECEIVER_ARAVIS,
                         ready)};

  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_properties (klass, G_N_ELEMENTS (specs), specs);
}

void
gg_gst_clear_settings (GgGstSettings *settings)
{
  g_free (settings->camera);
  g_free (settings->features);
  g_free (settings->feature_file);
  g_free (settings->setup);
  g_free (settings->auto_exposure);
  g_free (settings->pipeline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgGstSettings, gg_gst_clear_settings)

static GgGstSettings
copy_settings (GstGpugrabSrc *self)
{
  GST_OBJECT_LOCK (self);
  GgGstSettings copy = self->settings;
  copy.camera = g_strdup (copy.camera);
  copy.features = g_strdup (copy.features != NULL ? copy.features : "");
  copy.feature_file = g_strdup (copy.feature_file);
  copy.setup = g_strdup (copy.setup);
  copy.auto_exposure = g_strdup (copy.auto_exposure);
  copy.pipeline = g_strdup (copy.pipeline != NULL ? copy.pipeline : "");
  GST_OBJECT_UNLOCK (self);
  return copy;
}

static GgCamera *
need_camera (GstGpugrabSrc *self, GError **error)
{
  GgCamera *camera = gg_source_get_camera (self->source);

  if (camera == NULL)
    g_set_error (error, GG_ERROR, GG_ERROR_INVALID, "A replay has no features to set");
  return camera;
}

static gboolean
set_features (GstGpugrabSrc *self, char *text, GError **error)
{
  g_auto (GStrv) words = NULL;

  if (g_strstrip (text)[0] == '\0')
    return TRUE;
  GgCamera *camera = need_camera (self, error);
  gboolean ok = camera != NULL && g_shell_parse_argv (text, NULL, &words, error);
  for (char **word = words; ok && *word != NULL; word++) {
    g_auto (GStrv) parts = g_strsplit (*word, "=", 2);
    ok = parts[0] != NULL && parts[1] != NULL ? gg_camera_set (camera, parts[0], parts[1], error)
                                              : gg_camera_execute (camera, *word, error);
  }
  return ok;
}

static gboolean
set_pipeline (GstGpugrabSrc *self, const char *text, GError **error)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, error);
  return pipeline != NULL && gg_stream_set_pipeline (self->stream, NULL, pipeline, error);
}

gboolean
gg_gst_apply_changes (GstGpugrabSrc *self, GError **error)
{
  GST_OBJECT_LOCK (self);
  gboolean has_new_features = self->has_new_features, has_new_pipeline = self->has_new_pipeline;
  self->has_new_features = self->has_new_pipeline = FALSE;
  GST_OBJECT_UNLOCK (self);
  if (!has_new_features && !has_new_pipeline)
    return TRUE;

  g_auto (GgGstSettings) settings = copy_settings (self);
  gboolean ok = !has_new_features || set_features (self, settings.features, error);
  return (!has_new_pipeline || set_pipeline (self, settings.pipeline, ok ? error : NULL)) && ok;
}

gboolean
gg_gst_fall_back_to_rgb8 (GstGpugrabSrc *self, GError **error)
{
  GgPipeline *pipeline = gg_image_get_pipeline (gg_frame_get_image (self->frame, NULL));
  g_autofree char *text = g_strconcat ("output=rgb8 ", gg_pipeline_get_text (pipeline), NULL);

  return !gg_pipeline_has_key (pipeline, "output") && !gg_pipeline_has_key (pipeline, "stage") &&
         set_pipeline (self, text, error);
}

static GgSource *
open_only_camera (GError **error)
{
  g_autoptr (GgCameraList) list = gg_camera_list_new ();
  guint count = gg_camera_list_count_candidates (list);

  if (count == 1)
    return gg_source_open (gg_camera_list_get_info (list, 0, GG_CAMERA_INFO_ADDRESS), error);
  g_set_error (error, GG_ERROR, GG_ERROR_NOT_FOUND,
               "%u cameras were found; name one with camera=, or try camera=sim", count);
  return NULL;
}

static GgStream *
open_stream (const GgGstSettings *settings, GError **error)
{
  if (settings->setup != NULL)
    return gg_stream_new_from_setup (settings->setup, settings->camera, error);

  g_autoptr (GgSource) source = settings->camera != NULL ? gg_source_open (settings->camera, error)
                                                         : open_only_camera (error);
  return source != NULL ? gg_stream_new (source, NULL) : NULL;
}

gboolean
gg_gst_open (GstGpugrabSrc *self, GError **error)
{
  g_auto (GgGstSettings) settings = copy_settings (self);

  self->stream = open_stream (&settings, error);
  if (self->stream == NULL)
    return FALSE;
  self->source = gg_source_ref (gg_stream_get_source (self->stream));
  if (gg_source_get_replay (self->source) != NULL) {
    /* The element is live by now if only the set-up has said that this is a replay. */
    gg_replay_set_paced (gg_source_get_replay (self->source),
                         gst_base_src_is_live (GST_BASE_SRC (self)));
    gg_replay_set_loop (gg_source_get_replay (self->source), settings.is_looped);
    settings.policy = GG_POLICY_ORDERED;
  }

  gg_stream_set_backend (self->stream, (GgBackend) settings.backend);
  gg_stream_set_policy (self->stream, (GgPolicy) settings.policy);
  gg_stream_set_slot_count (self->stream, settings.n_slots);
  if (settings.gpu >= 0)
    gg_stream_set_gpu (self->stream, (guint) settings.gpu);

  GST_OBJECT_LOCK (self);
  self->has_new_features = TRUE;
  self->has_new_pipeline = self->settings.pipeline != NULL;
  GST_OBJECT_UNLOCK (self);
  return (settings.receiver == GG_RECEIVER_ARAVIS ||
          (need_camera (self, error) != NULL &&
           gg_camera_set_receiver (gg_source_get_camera (self->source),
                                   (GgReceiver) settings.receiver, error))) &&
         (settings.feature_file == NULL ||
          (need_camera (self, error) != NULL &&
           gg_camera_load_features (gg_source_get_camera (self->source), settings.feature_file,
                                    GG_LOAD_DEFAULT, error))) &&
         gg_gst_apply_changes (self, error) &&
         (settings.auto_exposure == NULL ||
          gg_stream_set_auto_exposure (self->stream, settings.auto_exposure, error));
}
