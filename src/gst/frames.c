/* From frames to GStreamer's buffers. */
#include "element.h"

/* Left to the stream, so that it goes on however many buffers an encoder or a queue holds. */
#define KEPT_SLOTS 2

gboolean
gg_gst_describe (GgImage *image, GstVideoInfo *video)
{
  static const GstVideoFormat formats[GG_OUTPUT_CHW32F + 1] = {
      [GG_OUTPUT_MONO8] = GST_VIDEO_FORMAT_GRAY8,
      [GG_OUTPUT_MONO16] = GST_VIDEO_FORMAT_GRAY16_LE,
      [GG_OUTPUT_SAMPLES] = GST_VIDEO_FORMAT_GRAY16_LE,
      [GG_OUTPUT_RGB8] = GST_VIDEO_FORMAT_RGB,
      [GG_OUTPUT_BGR8] = GST_VIDEO_FORMAT_BGR,
      [GG_OUTPUT_RGBA8] = GST_VIDEO_FORMAT_RGBA,
      [GG_OUTPUT_NV12] = GST_VIDEO_FORMAT_NV12};
  GstVideoFormat format = formats[gg_image_get_output (image)];

  if (gg_image_is_bgr (image) && format != GST_VIDEO_FORMAT_UNKNOWN)
    format = format == GST_VIDEO_FORMAT_RGBA ? GST_VIDEO_FORMAT_BGRA : GST_VIDEO_FORMAT_BGR;
  if (format == GST_VIDEO_FORMAT_UNKNOWN ||
      (format == GST_VIDEO_FORMAT_GRAY16_LE && gg_image_get_channel_count (image) > 1) ||
      !gst_video_info_set_format (video, format, gg_image_get_width (image),
                                  gg_image_get_height (image)))
    return FALSE;

  /* Left alone, GStreamer would take a small picture for BT.601. */
  if (format == GST_VIDEO_FORMAT_NV12) {
    gst_video_colorimetry_from_string (&video->colorimetry, GST_VIDEO_COLORIMETRY_BT709);
    video->chroma_site = GST_VIDEO_CHROMA_SITE_JPEG;
  }
  return TRUE;
}

gboolean
gg_gst_check_single (GgImage *image, GError **error)
{
  if (gg_image_get_tile_count (image) <= 1 && gg_image_get_component_count (image) == 1)
    return TRUE;
  g_set_error (error, GG_ERROR, GG_ERROR_UNSUPPORTED,
               "This pipeline makes a stack of pictures of each frame, and a video has one; leave "
               "out tiles=, and use polar=intensity, dolp or aolp");
  return FALSE;
}

/* There is no host copy if the peer had named CUDA memory, and then took this format only here. */
static GstBuffer *
get_host_pixels (GgFrame *frame, GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  gsize size = gg_image_get_size_bytes (image);

  if (gg_image_get_host_data (image) != NULL)
    return gst_buffer_new_wrapped_full (0, gg_image_get_host_data (image), size, 0, size,
                                        gg_frame_ref (frame), (GDestroyNotify) gg_frame_unref);
  g_autofree guint8 *pixels = g_malloc (size);
  return gg_image_download (image, pixels, size, 0, error)
             ? gst_buffer_new_wrapped (g_steal_pointer (&pixels), size)
             : NULL;
}

static GstBuffer *
copy_with_usual_strides (GstVideoInfo *video, GstBuffer *wrapped)
{
  GstBuffer *copy = gst_buffer_new_allocate (NULL, video->size, NULL);
  GstVideoFrame from, to;

  gst_buffer_memset (copy, 0, 0, video->size);
  gst_video_frame_map (&from, video, wrapped, GST_MAP_READ);
  gst_video_frame_map (&to, video, copy, GST_MAP_WRITE);
  gst_video_frame_copy (&to, &from);
  gst_video_frame_unmap (&to);
  gst_video_frame_unmap (&from);
  gst_buffer_unref (wrapped);
  return copy;
}

/* GStreamer's rows are padded to four bytes, unless the elements downstream read the meta. */
static GstBuffer *
make_host_buffer (GstGpugrabSrc *self, GgFrame *frame, gboolean may_keep_frame, GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  GstVideoInfo *video = &self->video;
  gsize size = gg_image_get_size_bytes (image), pitch = gg_image_get_stride_bytes (image);
  gsize offsets[GST_VIDEO_MAX_PLANES] = {0, pitch * gg_image_get_height (image)};
  gint strides[GST_VIDEO_MAX_PLANES] = {(gint) pitch, (gint) pitch};
  GstBuffer *buffer = get_host_pixels (frame, error);

  if (buffer == NULL)
    return NULL;
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (video),
                                  (guint) video->width, (guint) video->height,
                                  GST_VIDEO_INFO_N_PLANES (video), offsets, strides);
  if ((size != video->size && !self->takes_video_meta) || !may_keep_frame)
    return copy_with_usual_strides (video, buffer);
  return buffer;
}

/* When the frame arrived, in the pipeline's running time, whichever clock that has. */
static GstClockTime
find_live_time (GstGpugrabSrc *self, GgFrame *frame)
{
  GstClockTime now = gst_element_get_current_running_time (GST_ELEMENT (self));
  GstClockTime age =
      (GstClockTime) MAX (1000 * g_get_monotonic_time () - gg_frame_get_host_time_ns (frame), 0);
  GstClockTime time = GST_CLOCK_TIME_IS_VALID (now) && now > age ? now - age : 0;

  return GST_CLOCK_TIME_IS_VALID (self->last_time) ? MAX (time, self->last_time + 1) : time;
}

static GstClockTime
find_recorded_time (GstGpugrabSrc *self, GgFrame *frame)
{
  if (!GST_CLOCK_TIME_IS_VALID (self->last_time))
    return 0;
  /* Where a loop begins again, the gap before is repeated. */
  if (gg_frame_get_host_time_ns (frame) > self->last_host_time_ns)
    self->last_gap = (GstClockTime) (gg_frame_get_host_time_ns (frame) - self->last_host_time_ns);
  return self->last_time + self->last_gap;
}

GstBuffer *
gg_gst_make_buffer (GstGpugrabSrc *self, GgFrame *frame, GError **error)
{
  gboolean may_keep_frame = gg_stream_get_spare_slot_count (self->stream) >= KEPT_SLOTS;
  GstBuffer *buffer =
      self->cuda_frames != NULL
          ? gg_gst_cuda_frames_make_buffer (self->cuda_frames, frame, may_keep_frame, error)
          : make_host_buffer (self, frame, may_keep_frame, error);
  guint64 id = gg_frame_get_id (frame);

  if (buffer == NULL)
    return NULL;
  self->last_time = gst_base_src_is_live (GST_BASE_SRC (self)) ? find_live_time (self, frame)
                                                               : find_recorded_time (self, frame);
  GST_BUFFER_PTS (buffer) = self->last_time;
  if (self->video.fps_n > 0)
    GST_BUFFER_DURATION (buffer) =
        gst_util_uint64_scale_int (GST_SECOND, self->video.fps_d, self->video.fps_n);
  GST_BUFFER_OFFSET (buffer) = id;
  GST_BUFFER_OFFSET_END (buffer) = id + 1;
  if (self->is_discontinuous || id != self->last_id + 1)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);

  self->is_discontinuous = FALSE;
  self->last_id = id;
  self->last_host_time_ns = gg_frame_get_host_time_ns (frame);
  return buffer;
}
