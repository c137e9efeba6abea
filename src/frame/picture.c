#include "frame/picture.h"

#include "image/format.h"

#include <gpugrab/frame.h>
#include <gpugrab/image.h>
#include <gpugrab/pipeline.h>
#include <string.h>

static void
view_raw (GgFrame *frame, GgImage *image, GgPicture *picture)
{
  const GgFormatInfo *info = gg_format_find (gg_frame_get_format (frame));
  int depth = info != NULL ? info->encoding.depth : 0, sample_bits = depth > 16  ? 32
                                                                     : depth > 8 ? 16
                                                                                 : 8;

  /* Only where each pixel's samples lie together, each in a byte or word of its own. */
  if (info != NULL && info->encoding.packing != GG_PACKING_YUV &&
      info->encoding.packing != GG_PACKING_PLANAR && info->encoding.places[1] % sample_bits == 0) {
    picture->type = sample_bits == 32   ? GG_SAMPLE_F32
                    : sample_bits == 16 ? GG_SAMPLE_U16
                                        : GG_SAMPLE_U8;
    picture->n_channels = (guint) (info->encoding.bits / sample_bits);
    picture->is_bgr = info->encoding.places[0] != 0;
    if (gg_picture_get_bytes (picture) == gg_image_get_size_bytes (image))
      return;
  }
  *picture = (GgPicture){.width = (guint) gg_image_get_size_bytes (image),
                         .height = 1,
                         .n_channels = 1,
                         .is_bytes = TRUE,
                         .data = picture->data};
}

static guint
count_parts (GgImage *image)
{
  return gg_image_get_tile_count (image) * gg_image_get_component_count (image);
}

/* A picture's planes must be whole, so those of several images can only be shown one by one. */
static void
stack_vertically (guint n_parts, GgPicture *picture)
{
  picture->height *= n_parts;
  if (n_parts == 1 || !picture->is_planar)
    return;
  picture->height *= picture->n_channels;
  picture->n_channels = 1;
  picture->is_planar = picture->is_bgr = FALSE;
}

GgPicture
gg_image_view (GgFrame *frame, GgImage *image)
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
  if (output != GG_OUTPUT_RAW || !picture.is_bytes)
    stack_vertically (count_parts (image), &picture);
  return picture;
}

static guint8 *
narrow (GgPicture *picture)
{
  gsize count = gg_picture_count_samples (picture);
  guint8 *bytes = g_malloc (count);

  for (gsize i = 0; i < count; i++)
    bytes[i] = (guint8) ((((const guint16 *) picture->data)[i] + 128) / 257);
  picture->type = GG_SAMPLE_U8;
  return picture->data = bytes;
}

/* In a file, the luma rows of an odd width have no byte of padding. */
static guint8 *
tighten_nv12 (GgImage *image, GgPicture *picture)
{
  gsize width = gg_image_get_width (image), height = gg_image_get_height (image);
  gsize n_rows = picture->height, n_rows_each = n_rows / count_parts (image);
  guint8 *tight = g_malloc (gg_image_get_size_bytes (image));
  gsize size = 0;

  for (gsize y = 0; y < n_rows; y++) {
    gsize row_bytes = y % n_rows_each < height ? width : width + 1;
    memcpy (tight + size, (guint8 *) picture->data + y * (width + 1), row_bytes);
    size += row_bytes;
  }
  *picture = (GgPicture){
      .width = (guint) size, .height = 1, .n_channels = 1, .is_bytes = TRUE, .data = tight};
  return tight;
}

gpointer
gg_image_fit_to_file (GgImage *image, const char *path, GgPicture *picture)
{
  GgFileKind kind = gg_file_get_kind (path);

  if (gg_image_get_output (image) == GG_OUTPUT_NV12 && gg_image_get_width (image) % 2 == 1)
    return tighten_nv12 (image, picture);
  if ((kind == GG_FILE_JPEG || kind == GG_FILE_BMP) && picture->type == GG_SAMPLE_U16 &&
      !gg_pipeline_has_key (gg_image_get_pipeline (image), "output"))
    return narrow (picture);
  return NULL;
}
