/* TIFF through libtiff, with handlers per file so that the process's own stay untouched. */
#include "image/codecs.h"

#include "base/error.h"
#include "image/layout.h"

#include <string.h>
#include <tiffio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFF, TIFFCleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TIFFOpenOptions, TIFFOpenOptionsFree)

typedef char Complaint[256];

static int G_GNUC_PRINTF (4, 0)
    on_message (TIFF *tiff G_GNUC_UNUSED, void *complaint, const char *module G_GNUC_UNUSED,
                const char *format, va_list arguments)
{
  if (complaint != NULL)
    g_vsnprintf (complaint, sizeof (Complaint), format, arguments);
  return 1;
}

static TIFF *
open_tiff (FILE *file, const char *mode, char *complaint)
{
  g_autoptr (TIFFOpenOptions) options = TIFFOpenOptionsAlloc ();

  TIFFOpenOptionsSetErrorHandlerExtR (options, on_message, complaint);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_message, NULL);
  return TIFFFdOpenExt (fileno (file), "file", mode, options);
}

static guint
get_short (TIFF *tiff, ttag_t tag)
{
  guint16 value = 0;
  TIFFGetFieldDefaulted (tiff, tag, &value);
  return value;
}

static guint
get_long (TIFF *tiff, ttag_t tag)
{
  guint32 value = 0;
  TIFFGetFieldDefaulted (tiff, tag, &value);
  return value;
}

static GgPicture *
new_picture_for (TIFF *tiff, GError **error)
{
  guint bits = get_short (tiff, TIFFTAG_BITSPERSAMPLE);
  guint format = get_short (tiff, TIFFTAG_SAMPLEFORMAT);
  gboolean is_float = format == SAMPLEFORMAT_IEEEFP && bits == 32;

  if ((!is_float && (format != SAMPLEFORMAT_UINT || (bits != 8 && bits != 16))) ||
      get_short (tiff, TIFFTAG_PHOTOMETRIC) > PHOTOMETRIC_RGB) {
    gg_set_error (error, GG_ERROR_UNSUPPORTED,
                  "This TIFF has %u-bit samples of format %u and photometric type %u; save it as "
                  "grey or RGB, with unsigned 8 or 16 bits or 32-bit floats",
                  bits, format, get_short (tiff, TIFFTAG_PHOTOMETRIC));
    return NULL;
  }
  return gg_picture_new (get_long (tiff, TIFFTAG_IMAGEWIDTH), get_long (tiff, TIFFTAG_IMAGELENGTH),
                         get_short (tiff, TIFFTAG_SAMPLESPERPIXEL),
                         is_float     ? GG_SAMPLE_F32
                         : bits == 16 ? GG_SAMPLE_U16
                                      : GG_SAMPLE_U8,
                         error);
}

/* A tile, or a scanline taken as a tile one row high. */
typedef struct {
  guint x, y, plane, width, height;
  gsize pixel_bytes;
  guint8 *data;
} Piece;

static void
paste (GgPicture *picture, const Piece *piece)
{
  gsize size = gg_sample_type_get_bytes (picture->type);

  for (gsize y = piece->y; y < MIN (piece->y + piece->height, picture->height); y++)
    for (gsize x = piece->x; x < MIN (piece->x + piece->width, picture->width); x++)
      memcpy ((guint8 *) picture->data +
                  ((y * picture->width + x) * picture->n_channels + piece->plane) * size,
              piece->data + ((y - piece->y) * piece->width + x - piece->x) * piece->pixel_bytes,
              piece->pixel_bytes);
}

static gboolean
read_pieces (TIFF *tiff, GgPicture *picture)
{
  gboolean is_tiled = TIFFIsTiled (tiff);
  guint n_planes =
      get_short (tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? picture->n_channels : 1;
  Piece piece = {.width = is_tiled ? get_long (tiff, TIFFTAG_TILEWIDTH) : picture->width,
                 .height = is_tiled ? get_long (tiff, TIFFTAG_TILELENGTH) : 1,
                 .pixel_bytes =
                     gg_sample_type_get_bytes (picture->type) * picture->n_channels / n_planes};

  if (!gg_check_image_size ("A tile", piece.width, piece.height, 8 * piece.pixel_bytes, NULL))
    return FALSE;
  g_autofree guint8 *data = piece.data = g_malloc0 (piece.pixel_bytes * piece.width * piece.height);

  for (piece.plane = 0; piece.plane < n_planes; piece.plane++)
    for (piece.y = 0; piece.y < picture->height; piece.y += piece.height)
      for (piece.x = 0; piece.x < picture->width; piece.x += piece.width) {
        if ((is_tiled ? TIFFReadTile (tiff, data, piece.x, piece.y, 0, (guint16) piece.plane)
                      : TIFFReadScanline (tiff, data, piece.y, (guint16) piece.plane)) < 0)
          return FALSE;
        paste (picture, &piece);
      }
  return TRUE;
}

GgPicture *
gg_tiff_read (FILE *file, GError **error)
{
  Complaint complaint = "bad tile size";
  g_autoptr (TIFF) tiff = open_tiff (file, "rm", complaint);
  g_autoptr (GgPicture) picture = NULL;

  if (tiff != NULL && (picture = new_picture_for (tiff, error)) == NULL)
    return NULL;
  if (tiff == NULL || !read_pieces (tiff, picture)) {
    gg_set_error (error, GG_ERROR_INVALID, "Not a whole TIFF file (%s)", complaint);
    return NULL;
  }
  if (get_short (tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MINISWHITE &&
      picture->type != GG_SAMPLE_F32)
    for (gsize i = 0; i < gg_picture_get_bytes (picture); i++)
      ((guint8 *) picture->data)[i] ^= 0xFF;
  return g_steal_pointer (&picture);
}

gboolean
gg_tiff_write (FILE *file, const GgPicture *picture, GError **error)
{
  static const guint16 alpha[] = {EXTRASAMPLE_UNASSALPHA};
  Complaint complaint = "";
  g_autoptr (TIFF) tiff = open_tiff (file, "w", complaint);
  g_autofree guint8 *row = g_malloc (gg_picture_get_row_bytes (picture));
  gboolean ok = tiff != NULL;

  if (ok) {
    TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, picture->width);
    TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, picture->height);
    TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, picture->n_channels);
    TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int) gg_sample_type_get_bytes (picture->type));
    TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                  picture->type == GG_SAMPLE_F32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                  picture->n_channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, 64);
    if (picture->n_channels == 4)
      TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, 1, alpha);
  }
  for (guint y = 0; ok && y < picture->height; y++) {
    gg_picture_copy_rgb_row (picture, y, row);
    ok = TIFFWriteScanline (tiff, row, y, 0) > 0;
  }
  return (ok && TIFFFlush (tiff)) || gg_fail (error, GG_ERROR_IO, "%s", complaint);
}
