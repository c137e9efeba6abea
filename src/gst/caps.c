/* Agreeing with the peer on the format, and on the memory that frames come in. */
#include "element.h"

#define FORMATS "{ RGB, BGR, RGBA, BGRA, GRAY8, GRAY16_LE, NV12 }"
#define SYSTEM_CAPS GST_VIDEO_CAPS_MAKE (FORMATS)
#define CUDA_CAPS GST_VIDEO_CAPS_MAKE_WITH_FEATURES (GG_GST_CUDA_FEATURE, FORMATS)

GstCaps *
gg_gst_make_template_caps (void)
{
  return gst_caps_from_string (gg_gst_cuda_is_built () ? SYSTEM_CAPS "; " CUDA_CAPS : SYSTEM_CAPS);
}

int
gg_gst_expect_gpu (GstGpugrabSrc *self)
{
  GST_OBJECT_LOCK (self);
  int gpu = self->settings.backend == GG_BACKEND_CPU ? -1 : MAX (self->settings.gpu, 0);
  GST_OBJECT_UNLOCK (self);
  return gpu;
}

/* The features ANY, which videoconvert offers to pass on, contain every other. */
static gboolean
names_cuda_memory (const GstCapsFeatures *features)
{
  return !gst_caps_features_is_any (features) &&
         gst_caps_features_contains (features, GG_GST_CUDA_FEATURE);
}

/* Only what names CUDA memory counts: a peer that takes anything most likely reads the pixels. */
static GstCaps *
ask_for_cuda_caps (GstGpugrabSrc *self)
{
  g_autoptr (GstCaps) all = gst_pad_peer_query_caps (GST_BASE_SRC_PAD (self), NULL);
  GstCaps *named = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (all); i++)
    if (names_cuda_memory (gst_caps_get_features (all, i)))
      gst_caps_append (named, gst_caps_copy_nth (all, i));
  return named;
}

gboolean
gg_gst_expects_cuda_memory (GstGpugrabSrc *self)
{
  g_autoptr (GstCaps) named = ask_for_cuda_caps (self);
  int gpu = gg_gst_expect_gpu (self);

  return !gst_caps_is_empty (named) && gpu >= 0 && gg_gst_cuda_is_usable (gpu);
}

/* A frame's own caps are the only ones on offer, so there is nothing to agree on before the first.
 */
gboolean
gg_gst_negotiate (GstBaseSrc *base)
{
  GstGpugrabSrc *self = GG_GST_SOURCE (base);

  if (!self->has_video)
    return TRUE;
  g_autoptr (GstCaps) in_system = gst_video_info_to_caps (&self->video);
  g_autoptr (GstCaps) in_cuda = gst_caps_copy (in_system);
  g_autoptr (GstCaps) named = ask_for_cuda_caps (self);
  gst_caps_set_features (in_cuda, 0, gst_caps_features_from_string (GG_GST_CUDA_FEATURE));
  gboolean is_wanted = gst_caps_can_intersect (in_cuda, named);

  g_clear_pointer (&self->cuda_frames, gg_gst_cuda_frames_free);
  if (is_wanted && self->gpu >= 0)
    self->cuda_frames = gg_gst_cuda_frames_new (GST_ELEMENT (self), self->gpu, &self->video);
  if (is_wanted && self->cuda_frames == NULL &&
      !gst_pad_peer_query_accept_caps (GST_BASE_SRC_PAD (self), in_system)) {
    g_autofree char *device = gg_stream_dup_device_description (self->stream);
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
                       ("The next element takes only CUDA memory, which GStreamer cannot get from "
                        "this stream (%s); use backend=cuda, or put cudaupload between them",
                        device),
                       (NULL));
    return FALSE;
  }
  return gst_base_src_set_caps (base, self->cuda_frames != NULL ? in_cuda : in_system);
}
