/* Uncompressed BMP. libjpeg-turbo's loader refuses top-down rows and today's headers, and others
 * turn a camera's grey into RGB. */
#include "image/codecs.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>

#define FILE_HEADER_BYTES 14
#define INFO_BYTES 40
#define BIT_FIELDS 3

typedef struct __attribute__ ((packed)) {
  char magic[2];
  guint32 file_bytes, reserved, pixels_offset;
  guint32 info_bytes;
  gint32 width, height; /* a negative height has the top row first */
  guint16 n_planes, bits;
  guint32 compression, pixel_bytes, resolution[2], n_colours, n_important;
} Header;

typedef guint8 Palette[256][4]; /* blue first */

static gsize
get_stride (const Header *header)
{
  return ((gsize) header->width * header->bits + 31) / 32 * 4;
}

static gboolean
has_plain_masks (FILE *file)
{
  guint32 masks[3];
  return fread (masks, sizeof masks, 1, file) == 1 && masks[0] == 0xFF0000 && masks[1] == 0xFF00 &&
         masks[2] == 0xFF;
}

static gboolean
read_header (FILE *file, Header *header, Palette palette, GError **error)
{
  if (fread (header, sizeof *header, 1, file) != 1 || memcmp (header->magic, "BM", 2) != 0 ||
      header->info_bytes < INFO_BYTES || header->width < 0)
    return gg_fail (error, GG_ERROR_INVALID, "Not a BMP file of Windows 3 or later");
  if ((header->bits != 1 && header->bits != 4 && header->bits != 8 && header->bits != 24 &&
       header->bits != 32) ||
      (header->compression != 0 &&
       !(header->compression == BIT_FIELDS && header->bits == 32 && has_plain_masks (file))))
    return gg_fail (
        error, GG_ERROR_UNSUPPORTED,
        "This BMP has %u bits a pixel and compression %u; save it uncompressed, with 8, 24 or 32",
        header->bits, header->compression);
  if (header->bits > 8)
    return TRUE;
  header->n_colours = header->n_colours != 0 ? MIN (header->n_colours, 256) : 1u << header->bits;
  return (fseek (file, FILE_HEADER_BYTES + (long) header->info_bytes, SEEK_SET) == 0 &&
          fread (palette, sizeof palette[0], header->n_colours, file) == header->n_colours) ||
         gg_fail (error, GG_ERROR_INVALID, "The palette is cut short");
}

static gboolean
is_grey (Palette palette)
{
  for (int i = 0; i < 256; i++)
    if (palette[i][0] != palette[i][1] || palette[i][1] != palette[i][2])
      return FALSE;
  return TRUE;
}

GgPicture *
gg_bmp_read (FILE *file, GError **error)
{
  Header header;
  Palette palette = {{0}};

  if (!read_header (file, &header, palette, error))
    return NULL;

  gsize bits = header.bits;
  g_autoptr (GgPicture) picture =
      gg_picture_new ((guint64) header.width, (guint64) ABS ((gint64) header.height),
                      bits <= 8 && is_grey (palette) ? 1 : 3, GG_SAMPLE_U8, error);
  if (picture == NULL)
    return NULL;

  g_autofree guint8 *row = g_malloc (get_stride (&header));
  (void) fseek (file, header.pixels_offset, SEEK_SET);
  for (gsize i = 0; i < picture->height; i++) {
    guint8 *to = (guint8 *) picture->data + (header.height < 0 ? i : picture->height - 1 - i) *
                                                gg_picture_get_row_bytes (picture);

    if (fread (row, get_stride (&header), 1, file) != 1) {
      gg_set_error (error, GG_ERROR_INVALID, "The pixels end after %zu of %u rows", i,
                    picture->height);
      return NULL;
    }
    for (gsize at = 0; at < picture->width * bits; at += bits) {
      const guint8 *bgr =
          bits > 8 ? &row[at / 8] : palette[row[at / 8] >> (8 - bits - at % 8) & ((1 << bits) - 1)];
      for (guint channel = 0; channel < picture->n_channels; channel++)
        *to++ = bgr[2 - channel];
    }
  }
  return g_steal_pointer (&picture);
}

gboolean
gg_bmp_write (FILE *file, const GgPicture *picture, GError **error)
{
  Header header = {{'B', 'M'},
                   .info_bytes = INFO_BYTES,
                   .width = (gint32) picture->width,
                   .height = (gint32) picture->height,
                   .n_planes = 1,
                   .bits = (guint16) (8 * picture->n_channels),
                   .n_colours = picture->n_channels == 1 ? 256 : 0};
  g_autofree guint8 *row = g_malloc0 (get_stride (&header));
  GgPicture swapped = *picture;

  header.pixels_offset = sizeof header + 4 * header.n_colours;
  header.pixel_bytes = (guint32) (get_stride (&header) * picture->height);
  header.file_bytes = header.pixels_offset + header.pixel_bytes;
  swapped.is_bgr = picture->n_channels > 1 && !picture->is_bgr;

  gboolean ok = fwrite (&header, sizeof header, 1, file) == 1;
  for (guint32 i = 0; ok && i < header.n_colours; i++)
    ok = fwrite (&(guint32){0x010101 * i}, 4, 1, file) == 1;
  for (guint y = picture->height; ok && y-- > 0;) {
    gg_picture_copy_rgb_row (&swapped, y, row);
    ok = fwrite (row, get_stride (&header), 1, file) == 1;
  }
  return ok || gg_fail (error, GG_ERROR_IO, "%s", g_strerror (errno));
}
