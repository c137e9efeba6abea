#include "cli/images.h"

#include "image/format.h"

#include <string.h>

static void
view_raw (GgFrame *frame, GgImage *image, GgPicture *picture)
{
  const GgFormatInfo *info = gg_format_find (gg_frame_get_format (frame));

  if (info != NULL && info->encoding.packing != GG_PACKING_YUV) {
    int sample_bits = info->encoding.depth > 16 ? 32 : info->encoding.depth > 8 ? 16 : 8;
    picture->type = sample_bits == 32   ? GG_SAMPLE_F32
                    : sample_bits == 16 ? GG_SAMPLE_U16
                                        : GG_SAMPLE_U8;
    picture->n_channels = (guint) (info->encoding.bits / sample_bits);
    picture->is_bgr = info->encoding.places[0] == 2;
    if (gg_picture_get_bytes (picture) == gg_image_get_size_bytes (image))
      return;
  }
  *picture = (GgPicture){.width = (guint) gg_image_get_size_bytes (image),
                         .height = 1,
                         .n_channels = 1,
                         .is_bytes = TRUE,
                         .data = picture->data};
}

GgPicture
view_image (GgFrame *frame, GgImage *image)
{
  static const GgSampleType types[GG_OUTPUT_CHW32F + 1] = {
      [GG_OUTPUT_SAMPLES] = GG_SAMPLE_U16, [GG_OUTPUT_MONO16] = GG_SAMPLE_U16,
      [GG_OUTPUT_RGB16] = GG_SAMPLE_U16,   [GG_OUTPUT_MONO32F] = GG_SAMPLE_F32,
      [GG_OUTPUT_CHW16F] = GG_SAMPLE_F16,  [GG_OUTPUT_CHW32F] = GG_SAMPLE_F32};
  GgOutput output = gg_image_get_output (image);
  GgPicture picture = {.width = gg_image_get_width (image),
                       .height = gg_image_get_height (image),
                       .n_channels = gg_image_get_channel_count (image),
                       .type = types[output],
                       .is_planar = output == GG_OUTPUT_CHW16F || output == GG_OUTPUT_CHW32F,
                       .is_bgr = gg_image_is_bgr (image),
                       .data = gg_image_get_host_data (image)};

  if (output == GG_OUTPUT_RAW) {
    view_raw (frame, image, &picture);
  } else if (output == GG_OUTPUT_NV12) {
    picture.width = (guint) gg_image_get_stride_bytes (image);
    picture.height += (picture.height + 1) / 2;
    picture.is_bytes = TRUE;
  }
  return picture;
}

gboolean
save_frame (GgFrame *frame, const char *path, GError **error)
{
  GgImage *image = gg_frame_get_image (frame, NULL);
  GgPicture picture = view_image (frame, image);
  g_autofree guint8 *tight = NULL;
  gsize width = gg_image_get_width (image), height = gg_image_get_height (image);

  /* In a file, the luma rows of an odd width have no byte of padding. */
  if (gg_image_get_output (image) == GG_OUTPUT_NV12 && width % 2 == 1) {
    gsize size = gg_image_get_size_bytes (image) - height;
    tight = g_malloc (size);
    for (gsize y = 0; y < height; y++)
      memcpy (tight + y * width, (guint8 *) picture.data + y * (width + 1), width);
    memcpy (tight + height * width, (guint8 *) picture.data + height * (width + 1),
            size - height * width);
    picture = (GgPicture){
        .width = (guint) size, .height = 1, .n_channels = 1, .is_bytes = TRUE, .data = tight};
  }
  return gg_file_write (path, &picture, error);
}

GgFrame *
process_once (GgStream *stream, GgFeed *feed, gconstpointer bytes, gsize size, GError **error)
{
  gg_stream_set_buffer_count (stream, 1);
  gg_stream_set_slot_count (stream, 1);
  /* One frame is not worth a trial. */
  if (gg_stream_get_upload (stream) == GG_UPLOAD_AUTO)
    gg_stream_set_upload (stream, GG_UPLOAD_DMA);
  gg_stream_set_host_copy (stream, TRUE);

  GgFeedBuffer *buffer =
      gg_stream_start (stream, error) ? gg_feed_take_buffer (feed, 0, error) : NULL;
  if (buffer == NULL)
    return NULL;
  memcpy (gg_feed_buffer_get_data (buffer), bytes,
          MIN (size, gg_feed_buffer_get_size_bytes (buffer)));
  return gg_feed_submit (feed, buffer, error) ? gg_stream_pop_frame (stream, GG_WAIT_FOREVER, error)
                                              : NULL;
}
