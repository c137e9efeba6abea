/* The element's life: starting, waiting for frames, negotiating, and telling the bus. */
#include "element.h"

/* For the threads between a frame's last kernel and the element. */
#define LATENCY_MARGIN (10 * GST_MSECOND)

G_DEFINE_TYPE (GstGpugrabSrc, gg_gst_source, GST_TYPE_PUSH_SRC) /* NOLINT */

static GstFlowReturn
fail (GstGpugrabSrc *self, const GError *error)
{
  GstResourceError code = error->domain != GG_ERROR || error->code == GG_ERROR_INVALID ||
                                  error->code == GG_ERROR_UNSUPPORTED
                              ? GST_RESOURCE_ERROR_SETTINGS
                          : error->code == GG_ERROR_NOT_FOUND ? GST_RESOURCE_ERROR_NOT_FOUND
                          : error->code == GG_ERROR_BUSY      ? GST_RESOURCE_ERROR_BUSY
                                                              : GST_RESOURCE_ERROR_FAILED;

  gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, code,
                            g_strdup (error->message), NULL, __FILE__, GST_FUNCTION, __LINE__);
  return GST_FLOW_ERROR;
}

static void
on_frame (GgStream *stream G_GNUC_UNUSED, GgFrame *frame, gpointer data)
{
  GstGpugrabSrc *self = data;

  GST_OBJECT_LOCK (self);
  gboolean is_from_a_pause = gg_frame_get_host_time_ns (frame) < self->playing_ns;
  GST_OBJECT_UNLOCK (self);
  if (!is_from_a_pause || gg_source_get_camera (self->source) == NULL)
    self->frame = gg_frame_ref (frame);
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer data)
{
  GstGpugrabSrc *self = data;

  if (state == GG_STATE_FAILED && self->failure == NULL)
    self->failure = g_error_copy (error);
  if (state == GG_STATE_RECONNECTING)
    GST_ELEMENT_WARNING (self, RESOURCE, READ, ("%s. Waiting for it to come back", error->message),
                         (NULL));
  if (state == GG_STATE_RECONNECTING || (state == GG_STATE_RUNNING && self->was_lost)) {
    GstStructure *news = gst_structure_new ("gpugrab-connection", "connected", G_TYPE_BOOLEAN,
                                            state == GG_STATE_RUNNING, NULL);
    gst_element_post_message (GST_ELEMENT (self),
                              gst_message_new_element (GST_OBJECT (self), news));
    self->is_discontinuous = TRUE;
  }
  self->was_lost = state == GG_STATE_RECONNECTING;
  self->has_ended = state == GG_STATE_ENDED;
}

static gboolean
stop (GstBaseSrc *base)
{
  GstGpugrabSrc *self = GG_GST_SOURCE (base);

  g_clear_pointer (&self->frame, gg_frame_unref);
  g_clear_pointer (&self->cuda_frames, gg_gst_cuda_frames_free);
  g_clear_pointer (&self->stream, gg_stream_unref);
  g_clear_pointer (&self->source, gg_source_unref);
  g_clear_error (&self->failure);
  return TRUE;
}

static gboolean
start (GstBaseSrc *base)
{
  GstGpugrabSrc *self = GG_GST_SOURCE (base);
  g_autoptr (GError) error = NULL;

  self->has_started = self->was_lost = self->has_ended = self->has_video = FALSE;
  self->last_time = GST_CLOCK_TIME_NONE;
  self->last_gap = GST_SECOND / 30;
  if (!gg_gst_open (self, &error)) {
    fail (self, error);
    return !stop (base);
  }
  gg_stream_attach (self->stream, self->context, on_frame, self, NULL);
  gg_stream_attach_state (self->stream, self->context, on_state, self, NULL);
  return TRUE;
}

/* GStreamer 1.28 also unlocks for a pause. If that is over before the streaming thread has given
 * up, it is taken for a flush, and no frame follows. Older ones let it wait on, and so does this.
 */
static gboolean
unlock (GstBaseSrc *base)
{
  if (g_atomic_pointer_get (&GG_GST_SOURCE (base)->pausing_thread) == g_thread_self ())
    return TRUE;
  g_atomic_int_set (&GG_GST_SOURCE (base)->is_flushing, TRUE);
  g_main_context_wakeup (GG_GST_SOURCE (base)->context);
  return TRUE;
}

static gboolean
unlock_stop (GstBaseSrc *base)
{
  g_atomic_int_set (&GG_GST_SOURCE (base)->is_flushing, FALSE);
  return TRUE;
}

/* A failure comes as a change of state. GTask must finish on a context that is being run. */
static void
start_stream (GstGpugrabSrc *self)
{
  gg_stream_set_host_copy (self->stream, !gg_gst_expects_cuda_memory (self));
  g_main_context_push_thread_default (self->context);
  gg_stream_start_async (self->stream, NULL, NULL, NULL);
  g_main_context_pop_thread_default (self->context);
}

/* The stream starts only now, so that no frame is older than the pipeline's playing. */
static GstFlowReturn
wait_for_frame (GstGpugrabSrc *self)
{
  g_clear_pointer (&self->frame, gg_frame_unref);
  while (self->frame == NULL) {
    g_autoptr (GError) refusal = NULL;

    if (g_atomic_int_get (&self->is_flushing))
      return GST_FLOW_FLUSHING;
    if (self->failure != NULL)
      return fail (self, self->failure);
    if (self->has_ended)
      return GST_FLOW_EOS;
    if (!gg_gst_apply_changes (self, &refusal))
      GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", refusal->message), (NULL));
    if (!self->has_started)
      start_stream (self);
    self->has_started = TRUE;
    g_main_context_iteration (self->context, TRUE);
  }
  return GST_FLOW_OK;
}

static gboolean
decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  GG_GST_SOURCE (base)->takes_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

/* A triggered camera, like a replay, keeps the rate of 0, which says that it varies. */
static void
ask_for_rate (GstGpugrabSrc *self, GstVideoInfo *video)
{
  GgCamera *camera = gg_source_get_camera (self->source);
  g_autofree char *trigger = camera != NULL ? gg_camera_dup_trigger_source (camera, NULL) : NULL;
  double rate = 0;

  if (g_strcmp0 (trigger, "") == 0 &&
      gg_camera_get_float (camera, "AcquisitionFrameRate", &rate, NULL) && rate > 0 && rate < 1e6)
    gst_util_double_to_fraction ((double) (gint64) (1000 * rate + 0.5) / 1000, &video->fps_n,
                                 &video->fps_d);
}

static void
announce_latency (GstGpugrabSrc *self)
{
  gint64 work_ns = 0;

  for (GgDuration step = GG_DURATION_UPLOAD; step <= GG_DURATION_DOWNLOAD; step++)
    work_ns += gg_frame_get_duration_ns (self->frame, step);
  GST_OBJECT_LOCK (self);
  self->latency = 2 * (GstClockTime) MAX (work_ns, 0) + LATENCY_MARGIN;
  GST_OBJECT_UNLOCK (self);
  gst_element_post_message (GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
}

static gboolean
follow_format (GstGpugrabSrc *self, GstVideoInfo *video)
{
  if (self->has_video && video->finfo == self->video.finfo && video->width == self->video.width &&
      video->height == self->video.height)
    return TRUE;
  ask_for_rate (self, video);
  self->video = *video;
  self->gpu = gg_frame_get_gpu (self->frame);
  self->has_video = TRUE;
  if (!gst_base_src_negotiate (GST_BASE_SRC (self)))
    self->has_video = FALSE;
  announce_latency (self);
  return self->has_video;
}

static GstFlowReturn
create (GstPushSrc *push, GstBuffer **buffer)
{
  GstGpugrabSrc *self = GG_GST_SOURCE (push);
  GstFlowReturn flow = GST_FLOW_OK;
  g_autoptr (GError) error = NULL;
  GstVideoInfo video;

  while ((flow = wait_for_frame (self)) == GST_FLOW_OK) {
    GgImage *image = gg_frame_get_image (self->frame, NULL);

    if (!gg_gst_check_single (image, &error))
      return fail (self, error);
    if (gg_gst_describe (image, &video))
      break;
    if (!gg_gst_fall_back_to_rgb8 (self, &error)) {
      if (error == NULL)
        g_set_error (&error, GG_ERROR, GG_ERROR_UNSUPPORTED,
                     "GStreamer has no format for this output; use output=mono8, mono16, rgb8, "
                     "bgr8, rgba8 or nv12");
      return fail (self, error);
    }
    /* At the very beginning, starting again loses nothing of a replay. */
    if (!GST_CLOCK_TIME_IS_VALID (self->last_time)) {
      gg_stream_stop (self->stream);
      self->has_started = self->has_ended = FALSE;
    }
  }
  if (flow != GST_FLOW_OK)
    return flow;
  if (!follow_format (self, &video))
    return GST_PAD_IS_FLUSHING (GST_BASE_SRC_PAD (self)) ? GST_FLOW_FLUSHING
                                                         : GST_FLOW_NOT_NEGOTIATED;

  *buffer = gg_gst_make_buffer (self, self->frame, &error);
  g_clear_pointer (&self->frame, gg_frame_unref);
  return *buffer != NULL ? GST_FLOW_OK : fail (self, error);
}

static gboolean
query (GstBaseSrc *base, GstQuery *asked)
{
  int gpu =
      GST_QUERY_TYPE (asked) == GST_QUERY_CONTEXT ? gg_gst_expect_gpu (GG_GST_SOURCE (base)) : -1;

  if (gpu >= 0 && gg_gst_cuda_answer_query (GST_ELEMENT (base), gpu, asked))
    return TRUE;
  if (GST_QUERY_TYPE (asked) != GST_QUERY_LATENCY || !gst_base_src_is_live (base))
    return GST_BASE_SRC_CLASS (gg_gst_source_parent_class)->query (base, asked);

  GST_OBJECT_LOCK (base);
  gst_query_set_latency (asked, TRUE, GG_GST_SOURCE (base)->latency, GST_CLOCK_TIME_NONE);
  GST_OBJECT_UNLOCK (base);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange change)
{
  GstGpugrabSrc *self = GG_GST_SOURCE (element);

  GST_OBJECT_LOCK (element);
  if (change == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    self->playing_ns = 1000 * g_get_monotonic_time ();
  GST_OBJECT_UNLOCK (element);
  if (change == GST_STATE_CHANGE_PLAYING_TO_PAUSED)
    g_atomic_pointer_set (&self->pausing_thread, g_thread_self ());
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gg_gst_source_parent_class)->change_state (element, change);
  g_atomic_pointer_set (&self->pausing_thread, NULL);
  return result;
}

static void
finalize (GObject *object)
{
  gg_gst_clear_settings (&GG_GST_SOURCE (object)->settings);
  g_main_context_unref (GG_GST_SOURCE (object)->context);
  G_OBJECT_CLASS (gg_gst_source_parent_class)->finalize (object);
}

static void
gg_gst_source_init (GstGpugrabSrc *self)
{
  self->context = g_main_context_new ();
  self->settings.gpu = -1;
  self->latency = LATENCY_MARGIN;
  gst_base_src_set_live (GST_BASE_SRC (self), TRUE);
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

static void
gg_gst_source_class_init (GstGpugrabSrcClass *klass)
{
  g_autoptr (GstCaps) caps = gg_gst_make_template_caps ();
  GstBaseSrcClass *base = GST_BASE_SRC_CLASS (klass);

  gg_gst_install_properties (G_OBJECT_CLASS (klass));
  G_OBJECT_CLASS (klass)->finalize = finalize;
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "gpugrab source", "Source/Video",
      "Frames from a GigE Vision or USB3 Vision camera, processed on a CUDA GPU",
      "The gpugrab project");
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  base->start = start;
  base->stop = stop;
  base->unlock = unlock;
  base->unlock_stop = unlock_stop;
  base->negotiate = gg_gst_negotiate;
  base->decide_allocation = decide_allocation;
  base->query = query;
  GST_PUSH_SRC_CLASS (klass)->create = create;
}

static gboolean
register_element (GstPlugin *plugin)
{
  return gst_element_register (plugin, "gpugrabsrc", GST_RANK_NONE, gg_gst_source_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, gpugrab, "Cameras through a CUDA GPU",
                   register_element, GG_VERSION, "MIT/X11", "gpugrab", "gpugrab")
