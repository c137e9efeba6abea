/* PGM and PPM, binary and plain. libnetpbm is not used because it exits on a bad file. */
#include "image/codecs.h"

#include "base/error.h"

#include <errno.h>

/* Of a comment, or of white space. */
#define MAX_GAP_BYTES (1 << 20)

static int
next_character (FILE *file)
{
  int c = getc (file);
  if (c == '#')
    for (int n = 0; c != '\n' && c != '\r' && c != EOF && n < MAX_GAP_BYTES; n++)
      c = getc (file);
  return c;
}

/* Reads a number and the one white space after it, which is left in `ending`. */
static gboolean
read_number (FILE *file, guint64 *number, int *ending)
{
  int c = next_character (file), n_digits = 0;

  for (int n = 0; g_ascii_isspace (c) && n < MAX_GAP_BYTES; n++)
    c = next_character (file);
  for (*number = 0; g_ascii_isdigit (c) && n_digits < 18; n_digits++) {
    *number = 10 * *number + (guint64) (c - '0');
    c = next_character (file);
  }
  *ending = c;
  return n_digits > 0 && (g_ascii_isspace (c) || c == EOF);
}

static void
swap_bytes (guint16 *samples, gsize count)
{
  for (gsize i = 0; i < count; i++)
    samples[i] = GUINT16_SWAP_LE_BE (samples[i]);
}

static gboolean
read_plain (FILE *file, GgPicture *picture, GError **error)
{
  for (gsize i = 0; i < gg_picture_count_samples (picture); i++) {
    guint64 value = 0;
    int ending = 0;
    if (!read_number (file, &value, &ending) || value > picture->full_scale)
      return gg_fail (error, GG_ERROR_INVALID, "Sample %zu of %zu is missing or above %u", i + 1,
                      gg_picture_count_samples (picture), picture->full_scale);
    if (picture->type == GG_SAMPLE_U8)
      ((guint8 *) picture->data)[i] = (guint8) value;
    else
      ((guint16 *) picture->data)[i] = (guint16) value;
  }
  return TRUE;
}

/* A header written on Windows ends in CR LF. The LF is no pixel if the pixels are all there
 * without it. */
static void
skip_line_feed (FILE *file, gsize n_pixel_bytes)
{
  long start = ftell (file);
  gboolean has_spare_byte = getc (file) == '\n' &&
                            fseek (file, (long) n_pixel_bytes - 1, SEEK_CUR) == 0 &&
                            getc (file) != EOF;
  (void) fseek (file, start + has_spare_byte, SEEK_SET);
}

GgPicture *
gg_pnm_read (FILE *file, GError **error)
{
  int letter = getc (file), kind = getc (file), ending = 0;
  guint64 width = 0, height = 0, full_scale = 0;

  if (letter != 'P' || (kind != '2' && kind != '3' && kind != '5' && kind != '6') ||
      !read_number (file, &width, &ending) || !read_number (file, &height, &ending) ||
      !read_number (file, &full_scale, &ending) || full_scale < 1 || full_scale > 65535) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "Not a PGM or PPM file: it must begin with P2, P3, P5 or P6, the width, the "
                  "height and a maximum from 1 to 65535");
    return NULL;
  }

  g_autoptr (GgPicture) picture =
      gg_picture_new (width, height, kind == '2' || kind == '5' ? 1 : 3,
                      full_scale > 255 ? GG_SAMPLE_U16 : GG_SAMPLE_U8, error);
  if (picture == NULL)
    return NULL;
  picture->full_scale = (guint) full_scale;
  if (kind < '5')
    return read_plain (file, picture, error) ? g_steal_pointer (&picture) : NULL;

  if (ending == '\r')
    skip_line_feed (file, gg_picture_get_bytes (picture));
  if (!gg_samples_read (file, picture->data, gg_picture_get_bytes (picture), error))
    return NULL;
  if (picture->type == GG_SAMPLE_U16)
    swap_bytes (picture->data, gg_picture_count_samples (picture));
  return g_steal_pointer (&picture);
}

gboolean
gg_pnm_write (FILE *file, const GgPicture *picture, GError **error)
{
  gsize row_bytes = gg_picture_get_row_bytes (picture);
  g_autofree gpointer row = g_malloc (row_bytes);
  gboolean ok = fprintf (file, "P%d\n%u %u\n%d\n", picture->n_channels == 1 ? 5 : 6, picture->width,
                         picture->height, picture->type == GG_SAMPLE_U8 ? 255 : 65535) > 0;

  for (guint y = 0; ok && y < picture->height; y++) {
    gg_picture_copy_rgb_row (picture, y, row);
    if (picture->type == GG_SAMPLE_U16)
      swap_bytes (row, row_bytes / 2);
    ok = fwrite (row, row_bytes, 1, file) == 1;
  }
  return ok || gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));
}
