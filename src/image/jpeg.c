/* JPEG through libjpeg-turbo. */
#include "image/codecs.h"

#include "base/error.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

#define QUALITY 92
#define PREVIEW_QUALITY 85
#define EXIF_MARKER (JPEG_APP0 + 1)
#define ORIENTATION_TAG 0x0112

typedef struct {
  struct jpeg_error_mgr manager;
  jmp_buf way_out;
  GError **error;
} Handler;

static void
on_error (j_common_ptr jpeg)
{
  Handler *handler = (Handler *) jpeg->err;
  char text[JMSG_LENGTH_MAX];

  jpeg->err->format_message (jpeg, text);
  if (jpeg->is_decompressor)
    gg_set_error (handler->error, GG_ERROR_INVALID, "Not a whole grey or RGB JPEG file (%s)", text);
  else
    gg_set_error (handler->error, GG_ERROR_IO, "%s", text);
  longjmp (handler->way_out, 1);
}

/* After most warnings, the library would fill in grey for what is missing. */
static void
on_message (j_common_ptr jpeg, int level)
{
  if (level < 0 && jpeg->err->msg_code != JWRN_JFIF_MAJOR &&
      jpeg->err->msg_code != JWRN_EXTRANEOUS_DATA)
    on_error (jpeg);
}

static struct jpeg_error_mgr *
set_up_handler (Handler *handler, GError **error)
{
  jpeg_std_error (&handler->manager);
  handler->manager.error_exit = on_error;
  handler->manager.emit_message = on_message;
  handler->error = error;
  return &handler->manager;
}

/* Of `size` bytes at `at` in Exif's TIFF structure; 0 outside it. */
static gsize
read_exif_number (jpeg_saved_marker_ptr exif, gsize at, gsize size)
{
  const guint8 *tiff = exif->data + 6;
  gsize value = 0;

  for (gsize i = 0; i < size && 6 + at + size <= exif->data_length; i++)
    value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : size - 1 - i)];
  return value;
}

static guint
find_orientation (jpeg_saved_marker_ptr marker)
{
  while (marker != NULL && (marker->data_length < 8 || memcmp (marker->data, "Exif\0", 6) != 0))
    marker = marker->next;
  if (marker == NULL)
    return 0;

  gsize directory = read_exif_number (marker, 4, 4);
  for (gsize i = 0; i < read_exif_number (marker, directory, 2); i++)
    if (read_exif_number (marker, directory + 2 + 12 * i, 2) == ORIENTATION_TAG)
      return (guint) read_exif_number (marker, directory + 10 + 12 * i, 2);
  return 0;
}

static gboolean
decode (j_decompress_ptr jpeg, FILE *file, GgPicture **picture, GError **error)
{
  if (setjmp (((Handler *) jpeg->err)->way_out))
    return FALSE;

  jpeg_create_decompress (jpeg);
  jpeg_stdio_src (jpeg, file);
  jpeg_save_markers (jpeg, EXIF_MARKER, G_MAXUINT16);
  jpeg_read_header (jpeg, TRUE);
  jpeg->out_color_space = jpeg->num_components == 1 ? JCS_GRAYSCALE : JCS_RGB;

  guint orientation = find_orientation (jpeg->marker_list);
  *picture = gg_picture_new (jpeg->image_width, jpeg->image_height,
                             jpeg->num_components == 1 ? 1 : 3, GG_SAMPLE_U8, error);
  if (*picture == NULL)
    return FALSE;
  jpeg_start_decompress (jpeg);
  while (jpeg->output_scanline < jpeg->output_height) {
    JSAMPROW row =
        (guint8 *) (*picture)->data + jpeg->output_scanline * gg_picture_get_row_bytes (*picture);
    jpeg_read_scanlines (jpeg, &row, 1);
  }
  return orientation < 2 || orientation > 8 ||
         gg_picture_straighten (picture, orientation, FALSE, error);
}

GgPicture *
gg_jpeg_read (FILE *file, GError **error)
{
  Handler handler;
  struct jpeg_decompress_struct jpeg = {.err = set_up_handler (&handler, error)};
  GgPicture *picture = NULL;

  if (!decode (&jpeg, file, &picture, error))
    g_clear_pointer (&picture, gg_picture_free);
  jpeg_destroy_decompress (&jpeg);
  return picture;
}

static gboolean
encode (j_compress_ptr jpeg, FILE *file, const GgPicture *picture, gboolean is_preview,
        JSAMPROW row)
{
  static const J_COLOR_SPACE spaces[] = {[1] = JCS_GRAYSCALE, [3] = JCS_RGB, [4] = JCS_EXT_RGBX};

  if (setjmp (((Handler *) jpeg->err)->way_out))
    return FALSE;

  jpeg_create_compress (jpeg);
  jpeg_stdio_dest (jpeg, file);
  jpeg->image_width = picture->width;
  jpeg->image_height = picture->height;
  jpeg->input_components = (int) picture->n_channels;
  jpeg->in_color_space = spaces[picture->n_channels];
  jpeg_set_defaults (jpeg);
  jpeg_set_quality (jpeg, is_preview ? PREVIEW_QUALITY : QUALITY, TRUE);
  /* Colour keeps its full resolution, as a defect may be one pixel wide. */
  if (!is_preview)
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  jpeg_start_compress (jpeg, TRUE);
  for (guint y = 0; y < picture->height; y++) {
    gg_picture_copy_rgb_row (picture, y, row);
    jpeg_write_scanlines (jpeg, &row, 1);
  }
  jpeg_finish_compress (jpeg);
  return TRUE;
}

static gboolean
write_jpeg (FILE *file, const GgPicture *picture, gboolean is_preview, GError **error)
{
  Handler handler;
  struct jpeg_compress_struct jpeg = {.err = set_up_handler (&handler, error)};
  g_autofree guint8 *row = g_malloc (gg_picture_get_row_bytes (picture));
  gboolean ok = encode (&jpeg, file, picture, is_preview, row);

  jpeg_destroy_compress (&jpeg);
  return ok;
}

gboolean
gg_jpeg_write (FILE *file, const GgPicture *picture, GError **error)
{
  return write_jpeg (file, picture, FALSE, error);
}

gboolean
gg_jpeg_write_preview (FILE *file, const GgPicture *picture, GError **error)
{
  return write_jpeg (file, picture, TRUE, error);
}
