/* MP4 and MKV, with each frame at the time at which it was recorded. */
#include "cli/export/sequence.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#define LEAST_SIDE 16
#define MAX_QUEUED_FRAMES 4

/* The finest step that both containers are set to tell apart. */
#define TICK_NS 100000

typedef struct {
  const char *element, *settings;
} Encoder;

/* The first that is installed. Each holds a quality, as a camera's rate and size are anything. */
static const Encoder encoders[] = {
    {"x264enc", "pass=quant quantizer=18 speed-preset=veryfast"},
    {"vp9enc", "min-quantizer=12 max-quantizer=12 deadline=1 cpu-used=6 "
               "row-mt=true threads=8 lag-in-frames=0 timebase=1/90000 ! "
               /* The MP4 muxer needs these, and the encoder does not tell them. */
               "capssetter caps=video/x-vp9,colorimetry=bt709,chroma-site=mpeg2,"
               "chroma-format=(string)4:2:0,bit-depth-luma=(uint)8,bit-depth-chroma=(uint)8"},
};

typedef struct {
  Sequence sequence;
  GstElement *pipeline, *source, *size;
  GstVideoInfo info; /* of the latest frame */
  gint64 period_ns, time_ns, last_pts_ns;
  gboolean has_frames;
} Video;

static gboolean
take_end (GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &cause, NULL);
  gst_message_unref (message);
  return cause == NULL || gg_fail (error, GG_ERROR_IO, "%s", cause->message);
}

/* FALSE if the pipeline fails within that time. */
static gboolean
watch (Video *video, GstClockTime timeout, GError **error)
{
  GstMessage *message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (video->pipeline), timeout,
                                                    GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  return message == NULL || take_end (message, error);
}

/* Encoders want even sides, and losing a last row or column blurs less than scaling would. Later
 * frames of another size are scaled to the first's. */
static gboolean
set_format (Video *video, GgImage *image, GError **error)
{
  static const GstVideoFormat formats[GG_OUTPUT_CHW32F + 1] = {
      [GG_OUTPUT_MONO8] = GST_VIDEO_FORMAT_GRAY8, [GG_OUTPUT_MONO16] = GST_VIDEO_FORMAT_GRAY16_LE,
      [GG_OUTPUT_RGB8] = GST_VIDEO_FORMAT_RGB,    [GG_OUTPUT_BGR8] = GST_VIDEO_FORMAT_BGR,
      [GG_OUTPUT_RGBA8] = GST_VIDEO_FORMAT_RGBx,  [GG_OUTPUT_NV12] = GST_VIDEO_FORMAT_NV12};
  GstVideoFormat format = formats[gg_image_get_output (image)];
  guint width = MAX (gg_image_get_width (image) & ~1u, 1),
        height = MAX (gg_image_get_height (image) & ~1u, 1);
  GstVideoInfo info;

  if (format == GST_VIDEO_FORMAT_UNKNOWN ||
      !gst_video_info_set_format (&info, format, width, height))
    return gg_fail (error, GG_ERROR_INVALID,
                    "video takes mono8, mono16, rgb8, bgr8, rgba8 or nv12; leave output= out");
  gst_util_double_to_fraction (CLAMP (1e9 / (double) video->period_ns, 1e-3, 1e3), &info.fps_n,
                               &info.fps_d);
  if (format == GST_VIDEO_FORMAT_NV12)
    gst_video_colorimetry_from_string (&info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  if (video->has_frames && gst_video_info_is_equal (&info, &video->info))
    return TRUE;

  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstCaps) encoded = gst_caps_new_simple (
      "video/x-raw", "format", G_TYPE_STRING, "I420", "colorimetry", G_TYPE_STRING,
      GST_VIDEO_COLORIMETRY_BT709, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, "width",
      G_TYPE_INT, (int) MAX (width, LEAST_SIDE), "height", G_TYPE_INT,
      (int) MAX (height, LEAST_SIDE), NULL);
  if (!video->has_frames)
    g_object_set (video->size, "caps", encoded, NULL);
  gst_app_src_set_caps (GST_APP_SRC (video->source), caps);
  video->info = info;
  return TRUE;
}

static GstBuffer *
copy_image (const GstVideoInfo *info, GgImage *image)
{
  GstBuffer *buffer =
      gst_buffer_new_memdup (gg_image_get_host_data (image), gg_image_get_size_bytes (image));
  int stride = (int) gg_image_get_stride_bytes (image);
  gsize offsets[GST_VIDEO_MAX_PLANES] = {0, (gsize) stride * gg_image_get_height (image)};
  int strides[GST_VIDEO_MAX_PLANES] = {stride, stride};

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (info),
                                  (guint) info->width, (guint) info->height,
                                  GST_VIDEO_INFO_N_PLANES (info), offsets, strides);
  return buffer;
}

static gboolean
add (Sequence *sequence, const Shot *shot, GError **error)
{
  Video *video = (Video *) sequence;
  GgImage *image = gg_frame_get_image (shot->frame, NULL);
  GstAppSrc *source = GST_APP_SRC (video->source);

  if (!set_format (video, image, error) || !watch (video, 0, error))
    return FALSE;
  /* A push that blocks would never learn of a failure. */
  while (gst_app_src_get_current_level_buffers (source) >= MAX_QUEUED_FRAMES)
    if (!watch (video, GST_MSECOND / 4, error))
      return FALSE;

  GstBuffer *buffer = copy_image (&video->info, image);
  if (video->has_frames) {
    video->time_ns += shot->follows_pause ? video->period_ns : shot->step_ns;
    video->last_pts_ns = MAX (video->time_ns, video->last_pts_ns + TICK_NS);
  }
  video->has_frames = TRUE;
  GST_BUFFER_PTS (buffer) = (GstClockTime) video->last_pts_ns;
  GST_BUFFER_DURATION (buffer) = (GstClockTime) video->period_ns;
  gst_app_src_push_buffer (source, buffer);
  return TRUE;
}

static gboolean
finish (Sequence *sequence, GError **error)
{
  Video *video = (Video *) sequence;

  gst_app_src_end_of_stream (GST_APP_SRC (video->source));
  return watch (video, GST_CLOCK_TIME_NONE, error);
}

static void
free_video (Sequence *sequence)
{
  Video *video = (Video *) sequence;

  gst_element_set_state (video->pipeline, GST_STATE_NULL);
  gst_object_unref (video->size);
  gst_object_unref (video->source);
  gst_object_unref (video->pipeline);
  g_free (video);
}

static GstElement *
make_pipeline (const char *muxer, GError **error)
{
  const Encoder *encoder = encoders;
  g_autoptr (GError) cause = NULL;

  if (gst_init_check (NULL, NULL, &cause)) {
    while (encoder + 1 < encoders + G_N_ELEMENTS (encoders) &&
           !gst_registry_check_feature_version (gst_registry_get (), encoder->element, 1, 0, 0))
      encoder++;

    g_autofree char *text =
        g_strdup_printf ("appsrc name=source format=time max-bytes=0 ! videoconvert ! videoscale ! "
                         "capsfilter name=size ! "
                         "%s %s ! %s ! filesink name=file sync=false async=false",
                         encoder->element, encoder->settings, muxer);
    GstElement *pipeline = gst_parse_launch_full (text, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
    if (pipeline != NULL)
      return pipeline;
  }
  gg_set_error (
      error, GG_ERROR_UNSUPPORTED,
      "GStreamer says: %s. Install its base and good plug-ins, and the ugly ones for H.264",
      cause != NULL ? cause->message : "nothing");
  return NULL;
}

static Sequence *
new_video (const Target *target, const char *muxer, GError **error)
{
  GstElement *pipeline = make_pipeline (muxer, error);
  gint64 period_ns = (gint64) gg_recording_get_total (target->recording, GG_RECORDING_PERIOD_NS);

  if (pipeline == NULL)
    return NULL;

  Video *video = g_new (Video, 1);
  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (pipeline), "file");
  *video = (Video){{add, finish, free_video},
                   pipeline,
                   gst_bin_get_by_name (GST_BIN (pipeline), "source"),
                   gst_bin_get_by_name (GST_BIN (pipeline), "size"),
                   .period_ns = period_ns != 0 ? MAX (period_ns, TICK_NS) : (gint64) GST_SECOND};
  g_object_set (file, "location", target->draft, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return &video->sequence;
}

Sequence *
new_mp4 (const Target *target, GError **error)
{
  return new_video (target, "mp4mux trak-timescale=90000", error);
}

Sequence *
new_mkv (const Target *target, GError **error)
{
  return new_video (target, "matroskamux timecodescale=" G_STRINGIFY (TICK_NS), error);
}
