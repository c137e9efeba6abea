/* PNG through libpng's full interface; its simplified one would gamma-convert 16-bit samples. */
#include "image/codecs.h"

#include "base/error.h"
#include "image/layout.h"

#include <errno.h>
#include <png.h>

static void
on_read_error (png_structp png, png_const_charp message)
{
  gg_set_error (png_get_error_ptr (png), GG_ERROR_INVALID, "Not a whole PNG file (%s)", message);
  png_longjmp (png, 1);
}

static void
on_write_error (png_structp png, png_const_charp message)
{
  gg_set_error (png_get_error_ptr (png), GG_ERROR_IO, "%s (%s)", g_strerror (errno), message);
  png_longjmp (png, 1);
}

static void
on_warning (png_structp png G_GNUC_UNUSED, png_const_charp message)
{
  g_debug ("libpng: %s", message);
}

static gboolean
decode (png_structp png, png_infop info, GgPicture **picture, GError **error)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info (png, info);
  png_set_expand (png);
  png_set_swap (png);
  if ((png_get_color_type (png, info) & PNG_COLOR_MASK_COLOR) == 0)
    png_set_strip_alpha (png);

  /* libpng allocates rows when it updates the header, so a huge one must be refused before. */
  guint width = png_get_image_width (png, info), height = png_get_image_height (png, info);
  if (!gg_check_image_size ("The image", width, height, 8, error))
    return FALSE;
  int n_passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);

  *picture =
      gg_picture_new (width, height, png_get_channels (png, info),
                      png_get_bit_depth (png, info) == 16 ? GG_SAMPLE_U16 : GG_SAMPLE_U8, error);
  if (*picture == NULL)
    return FALSE;
  for (guint row = 0; row < height * (guint) n_passes; row++)
    png_read_row (png,
                  (guint8 *) (*picture)->data + row % height * gg_picture_get_row_bytes (*picture),
                  NULL);
  return TRUE;
}

GgPicture *
gg_png_read (FILE *file, GError **error)
{
  png_structp png =
      png_create_read_struct (PNG_LIBPNG_VER_STRING, error, on_read_error, on_warning);
  png_infop info = png_create_info_struct (png);
  GgPicture *picture = NULL;

  png_init_io (png, file);
  if (!decode (png, info, &picture, error))
    g_clear_pointer (&picture, gg_picture_free);
  png_destroy_read_struct (&png, &info, NULL);
  return picture;
}

static gboolean
encode (png_structp png, png_infop info, const GgPicture *picture, guint8 *row)
{
  static const int colour_types[] = {
      [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_IHDR (png, info, picture->width, picture->height, picture->type == GG_SAMPLE_U8 ? 8 : 16,
                colour_types[picture->n_channels], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                PNG_FILTER_TYPE_DEFAULT);
  /* Keeping up with a camera matters more than the last few percent of size. */
  png_set_compression_level (png, 1);
  png_set_filter (png, 0, PNG_FILTER_SUB);
  png_write_info (png, info);
  png_set_swap (png);
  for (guint y = 0; y < picture->height; y++) {
    gg_picture_copy_rgb_row (picture, y, row);
    png_write_row (png, row);
  }
  png_write_end (png, NULL);
  return TRUE;
}

gboolean
gg_png_write (FILE *file, const GgPicture *picture, GError **error)
{
  png_structp png =
      png_create_write_struct (PNG_LIBPNG_VER_STRING, error, on_write_error, on_warning);
  png_infop info = png_create_info_struct (png);
  g_autofree guint8 *row = g_malloc (gg_picture_get_row_bytes (picture));

  png_init_io (png, file);
  gboolean ok = encode (png, info, picture, row);
  png_destroy_write_struct (&png, &info);
  return ok;
}
